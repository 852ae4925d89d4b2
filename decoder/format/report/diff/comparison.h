/* Two reports side by side: their events paired, their rows matched, and the gates applied. */
#pragma once

#include "decoder/format/report/diff/side.h"

/* The row for the functions of a binary that have offsets for names, which a rebuild changes. */
#define UNNAMED_FUNCTIONS "[unnamed functions]"
#define SAVE_A_TREE "save a baseline with 'ptdecode report --tree --json'"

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

static inline bool diff_rules_have_gate(const struct diff_rules *rules)
{
	return rules->total.is_set || rules->symbol.is_set;
}

/* The limit for the whole, where that stands in for callees that are not known. */
static inline const struct gate *diff_rules_whole_gate(const struct diff_rules *rules)
{
	return rules->total.is_set ? &rules->total : &rules->symbol;
}

/* What is not compared by is "". */
struct diff_key {
	const char *comm, *dso, *symbol;
	bool is_selected; /* by --dsos and --symbols. Other rows are dropped when the gates apply.
			   */
};

struct diff_row {
	struct diff_key key;
	uint64_t self[SIDE_COUNT], calls[SIDE_COUNT];
	uint64_t moved;	   /* how much of its growth came from other rows: see moves.h */
	bool is_uncertain; /* its name is, on either side */
	bool fails;
	bool is_excused; /* it would fail but for that */
};

/* A call between two rows: from the caller on the old side, and from the callee on the new one. */
struct diff_link {
	uint32_t from, to;
};

struct diff_links {
	VECTOR_OF(struct diff_link);
};

struct diff_event {
	const char *name, *unit;
	bool is_traced, fails;
	uint64_t total[SIDE_COUNT];
	bool has_any[SIDE_COUNT]; /* anything passes the filters, if only as a caller */
	uint64_t moved;		  /* into the selected rows, from others */
	/* A row's `self` includes what it calls, up to the next function that is selected. */
	bool counts_callees;
	/* That was wanted and may be incomplete, so the cost of all functions has a gate too. */
	bool gates_whole, whole_fails;
	uint64_t whole[SIDE_COUNT];
	/* Of the rows as they were matched. */
	bool has_tree[SIDE_COUNT];
	struct diff_links links[SIDE_COUNT];
	/* Those that reach the percent limit: failing ones first, then the largest change. */
	VECTOR(struct diff_row) rows;
	size_t failing_rows, excused_rows, changed_rows;
};

/* It points into the sides and the rules. */
struct comparison {
	const struct diff_side *sides;
	const struct diff_rules *rules;
	VECTOR(struct diff_event) events;
	VECTOR(const char *) notes; /* what the reader should know, as clauses */
	struct arena strings;
};

/* For a recording on the new side, or with no `old` on the old one. */
enum diff_detail diff_detail_needed(const struct diff_rules *rules, const struct filter *filter,
				    const struct diff_side *old);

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

static inline const char *diff_key_part(const struct diff_key *key, enum sort_key part)
{
	return part == SORT_COMM ? key->comm : part == SORT_DSO ? key->dso : key->symbol;
}

/* Not finite if there was nothing before. */
static inline double percent_change(const uint64_t counts[SIDE_COUNT])
{
	double percent = (double)distance_between(counts) * 100 / (double)counts[OLD];

	return counts[NEW] < counts[OLD] ? -percent : percent;
}

static inline double gate_percent(const struct gate *gate)
{
	return (double)gate->parts_per_billion / 1e7;
}
