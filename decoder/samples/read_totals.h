/*
 * The totals in READ records, which `perf record -s` has the kernel write as each thread exits.
 * That of an auto-reloaded PEBS counter can lack its reloads, as pebs.h tells. There was one for
 * each sample, so the samples are counted on the way.
 */
#pragma once

#include "decoder/samples/counters.h"
#include "decoder/samples/losses.h"
#include "perfdata/bodies.h"

/* Set `file` in a zeroed one. */
struct read_totals {
	const struct perf_file *file;
	bool samples_were_missed;
	struct counter_histories histories; /* by the counter's id, and the thread */
};

/* Wants every record, in the file's order. False if memory ran out. */
bool read_totals_note(struct read_totals *totals, const struct perf_record *record);
/* A counter of the record that is to be noted next, whose body is `read`. */
struct sample_counter read_totals_get(const struct read_totals *totals,
				      const struct perf_record *record,
				      const struct perf_read *read, size_t index);
void read_totals_deinit(struct read_totals *totals);
