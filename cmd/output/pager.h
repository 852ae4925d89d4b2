/*
 * The user's pager: $PAGER, or else less. While it runs it also gets what would go to a terminal
 * through stderr, and Ctrl-C is its to handle.
 */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "base/compiler.h"

struct pager {
	pid_t pid; /* 0 if none runs */
	int fd;	   /* to write to */
	int saved_stderr;
	sighandler_t saved_interrupt;
};

/* False if the user wants none or it cannot be started. */
bool pager_start(struct pager *pager);
/* Ends its input and waits until the user has left it. Does nothing if none runs. */
void pager_wait(struct pager *pager);
