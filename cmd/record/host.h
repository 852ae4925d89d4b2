/* What this CPU, kernel and user can record, as /sys and /proc tell it. */
#pragma once

#include "base/error.h"

struct host {
	bool has_pt, has_cyc;
	bool has_lbr_stacks, has_precise_samples;
	bool is_intel, is_virtual;
	/* perf_event_paranoid; -1 if perf has the capabilities to ignore it */
	int paranoia;
	bool can_read_kcore;
	uint64_t cpus;
	uint64_t lockable; /* bytes of buffers for each CPU */
	char perf[4096];   /* its path; "" if there is none */
};

/* `root` stands before the paths of /sys and /proc, and is "" but for tests. */
void host_probe(struct host *host, const char *root);
