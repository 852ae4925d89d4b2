#include "decoder/format/export/binaries.h"

bool export_code_profile(const struct export_job *job, struct code_profile *profile,
			 struct error *err)
{
	const struct code_event *first = NULL;

	if (!code_profile_init(profile, job->query, (struct code_options){ 0 }, err) ||
	    !conclude_decoding(job->out, &profile->quality, err))
		return false;
	vector_for_each(event, &profile->events) {
		if (event->samples && first) {
			if (profile->flow == CODE_FLOW_NONE)
				export_warn_of_other_events(job, first->event->name,
							    event->event->name);
			code_profile_keep_event(profile, (size_t)(first - profile->events.items));
			break;
		}
		first = event->samples ? event : first;
	}
	return true;
}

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
	const struct filter *filter = job->query->filter;

	if (!has_counts(code))
		return false;
	return !name_set_is_empty(&filter->dsos) || !name_set_is_empty(&filter->symbols) ||
	       export_is_program(code->image);
}

struct contest {
	const struct image_profile *busiest;
	uint64_t weight;
	size_t entrants;
};

static void enter(struct contest *contest, const struct code_profile *profile,
		  const struct image_profile *code)
{
	uint64_t weight = code_profile_weight(profile, code, 0, UINT64_MAX);

	if (!contest->entrants++ || weight > contest->weight) {
		contest->busiest = code;
		contest->weight = weight;
	}
}

const struct image_profile *export_one_binary(const struct export_job *job,
					      const struct code_profile *profile, struct error *err)
{
	struct contest contest = { 0 };

	vector_for_each(code, &profile->images)
		if (export_is_about(job, code))
			enter(&contest, profile, code);
	if (!contest.busiest)
		export_no_binary(job, profile, err);
	else if (contest.entrants > 1)
		writer_warn(job->out,
			    "a profile is of one binary: this is of %s, the busiest of %zu; "
			    "choose with --dsos",
			    image_name(contest.busiest->image), contest.entrants);
	return contest.busiest;
}

bool export_no_binary(const struct export_job *job, const struct code_profile *profile,
		      struct error *err)
{
	struct contest contest = { 0 };

	vector_for_each(code, &profile->images)
		if (has_counts(code))
			enter(&contest, profile, code);
	if (!contest.busiest)
		return export_nothing(job, "instructions or samples", err);
	return error_set(err, ERROR_NO_DATA,
			 "%s: no program's own code was seen to run; %schoose a library or "
			 "the kernel, as in --dsos '%s'",
			 session_name(job->query->session),
			 profile->quality.trace.total.counts.gaps[GAP_MISSING_CODE]
				 ? "supply the binaries that the trace lacks, or "
				 : "",
			 image_short_name(contest.busiest->image));
}
