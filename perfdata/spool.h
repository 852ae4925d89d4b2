/*
 * Makes mappable what is not: a stream, or a recording that was compressed as a whole. Its bytes go
 * to an unlinked file in $TMPDIR, unless their start shows that they are no recording. For
 * perfdata/ itself.
 */
#pragma once

#include "base/mapped_file.h"

/* An unlinked file in $TMPDIR. A zeroed one is empty, and is made by the first write. */
struct perf_scratch_file {
	bool is_open;
	int fd;
	uint64_t size;
};

bool perf_scratch_file_write(struct perf_scratch_file *file, struct bytes bytes, struct error *err);
/* Leaves it zeroed. */
void perf_scratch_file_deinit(struct perf_scratch_file *file);

/* Reads to the end of the stream. The descriptor stays the caller's. */
bool perf_spool_stream(int fd, struct mapped_file *spooled, struct error *err);

/* "zstd" or "gzip" if the bytes start as such a file does, else NULL. */
const char *perf_wrapper_name(struct bytes bytes);
/*
 * Decompresses such a file as far as it can be, and says whether that was all of it. The caller
 * closes `fd`.
 */
bool perf_spool_unwrapped(struct bytes wrapped, int *fd, bool *whole, struct error *err);
