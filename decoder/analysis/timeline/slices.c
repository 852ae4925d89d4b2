#include "decoder/analysis/timeline/slices.h"

static void drop_threads(struct slice_set *set)
{
	vector_for_each(thread, &set->threads) {
		vector_deinit(&thread->slices);
		vector_deinit(&thread->pending);
	}
	vector_deinit(&set->threads);
	set->count = set->marks = set->too_short = set->marks_left_out = 0;
}

bool slice_set_init(struct slice_set *set, struct query *query, struct slice_options options,
		    struct error *err)
{
	*set = (struct slice_set){ .min_duration = options.min_duration,
				   .most = options.most,
				   .inlines = options.inlines || options.own_code,
				   .own.sources = options.own_code ? &query->filter->own : NULL,
				   .quality.query = query };
	set->quality.wants_inlined = set->inlines;
	set->quality.lacks_own_code = options.own_code;
	if (query_wanted_trace(query)) {
		if (!slices_add_trace(set, query, err))
			return false;
		if (!quality_trace_failed(&set->quality))
			return true;
		drop_threads(set);
	} else if (session_trace(query->session)) {
		if (!slices_add_ptwrites(set, query, err))
			return false;
		if (set->threads.count)
			return true;
		set->other_event = NULL;
	}
	return !session_file(query->session) || slices_add_samples(set, query, err);
}

void slice_set_deinit(struct slice_set *set)
{
	drop_threads(set);
	own_functions_deinit(&set->own);
	quality_deinit(&set->quality);
}

static bool is_mark(const struct slice *slice)
{
	return slice->kind >= SLICE_GAP;
}

/* Counts the slice as kept or as left out. */
static bool admit(struct slice_set *set, const struct slice *slice, size_t most_marks)
{
	bool is_kept = is_mark(slice) ? set->marks < most_marks
				      : slice->end - slice->start >= set->min_duration;

	if (!is_kept)
		++*(is_mark(slice) ? &set->marks_left_out : &set->too_short);
	set->count += is_kept;
	set->marks += is_kept && is_mark(slice);
	return is_kept;
}

/* The next of 1, 2, 3, 5, 7, 10, 20 and so on. */
static uint64_t next_round_number(uint64_t number)
{
	static const uint8_t digits[] = { 1, 2, 3, 5, 7 };

	for (uint64_t power = 1; power < UINT64_MAX / 10; power *= 10)
		for (size_t i = 0; i < ARRAY_SIZE(digits); i++)
			if (digits[i] * power > number)
				return digits[i] * power;
	return UINT64_MAX;
}

void slice_set_thin(struct slice_set *set)
{
	size_t most_marks = set->marks;

	if (set->marks > set->count - set->marks || set->min_duration == UINT64_MAX)
		most_marks /= 2;
	else
		set->min_duration = next_round_number(set->min_duration);
	set->count = set->marks = 0;
	vector_for_each(thread, &set->threads) {
		size_t kept = 0;

		vector_for_each(slice, &thread->slices)
			if (admit(set, slice, most_marks))
				thread->slices.items[kept++] = *slice;
		thread->slices.count = kept;
	}
}

bool slice_begin(struct slice_set *set, struct slice_thread *thread, struct slice slice)
{
	slice.opened = set->serial++;
	set->quality.lacks_own_code &= !slice_is_function(&slice);
	return vector_push(&thread->pending, slice);
}

bool slice_end(struct slice_set *set, struct slice_thread *thread, uint64_t time)
{
	struct slice *slice = &thread->pending.items[--thread->pending.count];

	/* So that nothing ever lasts UINT64_MAX, and thinning can leave out all. */
	slice->end = MAX(slice->start, MIN(time, UINT64_MAX - 1));
	slice->closed = set->serial++;
	if (!admit(set, slice, set->most / 2))
		return true;
	if (!vector_push(&thread->slices, *slice))
		return false;
	while (set->count > set->most)
		slice_set_thin(set);
	return true;
}

/* A caller that only a return has revealed was opened after its first callees. */
static bool holds(const struct slice *outer, const struct slice *earlier)
{
	return earlier->closed > outer->opened ||
	       (outer->start_is_unseen && earlier->start >= outer->start);
}

/* Works backwards in time, where each slice comes before those inside it. */
bool slice_edges_of(struct slice_edges *edges, struct slice_thread *thread)
{
	size_t next = 2 * thread->slices.count, depth = 0;
	const struct slice *following = NULL;
	uint64_t now = UINT64_MAX;

	edges->count = 0;
	if (!vector_extend_to(edges, next))
		return false;

	/* The edges fill the list from its end, and never reach the stack at its beginning. */
	struct slice_edge *stack = edges->items;

	for (size_t i = thread->slices.count; i--;) {
		struct slice *slice = &thread->slices.items[i];

		while (depth && !holds(stack[depth - 1].slice, slice)) {
			const struct slice *started = stack[--depth].slice;

			edges->items[--next] = stack[depth];
			now = started->start;
			if (started->end > now)
				following = started;
		}

		uint64_t earliest = depth ? stack[depth - 1].slice->start : 0;

		now = slice->end = MAX(MIN(slice->end, now), earliest);
		slice->start = MAX(MIN(slice->start, now), earliest);
		edges->items[--next] = (struct slice_edge){ slice, following };
		stack[depth++] = (struct slice_edge){ slice, .is_start = true };
	}
	return true;
}

/* A slice that is to be left out is given the serial number 0 for its end, which none has. */
static void cut_edges(struct slice_set *set, const struct slice_edges *edges, size_t last_level)
{
	struct slice *deepest = NULL;
	size_t level = 0;

	vector_for_each(edge, edges) {
		level = edge->is_start ? level + 1 : level - 1;
		if (edge->is_start && level == last_level)
			deepest = edge->slice;
		if (!edge->is_start || !deepest || level <= last_level ||
		    !slice_is_function(edge->slice))
			continue;
		set->too_deep += slice_is_function(deepest) && !deepest->is_resumed;
		set->too_deep += !edge->slice->is_resumed;
		deepest->kind = SLICE_DEEPER;
		edge->slice->closed = 0;
		set->count--;
	}
}

bool slice_set_limit_depth(struct slice_set *set, size_t levels)
{
	struct slice_edges edges = { 0 };
	bool succeeded = true;

	vector_for_each(thread, &set->threads) {
		size_t kept = 0;

		if (!(succeeded = slice_edges_of(&edges, thread)))
			break;
		cut_edges(set, &edges, levels - 1);
		vector_for_each(slice, &thread->slices)
			if (slice->closed)
				thread->slices.items[kept++] = *slice;
		thread->slices.count = kept;
	}
	vector_deinit(&edges);
	return succeeded;
}
