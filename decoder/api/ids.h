/*
 * The numbers by which the library's callers know functions, threads and events. Each is handed out
 * when an answer first needs it, and stands until the recording is closed.
 */
#pragma once

#include "decoder/analysis/profile/row.h"
#include "decoder/ptdecode.h"
#include "decoder/query/session.h"

struct function_key {
	const struct function *function;
	bool is_uncertain; /* as the function was in the answer that handed the id out */
};

uint64_t function_key_hash(struct function_key key);
bool function_key_equal(struct function_key a, struct function_key b);

/* A map keeps its entries in the order of their insertion, so their indexes are the ids. */
DEFINE_MAP(function_ids, struct function_key, uint32_t, function_key_hash, function_key_equal);

struct numbered_thread {
	uint32_t id;
	struct ptd_thread thread;
};

DEFINE_U64_MAP(thread_ids, struct numbered_thread);

struct ids {
	const struct session *session;
	struct function_ids functions;
	struct thread_ids threads; /* by thread_number() */
	VECTOR(struct ptd_event) events;
	uint32_t recorded_events, trace_event;
	struct arena names;
	bool failed; /* memory ran out, and 0 stood in for an id; whoever asked clears it */
};

/* False if memory ran out. Call ids_deinit() even then. */
bool ids_init(struct ids *ids, const struct session *session);
void ids_deinit(struct ids *ids);

/* `function` may be NULL. */
uint32_t ids_of_function(struct ids *ids, const struct function *function);
/* The public form of a place that lies in `function`, which may be NULL. */
struct ptd_place ids_place(struct ids *ids, struct place place, const struct function *function);
/* `pid` and `cpu` are what is known of the thread where it was seen. */
uint32_t ids_of_thread(struct ids *ids, uint64_t number, int32_t pid, int32_t cpu);
/* A recorded event, a synthesized one, or NULL for the trace. */
uint32_t ids_of_event(struct ids *ids, const struct perf_event *event);
