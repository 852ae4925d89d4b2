/* Where the function of --trigger begins in a running process. */
#pragma once

#include "cmd/record/host.h"
#include "cmd/recording.h"

/* A processor has four breakpoints. Each entry takes one of ours and one of perf's. */
enum { MOST_TRIGGER_ENTRIES = 2 };

struct trigger_entries {
	uint64_t addresses[MOST_TRIGGER_ENTRIES];
	size_t count;
};

/* It has perf record what the process has mapped, and finds the name there as --symbols would. */
bool trigger_find(struct trigger_entries *entries, const char *name, pid_t pid,
		  const struct host *host, const struct recording_options *options,
		  struct error *err);
