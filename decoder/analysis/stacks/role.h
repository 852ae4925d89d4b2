/* The functions that do not call and return in the usual way, told by their names and code. */
#pragma once

#include "decoder/image/function.h"

enum function_role {
	ROLE_ORDINARY,
	ROLE_COLD_PART,	    /* "parse.cold" */
	ROLE_PROGRAM_START, /* at the entry point of its binary: nothing called it */
	ROLE_SETJMP,
	ROLE_UNWINDER, /* longjmp, or the runtime of exceptions */
	ROLE_SWITCHER, /* swapcontext: it returns on another stack */
	ROLE_RESTORER, /* what a signal handler returns to; known only by that */
	/* The rest are stubs, which give way to the function that they jump to. */
	ROLE_STUB,	 /* a PLT entry, a thunk, or the dynamic linker's resolver */
	ROLE_PLT_HEADER, /* it jumps to the resolver */
};

static inline bool role_is_stub(enum function_role role)
{
	return role >= ROLE_STUB;
}

/* Any thread may call this. It is too slow to be called for each branch. */
enum function_role function_role(const struct function *function);
/* Whether `part` is a cold part of `whole`. Either may be NULL. */
bool function_is_part_of(const struct function *part, const struct function *whole);
