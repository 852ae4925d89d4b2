/* Functions that are asked for by name: finding them, and saying why some are not in a result. */
#pragma once

#include "decoder/query/query.h"
#include "decoder/samples/name_matcher.h"

/* The binaries of the recording that pass `filter`, which may be NULL. */
struct searched_binaries query_binaries(const struct query *query, const struct filter *filter);

/* One name that is not among the filters, such as that of --callers. */
struct function_search {
	struct name_set name;
	struct name_matcher *matcher;
};

/* `meant` is as in a name_set. Call function_search_deinit() even after a failure. */
bool function_search_init(struct function_search *search, const struct query *query,
			  const char *name, const struct function *meant, struct error *err);
void function_search_deinit(struct function_search *search);

/* It did not run, or there is no such name; and which others come close. */
void explain_missing_function(const struct query *query, const char *name, struct error *why);
/* For a question about one function: lists these in a form that selects each alone. */
void explain_several_functions(const struct function *const *functions, size_t count,
			       struct error *why);
