#include "decoder/samples/lbr/history.h"

#include "decoder/samples/stack/roots.h"

/* Bounds on the work for one sample. */
enum { LONGEST_CHAIN = 1024, LONGEST_BRIDGE = 32 };

/* What one sighting leaves to doubt about a call that the last chain did not have. */
static const float RISK_OF_ONE_SIGHTING = 0.05f;
/* Of a function that is back after a long absence: its old caller is shown for a few samples. */
static const float RISK_OF_RETURN = 0.05f, RISK_PER_SAMPLE = 0.02f;
static const float WEIGHT_OF_OTHERS = 4;
/* An absence is long if it exceeds this many samples, and this many for each of the streak. */
enum { SHORT_ABSENCE = 8, ABSENCE_PER_SIGHTING = 4 };

static struct caller_record *record_of(struct lbr_history *history, const struct function *function)
{
	return caller_records_find(&history->callers, (uintptr_t)function);
}

static void sight(const struct lbr_history *history, struct caller_record *record)
{
	record->last_seen = history->samples;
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
		history->changed_callers += !record->changes++;
		record->streak = 0;
	}
	sight(history, record);
	record->returned = 0;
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
			sight(history, record);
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

		/* Which of its levels a recursive function is at, its name does not tell. */
		if (record && record->is_recursive && i == first)
			call->risk = 1;
		else if (record)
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
		call.risk = record->is_recursive ? 1 : risk_of_new_call(record);
		if (history->samples - record->last_seen >
		    SHORT_ABSENCE + ABSENCE_PER_SIGHTING * record->streak)
			record->returned = record->returned ?: history->samples;
		sight(history, record);
		if (!vector_push(chain, call))
			return false;
		function = call.caller;
	}
	return true;
}

static void note_position(struct lbr_history *history, const struct function *function,
			  size_t position)
{
	struct caller_record *record = record_of(history, function);

	if (record)
		record->outermost = position;
}

void lbr_history_end_sample(struct lbr_history *history)
{
	const struct open_calls *last = &history->last;
	size_t end_of_cycle = 0;

	for (size_t i = 0; i < last->count; i++)
		note_position(history, last->items[i].running, i);
	if (last->count)
		note_position(history, vector_last(last)->caller, last->count);
	for (size_t i = 0; i < last->count; i++) {
		struct caller_record *record = record_of(history, last->items[i].running);

		if (record) {
			end_of_cycle = MAX(end_of_cycle, record->outermost);
			record->is_recursive |= i < end_of_cycle;
		}
	}
	history->samples++;
}

/* A function that has seldom been seen is judged by how many of the others have had two callers. */
static float risk_of_few_sightings(const struct lbr_history *history,
				   const struct caller_record *record)
{
	float share = (float)history->changed_callers / (float)history->callers.entries.count;

	return WEIGHT_OF_OTHERS * share / (float)record->streak;
}

float lbr_history_risk(struct lbr_history *history, const struct open_call *call)
{
	const struct caller_record *record =
		call->origin == FRAME_INFERRED ? record_of(history, call->running) : NULL;
	float risk = call->risk;

	/* The record may be of another level of a recursion. */
	if (!record || record->latest.site.address != call->site.address ||
	    is_start_of_thread(call->running->image, call->running->start))
		return risk;
	if (record->returned)
		risk = MAX(risk, RISK_OF_RETURN + RISK_PER_SAMPLE * (float)(history->samples -
									    record->returned));
	return risk + risk_of_few_sightings(history, record);
}

void lbr_history_deinit(struct lbr_history *history)
{
	vector_deinit(&history->last);
	caller_records_deinit(&history->callers);
}
