/* Results that hold copies of a program's memory must be as private as their recording. */
#pragma once

#include "decoder/format/writer.h"
#include "perfdata/file.h"

/* Limits `out` to those who can read all files of the recording that was opened from `path`. */
bool privacy_protect(struct writer *out, const struct perf_file *file, const char *path);

/* The union of the PERF_SAMPLE_* bits of its events. */
uint64_t privacy_sample_types(const struct perf_file *file);

/* For a listing that can show stacks, raw data or registers: limits its file if there are any. */
void privacy_protect_listing(struct writer *out, const struct perf_file *file, const char *path);
