/* ptdecode annotate: a function's source and instructions, with their counts. */
#include "cmd/annotate/annotate.h"

#include "base/cleanup.h"
#include "cmd/function_search.h"
#include "cmd/output/message.h"
#include "cmd/recording.h"
#include "decoder/format/human.h"
#include "decoder/format/quality/lacks.h"

struct annotate_settings {
	struct recording_options recording;
	struct format_options format;
	struct source_options source;
};

static void subjects_deinit(struct subjects *subjects)
{
	vector_deinit(subjects);
}

/* Says what became of the names that were asked for in vain. Fails if there is nothing to show. */
static bool check_names(const struct subjects *subjects, const struct query *query,
			const struct output *out, struct error *err)
{
	/* Each explanation reads all symbols, and a file can list thousands of names. */
	enum { MOST_EXPLAINED = 10 };
	const struct filter *filter = query->filter;
	const char *file = session_name(query->session);
	AUTO(name_set_deinit) struct name_set found = { 0 };
	size_t misses = 0;

	if (!name_set_is_empty(&filter->symbols) && !subjects_list_names(subjects, &found, err))
		return false;
	map_for_each(name, &filter->symbols.names) {
		if (name_map_find(&found.names, name->key) || ++misses > MOST_EXPLAINED)
			continue;
		explain_missing_function(query, name->key, err);
		if (!subjects->count && name == vector_last(&filter->symbols.names.entries))
			return error_wrap(err, "%s", file);
		message_warn(out, "%s: %s", file, error_text(err).text);
	}
	if (misses > MOST_EXPLAINED)
		message_warn(out, "%s: there is nothing to show for %s more of the names", file,
			     human_count(misses - MOST_EXPLAINED).text);
	return subjects->count ||
	       error_set(err, ERROR_NO_DATA, "%s: %s", file,
			 filter_is_empty(filter)
				 ? "no instructions or samples lie in a known binary; "
				   "'ptdecode info' shows what was recorded"
				 : "nothing passes the filters");
}

static void keep_the_wanted(struct subjects *subjects, const struct annotate_settings *settings)
{
	const struct format_options *format = &settings->format;
	double total = 0;

	vector_for_each(subject, subjects)
		total += (double)subject->weight;
	subjects->count = PARTITION_POINT(i, subjects->count,
					  !i || (double)subjects->items[i].weight >=
							  format->percent_limit / 100 * total);
	if (format->top)
		subjects->count = MIN(subjects->count, format->top);
	else if (format->percent_limit <= 0 &&
		 name_set_is_empty(&settings->recording.filter.symbols))
		subjects->count = 1;
}

static bool annotate(const struct annotate_settings *settings, const struct code_profile *profile,
		     struct output *out, struct error *err)
{
	AUTO(subjects_deinit) struct subjects subjects = { 0 };
	AUTO(page_deinit) struct page page = { profile, x86_disassembler_create(err) };

	if (!page.disassembler)
		return false;
	if (!subjects_find(&subjects, profile))
		return error_no_memory(err);
	if (!check_names(&subjects, profile->quality.query, out, err))
		return false;
	keep_the_wanted(&subjects, settings);
	if (settings->format.json)
		annotate_print_json(out, &page, &subjects);
	else
		annotate_print_text(out, &page, &subjects, &settings->source);
	return !page.failed || error_no_memory(err);
}

static enum exit_status run_annotate(const void *values, struct output *out, struct error *err)
{
	const struct annotate_settings *settings = values;
	AUTO(recording_deinit) struct recording recording;

	if (!recording_init(&recording, &settings->recording, out, err))
		return STATUS_NO_RESULT;

	AUTO(code_profile_deinit) struct code_profile profile;

	return code_profile_init(&profile, &recording.query, false, err) &&
			       conclude_decoding(&out->writer, &profile.quality, err) &&
			       annotate(settings, &profile, out, err)
		       ? STATUS_OK
		       : STATUS_NO_RESULT;
}

static const struct option_row source_rows[] = {
	{ "source-dir", 0, "DIR", option_set_folder, offsetof(struct source_options, folder),
	  "look for source files under DIR" },
	{ "no-source", 0, NULL, option_set_true, offsetof(struct source_options, hidden),
	  "show the instructions alone" },
	{ 0 },
};

static const struct option_group source_group = { "Output", source_rows };

#define SETTING(field) offsetof(struct annotate_settings, field)

const struct command annotate_command = {
	.name = "annotate",
	.summary = "show a function's source and instructions with their counts",
	.operands = "[FILE]",
	.examples = "  ptdecode annotate\n"
		    "  ptdecode annotate --symbols parse --source-dir src/ server.data\n"
		    "  ptdecode annotate --dsos libc.so.6 --top 3\n",
	.settings_size = sizeof(struct annotate_settings),
	.options = {
		RECORDING_OPTIONS(SETTING(recording)),
		{ &source_group, SETTING(source) },
		{ &format_group, SETTING(format) },
	},
	.run = run_annotate,
};
