#include "cmd/text/cache_lines.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/text/columns.h"

enum { LINES_BY_DEFAULT = 5, INSTRUCTIONS_BY_DEFAULT = 10, LITTLE_EVIDENCE = 5 };

static void print_title(struct output *out, const struct memory_profile *profile,
			const struct contended_line *line)
{
	static const char *const verdicts[] = { [SHARING_UNKNOWN] = "no second thread was sampled",
						[SHARING_FALSE] = "likely false sharing",
						[SHARING_TRUE] = "true sharing",
						[SHARING_BOTH] = "both true and false sharing" };
	const struct line_counts *counts = &line->counts;
	struct text *text = &out->text;

	text_add_char(text, '\n');
	writer_style(&out->writer, STYLE_BOLD);
	text_printf(text, "%s 0x%" PRIx64 ": %s",
		    line_worst_use(line)->value.address ? "Line" : "Physical line",
		    line_shown_address(line), verdicts[line->sharing]);
	writer_style(&out->writer, STYLE_PLAIN);
	if (line->sharing != SHARING_UNKNOWN && line->evidence < LITTLE_EVIDENCE)
		text_add(text, ", by few samples");
	text_printf(text, "\n  %s HITM%s in %s sample%s of %zu thread%s",
		    human_count(counts->hitm).text, human_plural(counts->hitm),
		    human_count(line_counts_samples(counts)).text,
		    human_plural(line_counts_samples(counts)), line->threads,
		    human_plural(line->threads));
	if (line->cpus)
		text_printf(text, " on %zu CPU%s", line->cpus, human_plural(line->cpus));
	if (counts->cycles)
		text_printf(text, "; %s of waiting",
			    human_percent(counts->cycles, profile->total.latency.sum).text);
	text_add_char(text, '\n');
}

static int by_offset(const void *left, const void *right)
{
	const struct line_instruction *a = left, *b = right;

	return COMPARE(a->uses, b->uses);
}

struct shown_instructions {
	VECTOR_OF(struct line_instruction);
};

static void shown_instructions_deinit(struct shown_instructions *shown)
{
	vector_deinit(shown);
}

/*
 * First the worst reader and writer of each offset, and then the worst of the rest. Otherwise the
 * copies in one unrolled loop would hide those that they contend with.
 */
static bool choose(struct shown_instructions *shown, const struct contended_line *line,
		   uint64_t top)
{
	for (int takes_first = 1; takes_first >= 0; takes_first--) {
		uint64_t offsets[2] = { 0 };

		vector_for_each(each, &line->instructions) {
			uint64_t *seen = &offsets[each->counts.stores > 0];
			uint64_t offset = BIT(each->uses->key.offset);
			bool is_first = !(*seen & offset);

			if (is_first == takes_first && shown->count < top &&
			    !vector_push(shown, *each))
				return false;
			*seen |= offset;
		}
	}
	vector_sort(shown, by_offset);
	return true;
}

/* Each variable or region once, at the first offset at which it was used. */
static void print_data(struct output *out, const struct shown_instructions *shown)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };
	const struct data_place *last = NULL;

	table_add_column(&table, (struct table_column){ 0 });
	table_add_column(&table, (struct table_column){ .shortening = SHORTEN_SYMBOL });
	vector_for_each(each, shown) {
		const struct data_place *data = &each->uses->value.data;

		if ((!data->variable && !data->region) ||
		    (last && last->variable == data->variable))
			continue;
		last = data;
		if (data->variable)
			table_printf(&table, "Data at byte %d:", each->uses->key.offset);
		else
			table_add(&table, "Data in:");
		if (data->offset)
			table_printf(&table, "%s+%" PRIu64, data_place_name(data), data->offset);
		else
			table_add(&table, data_place_name(data));
	}
	table_print(&table, out);
}

static void add_counts(struct table *table, const struct line_instruction *instruction)
{
	const struct line_counts *counts = &instruction->counts;
	const struct line_user *user = &instruction->uses->key;

	table_printf(table, "%d", user->offset);
	table_add(table, human_count(counts->hitm).text);
	table_printf(table, "%s%s", counts->locked ? "*" : "", human_count(counts->loads).text);
	table_add(table, human_count(counts->stores).text);
	if (instruction->threads > 1)
		table_printf(table, "%zu tids", instruction->threads);
	else
		report_add_key(table, &(struct row_key){ .tid = user->tid }, SORT_TID);
}

/* True if it showed a locked load. */
static bool print_instructions(struct output *out, const struct contended_line *line, uint64_t top,
			       struct instruction_columns *columns)
{
	static const char *const titles[] = { "Byte", "HITM", "Loads", "Stores", "TID", NULL };
	AUTO(shown_instructions_deinit) struct shown_instructions shown = { 0 };
	AUTO(table_deinit) struct table table = { .indent = 2 };
	uint64_t all = line_counts_samples(&line->counts), rest = all;
	bool has_locked = false;

	out->text.failed |= !choose(&shown, line, top);
	vector_for_each(each, &shown) {
		instruction_columns_note(columns, each->uses->key.ip, each->counts.inexact);
		rest -= line_counts_samples(&each->counts);
		has_locked |= each->counts.locked > 0;
	}
	print_data(out, &shown);
	add_number_columns(&table, titles);
	instruction_columns_add(columns, &table);
	vector_for_each(each, &shown) {
		add_counts(&table, each);
		instruction_columns_fill(columns, &table, each->uses->key.ip, each->counts.inexact);
	}
	table_print(&table, out);
	if (rest)
		print_footnote(out, "  %s of the samples in %s more; --top all shows them",
			       human_percent(rest, all).text,
			       human_count(line->instructions.count - shown.count).text);
	return has_locked;
}

void cache_lines_print_text(struct output *out, const struct memory_profile *profile, uint64_t top,
			    struct instruction_columns *columns)
{
	size_t count = profile->contention.lines.count;
	size_t shown = MIN(count, top ? top : LINES_BY_DEFAULT);
	bool has_locked = false;

	if (!count) {
		/* Without the CPUs and the levels, there would be no way to tell. */
		if (!profile->unrecorded[PART_ADDRESS] &&
		    !(profile->unrecorded[PART_CPU] && profile->unrecorded[PART_DATA_SOURCE]))
			text_add(&out->text, "\nNo sampled cache line was contended for\n");
		return;
	}
	text_printf(&out->text, "\n%s contended cache line%s%s\n", human_count(count).text,
		    human_plural(count),
		    shown < count ? ", the worst first; --top all shows all" : "");
	for (size_t i = 0; i < shown && writer_flush_if_full(&out->writer); i++) {
		const struct contended_line *line = &profile->contention.lines.items[i];

		print_title(out, profile, line);
		has_locked |=
			print_instructions(out, line, MAX(top, INSTRUCTIONS_BY_DEFAULT), columns);
	}
	if (has_locked)
		print_footnote(out, "* locked: an atomic operation, which also writes");
}
