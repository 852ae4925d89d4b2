/* The flame graph, in cells. It hangs from the top, so that its root shows on any screen. */
#include "base/cleanup.h"
#include "cmd/browse/ranking.h"
#include "cmd/output/line.h"

#define NONE UINT32_MAX

struct box {
	uint32_t entry, depth;
	unsigned x, width;
};

struct flame {
	struct ranking ranking;
	uint32_t selected;
	VECTOR(uint32_t) zooms;	  /* the last fills the width; with none, all the roots do */
	VECTOR(struct box) boxes; /* as last drawn, in preorder */
	uint64_t found;		  /* the cost under what is searched for */
};

static const struct entry *entry_at(const struct flame *flame, uint32_t index)
{
	return &flame->ranking.entries.items[index];
}

static uint64_t cost_at(const struct flame *flame, uint32_t index)
{
	return ranking_cost(&flame->ranking, &entry_at(flame, index)->node, true);
}

/* Makes the boxes of what is at least half a cell wide. Siblings come costliest first. */
static void lay_out(struct flame *flame, unsigned columns)
{
	uint32_t zoom = flame->zooms.count ? *vector_last(&flame->zooms) : NONE;
	uint32_t end =
		zoom == NONE ? (uint32_t)flame->ranking.entries.count : entry_at(flame, zoom)->end;
	double whole =
		(double)(zoom == NONE ? ranking_whole(&flame->ranking) : cost_at(flame, zoom));
	VECTOR(double) lefts = { 0 }; /* by depth: where the next box begins */

	flame->boxes.count = 0;
	for (uint32_t i = 0; i < end;) {
		const struct entry *entry = entry_at(flame, i);
		uint32_t depth = entry->node.depth;
		bool is_before = zoom != NONE && i <= zoom;
		double width =
			is_before ? columns : (double)cost_at(flame, i) / MAX(whole, 1) * columns;

		if (is_before && entry->end <= zoom) {
			i = entry->end;
			continue;
		}
		SURELY(vector_extend_to(&lefts, (size_t)depth + 2));

		double left = lefts.items[depth + 1] = lefts.items[depth];
		unsigned x = (unsigned)(left + 0.5),
			 right = MIN((unsigned)(left + width + 0.5), columns);
		bool shows = right > x && width >= 0.5;

		lefts.items[depth] += width;
		if (shows)
			SURELY(vector_push(&flame->boxes, (struct box){ i, depth, x, right - x }));
		i = shows ? i + 1 : entry->end;
	}
	vector_deinit(&lefts);
}

/* The box of the selected entry, or else of its nearest ancestor that has one. */
static const struct box *selected_box(const struct flame *flame)
{
	const struct box *found = flame->boxes.count ? flame->boxes.items : NULL;

	vector_for_each(box, &flame->boxes)
		if (box->entry <= flame->selected &&
		    flame->selected < entry_at(flame, box->entry)->end)
			found = box;
	return found;
}

static enum fill fill_of(struct flame *flame, const struct entry *entry)
{
	const char *dso = entry->node.key.dso ?: "";
	unsigned hash = 0;

	if (flame->ranking.view.search.length && ranking_finds(&flame->ranking, entry))
		return FILL_MATCH;
	if (entry_is_wait(entry))
		return FILL_WAIT;
	if (strstr(dso, "[kernel") == dso)
		return FILL_KERNEL;
	for (const char *at = entry->subject.name; *at; at++)
		hash = hash * 31 + (uint8_t)*at;
	return FILL_WARM + hash % WARM_FILLS;
}

/* In a few cells, the start of a name would often be only its namespace. */
static void add_abbreviation(struct text *text, const char *name, size_t room)
{
	enum { SHORT_NAME = 32 };
	AUTO(text_deinit) struct text shortened = { 0 };

	display_add_shortened(&shortened, name, SHORT_NAME, SHORTEN_SYMBOL);
	name = text_string(&shortened);
	for (const char *colons; (colons = strstr(name, "::"));)
		name = colons + strlen("::");
	while (room-- && *name >= ' ' && *name <= '~')
		text_add_char(text, *name++);
}

/* The mark at its left edge tells a box from its neighbour, also without colours. */
static void draw_box(struct flame *flame, const struct box *box, bool is_selected,
		     struct output *page)
{
	const struct entry *entry = entry_at(flame, box->entry);
	AUTO(text_deinit) struct text name = { 0 };
	enum fill fill = fill_of(flame, entry);
	size_t room = box->width - 1;

	if (room > strlen("ab...cd"))
		display_add_shortened(&name, entry->subject.name, room, SHORTEN_SYMBOL);
	else
		add_abbreviation(&name, entry->subject.name, room);
	if (is_selected)
		text_printf(&page->text, "%s" SCREEN_UNDERLINE, terminal_styles[STYLE_BOLD]);
	if (!is_selected || page->terminal.colour)
		screen_add_fill(&page->text, is_selected ? FILL_SELECTED : fill);
	text_printf(&page->text, "%s%s%*s",
		    is_selected		 ? ">"
		    : fill == FILL_MATCH ? "*"
					 : "▏",
		    text_string(&name), (int)(room - display_width(text_string(&name))), "");
	writer_style(&page->writer, STYLE_PLAIN);
}

static void describe(const struct flame *flame, uint32_t index, struct output *page)
{
	const struct ranking *ranking = &flame->ranking;
	const struct entry *entry = entry_at(flame, index);
	AUTO(text_deinit) struct text name = { 0 };
	uint64_t whole = ranking_whole(ranking), cost = cost_at(flame, index);

	page_add(page, style_of_share(cost, whole), "%s", human_percent(cost, whole).text);
	text_printf(&page->text, "  %s, self %s  ", ranking_human(ranking, cost).text,
		    human_percent(ranking_cost(ranking, &entry->node, false), whole).text);
	ranking_add_name(ranking, entry, &name);
	if (entry->node.key.dso)
		text_printf(&name, " (in %s)", basename(entry->node.key.dso));
	line_add_fitted(page, text_string(&name), SHORTEN_SYMBOL, 0);
	text_add_char(&page->text, '\n');
}

static void draw(struct view *view, struct output *page)
{
	struct flame *flame = (struct flame *)view;

	lay_out(flame, page->terminal.columns);

	const struct box *selected = selected_box(flame);

	if (!selected) {
		text_add(&page->text, flame->ranking.entries.count
					      ? "\nNothing is wide enough to draw.\n"
					      : "\nNothing passes the filters.\n");
		return;
	}

	size_t depth = selected->depth;

	/* The callees of the selected box should show too. */
	view->top = CLAMP(view->top, depth - MIN(depth, view->height * 2 / 3), depth);
	describe(flame, flame->selected, page);
	for (size_t row = view->top; row < view->top + view->height; row++) {
		unsigned x = 0;

		vector_for_each(box, &flame->boxes) {
			if (box->depth != row || box->x < x)
				continue;
			text_repeat(&page->text, ' ', box->x - x);
			draw_box(flame, box, box == selected, page);
			x = box->x + box->width;
		}
		text_add_char(&page->text, '\n');
	}
}

static void add_title(const struct view *view, struct text *title)
{
	const struct flame *flame = (const struct flame *)view;

	text_add(title, flame->zooms.count ? "Flame graph, zoomed" : "Flame graph");
	ranking_add_total(&flame->ranking, title);
	if (view->search.length)
		text_printf(title, ", %s found",
			    human_percent(flame->found, ranking_whole(&flame->ranking)).text);
}

/* Selects the costliest match. */
static bool search(struct view *view)
{
	struct flame *flame = (struct flame *)view;
	uint32_t best = NONE;

	ranking_begin_search(&flame->ranking);
	flame->found = 0;
	for (uint32_t i = 0; view->search.length && i < flame->ranking.entries.count; i++) {
		if (!ranking_finds(&flame->ranking, entry_at(flame, i)))
			continue;
		flame->found += cost_at(flame, i);
		best = best == NONE || cost_at(flame, i) > cost_at(flame, best) ? i : best;
		i = entry_at(flame, i)->end - 1;
	}
	if (best == NONE)
		return false;
	flame->selected = best;
	flame->zooms.count = 0;
	return true;
}

/* In the order of falling cost. */
static bool comes_before(const struct flame *flame, uint32_t a, uint32_t b)
{
	return cost_at(flame, a) == cost_at(flame, b) ? a < b
						      : cost_at(flame, a) > cost_at(flame, b);
}

static void select_next_match(struct flame *flame, bool goes_back)
{
	uint32_t next = NONE;

	for (uint32_t i = 0; i < flame->ranking.entries.count; i++)
		if (i != flame->selected && comes_before(flame, i, flame->selected) == goes_back &&
		    (next == NONE || comes_before(flame, next, i) == goes_back) &&
		    ranking_finds(&flame->ranking, entry_at(flame, i)))
			next = i;
	if (next == NONE)
		return;
	flame->selected = next;
	flame->zooms.count = 0;
}

/* The next box in a direction that has this depth, or NULL. */
static const struct box *next_box(const struct flame *flame, const struct box *box, int step,
				  uint32_t depth)
{
	for (size_t i = (size_t)(box - flame->boxes.items + step); i < flame->boxes.count;
	     i += (size_t)step)
		if (flame->boxes.items[i].depth == depth)
			return &flame->boxes.items[i];
	return NULL;
}

static const struct box *box_for_key(const struct flame *flame, const struct box *from,
				     struct press press)
{
	uint32_t depth = from->depth;

	switch (press.key) {
	case PRESS_LEFT:
	case PRESS_RIGHT:
		return next_box(flame, from, press.key == PRESS_LEFT ? -1 : 1, depth);
	case PRESS_UP:
	case PRESS_WHEEL_UP:
		return next_box(flame, from, -1, depth - 1);
	case PRESS_DOWN:
	case PRESS_WHEEL_DOWN:
		return next_box(flame, from, 1, depth + 1) == from + 1 ? from + 1 : NULL;
	case PRESS_HOME:
		return flame->boxes.items;
	case PRESS_END:
		while (next_box(flame, from, 1, ++depth) == from + 1)
			from++;
		return from;
	case PRESS_BUTTON:
		vector_for_each(box, &flame->boxes)
			if (box->depth == flame->ranking.view.top + press.y &&
			    press.x - box->x < box->width)
				return box;
	}
	return NULL;
}

static bool take_key(struct view *view, struct browser *browser, struct press press)
{
	struct flame *flame = (struct flame *)view;
	const struct box *from = selected_box(flame),
			 *to = from ? box_for_key(flame, from, press) : NULL;

	if (press.key == PRESS_ESCAPE && flame->zooms.count && !view->search.length) {
		flame->zooms.count--;
	} else if (from &&
		   (press.key == PRESS_ENTER || (press.key == PRESS_BUTTON && to == from))) {
		if (!flame->zooms.count || *vector_last(&flame->zooms) != flame->selected)
			SURELY(vector_push(&flame->zooms, flame->selected));
	} else if ((press.key == 'n' || press.key == 'N') && view->search.length) {
		select_next_match(flame, press.key == 'N');
	} else if (to) {
		flame->selected = to->entry;
	} else {
		return press.key >= PRESS_UP;
	}
	return true;
}

static struct subject subject(const struct view *view)
{
	const struct flame *flame = (const struct flame *)view;

	return flame->boxes.count ? entry_at(flame, flame->selected)->subject
				  : (struct subject){ 0 };
}

static void add_command(const struct view *view, struct text *command, const char *files)
{
	struct selection selection = view->selection;

	selection.chosen[CHOICE_EVENT] = view->event;
	text_add(command, " export -o flame.html");
	selection_add_words(&selection, view->kind->options, command);
	text_add(command, files);
}

static void deinit(struct view *view)
{
	vector_deinit(&((struct flame *)view)->zooms);
	vector_deinit(&((struct flame *)view)->boxes);
	ranking_deinit(view);
}

const struct view_kind flame_view = {
	.size = sizeof(struct flame),
	.options = ALL_FILTERS "weight inline own-code",
	.hints = "Arrows move|Enter zoom|a source|l latency|/ find|Esc back|? keys",
	.headings = 1,
	.hides_cursor = true,
	.ask = ranking_ask_tree,
	.add_title = add_title,
	.draw = draw,
	.deinit = deinit,
	.take_key = take_key,
	.subject = subject,
	.search = search,
	.add_command = add_command,
};
