/* The functions that do not call and return in the usual way, told by their names and code. */
#pragma once

#include "decoder/image/symbols/function.h"

enum function_role {
	ROLE_ORDINARY,
	ROLE_PART,	    /* "parse.cold" */
	ROLE_PROGRAM_START, /* only of a point: the entry point of a binary */
	ROLE_SETJMP,
	ROLE_LONGJMP,
	ROLE_UNWINDER,	  /* it jumps to the landing pad of an exception */
	ROLE_SWITCHER,	  /* swapcontext: it returns on another stack */
	ROLE_RESTORER,	  /* what a signal handler returns to; known only by that */
	ROLE_GO_SUSPEND,  /* a goroutine calls it to enter Go's scheduler */
	ROLE_GO_RESUME,	  /* the scheduler calls it to go on with a goroutine */
	ROLE_SWITCH_OUT,  /* Linux's scheduler calls it to stop the events of a thread */
	ROLE_NMI,	  /* the entry of Linux's handler */
	ROLE_RETURN_HOOK, /* a kretprobe or function_graph makes a function return to it */
	/* The rest are stubs, which give way to the function that they jump to. */
	ROLE_STUB,	 /* a PLT entry, a thunk, or the dynamic linker's resolver */
	ROLE_PLT_HEADER, /* it leads to the resolver, as does the lazy half of an entry */
	ROLE_RETURN_THUNK,
};

static inline bool role_is_stub(enum function_role role)
{
	return role >= ROLE_STUB;
}

/* Whether arriving at its entry is a call. */
static inline bool role_takes_calls(enum function_role role)
{
	return !(BIT(role) & (BIT(ROLE_PART) | BIT(ROLE_PLT_HEADER) | BIT(ROLE_RETURN_THUNK)));
}

/* Whether a call instruction that comes from another function is a call wherever it arrives. */
static inline bool role_takes_calls_inside(enum function_role role)
{
	return role_takes_calls(role) && !role_is_stub(role);
}

/* Where a branch arrives. */
struct code_point {
	const struct function *function; /* NULL if no binary is known there */
	uint64_t address, offset;
	uint8_t role;  /* enum function_role */
	bool is_entry; /* of the function */
};

static inline bool code_point_takes_call(const struct code_point *point)
{
	return point->is_entry && role_takes_calls(point->role);
}

/* Any thread may call these. */
enum function_role function_role(const struct function *function);
struct code_point code_point_in(const struct function *function, uint64_t offset, uint64_t address);
/* Whether `part` was split off `other`, or off the same function as that. Either may be NULL. */
bool function_is_part_of(const struct function *part, const struct function *other);
/* Whether it is Linux's "__pfx_NAME", which may count calls or check a type and runs on into NAME.
 */
bool function_is_padding(const struct function *function);
/* Whether it belongs to Go's runtime. It may be NULL. */
bool function_is_go_runtime(const struct function *function);
/* "page_fault" for Linux's entry of that exception, and so on. NULL for any other function. */
const char *function_exception(const struct function *function);
