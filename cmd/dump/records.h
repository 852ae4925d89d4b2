/* Describes the records of a perf.data file. */
#pragma once

#include "cmd/dump/fields.h"
#include "perfdata/file.h"
#include "perfdata/record.h"

/* A whole entry. Text has the bytes only `with_bytes`, or if they could not be understood. */
void add_record(struct fields *f, const struct perf_file *file, const struct perf_record *record,
		bool with_bytes);

/* The fields of a record's body. False, with none added, if it is malformed. */
bool add_body_fields(struct fields *f, const struct perf_record *record);
bool add_sample_fields(struct fields *f, const struct perf_record *record);
bool add_read_fields(struct fields *f, const struct perf_record *record);
bool add_deferred_callchain_fields(struct fields *f, const struct perf_record *record);
