#include "cmd/export/binaries.h"

bool export_is_program(const struct image *image)
{
	const char *name = image_short_name(image);

	for (const char *suffix = name; (suffix = strstr(suffix, ".so")); suffix++)
		if (suffix[3] == '\0' || suffix[3] == '.')
			return false;
	return image_kind(image) == IMAGE_ELF || image_kind(image) == IMAGE_RAW_FILE;
}

static bool has_counts(const struct image_profile *code)
{
	return code->blocks.count || code->ranges.count || code->hits.count;
}

bool export_is_about(const struct export_job *job, const struct image_profile *code)
{
	const struct filter *filter = session_filter(job->session);

	if (!has_counts(code))
		return false;
	return !name_set_is_empty(&filter->dsos) || !name_set_is_empty(&filter->symbols) ||
	       export_is_program(code->image);
}

const struct image_profile *export_busiest(const struct export_job *job,
					   const struct code_profile *profile, size_t *choices)
{
	const struct image_profile *best = NULL;
	uint64_t best_weight = 0;

	*choices = 0;
	vector_for_each(code, &profile->images) {
		if (job ? !export_is_about(job, code) : !has_counts(code))
			continue;

		uint64_t weight = code_profile_weight(profile, code, 0, UINT64_MAX);

		if (!(*choices)++ || weight > best_weight) {
			best = code;
			best_weight = weight;
		}
	}
	return best;
}

bool export_no_binary(const struct export_job *job, const struct code_profile *profile,
		      struct error *err)
{
	size_t choices;
	const struct image_profile *busiest = export_busiest(NULL, profile, &choices);

	if (!busiest)
		return export_nothing(job, "instructions or samples", err);
	return error_set(err,
			 "%s: no program's own code was seen to run; choose a library or "
			 "the kernel, as in --dsos '%s'",
			 session_name(job->session), image_short_name(busiest->image));
}
