/* One record as a reader delivers it. perfdata/bodies.h and perfdata/sample.h parse its body. */
#pragma once

#include "base/cursor.h"
#include "perfdata/event.h"

/* Who, where and when: from the start of a sample, or from the end of another kernel record. */
struct perf_sample_id {
	/* Which were recorded: PERF_SAMPLE_TID, _TIME, _CPU, _STREAM_ID, and _ID for either id. */
	uint32_t present;
	int32_t pid, tid, cpu;	      /* -1 if absent. A CPU is -1 or below MOST_CPUS. */
	uint64_t time, id, stream_id; /* 0 if absent */
};

struct perf_record {
	uint32_t type; /* enum perf_record_type, or one that is newer */
	uint16_t misc;
	bool swapped; /* its bytes are in the other byte order */
	/*
	 * It was unpacked from a COMPRESSED record. Then its bytes, and all that is parsed from
	 * them, last only until the reader's next call. Other records last as long as the file.
	 */
	bool transient;

	struct bytes bytes; /* all of it, with the header */
	struct bytes body;  /* without the header and the sample_id at the end */
	/* What follows an AUXTRACE or TRACING_DATA record, as far as the file has it. Never
	 * transient. */
	struct bytes payload;

	uint64_t
		offset; /* in its file; if transient, that of the COMPRESSED record that ended it */
	uint32_t part;	/* which file: an index into perf_file.parts */

	/* NULL for the recorder's own types, and for unknown ones. Otherwise never. */
	const struct perf_event *event;
	struct perf_sample_id id;
	/*
	 * The key by which sideband is versioned. If perf_file.timed, it is the record's time: 0
	 * for what the recorder made up about the past, and the latest time before it in its file
	 * for a record that has no time field. Otherwise it is the record's ordinal, from 1.
	 * Every reader of a file gives a record the same key.
	 */
	uint64_t when;
};

/*
 * False for the times that the recorder makes up: 0 for the past, and the last 2^32 values for what
 * it adds at the end, such as the sums of short waits under --off-cpu.
 */
static inline bool perf_time_is_real(uint64_t time)
{
	return time && time < UINT64_MAX << 32;
}

static inline enum perf_cpumode perf_record_cpumode(const struct perf_record *record)
{
	return (enum perf_cpumode)(record->misc & PERF_MISC_CPUMODE_MASK);
}

static inline struct cursor perf_record_cursor(const struct perf_record *record)
{
	return cursor_over(record->body, record->swapped);
}

/* perf's name for a type, such as "MMAP2", or NULL if it is unknown. */
const char *perf_record_name(uint32_t type);
