/* The rows of a profile or the nodes of a call tree, of one event: what lists and graphs show. */
#pragma once

#include "base/format/human.h"
#include "cmd/browse/view.h"

/* A row is a node without children. */
struct entry {
	struct ptd_node node;
	struct subject subject;
	struct ranking *unfolded; /* of a row: its callers or callees, once they are known */
	uint32_t end;		  /* the index after its descendants */
	bool is_open;
};

struct ranking {
	struct view view;
	VECTOR(struct entry) entries; /* in preorder */
	struct ptd_row total;
	bool is_tree, is_traced;
	bool by_time; /* a trace is ranked by its times */
	/* The greatest of each, so that columns keep their widths while the rows scroll. */
	uint64_t most_calls;
	size_t longest_dso, longest_label;
	VECTOR(uint8_t) matches; /* of ranking_finds(), by function */
};

/* Whether it is a leaf of elapsed time, such as "[off CPU]". */
static inline bool entry_is_wait(const struct entry *entry)
{
	return strcmp(entry->node.key.dso ?: "", "[no code]") == 0;
}

/* For a view_kind. */
int ranking_ask_rows(struct view *view, ptd_recording *recording, ptd_query *query);
int ranking_ask_tree(struct view *view, ptd_recording *recording, ptd_query *query);
void ranking_deinit(struct view *view);
/* Adds ": 1,234 instructions". */
void ranking_add_total(const struct ranking *ranking, struct text *title);

/* In the measure that the profile is ranked by. */
uint64_t ranking_cost(const struct ranking *ranking, const struct ptd_node *node, bool inclusive);
uint64_t ranking_whole(const struct ranking *ranking);
bool ranking_counts_time(const struct ranking *ranking);
struct human ranking_human(const struct ranking *ranking, uint64_t cost);

/* Whether an entry's function is searched for. Call the first after each change of the search. */
void ranking_begin_search(struct ranking *ranking);
bool ranking_finds(struct ranking *ranking, const struct entry *entry);

/* Adds an entry's name, with notes such as "(inlined)". */
void ranking_add_name(const struct ranking *ranking, const struct entry *entry, struct text *text);
bool ranking_is_of_callers(const struct ranking *ranking);
