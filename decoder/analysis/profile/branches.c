#include "decoder/analysis/profile/branches.h"

#include "base/cleanup.h"
#include "decoder/analysis/profile/instruction.h"
#include "decoder/query/samples.h"
#include "decoder/samples/source.h"

struct single_key {
	struct place from, to;
	size_t context; /* the number of its event and task */
};

static uint64_t single_key_hash(struct single_key key)
{
	return instruction_hash(key.from) + hash_u64(key.to.offset + (key.context << 32));
}

static bool single_key_equal(struct single_key a, struct single_key b)
{
	return instruction_equal(a.from, b.from) && instruction_equal(a.to, b.to) &&
	       a.context == b.context;
}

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

/* The values count from 1. */
DEFINE_MAP(single_numbers, struct single_key, size_t, single_key_hash, single_key_equal);
DEFINE_MAP(key_numbers, struct branch_key, size_t, branch_key_hash, branch_key_equal);

#define FILTERED_OUT SIZE_MAX

struct branch_sums {
	struct branch_profile *profile;
	VECTOR(struct branch_event *) events; /* by the file's index; NULL with no branch stack */
	struct key_numbers contexts;
	struct single_numbers singles;
	struct row_table verdicts;
};

static void branch_sums_deinit(struct branch_sums *sums)
{
	vector_deinit(&sums->events);
	key_numbers_deinit(&sums->contexts);
	single_numbers_deinit(&sums->singles);
	row_table_deinit(&sums->verdicts);
}

static void add_counts(struct branch_counts *sum, struct branch_counts more)
{
	sum->count += more.count;
	sum->judged += more.judged;
	sum->mispredicted += more.mispredicted;
	sum->timed += more.timed;
	sum->cycles += more.cycles;
}

static struct branch_counts counts_of(const struct perf_branch *branch)
{
	return (struct branch_counts){ 1, branch->predicted || branch->mispredicted,
				       branch->mispredicted, branch->cycles != 0, branch->cycles };
}

/* Gives the number of a branch that is seen for the first time, or 0 if memory ran out. */
static size_t add_single(struct branch_sums *sums, struct branch_rows *singles, struct row_key task,
			 const struct sample_branch *branch)
{
	struct branch_row row = { task, .number = singles->count, .instruction = branch->from,
				  .target = branch->to };
	bool from_passes = row_table_locate(&sums->verdicts, &row.from, branch->from);
	bool to_passes = row_table_locate(&sums->verdicts, &row.to, branch->to);

	if (sums->verdicts.failed)
		return 0;
	if (!from_passes && !to_passes)
		return FILTERED_OUT;
	return vector_push(singles, row) ? singles->count : 0;
}

static bool add_branch(struct branch_sums *sums, struct branch_event *event, struct row_key task,
		       size_t context, const struct sample_branch *branch)
{
	size_t *number = single_numbers_insert(
		&sums->singles, (struct single_key){ branch->from, branch->to, context });

	if (!number || (!*number && !(*number = add_single(sums, &event->singles, task, branch))))
		return false;
	if (*number == FILTERED_OUT)
		return true;
	add_counts(&event->singles.items[*number - 1].counts, counts_of(&branch->recorded));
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

	size_t *number = key_numbers_insert(&sums->contexts, key);

	if (!number)
		return error_no_memory(err);
	if (!*number)
		*number = sums->contexts.entries.count;
	event->samples++;
	binary_uses_next_sample(&sums->profile->quality.binaries);
	for (const struct sample_branch *branch = branches->items;
	     branch && branch < branches->items + branches->count; branch++) {
		/* Old kernels report the LBR's unused entries too. */
		if (!branch->recorded.from && !branch->recorded.to)
			continue;
		if (branch->recorded.speculation == PERF_BRANCH_WRONG_PATH)
			event->wrong_path++;
		else if (!add_branch(sums, event, key.from, *number, branch))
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

uint64_t branch_counts_measure(const struct branch_counts *counts, enum branch_measure measure)
{
	return measure == BRANCHES_TAKEN  ? counts->count
	       : measure == BRANCH_CYCLES ? counts->cycles
					  : counts->mispredicted;
}

static int most_first(const void *left, const void *right, void *context)
{
	const struct branch_row *a = left, *b = right;
	const enum branch_measure *measure = context;
	int order = COMPARE(branch_counts_measure(&b->counts, *measure),
			    branch_counts_measure(&a->counts, *measure));

	return order ? order : COMPARE(a->number, b->number);
}

void branch_rows_rank(struct branch_rows *rows, enum branch_measure measure)
{
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), most_first, &measure);
}

static bool add_up(struct branch_event *event)
{
	AUTO(key_numbers_deinit) struct key_numbers numbers = { 0 };

	vector_for_each(single, &event->singles) {
		struct branch_row row = { single->from, single->to, .number = event->rows.count };
		size_t *number =
			key_numbers_insert(&numbers, (struct branch_key){ row.from, row.to });

		if (!number || (!*number && !vector_push(&event->rows, row)))
			return false;
		if (!*number)
			*number = event->rows.count;
		add_counts(&event->rows.items[*number - 1].counts, single->counts);
		add_counts(&event->total, single->counts);
	}
	branch_rows_rank(&event->rows, BRANCHES_TAKEN);
	branch_rows_rank(&event->singles, BRANCHES_TAKEN);
	return true;
}

bool branch_profile_init(struct branch_profile *profile, struct query *query,
			 const struct sort_order *order, struct error *err)
{
	const struct sampler_options options = { .branches = true };
	AUTO(branch_sums_deinit)
	struct branch_sums sums = { profile, .verdicts = { &profile->order, query->filter } };

	*profile = (struct branch_profile){ .order = *order, .quality.query = query };
	if (!sort_order_add_list(&profile->order, "dso", err) ||
	    !choose_events(&sums, query, err) ||
	    !query_samples(query, &(struct sample_request){ options, { { take, &sums } } },
			   &profile->quality, err))
		return false;
	vector_for_each(event, &profile->events)
		if (!add_up(event))
			return error_no_memory(err);
	return true;
}

void branch_profile_deinit(struct branch_profile *profile)
{
	vector_for_each(event, &profile->events) {
		vector_deinit(&event->rows);
		vector_deinit(&event->singles);
	}
	vector_deinit(&profile->events);
	quality_deinit(&profile->quality);
}
