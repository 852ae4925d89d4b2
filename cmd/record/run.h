/* One run of `record`: the program, perf and the breakpoints, until the recording is complete. */
#pragma once

#include "cmd/record/plan.h"
#include "cmd/record/program.h"
#include "cmd/recording.h"

struct record_settings {
	struct record_request request;
	struct string_list words; /* the program and its arguments, and then NULL; or none */
	uint64_t pid, duration, snapshots;
	const char *output;
	bool dry_run;
	struct recording_options recording; /* its binaries, for the trigger and the verdict */
};

/* While it has a program or a perf, the signals that would end us are blocked. */
struct run {
	struct program program;
	uint64_t snapshots; /* that the trigger has caused */
	bool has_recorded;  /* perf got as far as that */
	bool is_asked_to_stop;
	sigset_t usual_mask, awaited;
};

/* Records into `path`. The program may still be running after it. Call run_deinit() in any case. */
bool run_record(struct run *run, const struct record_settings *settings, const struct host *host,
		struct plan *plan, const char *path, struct error *err);
/* Unless the program is still running, we can again be interrupted. */
void run_allow_signals(struct run *run);
/* If Ctrl-C ends the program, it ends us too, so that a shell leaves its loop or script. */
void run_wait_for_program(struct run *run);
void run_deinit(struct run *run);
