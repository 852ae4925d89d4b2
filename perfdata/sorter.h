/*
 * Puts records in time order, a round at a time. For perfdata/ itself; zeroed, it is ready.
 *
 * The recorder copies its buffers one after another, and each is in order already. So a round is a
 * few runs of adjacent records, and sorting is a merge of runs. A record that waits costs only the
 * eight bytes of its time, unless it was decompressed and has to be copied. A round with many
 * copies, as when a recording of several files is one round, keeps them in a temporary file.
 *
 * When a round ends, all that is no later than the end of the round before may go. Nothing of that
 * earlier round is then left, which is why two rounds are all there is to keep.
 */
#pragma once

#include "base/mapped_file.h"
#include "base/scratch_file.h"
#include "perfdata/record.h"

struct perf_run {
	const uint8_t *file_bytes; /* NULL if its records are among the round's copies */
	size_t start, end;	   /* of the records that are left, in either of those */
	size_t next_time;	   /* an index into the round's times */
	uint64_t container_offset; /* of copies */
	uint32_t part;
};

struct perf_round {
	VECTOR(struct perf_run) runs;
	VECTOR(uint64_t) times; /* of each record, in file order */
	/*
	 * The copies are those in the file, then these. When the round ends, they are in one place.
	 */
	VECTOR(uint8_t) copies;
	struct scratch_file spill;
	struct mapped_file spilled;
	size_t bytes_read;  /* of `spilled`, since its pages were last given back */
	uint64_t first_run; /* runs are numbered through all rounds */
};

struct perf_sorter {
	struct perf_round previous, current;
	/* A binary heap of the runs that have records left. */
	VECTOR(struct perf_run_head {
		uint64_t time;
		uint64_t run;
	}) heads;
	uint64_t latest;	     /* of all records so far */
	uint64_t latest_of_previous; /* the same at the end of the previous round */
	uint64_t release_limit;
	bool releasing;
	bool swapped;
};

/* Takes a record that has a time and no payload. */
bool perf_sorter_add(struct perf_sorter *sorter, const struct perf_record *record,
		     struct error *err);
/* After this, call perf_sorter_take() until it is false. The last round releases everything. */
bool perf_sorter_end_round(struct perf_sorter *sorter, bool is_last, struct error *err);
/* The next record that may go, not yet identified. Its bytes last until the next call. */
bool perf_sorter_take(struct perf_sorter *sorter, struct perf_record *record);
void perf_sorter_deinit(struct perf_sorter *sorter);
