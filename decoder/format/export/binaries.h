/* Which binaries an export of code is about. */
#pragma once

#include "decoder/analysis/code/profile.h"
#include "decoder/format/export/job.h"

/*
 * Builds the profile and calls conclude_decoding(). The hits are those of the first event that has
 * any. Call code_profile_deinit() even after a failure.
 */
bool export_code_profile(const struct export_job *job, struct code_profile *profile,
			 struct error *err);

/* Rather than a library or the kernel. It goes by the name, which even a missing file has. */
bool export_is_program(const struct image *image);
/*
 * True for whatever ran and passes --dsos or --symbols. Without either it is true only for
 * programs, and not for their libraries or the kernel.
 */
bool export_is_about(const struct export_job *job, const struct image_profile *code);
/* The busiest of those, with a warning if there was a choice. NULL if there is none. */
const struct image_profile *export_one_binary(const struct export_job *job,
					      const struct code_profile *profile,
					      struct error *err);
/* Always false: says why there is no such binary. */
bool export_no_binary(const struct export_job *job, const struct code_profile *profile,
		      struct error *err);
