#include "decoder/sideband/lbr_history.h"

/* Bounds on the work for one sample. */
enum { LONGEST_CHAIN = 1024, LONGEST_BRIDGE = 32 };

/* What one sighting leaves to doubt about a call that the last chain did not have. */
static const float RISK_OF_ONE_SIGHTING = 0.05f;

static struct caller_record *record_of(struct lbr_history *history, const struct function *function)
{
	return caller_records_find(&history->callers, (uintptr_t)function);
}

static void sight(struct caller_record *record)
{
	record->sightings++;
	record->streak++;
}

bool lbr_history_learn(struct lbr_history *history, const struct open_call *call)
{
	if (!call->running)
		return true;

	struct caller_record *record =
		caller_records_insert(&history->callers, (uintptr_t)call->running);

	if (!record)
		return false;
	if (record->sightings && record->latest.site.address != call->site.address) {
		record->changes++;
		record->streak = 0;
	}
	sight(record);
	record->latest = *call;
	return true;
}

/* A function whose caller has often changed from one sample to the next may have done so again. */
static float risk_of_change(const struct caller_record *record)
{
	return (float)record->changes / (float)(record->sightings + 1);
}

/* Where the last chain did not have it, any of its earlier callers is as likely as the latest. */
static float risk_of_new_call(const struct caller_record *record)
{
	float others = (float)(record->sightings - record->streak);

	return (others + RISK_OF_ONE_SIGHTING) / (float)record->sightings;
}

bool lbr_history_resume(struct lbr_history *history, size_t first, enum frame_origin origin,
			struct open_calls *chain)
{
	for (size_t i = first; i < history->last.count && chain->count < LONGEST_CHAIN; i++) {
		struct open_call call = history->last.items[i];
		struct caller_record *record = record_of(history, call.running);

		if (record)
			sight(record);
		call.origin = (uint8_t)MAX(call.origin, origin);
		if (!vector_push(chain, call))
			return false;
	}
	return true;
}

/* How many of the calls from `first` on led to the function, and the last that did. */
static size_t count_calls_to(const struct open_calls *calls, size_t first,
			     const struct function *function, size_t *index)
{
	size_t count = 0;

	for (size_t i = first; i < calls->count; i++) {
		if (calls->items[i].running == function) {
			count++;
			*index = i;
		}
	}
	return count;
}

/* The thread has run unseen, and may have left and entered each of those functions. */
static bool rejoin(struct lbr_history *history, size_t first, struct open_calls *chain)
{
	for (size_t i = first; i < history->last.count; i++) {
		struct open_call *call = &history->last.items[i];
		const struct caller_record *record = record_of(history, call->running);

		if (record)
			call->risk = MAX(call->risk, risk_of_change(record));
	}
	return lbr_history_resume(history, first, FRAME_INFERRED, chain);
}

/* Follows the latest caller of each function outwards, until that leads into the last chain. */
bool lbr_history_infer(struct lbr_history *history, const struct function *function,
		       struct open_calls *chain)
{
	size_t bridge = chain->count, index = 0;

	while (function && chain->count - bridge < LONGEST_BRIDGE &&
	       !count_calls_to(chain, bridge, function, &index)) {
		size_t matches = count_calls_to(&history->last, 0, function, &index);
		struct caller_record *record = record_of(history, function);

		if (matches == 1)
			return rejoin(history, index, chain);
		if (matches || !record)
			break;

		struct open_call call = record->latest;

		call.origin = FRAME_INFERRED;
		call.risk = risk_of_new_call(record);
		sight(record);
		if (!vector_push(chain, call))
			return false;
		function = call.caller;
	}
	return true;
}

void lbr_history_deinit(struct lbr_history *history)
{
	vector_deinit(&history->last);
	caller_records_deinit(&history->callers);
}
