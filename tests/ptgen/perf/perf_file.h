/* perf's side of a recording: it reads the buffers in rounds and writes perf.data. */
#pragma once

#include "tests/ptgen/perf/rings.h"

/* What `perf record` was asked to watch. */
struct workload {
	const char *command;
	VECTOR(struct task_id) launched; /* with a buffer per thread, in the order of the buffers */
	uint64_t kernel_text_end;	 /* 0 if the kernel is not traced */
};

/* There is a trace unit for each ring. */
void perf_file_write(const char *folder, struct rings *rings, const struct trace_unit *units,
		     const struct workload *workload, const struct binaries *binaries);
