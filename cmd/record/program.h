/*
 * The program that `record` starts. It is held after its exec until perf is ready, so that the
 * recording has all of it and nothing else. If we die meanwhile, so does it; later it just goes on.
 */
#pragma once

#include <signal.h>

#include "base/error.h"

struct program {
	pid_t pid; /* 0 if it has not been started */
	bool is_held, is_stopped, has_ended;
	int signal; /* that has stopped or ended it, or 0 */
	int status; /* then: as a shell gives it */
};

/* It gets `mask` as its blocked signals. After a failure it may have a `status`. */
bool program_start(struct program *program, const char *const *words, const sigset_t *mask,
		   struct error *err);
/* Lets the dynamic linker load its libraries, and holds it again. */
bool program_load_libraries(struct program *program, struct error *err);
void program_release(struct program *program);
/* Notes whether it has stopped or ended, without waiting. */
void program_poll(struct program *program);
/* Kills it if it is still held. */
void program_deinit(struct program *program);
