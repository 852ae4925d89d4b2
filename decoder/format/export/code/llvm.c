/* The "unsymbolized profile" of llvm-profgen: a list of ranges, then one of branches. */
#include "decoder/format/export/code/pgo.h"

/* The source of a call from another binary, which still counts as an entry: no code lies here. */
#define ELSEWHERE UINT64_C(0xffffffffff)

static void write_profile(struct writer *out, const struct pgo_profile *profile)
{
	pgo_write_ranges(out, &profile->ranges);
	text_printf(&out->text, "%zu\n", profile->branches.count + profile->arrivals.count);
	vector_for_each(branch, &profile->branches)
		pgo_write_pair(out, branch->from, "->", branch->to, branch->count);
	vector_for_each(branch, &profile->arrivals)
		pgo_write_pair(out, ELSEWHERE, "->", branch->to, branch->count);
}

static bool write_llvm(const struct export_job *job, struct error *err)
{
	static const struct pgo_client client = { PGO_FROM_TEXT_PAGE, .write = write_profile };

	return pgo_export(job, &client, err);
}

const struct export_format llvm_format = { .name = "llvm",
					   .file_names = { "*.llvm" },
					   .write = write_llvm };
