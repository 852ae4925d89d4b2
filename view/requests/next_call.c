/*
 * api/next_call: the call of `function` that comes after another, or with `back` before it.
 *
 * Calls are in the order of their starts, and those that start together have ranks from 0. The
 * other call is given by `start` and `rank`; without them the answer is the first, or the last.
 * It has no "call" if there is none. In a sampled recording, a call is a frame that samples share.
 */
#include "base/cleanup.h"
#include "view/requests/costs.h"
#include "view/requests/table.h"

/* A window cuts the calls at its edges, so it reaches a little further than is searched. */
enum { MOST_SLICES = 200000, FIRST_SPAN_NS = 200000, GROWTH = 8, MARGIN_NS = 100 };

struct stepper {
	struct request *request;
	uint64_t first, last; /* the starts that are wanted */
	VECTOR(struct ptd_slice) calls;
	bool failed;
};

static void stepper_deinit(struct stepper *stepper)
{
	vector_deinit(&stepper->calls);
}

static int take_slices(void *context, const void *items, size_t count)
{
	struct stepper *stepper = context;

	for (const struct ptd_slice *slice = items; count--; slice++)
		if (slice->kind <= PTD_SLICE_SAMPLED && slice->start_ns >= stepper->first &&
		    slice->start_ns <= stepper->last &&
		    !(stepper->failed |= !vector_push(&stepper->calls, *slice)))
			vector_last(&stepper->calls)->value = stepper->calls.count;
	return stepper->failed;
}

/* `value` has the order in which the library gave them. */
static int by_start(const void *left, const void *right)
{
	const struct ptd_slice *a = left, *b = right;

	return COMPARE(a->start_ns, b->start_ns) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->value, b->value);
}

/* The calls of at least `min_ns` that start from `first` to `last`, cut at `until`. */
static bool find_calls(struct stepper *stepper, uint64_t until, uint64_t min_ns, bool *has_all)
{
	struct request *request = stepper->request;
	struct ptd_quality quality = { 0 };
	int status = request->info.has_trace
			     ? ptd_query_time(request->query,
					      stepper->first - MIN(stepper->first, MARGIN_NS),
					      until + MARGIN_NS)
			     : PTD_OK;

	stepper->calls.count = 0;
	status = status
			 ?: ptd_slices(request->query, min_ns,
				       request->info.has_trace ? MOST_SLICES : 0,
				       sizeof(struct ptd_slice), take_slices, stepper);
	if (stepper->failed)
		return error_no_memory(&request->error);
	ptd_quality(request->query, &quality, sizeof(quality));
	*has_all = !quality.slices_left_out;
	vector_sort(&stepper->calls, by_start);
	return request_check(request, status);
}

static uint64_t rank_of(const struct stepper *stepper, const struct ptd_slice *call)
{
	const struct ptd_slice *calls = stepper->calls.items;

	return (size_t)(call - calls) -
	       PARTITION_POINT(i, stepper->calls.count, calls[i].start_ns < call->start_ns);
}

struct position {
	uint64_t start, rank;
	bool is_given, goes_back;
};

static const struct ptd_slice *neighbour(const struct stepper *stepper, const struct position *at)
{
	const struct ptd_slice *found = NULL;

	vector_for_each(call, &stepper->calls) {
		int order = !at->is_given ? (at->goes_back ? -1 : 1)
			    : COMPARE(call->start_ns, at->start) ?: COMPARE(rank_of(stepper, call), at->rank);

		if (at->goes_back ? order < 0 : order > 0 && !found)
			found = call;
	}
	return found;
}

/* Searches ever longer stretches of time, but shorter ones where there are too many calls. */
static bool search(struct stepper *stepper, const struct position *at,
		   const struct ptd_slice **found)
{
	const struct ptd_info *info = &stepper->request->info;
	uint64_t edge = at->start, span = info->has_trace ? FIRST_SPAN_NS : UINT64_MAX;

	for (bool has_all;;) {
		stepper->first = edge - (at->goes_back ? MIN(span, edge - info->first_ns) : 0);
		stepper->last = edge + (at->goes_back ? 0 : MIN(span, info->last_ns - edge));
		if (!find_calls(stepper, stepper->last, 0, &has_all))
			return false;
		if (!has_all && span) {
			span /= 2 * GROWTH;
			continue;
		}
		if ((*found = neighbour(stepper, at)) ||
		    (at->goes_back ? stepper->first == info->first_ns
				   : stepper->last == info->last_ns))
			return true;
		edge = at->goes_back ? stepper->first - 1 : stepper->last + 1;
		span = MAX(span, 1) * GROWTH;
	}
}

/* For a call that the window has cut, which is the `index` of those that start with it. */
static bool find_end(struct stepper *stepper, struct ptd_slice *call, size_t index)
{
	uint64_t until = stepper->last;

	stepper->first = stepper->last = call->start_ns;
	while (call->flags & PTD_SLICE_END_UNSEEN && call->end_ns >= until &&
	       until < stepper->request->info.last_ns) {
		size_t seen = 0;
		bool has_all;

		until += GROWTH * (until - call->start_ns) + FIRST_SPAN_NS;
		if (!find_calls(stepper, until, call->end_ns - call->start_ns, &has_all))
			return false;
		vector_for_each(longer, &stepper->calls)
			if (longer->thread == call->thread && seen++ == index)
				*call = *longer;
	}
	return true;
}

static bool add_call(struct stepper *stepper, const struct ptd_slice *found)
{
	struct request *request = stepper->request;
	struct json *json = &request->json;
	struct ptd_slice call = *found;
	uint64_t rank = rank_of(stepper, found), earlier = 0, cut_end = call.end_ns;

	for (const struct ptd_slice *other = found - rank; other < found; other++)
		earlier += other->thread == call.thread && other->end_ns == call.end_ns;
	if (!find_end(stepper, &call, earlier))
		return false;
	json_begin_object(json, "call");
	json_unsigned(json, "start", request_time(request, call.start_ns));
	json_unsigned(json, "end", request_time(request, call.end_ns));
	json_unsigned(json, "thread", call.thread);
	json_unsigned(json, "rank", rank);
	json_unsigned(json, "earlier", call.end_ns == cut_end ? earlier : 0);
	json_end_object(json);
	return true;
}

bool answer_next_call(struct request *request)
{
	AUTO(stepper_deinit) struct stepper stepper = { request };
	uint64_t duration = request->info.last_ns - request->info.first_ns;
	struct position at = { .is_given = request_text(request, "start"),
			       .goes_back = request_text(request, "back") };
	const struct ptd_slice *found;

	at.start = at.goes_back ? duration : 0;
	if (!request_text(request, "function"))
		return request_refuse(request, "'function' is missing");
	if (!select_function(request, "symbols") ||
	    !request_number(request, "start", duration, &at.start) ||
	    !request_number(request, "rank", UINT32_MAX, &at.rank))
		return false;
	at.start += request->info.first_ns;
	return search(&stepper, &at, &found) && (!found || add_call(&stepper, found));
}
