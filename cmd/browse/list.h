/* The list of functions, whose rows unfold into callers or callees, and the whole call tree. */
#pragma once

#include "cmd/browse/ranking.h"

struct line {
	struct entry *entry;
	struct ranking *owner; /* of the entry */
	uint32_t level;
};

struct list {
	struct ranking ranking;
	VECTOR(struct line) lines;
	bool unfolds_callers;
	bool unfolds_hot_paths; /* of the tree that is on its way */
};

static inline size_t index_of(const struct line *line)
{
	return (size_t)(line->entry - line->owner->entries.items);
}

static inline bool can_unfold(const struct line *line)
{
	return line->owner->is_tree ? line->entry->end > index_of(line) + 1
				    : line->entry->node.key.function != PTD_NO_FUNCTION;
}

static inline bool has_functions(const struct ranking *ranking)
{
	return ranking->is_tree || selection_sorts_by(&ranking->view.selection, "symbol");
}

/* The root of what a row unfolds into is the row's function again, with its inclusive cost. */
static inline bool is_subtotal(const struct list *list, const struct line *line)
{
	return line->owner != &list->ranking && !line->level;
}

/* list_table.c */
void list_draw(struct view *view, struct output *page);
void list_add_title(const struct view *view, struct text *title);
