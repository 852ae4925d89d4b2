#include "decoder/analysis/profile/branches.h"

#include "base/cleanup.h"
#include "decoder/query/samples.h"
#include "decoder/samples/source.h"

struct branch_key {
	struct row_key from, to;
	size_t event;
};

static uint64_t branch_key_hash(struct branch_key key)
{
	return hash_combine(row_key_hash(key.from) + key.event, row_key_hash(key.to));
}

static bool branch_key_equal(struct branch_key a, struct branch_key b)
{
	return a.event == b.event && row_key_equal(a.from, b.from) && row_key_equal(a.to, b.to);
}

DEFINE_MAP(branch_map, struct branch_key, struct branch_counts, branch_key_hash, branch_key_equal);

struct branch_sums {
	struct branch_profile *profile;
	VECTOR(struct branch_event *) events; /* by the file's index; NULL with no branch stack */
	struct branch_map rows;
	struct row_table verdicts;
};

static void branch_sums_deinit(struct branch_sums *sums)
{
	vector_deinit(&sums->events);
	branch_map_deinit(&sums->rows);
	row_table_deinit(&sums->verdicts);
}

static void count_branch(struct branch_counts *counts, const struct perf_branch *branch)
{
	counts->count++;
	counts->judged += branch->predicted || branch->mispredicted;
	counts->mispredicted += branch->mispredicted;
	counts->timed += branch->cycles != 0;
	counts->cycles += branch->cycles;
}

static const struct function *function_at(struct place place)
{
	return place.image ? image_function_at(place.image, place.offset) : NULL;
}

static bool add_branch(struct branch_sums *sums, struct branch_key key,
		       const struct sample_branch *branch)
{
	const struct sort_order *order = &sums->profile->order;
	const struct function *from = function_at(branch->from), *to = function_at(branch->to);

	if (!row_table_passes(&sums->verdicts, from) && !row_table_passes(&sums->verdicts, to))
		return !sums->verdicts.failed;
	row_key_set_function(&key.from, order, from);
	row_key_set_function(&key.to, order, to);

	struct branch_counts *counts = branch_map_insert(&sums->rows, key);

	if (!counts)
		return false;
	count_branch(counts, &branch->recorded);
	count_branch(&sums->events.items[key.event]->total, &branch->recorded);
	binary_uses_note_address(&sums->profile->quality.binaries, branch->from);
	binary_uses_note_address(&sums->profile->quality.binaries, branch->to);
	return true;
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct branch_sums *sums = context;
	struct branch_event *event = sums->events.items[sample->event->index];
	const struct sample_branches *branches = sample->details->branches;
	struct branch_key key = { row_key_of_sample(&sums->profile->order, sample),
				  .event = sample->event->index };

	if (!event || !branches || branches->is_call_stack)
		return true;
	event->samples++;
	binary_uses_next_sample(&sums->profile->quality.binaries);
	for (const struct sample_branch *branch = branches->items;
	     branch && branch < branches->items + branches->count; branch++) {
		/* Old kernels report the LBR's unused entries too. */
		if (!branch->recorded.from && !branch->recorded.to)
			continue;
		if (branch->recorded.speculation == PERF_BRANCH_WRONG_PATH)
			event->wrong_path++;
		else if (!add_branch(sums, key, branch))
			return error_no_memory(err);
	}
	return true;
}

static bool explain_absence(const struct query *query, bool has_call_stacks, struct error *err)
{
	const char *instead = "";

	if (has_call_stacks)
		instead = ": its LBR holds call stacks";
	else if (session_trace(query->session))
		instead = " ('ptdecode script --itrace=b' lists the branches of its trace)";
	return error_set(err, ERROR_NO_DATA,
			 "%s: no %sevent has a branch stack%s; record with perf record -b",
			 session_name(query->session),
			 name_set_is_empty(&query->filter->events) ? "" : "chosen ", instead);
}

static bool choose_events(struct branch_sums *sums, const struct query *query, struct error *err)
{
	const struct perf_file *file = session_file(query->session);
	struct branch_profile *profile = sums->profile;
	bool has_call_stacks = false;

	if (!file)
		return explain_absence(query, false, err);
	vector_for_each(event, &file->events) {
		if (!query_wants_event(query, event) ||
		    !(event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK))
			continue;
		if (event_stack_method(event) == STACK_METHOD_LBR)
			has_call_stacks = true;
		else if (!vector_push(&profile->events, (struct branch_event){ event }))
			return error_no_memory(err);
	}
	if (!vector_extend_to(&sums->events, file->events.count))
		return error_no_memory(err);
	vector_for_each(event, &profile->events)
		sums->events.items[event->recorded->index] = event;
	return profile->events.count || explain_absence(query, has_call_stacks, err);
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct branch_row *a = left, *b = right;

	return a->counts.count != b->counts.count ? COMPARE(b->counts.count, a->counts.count)
						  : COMPARE(a->number, b->number);
}

bool branch_profile_init(struct branch_profile *profile, struct query *query,
			 const struct sort_order *order, struct error *err)
{
	const struct sampler_options options = { .branches = true };
	AUTO(branch_sums_deinit)
	struct branch_sums sums = { profile, .verdicts.filter = query->filter };

	*profile = (struct branch_profile){ .order = *order, .quality.query = query };
	if (!sort_order_add_list(&profile->order, "dso", err) ||
	    !choose_events(&sums, query, err) ||
	    !query_samples(query, &(struct sample_request){ options, { { take, &sums } } },
			   &profile->quality, err))
		return false;
	map_for_each(entry, &sums.rows) {
		struct branch_event *event = sums.events.items[entry->key.event];
		struct branch_row row = { entry->key.from, entry->key.to, entry->value,
					  event->rows.count };

		if (!vector_push(&event->rows, row))
			return error_no_memory(err);
	}
	vector_for_each(event, &profile->events)
		vector_sort(&event->rows, most_frequent_first);
	return true;
}

void branch_profile_deinit(struct branch_profile *profile)
{
	vector_for_each(event, &profile->events)
		vector_deinit(&event->rows);
	vector_deinit(&profile->events);
	quality_deinit(&profile->quality);
}
