#include "base/cleanup.h"
#include "cmd/output/table.h"
#include "cmd/text/columns.h"
#include "cmd/text/text.h"

static void print_findings(struct output *out, const struct verdict *verdict)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };

	for (int i = 0; i < 3; i++)
		table_add_column(&table, (struct table_column){ 0 });
	for (size_t i = 0; i < verdict->finding_count; i++) {
		const struct finding *finding = &verdict->findings[i];

		table_add(&table, finding->passed ? "ok" : "FAIL");
		table_style_last(&table, finding->passed ? STYLE_GREEN : STYLE_RED);
		table_add(&table, finding->name);
		table_add(&table, finding->detail);
	}
	table_print(&table, out);
}

static void add_place(struct table *table, const struct image_place *place)
{
	AUTO(text_deinit) struct text why = { 0 };

	image_place_explain(place, &why);
	table_add(table, NULL);
	table_printf(table, "  looked at %s%s%s", place->path, why.length ? ": " : "",
		     text_string(&why));
	table_style_last(table, STYLE_DIM);
}

static void print_binaries(struct output *out, const struct binary_list *binaries)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };

	if (!binaries->count)
		return;
	text_add(&out->text, "\nBinaries that ran:\n");
	table_add_column(&table, (struct table_column){ 0 });
	table_add_column(&table, (struct table_column){ 0 });
	vector_for_each(use, binaries) {
		const struct image_origin *origin = image_origin(use->image);
		const char *name = image_name(use->image);
		bool is_wrong = binary_use_is_wrong(use);

		table_add(&table, binary_state_name(use));
		table_style_last(&table, is_wrong ? STYLE_RED : STYLE_PLAIN);
		if (!is_wrong && origin->file && !string_equal(origin->file, name))
			table_printf(&table, "%s, in %s", name, origin->file);
		else
			table_add(&table, name);
		for (size_t i = 0; is_wrong && i < origin->place_count; i++)
			add_place(&table, &origin->places[i]);
	}
	table_print(&table, out);
}

void verdict_print_text(struct output *out, const struct verdict *verdict)
{
	AUTO(text_deinit) struct text line = { 0 };

	print_quality_summary(out, &verdict->profile.quality);
	print_binaries(out, &verdict->binaries);
	if (verdict->problems.list.count)
		text_add(&out->text, "\nProblems:\n");
	vector_for_each(problem, &verdict->problems.list) {
		text_add(&out->text, "  - ");
		display_add(&out->text, problem_text(problem, false, &line));
		text_add_char(&out->text, '\n');
	}
	text_add_char(&out->text, '\n');
	writer_style(&out->writer, verdict->passed ? STYLE_GREEN : STYLE_RED);
	text_add(&out->text, verdict->passed ? "PASS " : "FAIL ");
	display_add(&out->text, session_name(verdict->profile.quality.query->session));
	writer_style(&out->writer, STYLE_PLAIN);
	text_add_char(&out->text, '\n');
	print_findings(out, verdict);
}
