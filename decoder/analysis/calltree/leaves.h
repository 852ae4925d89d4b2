/*
 * The leaves that stand for elapsed time in which no code was seen to run. Each is the one function
 * of an image that nothing maps, so that every view and export can name it like any other.
 */
#pragma once

#include "decoder/image/symbols/function.h"
#include "decoder/query/session.h"

enum leaf {
	LEAF_OFF_CPU,
	LEAF_SYSCALL,	/* not traced, and not known to be off the CPU; so are the next three */
	LEAF_INTERRUPT, /* or a fault */
	LEAF_UNTRACED,	/* for any other reason */
	LEAF_GAP,
	LEAF_UNTIMED, /* the thread ran, but no function was given the time */
	LEAF_COUNT
};

/* They live as long as the session. */
struct leaves {
	const struct function *of[LEAF_COUNT];
};

/* False if memory ran out. */
bool leaves_init(struct leaves *leaves, const struct session *session);
/* Accepts NULL. */
bool function_is_leaf(const struct function *function);
/* Whether its calls are counted: those of a leaf or an inlined function are not. Accepts NULL. */
bool function_has_calls(const struct function *function);
