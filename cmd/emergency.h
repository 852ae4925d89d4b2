/*
 * Failures that cannot be handed back to a caller, or that a caller would take for a missing file.
 * Each ends the program with one line and status 1, and leaves the file of -o as it was. Any thread
 * may call these.
 */
#pragma once

#include <termios.h>

#include "base/error.h"

/* From now on, a fault in a mapped file is such a failure. */
void emergency_watch_mapped_files(void);

/* Ends the program if `error_number` says that memory or file descriptors have run out. */
void emergency_exit_if_exhausted(int error_number);
_Noreturn void emergency_exit_out_of_memory(void);

/* What puts the terminal on standard output back as it was. */
struct terminal_remedy {
	struct termios modes;
	const char *sequence;
};

/* From now on this is applied before the line is printed or a signal ends us, unless it is NULL. */
void emergency_restore_terminal(const struct terminal_remedy *remedy);

/* From now on the line is not printed, but put in this empty place for a parent process to read. */
void emergency_leave_message_in(struct error *place);
