/* Results that hold copies of a program's memory must be as private as their recording. */
#pragma once

#include "cmd/output/output.h"
#include "perfdata/file.h"

/* Who may read all files of the recording that was opened from `path`, and so `out`. */
struct readers privacy_of_recording(const struct output *out, const struct perf_file *file,
				    const char *path);

/* The union of the PERF_SAMPLE_* bits of its events. */
uint64_t privacy_sample_types(const struct perf_file *file);

/* For a listing that can show stacks, raw data or registers: limits its file if there are any. */
void privacy_protect_listing(struct output *out, const struct perf_file *file, const char *path);
