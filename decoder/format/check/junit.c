#include "decoder/format/check/junit.h"

#include "base/cleanup.h"
#include "decoder/format/display.h"

static void add_escaped(struct text *xml, const char *string)
{
	AUTO(text_deinit) struct text harmless = { 0 };

	display_add(&harmless, string);
	for (const char *c = text_string(&harmless); *c; c++) {
		if (strchr("<>&\"", *c)) {
			text_printf(xml, "&#%d;", *c);
		} else if (strncmp(c, "\xef\xbf", 2) == 0 && (uint8_t)c[2] >= 0xbe) {
			/* XML has no U+FFFE or U+FFFF. */
			text_add(xml, "&#xfffd;");
			c += 2;
		} else {
			text_add_char(xml, *c);
		}
	}
	xml->failed |= harmless.failed;
}

static void begin_suite(struct text *xml, const char *file, size_t tests, size_t failures,
			size_t errors)
{
	text_add(xml, "  <testsuite name=\"");
	add_escaped(xml, file);
	text_printf(xml, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", tests, failures,
		    errors);
}

static void add_problems(struct text *xml, const struct problems *problems)
{
	AUTO(text_deinit) struct text line = { 0 };

	vector_for_each(problem, &problems->list) {
		add_escaped(xml, problem_text(problem, true, &line));
		text_add_char(xml, '\n');
	}
}

/* `fault` is the name of the element that tells of one, or NULL. */
static void add_case(struct text *xml, const char *file, const char *name, const char *fault,
		     const char *message, const struct problems *problems)
{
	text_add(xml, "    <testcase classname=\"");
	add_escaped(xml, file);
	text_printf(xml, "\" name=\"%s\"%s>\n", name, fault ? "" : "/");
	if (!fault)
		return;
	text_printf(xml, "      <%s message=\"", fault);
	add_escaped(xml, message);
	text_add(xml, "\">");
	add_problems(xml, problems);
	text_printf(xml, "</%s>\n    </testcase>\n", fault);
}

void junit_add_verdict(struct text *xml, const struct verdict *verdict)
{
	const char *file = session_name(verdict->profile.quality.query->session);
	size_t failures = 0;

	for (size_t i = 0; i < verdict->finding_count; i++)
		failures += !verdict->findings[i].passed;
	begin_suite(xml, file, verdict->finding_count, failures, 0);
	for (size_t i = 0; i < verdict->finding_count; i++) {
		const struct finding *finding = &verdict->findings[i];

		add_case(xml, file, finding->name, finding->passed ? NULL : "failure",
			 finding->detail, &verdict->problems);
	}
	if (verdict->passed && verdict->problems.list.count) {
		text_add(xml, "    <system-out>");
		add_problems(xml, &verdict->problems);
		text_add(xml, "</system-out>\n");
	}
	text_add(xml, "  </testsuite>\n");
}

void junit_add_failure(struct text *xml, const char *file, const char *message)
{
	begin_suite(xml, file, 1, 0, 1);
	add_case(xml, file, "content", "error", message, &(struct problems){ 0 });
	text_add(xml, "  </testsuite>\n");
}
