/*
 * Which functions a list of typed names selects. A name selects the functions that it fits exactly,
 * under any alias, with their copies and parts. Only if no binary has such a function does it
 * select those that it fits loosely. Each function is judged once, and any thread may ask.
 */
#pragma once

#include "decoder/machine/machine.h"
#include "decoder/samples/filter.h"
#include "decoder/samples/name_pattern.h"

/* The binaries in which names are looked for. A zeroed one has none. */
struct searched_binaries {
	const struct machine *machine;
	const struct filter *filter; /* or NULL */
	bool includes_kernel;
};

/* It borrows the names and what `binaries` points to. NULL if memory ran out. */
struct name_matcher *name_matcher_create(const struct name_set *names,
					 struct searched_binaries binaries);
void name_matcher_destroy(struct name_matcher *matcher);

/* A lack of memory is noted as the image's shortage. */
bool name_matcher_selects(struct name_matcher *matcher, const struct function *function);

/* A function of a saved report, as that names it. All but `name` may be NULL. */
struct reported_function {
	const char *name, *linkage_name, *label;
};

/* In place of binaries: tell it of every function before asking about any. */
bool name_matcher_learn(struct name_matcher *matcher, struct reported_function function);
/* These two are false if memory ran out. */
bool name_matcher_selects_reported(struct name_matcher *matcher, struct reported_function function,
				   bool *is_selected);

/* Whether the name at `index` of the list has selected any function that was asked about. */
bool name_matcher_has_selected(const struct name_matcher *matcher, size_t index);
/* Whether they all have. NULL has no names. */
bool name_matcher_has_used_all(const struct name_matcher *matcher);

/* How the best of the names fits, whatever else they select. */
enum name_fit name_matcher_fit(struct name_matcher *matcher, const struct function *function);
/* Calls `visit` with each function of the binaries. False if memory ran out. */
bool name_matcher_visit_all(struct name_matcher *matcher,
			    void (*visit)(void *context, const struct function *function),
			    void *context);
