/* The text input of AutoFDO: lists of ranges, of sampled places and of branches. */
#include <inttypes.h>

#include "decoder/format/export/code/pgo.h"

static void write_profile(struct writer *out, const struct pgo_profile *profile)
{
	pgo_write_ranges(out, &profile->ranges);
	text_printf(&out->text, "%zu\n", profile->hits.count);
	vector_for_each(hit, &profile->hits) {
		text_printf(&out->text, "%" PRIx64 ":%" PRIu64 "\n", hit->offset, hit->samples);
		writer_flush_if_full(out);
	}
	text_printf(&out->text, "%zu\n", profile->branches.count);
	vector_for_each(branch, &profile->branches)
		pgo_write_pair(out, branch->from, "->", branch->to, branch->count);
}

static bool write_autofdo(const struct export_job *job, struct error *err)
{
	static const struct pgo_client client = { PGO_FILE_OFFSETS, .takes_samples = true,
						  .write = write_profile };

	return pgo_export(job, &client, err);
}

const struct export_format autofdo_format = { .name = "autofdo",
					      .file_names = { "*.autofdo" },
					      .write = write_autofdo };
