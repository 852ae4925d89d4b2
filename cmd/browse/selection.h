/*
 * What a view is about, as options of the command line. One list of them makes both the query and
 * the command that is printed, so the two cannot disagree. A selection is a value: it owns nothing.
 */
#pragma once

#include "base/text.h"
#include "decoder/ptdecode.h"

/* The options that keys can change. The filters come first. */
enum choice {
	CHOICE_PID,
	CHOICE_TID,
	CHOICE_CPU,
	CHOICE_COMMS,
	CHOICE_DSOS,
	CHOICE_TIME,
	CHOICE_EVENT,
	CHOICE_SORT,
	CHOICE_WEIGHT,
	CHOICE_BY,
	CHOICE_INLINE,
	CHOICE_CHILDREN,
	CHOICE_CALLERS,
	CHOICE_CALLEES,
	CHOICE_RECURSION,
	CHOICE_COUNT
};

/* A function, with the strings of the recording. Zeroed, it is none. */
struct subject {
	const char *label, *dso;
	const char *name; /* the label, but for the neighbour that places one without a symbol */
	uint32_t function;
	bool is_inlined;
	const char *file; /* with `line`, if only that line of it is meant; or NULL */
	uint32_t line;
};

struct selection {
	const struct ptd_option *given;	  /* the command line's other options, up to a NULL name */
	const char *chosen[CHOICE_COUNT]; /* in place of any given; "" sets a flag */
	uint64_t from, to;		  /* what CHOICE_TIME says, in ns after the start; or 0 */
	struct subject subject;
	const char *role; /* the option that names the subject, or NULL */
};

/* CHOICE_COUNT if no key changes that option. */
enum choice choice_named(const char *name);
/* `options` is a list of names with spaces, as `taken` is below. */
bool options_include(const char *options, enum choice choice);

bool selection_has(const struct selection *selection, enum choice choice, const char *value);
/* Whether rows are told apart by this key of --sort. */
bool selection_sorts_by(const struct selection *selection, const char *key);

/* These two use only the options in `taken`. */

/* A failure is remembered by the query. */
void selection_apply(const struct selection *selection, const char *taken, ptd_query *query);
void selection_add_words(const struct selection *selection, const char *taken,
			 struct text *command);

/* Adds a space and harmless text, from which a shell gets the same bytes back. */
void command_add_option(struct text *command, struct ptd_option option);
