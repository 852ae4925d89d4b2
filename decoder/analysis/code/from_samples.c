/* Counts recorded samples by instruction, and their LBRs by range and branch. */
#include "decoder/analysis/code/sources.h"
#include "decoder/query/samples.h"

/* No code runs so far without a branch. */
enum { LONGEST_RANGE = 1 << 20 };

/* A sample's place and event, a range's two ends, or a branch's. */
struct pair {
	struct image *image, *other;
	uint64_t first, second;
};

struct pair_count {
	uint64_t count;
	uint64_t extra; /* the period, `from_outside` or `mispredicted` */
};

static uint64_t pair_hash(struct pair pair)
{
	return hash_combine(pair.first + (uintptr_t)pair.image,
			    pair.second + (uintptr_t)pair.other);
}

static bool pair_equal(struct pair a, struct pair b)
{
	return a.first == b.first && a.second == b.second && a.image == b.image &&
	       a.other == b.other;
}

DEFINE_MAP(pair_map, struct pair, struct pair_count, pair_hash, pair_equal);

struct counter {
	struct code_profile *profile;
	const struct filter *filter;
	struct pair_map hits, ranges, branches;
};

static bool count(struct pair_map *map, struct pair pair, uint64_t extra)
{
	struct pair_count *sum = pair_map_insert(map, pair);

	if (!sum)
		return false;
	sum->count++;
	sum->extra = add_saturating(sum->extra, extra);
	return true;
}

/* The code between the target of `older` and the source of `newer`. */
static bool count_range(struct counter *counter, const struct sample_branch *older,
			const struct sample_branch *newer)
{
	struct place first = older->to, last = newer->from;

	if (!first.image || !last.image)
		return true;
	if (first.image != last.image || last.offset - first.offset > LONGEST_RANGE) {
		counter->profile->impossible_ranges++;
		return true;
	}

	const struct function *function = image_function_at(first.image, first.offset);
	bool from_inside = older->from.image == first.image &&
			   function->start <= older->from.offset &&
			   older->from.offset < function->end;

	return count(&counter->ranges,
		     (struct pair){ first.image, NULL, first.offset, last.offset }, !from_inside);
}

static bool count_lbr(struct counter *counter, const struct sample_branches *branches)
{
	const struct sample_branch *newer = NULL;

	for (size_t i = 0; i < branches->count; i++) {
		const struct sample_branch *branch = &branches->items[i];
		struct pair ends = { branch->from.image, branch->to.image, branch->from.offset,
				     branch->to.offset };

		if (branch->recorded.speculation == PERF_BRANCH_WRONG_PATH)
			continue;
		if (!count(&counter->branches, ends, branch->recorded.mispredicted) ||
		    (newer && !count_range(counter, branch, newer)))
			return false;
		newer = branch;
	}
	return true;
}

/* Between two entries of an LBR that skips some kinds of branch, anything may have run. */
static bool has_every_branch(const struct sample *sample)
{
	const struct sample_branches *branches = sample->details->branches;
	uint64_t asked = sample->event->attr.branch_sample_type;
	uint64_t kinds = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN |
			 PERF_SAMPLE_BRANCH_IND_CALL | PERF_SAMPLE_BRANCH_ABORT_TX |
			 PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP |
			 PERF_SAMPLE_BRANCH_CALL;

	/* What `perf inject` makes of a trace has every branch, and names no kind. */
	return branches && branches->count && !branches->is_call_stack &&
	       (asked & PERF_SAMPLE_BRANCH_ANY || !(asked & kinds));
}

/* The members of a group share the LBR of their record. */
static bool is_first_of_record(const struct counter *counter, const struct sample *sample)
{
	const struct sample_counters *members = sample->details->counters;

	for (size_t i = 0; members && i < members->count; i++)
		if (members->items[i].increase &&
		    filter_passes_event(counter->filter, members->items[i].event->name))
			return members->items[i].event == sample->event;
	return true;
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct counter *counter = context;
	struct code_profile *profile = counter->profile;
	struct pair hit = { sample->ip.image, NULL, sample->ip.image ? sample->ip.offset : 0,
			    sample->event->index };

	if (!vector_extend_to(&profile->events, hit.second + 1) ||
	    !count(&counter->hits, hit, sample->period))
		return error_no_memory(err);
	profile->events.items[hit.second].event = sample->event;
	if (!has_every_branch(sample) || !is_first_of_record(counter, sample))
		return true;
	profile->flow = CODE_FLOW_LBR;
	return count_lbr(counter, sample->details->branches) || error_no_memory(err);
}

static bool file_hits(const struct counter *counter)
{
	map_for_each(entry, &counter->hits) {
		struct pair pair = entry->key;
		struct code_hit hit = { pair.first, pair.second, entry->value.count,
					entry->value.extra };
		struct code_event *event = &counter->profile->events.items[hit.event];
		struct image_profile *code;
		bool passes = code_passes(counter->profile, pair.image, hit.offset);

		/* A binary that is missing may be why no function passes. */
		if (pair.image &&
		    (passes || filter_passes_dso(counter->filter, image_name(pair.image))))
			binary_uses_note_samples(
				&counter->profile->quality.binaries,
				(struct place){ .offset = hit.offset, .image = pair.image },
				hit.samples);
		if (!passes)
			continue;
		event->samples += hit.samples;
		event->period = add_saturating(event->period, hit.period);
		if (pair.image && (!(code = code_profile_of(counter->profile, pair.image)) ||
				   !vector_push(&code->hits, hit)))
			return false;
	}
	return true;
}

static bool file_ranges(const struct counter *counter)
{
	map_for_each(entry, &counter->ranges) {
		struct pair pair = entry->key;
		struct code_range range = { pair.first, pair.second, entry->value.count,
					    entry->value.extra };
		struct image_profile *code;

		if (code_passes(counter->profile, pair.image, range.first) &&
		    (!(code = code_profile_of(counter->profile, pair.image)) ||
		     !vector_push(&code->ranges, range)))
			return false;
	}
	return true;
}

static bool file_branches(const struct counter *counter)
{
	map_for_each(entry, &counter->branches) {
		struct pair pair = entry->key;
		struct code_branch branch = { pair.first, pair.second, pair.other,
					      entry->value.count, entry->value.extra };

		if ((code_passes(counter->profile, pair.image, branch.from) ||
		     code_passes(counter->profile, pair.other, branch.to)) &&
		    !code_profile_add_branch(counter->profile, pair.image, branch))
			return false;
	}
	return true;
}

bool code_profile_add_samples(struct code_profile *profile, struct query *query, struct error *err)
{
	struct counter counter = { profile, query->filter };
	const struct sampler_options options = { .stacks = STACKS_NONE,
						 .branches = profile->flow != CODE_FLOW_TRACED };
	bool succeeded =
		query_samples(query, &(struct sample_request){ options, { { take, &counter } } },
			      &profile->quality, err);

	if (succeeded && !(file_hits(&counter) && file_ranges(&counter) && file_branches(&counter)))
		succeeded = error_no_memory(err);
	pair_map_deinit(&counter.hits);
	pair_map_deinit(&counter.ranges);
	pair_map_deinit(&counter.branches);
	return succeeded;
}
