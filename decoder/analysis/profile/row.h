/* The rows of a profile: what tells them apart, and what they add up. */
#pragma once

#include "base/map.h"
#include "decoder/analysis/profile/weight.h"
#include "decoder/image/dwarf/inlined.h"
#include "decoder/samples/filter.h"
#include "decoder/samples/sample.h"

enum sort_key {
	SORT_COMM,
	SORT_PID,
	SORT_TID,
	SORT_CPU,
	SORT_DSO,
	SORT_SYMBOL,
	SORT_SRCLINE,
	SORT_KEY_COUNT,
	/* Only loads and stores have these. */
	SORT_IP = SORT_KEY_COUNT,
	SORT_OP,
	SORT_LEVEL,
	SORT_DATA,
	SORT_LINE,
	ACCESS_KEY_COUNT
};

struct sort_order {
	enum sort_key keys[ACCESS_KEY_COUNT];
	unsigned count;
	bool inlines; /* inlined functions have rows of their own */
	/* With that: cost goes to the innermost of the user's own functions. It takes stacks. */
	bool own_code;
	enum weight weight; /* if it is a time, a trace is ranked by that and not by instructions */
};

/* The name in --sort and in JSON. */
const char *sort_key_name(enum sort_key key);
/* Adds a list such as "tid,dso,symbol". */
bool sort_order_add_list(struct sort_order *order, const char *list, struct error *err);
/* The same, but it also takes the keys of loads and stores. */
bool sort_order_add_access_list(struct sort_order *order, const char *list, struct error *err);
bool sort_order_has(const struct sort_order *order, enum sort_key key);
/* Whether two instructions of one function can belong to different rows. */
bool sort_order_uses_source(const struct sort_order *order);

/* What is not sorted by is 0. What is not known is -1 or NULL. */
struct row_key {
	int32_t cpu, pid, tid;
	const char *comm;
	struct image *image;
	const struct function *function; /* perhaps an inlined one; NULL if none is known */
	const struct source_frame *line; /* it has a file and a line */
};

/*
 * A trace's add modulo 2^64, so that something can be taken back in one table and added in another.
 * Sums of periods stop at the largest number.
 */
struct row_counts {
	uint64_t self; /* instructions, or the sum of the samples' periods */
	uint64_t samples, calls, ticks;
	/* These are 0 but in stacks/children.h. */
	uint64_t inclusive, inclusive_ticks;
	uint64_t inferred; /* the part of `inclusive` under a frame that was only presumed */
};

static inline void row_counts_add(struct row_counts *sum, const struct row_counts *more)
{
	sum->self = more->samples ? add_saturating(sum->self, more->self) : sum->self + more->self;
	sum->samples += more->samples;
	sum->calls += more->calls;
	sum->ticks += more->ticks;
	sum->inclusive = add_saturating(sum->inclusive, more->inclusive);
	sum->inclusive_ticks += more->inclusive_ticks;
	sum->inferred = add_saturating(sum->inferred, more->inferred);
}

struct profile_row {
	struct row_key key;
	struct row_counts counts;
};

struct profile_rows {
	VECTOR_OF(struct profile_row);
};

uint64_t row_key_hash(struct row_key key);
bool row_key_equal(struct row_key a, struct row_key b);
/* By names and numbers, never by pointers. Keys that read the same are equal. */
int row_key_compare(const struct row_key *a, const struct row_key *b,
		    const struct sort_order *order);

DEFINE_MAP(row_map, struct row_key, struct row_counts, row_key_hash, row_key_equal);
DEFINE_U64_MAP(verdict_map, bool);

/* Rows while they are being counted, by one thread. Zero it, and set `order` and `filter`. */
struct row_table {
	const struct sort_order *order;
	const struct filter *filter;
	struct row_map rows;
	struct verdict_map verdicts; /* of the filter, by function */
	struct row_counts discarded;
	bool failed;
};

void row_table_deinit(struct row_table *table);

/* False if the filter leaves the task out. Otherwise blanks what the order does not use. */
bool row_key_keep_task(const struct sort_order *order, const struct filter *filter,
		       struct row_key *key);
/* The part of a key that tells tasks and CPUs apart, as far as the order does. */
struct row_key row_key_of_sample(const struct sort_order *order, const struct sample *sample);

/*
 * The counts for `function`, which may be NULL for "no image", in the task of `key`. They are valid
 * until the next call. What the filter leaves out, or there is no memory for, goes to `discarded`.
 */
struct row_counts *row_table_counts(struct row_table *table, struct row_key key,
				    const struct function *function);

/*
 * The same for the instruction at `offset`, where sort_order_uses_source(). A call arrives at the
 * function itself, even if something is inlined at its start.
 */
struct row_counts *row_table_counts_at(struct row_table *table, struct row_key key,
				       const struct function *function, uint64_t offset,
				       bool is_called);

/* Sets all that `key` has of the instruction at `place`. False if the filter leaves that out. */
bool row_table_locate(struct row_table *table, struct row_key *key, struct place place);

/* Sets the image and the function of `key`, as far as the order uses them. NULL is "no image". */
void row_key_set_function(struct row_key *key, const struct sort_order *order,
			  const struct function *function);
/* Likewise its line, which may be NULL. */
void row_key_set_line(struct row_key *key, const struct sort_order *order,
		      const struct source_frame *line);
/* Whether the filter lets the function pass, or NULL for "no image". The answer is cached. */
bool row_table_passes(struct row_table *table, const struct function *function);
/* Code that was inlined into `real` passes by either name. */
bool row_table_passes_in(struct row_table *table, const struct function *function,
			 const struct function *real);

/* Appends the table's rows. False if memory has run out, now or earlier. */
bool profile_rows_add(struct profile_rows *rows, const struct row_table *table);
/* Merges rows that read the same, drops empty ones, and puts the largest first. */
void profile_rows_finish(struct profile_rows *rows, const struct sort_order *order);
/* Only the last of those. */
void profile_rows_sort(struct profile_rows *rows, const struct sort_order *order);
