/* The running totals in samples, repaired where need be, and how far each has moved. */
#pragma once

#include "decoder/machine/task.h"
#include "decoder/samples/pebs/pebs.h"

/* Inherited counters share an id, and are told apart by their thread. */
struct counter_key {
	uint64_t id;
	int32_t tid;
	uint32_t tid_generation;
};

struct counter_history {
	uint64_t last_value;
	struct pebs_reloads reloads;
};

static inline uint64_t counter_key_hash(struct counter_key key)
{
	return hash_combine(key.id, (uint64_t)key.tid_generation << 32 | (uint32_t)key.tid);
}

static inline bool counter_key_equal(struct counter_key a, struct counter_key b)
{
	return a.id == b.id && a.tid == b.tid && a.tid_generation == b.tid_generation;
}

DEFINE_MAP(counter_histories, struct counter_key, struct counter_history, counter_key_hash,
	   counter_key_equal);

/* The event of one of a record's counters, or NULL if it has none. */
const struct perf_event *counter_event(const struct perf_file *file,
				       const struct perf_record *record,
				       const struct perf_counters *counters, size_t index);

/* Set `file` in a zeroed one. */
struct counter_reader {
	const struct perf_file *file;
	bool samples_were_missed; /* the user sets this at the first loss */
	struct counter_histories histories;
	VECTOR(struct sample_counter) latest;
};

/*
 * Takes the counters of the next sample, whose event may be one that `auto_reloads`. Those that
 * belong to no event are left out. They last until the next call. False if memory ran out.
 */
bool counter_reader_read(struct counter_reader *reader, const struct perf_record *record,
			 const struct task *task, const struct perf_sample *fields,
			 bool auto_reloads, struct sample_counters *counters);
void counter_reader_deinit(struct counter_reader *reader);
