/* Two reports side by side: their events paired, their rows matched, and the gates applied. */
#pragma once

#include "cmd/diff/side.h"

/* The row for the functions of a binary that have offsets for names, which a rebuild changes. */
#define UNNAMED_FUNCTIONS "[unnamed functions]"

enum { OLD, NEW, SIDE_COUNT };

/* Growth that fails. */
struct gate {
	bool is_set;
	uint64_t parts_per_billion;
};

struct diff_rules {
	struct sort_order order; /* of comm, dso and symbol */
	struct gate total, symbol;
	double percent_limit;
	bool allows_gaps;
};

/* What is not compared by is "". */
struct diff_key {
	const char *comm, *dso, *symbol;
};

struct diff_row {
	struct diff_key key;
	uint64_t self[SIDE_COUNT], calls[SIDE_COUNT];
	bool fails;
};

struct diff_event {
	const char *name, *unit;
	bool is_traced, fails;
	uint64_t total[SIDE_COUNT];
	/* Those that reach the percent limit: failing ones first, then the largest change. */
	VECTOR(struct diff_row) rows;
	size_t failing_rows, changed_rows;
};

/* It points into the sides and the rules. */
struct comparison {
	const struct diff_side *sides;
	const struct diff_rules *rules;
	VECTOR(struct diff_event) events;
	VECTOR(const char *) notes; /* what the reader should know, as clauses */
	struct arena strings;
};

/* Fails if the comparison would be unsound. Call comparison_deinit() even then. */
bool comparison_init(struct comparison *comparison, const struct diff_side *sides,
		     const struct diff_rules *rules, struct error *err);
void comparison_deinit(struct comparison *comparison);

/* False if memory ran out. */
bool comparison_add_note(struct comparison *comparison, const char *format, ...) PRINTF_LIKE(2, 3);
bool comparison_fails(const struct comparison *comparison);

static inline uint64_t distance_between(const uint64_t counts[SIDE_COUNT])
{
	return MAX(counts[OLD], counts[NEW]) - MIN(counts[OLD], counts[NEW]);
}
