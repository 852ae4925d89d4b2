/*
 * Where the difference between two runs enters: at a call that is new or gone, that is made more or
 * less often, or in a function's own code.
 *
 * In a trace, each path's own cost has changed by some ratio. As far as the number of its calls has
 * changed likewise, that is due to its caller, and so on outwards: it enters at the first caller
 * that is not itself called more often. So nothing is counted twice. Samples have no calls. With
 * them a change lies as deep as they can tell one part of a function from another.
 *
 * What changes within a library of the system or the language enters at the program's call of it.
 */
#pragma once

#include "decoder/analysis/diff/noise.h"
#include "decoder/analysis/diff/paths.h"
#include "decoder/image/dwarf/source.h"

/* Each of the first four has its opposite after it. */
enum diff_change_kind {
	CHANGE_NEW_CALL,
	CHANGE_GONE_CALL,
	CHANGE_MORE_CALLS,
	CHANGE_FEWER_CALLS,
	CHANGE_DEARER_CALLS, /* with samples, they may be more calls instead */
	CHANGE_CHEAPER_CALLS,
	CHANGE_CODE_GREW,
	CHANGE_CODE_SHRANK,
	/* These change only the build. They are those of a path_move. */
	CHANGE_INLINED,
	CHANGE_NOT_INLINED,
	CHANGE_RENAMED,
};

/* One for all the paths on which the same has changed between the same functions. */
struct diff_change {
	enum diff_change_kind kind;
	const char *function; /* the caller, whose code has changed; "" for outermost callees */
	const char *callee;   /* NULL for own code */
	const char *old_name; /* of a renamed callee */
	double amount;	      /* how much of the growth of the total it accounts for */
	/* Of the callee with all that it calls, or else of the own code, on those paths. */
	struct cost_pair cost;
	uint64_t calls[SIDE_COUNT];
	uint32_t path;	 /* of `function`, where it accounts for the most */
	uint32_t number; /* as in path_changes */
	/* In the new source, but for what is gone or shrank. NULL if it is not known. */
	const struct source_frame *line;
	bool is_old_line;
	const char *inlined; /* the function that has that line, if it is inlined in `function` */
};

static inline bool change_is_move(const struct diff_change *change)
{
	return change->kind >= CHANGE_INLINED;
}

/* The changes that a path has a part in: of its calls, their cost and its own code. */
enum change_aspect { OF_CALLS, OF_CALL_COST, OF_OWN_CODE, ASPECT_COUNT };

struct path_changes {
	uint32_t numbers[ASPECT_COUNT]; /* they count from 1; 0 is none */
};

/* It points into the paths and the sessions. */
struct changes {
	/* The largest first, down to a hundredth of that; and after them all the moves. */
	VECTOR_OF(struct diff_change);
	size_t move_count;
	VECTOR(struct path_changes) of_path;
	struct noise_test noise; /* which all paths and changes share */
};

/* They have no lines yet. False if memory ran out. Call changes_deinit() even then. */
bool changes_init(struct changes *changes, const struct call_paths *paths, struct noise_test noise);
void changes_deinit(struct changes *changes);
