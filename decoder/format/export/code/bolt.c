/* The pre-aggregated input of perf2bolt, in the three kinds of line that all its versions read. */
#include "decoder/format/export/code/pgo.h"

static void add_counted(struct text *text, const char *kind, uint64_t from, uint64_t to,
			uint64_t count)
{
	text_add(text, kind);
	text_add_hex(text, from, 0, '0');
	text_add_char(text, ' ');
	text_add_hex(text, to, 0, '0');
	text_add_char(text, ' ');
	text_add_decimal(text, count, 0, '0');
}

static void write_branches(struct writer *out, const char *kind,
			   const struct code_branches *branches)
{
	vector_for_each(branch, branches) {
		add_counted(&out->text, kind, branch->from, branch->to, branch->count);
		text_add_char(&out->text, ' ');
		text_add_decimal(&out->text, branch->mispredicted, 0, '0');
		text_add_char(&out->text, '\n');
		writer_flush_if_full(out);
	}
}

static void write_range(struct writer *out, const char *kind, const struct code_range *range,
			uint64_t count)
{
	if (!count)
		return;
	add_counted(&out->text, kind, range->first, range->last, count);
	text_add_char(&out->text, '\n');
	writer_flush_if_full(out);
}

static void write_profile(struct writer *out, const struct pgo_profile *profile)
{
	write_branches(out, "B ", &profile->branches);
	write_branches(out, "B X:", &profile->arrivals);
	/* From an "f" that begins after a call, BOLT learns how often the call came back. */
	vector_for_each(range, &profile->ranges) {
		write_range(out, "F ", range, range->count - range->from_outside);
		write_range(out, "f ", range, range->from_outside);
	}
}

static bool write_bolt(const struct export_job *job, struct error *err)
{
	static const struct pgo_client client = { PGO_LINK_ADDRESSES, .write = write_profile };

	return pgo_export(job, &client, err);
}

const struct export_format bolt_format = { .name = "bolt",
					   .file_names = { "*.bolt", "*.preagg" },
					   .write = write_bolt };
