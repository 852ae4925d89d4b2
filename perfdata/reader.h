/*
 * Reads the records of an open file. A file can have any number of readers, one after another or
 * at once; each belongs to one thread at a time.
 *
 *	while ((record = perf_reader_next(reader)))
 *		...;
 *	if (!perf_reader_check(reader, err))
 *		return false;
 *
 * Damage is not a failure: every whole record before it is delivered, and the summary tells.
 */
#pragma once

#include "perfdata/file.h"
#include "perfdata/record.h"
#include "perfdata/sample_sums.h"
#include "perfdata/time_table.h"

enum perf_order {
	/*
	 * Everything, as it is stored. A COMPRESSED record is followed by the records in it, and
	 * the files of a directory come one after another.
	 */
	PERF_FILE_ORDER,
	/*
	 * As perf delivers them: by time as far as FINISHED_ROUND records allow, in file order
	 * among equal times, and at once if they have no time. The files of a directory are merged.
	 * Unless the file is `timed`, the order is the file's. COMPRESSED and FINISHED_ROUND
	 * records, and those of unknown types, are only counted.
	 */
	PERF_TIME_ORDER,
};

/* What has been read so far. It is complete once perf_reader_next() has returned NULL. */
struct perf_read_summary {
	uint64_t records;
	uint64_t by_type[PERF_RECORD_TYPE_COUNT];
	uint64_t unknown; /* of types that we do not know */
	uint64_t late;	  /* delivered after a record with a later time, in time order */
	/* These two kinds are skipped in time order. In file order they come with no event. */
	uint64_t malformed;	   /* too short for their sample_id, or with an impossible CPU */
	uint64_t orphaned;	   /* with an id that no event has */
	struct perf_damage damage; /* the file's own, or else the first that reading met */
};

struct perf_reader;

/* NULL if memory ran out. The file must outlive the reader. */
struct perf_reader *perf_reader_create(const struct perf_file *file, enum perf_order order,
				       struct error *err);
/* Accepts NULL. */
void perf_reader_destroy(struct perf_reader *reader);

/* Before the first record: lets `sums` take samples, which the summary still counts. */
void perf_reader_use_sums(struct perf_reader *reader, struct perf_sample_sums *sums,
			  enum perf_summing summing);
/* Likewise: lets it leave out records that lie outside the range. The summary then lacks them. */
void perf_reader_keep_to(struct perf_reader *reader, struct perf_time_range range);

/*
 * The next record, or NULL at the end or on failure. The struct lasts until the next call; for its
 * bytes see perf_record.transient. The reader gives back the pages that it has left far behind.
 */
const struct perf_record *perf_reader_next(struct perf_reader *reader);
/* False if reading stopped because memory or disk space ran out or a limit was passed. */
bool perf_reader_check(const struct perf_reader *reader, struct error *err);

const struct perf_read_summary *perf_reader_summary(const struct perf_reader *reader);
/* How many of the file's `size` bytes lie behind the reader, for showing progress. */
uint64_t perf_reader_progress(const struct perf_reader *reader);
