/*
 * Two reports side by side: their events paired, their rows matched, the gates applied, and the
 * changes found that explain the difference.
 */
#pragma once

#include "decoder/analysis/diff/changes.h"
#include "decoder/format/report/diff/gates.h"
#include "decoder/format/report/diff/side.h"

/* The row for the functions of a binary that have offsets for names, which a rebuild changes. */
#define UNNAMED_FUNCTIONS "[unnamed functions]"
#define SAVE_A_TREE "save a baseline with 'ptdecode report --tree --json'"

enum { DEFAULT_NOISE_PERCENT = 20 };

struct diff_rules {
	struct sort_order order; /* of comm, dso and symbol */
	struct gate total, symbol;
	struct gate noise; /* how much two runs differ in time by themselves */
	double percent_limit;
	bool allows_gaps;
	bool is_flat; /* no paths and no changes are wanted */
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
	struct shared_label label;
	struct cost_pair self;
	uint64_t calls[SIDE_COUNT];
	uint64_t moved;	   /* how much of its growth came from other rows: see moves.h */
	bool is_uncertain; /* its name is, on either side */
	bool has_changed;  /* by more than noise */
	enum verdict_of_gate verdict;
	bool is_excused; /* it would fail but for what moved */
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
	bool is_traced, is_time; /* the second if it counts nanoseconds */
	struct noise_test noise; /* for one subject */
	struct cost_pair total;
	enum verdict_of_gate verdict;
	bool has_any[SIDE_COUNT]; /* anything passes the filters, if only as a caller */
	uint64_t moved;		  /* into the selected rows, from others */
	/* A row's `self` includes what it calls, up to the next function that is selected. */
	bool counts_callees;
	/* That was wanted and may be incomplete, so the cost of all functions has a gate too. */
	bool gates_whole;
	struct cost_pair whole;
	enum verdict_of_gate whole_verdict;
	/* Of the rows as they were matched. */
	bool has_tree[SIDE_COUNT];
	struct diff_links links[SIDE_COUNT];
	/* Those that reach the percent limit: failing ones first, noise last, and else by change.
	 */
	VECTOR(struct diff_row) rows;
	size_t failing_rows, unsure_rows, excused_rows, changed_rows, noisy_rows;
	/* They are empty unless both sides have stacks. */
	struct call_paths paths;
	struct changes changes;
	const char *hint; /* what would say more about them, as a clause; or NULL */
};

static inline enum verdict_of_gate diff_event_row_verdict(const struct diff_event *event)
{
	return event->failing_rows ? GATE_FAILS : event->unsure_rows ? GATE_IS_UNSURE : GATE_PASSES;
}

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
/* Fails unless some event has paths. */
bool comparison_check_paths(const struct comparison *comparison, struct error *err);
/* The worst of all its gates. */
enum verdict_of_gate comparison_verdict(const struct comparison *comparison);

static inline const char *diff_key_part(const struct diff_key *key, enum sort_key part)
{
	return part == SORT_COMM ? key->comm : part == SORT_DSO ? key->dso : key->symbol;
}

/* The same for people. */
static inline const char *diff_row_label(const struct diff_row *row, enum sort_key part)
{
	return part == SORT_SYMBOL && !row->is_uncertain
		       ? shared_label_or(&row->label, row->key.symbol)
		       : diff_key_part(&row->key, part);
}

/* Not finite if there was nothing before. */
static inline double percent_change(const uint64_t counts[SIDE_COUNT])
{
	return growth_of(counts) * 100 / (double)counts[OLD];
}
