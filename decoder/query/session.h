/*
 * A recording, opened and ready for queries.
 *
 * Opening reads the records once, to build the machine and to gather the trace. After that the
 * session can answer any number of queries. It belongs to the thread that owns its pool, and all
 * that it hands out lives as long as it does.
 */
#pragma once

#include "base/pool.h"
#include "decoder/image/store.h"
#include "decoder/queue/trace.h"
#include "perfdata/reader.h"

/* The session borrows all that these point to. */
struct session_options {
	const char *path;	/* a recording, or a bare PT stream if there is an image list */
	struct bytes contents;	/* those of `path`, if that is a pipe that has been read already */
	const char *image_list; /* or NULL */
	struct x86_cpu cpu;	/* of a bare stream */
	bool assumes_kernel;	/* the store was given a vmlinux or kallsyms */
	bool ignores_time;	/* decode the trace as if it had no timestamps */
	struct image_store *images;
	struct pool *pool;
	size_t chunk_size;   /* 0 to let each run choose */
	size_t index_budget; /* in bytes; 0 to let it go by the trace */
};

struct session;

/* NULL on failure; the message names the file. */
struct session *session_open(const struct session_options *options, struct error *err);
/* Accepts NULL. */
void session_close(struct session *session);

/*
 * Fails if memory or file descriptors ran out while a binary was read. Lookups in a binary cannot
 * say so themselves, so no result of a query counts unless this holds after it.
 */
bool session_check(const struct session *session, struct error *err);
/* Between queries: if that check would fail, drops all that the shortage may have spoilt. */
void session_recover(struct session *session);

const struct session_options *session_options(const struct session *session);
/* For messages: the path as given, or "standard input". */
const char *session_name(const struct session *session);
/* NULL for a bare stream. */
const struct perf_file *session_file(const struct session *session);
/* What reading the records showed; all zero for a bare stream. */
const struct perf_read_summary *session_records(const struct session *session);
const struct machine *session_machine(const struct session *session);
/* Whether any event was recorded in the kernel too. */
bool session_records_kernel(const struct session *session);
/* The store in the options, or the session's own if the recording is in a bundle. */
struct image_store *session_images(const struct session *session);
/* NULL if the recording has no Intel PT. */
struct trace *session_trace(const struct session *session);
struct pool *session_pool(const struct session *session);
/* The first and the last time of the trace and the samples; both 0 if there are no times. */
struct time_window session_time_span(const struct session *session);
/* Likewise with all other records, which perf may begin to take long before. */
struct time_window session_span_with_sideband(const struct session *session);

/* The first call that a hardware breakpoint has caught, in a trace of snapshots. */
struct trigger {
	uint64_t time; /* 0 if there is none */
	int32_t tid;
};

struct trigger session_trigger(const struct session *session);

/* After a run: marks the names from files that it contradicted and that nothing else proves. */
void session_doubt_contradicted(struct session *session, const struct trace_quality *trace);
/* Takes those marks back, so that no query has the doubts of another. */
void session_forget_doubts(struct session *session);
