/*
 * malloc(), mmap() and their kin for a program that links with this, and for its libraries. They
 * fail on request, fill what is freed with nonsense, and keep track of what is in use.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_ALLOCATIONS = 1 << 20 };

/* Code outside the C library, which allocates and exits only on behalf of others. */
struct site {
	const char *library; /* its base name, or NULL for ptdecode and the test itself */
	uintptr_t offset;
};

/* The nearest such code on this thread's stack, leaving out the function that asks. */
struct site calling_site(void);

struct failing_plan {
	long first, last; /* the numbers of those that fail, from 1 */
	unsigned depth;
	uint64_t *callers; /* unless that is 0: by number, a hash of so many nearest callers */
	_Atomic long count;
	struct site culprit[8];	     /* the callers of the first that failed */
	const char *_Atomic library; /* the latest other library that was refused, or NULL */
};

/* Follows `plan` from now on, or with NULL fails nothing. */
void failing_follow(struct failing_plan *plan);

/* Forgets what is in use now. */
void failing_forgive(void);
/* Finds a block or a mapping that is in use since then, and with `only_ours` is ptdecode's. */
bool failing_find_leak(bool only_ours, struct site *site);
