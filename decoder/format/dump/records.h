/* Describes the records of a perf.data file. */
#pragma once

#include "decoder/format/dump/fields.h"
#include "decoder/samples/read_totals.h"

/* A whole entry. Text has the bytes only `with_bytes`, or if they could not be understood. */
void dump_add_record(struct fields *f, const struct read_totals *totals,
		     const struct perf_record *record, bool with_bytes);

/* The fields of a record's body. False, with none added, if it is malformed. */
bool dump_add_body(struct fields *f, const struct perf_record *record);
bool dump_add_sample(struct fields *f, const struct perf_record *record);
bool dump_add_read(struct fields *f, const struct read_totals *totals,
		   const struct perf_record *record);
bool dump_add_deferred_callchain(struct fields *f, const struct perf_record *record);
