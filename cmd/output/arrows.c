#include "cmd/output/arrows.h"

/* In instructions. The eye cannot follow a longer one. */
enum { LONGEST_JUMP = 60 };

enum way { UP = 1, DOWN = 2, RIGHT = 4, LEFT = 8 };

static const char *const glyphs[16] = {
	[0] = " ",
	[UP | DOWN] = "│",
	[LEFT | RIGHT] = "─",
	[DOWN | RIGHT] = "┌",
	[UP | RIGHT] = "└",
	[UP | DOWN | RIGHT] = "├",
	[DOWN | RIGHT | LEFT] = "┬",
	[UP | RIGHT | LEFT] = "┴",
	[UP | DOWN | RIGHT | LEFT] = "┼",
};

/* All short jumps to one target share an arrow. These are rows. */
struct arrow {
	size_t target, top, bottom;
};

static int shortest_first(const void *left, const void *right)
{
	const struct arrow *a = left, *b = right;

	if (a->bottom - a->top != b->bottom - b->top)
		return COMPARE(a->bottom - a->top, b->bottom - b->top);
	return COMPARE(a->target, b->target);
}

static bool is_free(const struct arrows *arrows, const struct arrow *arrow, unsigned column)
{
	for (size_t row = arrow->top; row <= arrow->bottom; row++)
		if (arrows->rows.items[row].columns[column])
			return false;
	return true;
}

static void draw(struct arrows *arrows, const struct arrow *arrow)
{
	unsigned column = 0;

	while (column < ARROW_COLUMNS && !is_free(arrows, arrow, column))
		column++;
	if (column == ARROW_COLUMNS || arrow->top == arrow->bottom)
		return;
	for (size_t row = arrow->top; row <= arrow->bottom; row++) {
		bool is_end =
			row == arrow->target || arrows->rows.items[row].jumps_to == arrow->target;

		arrows->rows.items[row].columns[column] =
			(uint8_t)((row > arrow->top ? UP : 0) | (row < arrow->bottom ? DOWN : 0) |
				  (is_end ? RIGHT : 0));
	}
	arrows->columns_used = MAX(arrows->columns_used, column + 1);
}

bool arrows_begin(struct arrows *arrows, size_t rows)
{
	arrows->rows.count = arrows->columns_used = 0;
	if (!vector_extend_to(&arrows->rows, rows))
		return false;
	vector_for_each(row, &arrows->rows)
		row->jumps_to = SIZE_MAX;
	return true;
}

bool arrows_lay_out(struct arrows *arrows)
{
	VECTOR(struct arrow) wanted = { 0 };

	if (!vector_extend_to(&wanted, arrows->rows.count))
		return false;
	vector_for_each(arrow, &wanted)
		arrow->target = arrow->top = arrow->bottom = (size_t)(arrow - wanted.items);
	for (size_t from = 0; from < wanted.count; from++) {
		size_t to = arrows->rows.items[from].jumps_to;

		if (to == SIZE_MAX)
			continue;
		arrows->rows.items[to].is_target = true;
		if (MAX(from, to) - MIN(from, to) <= LONGEST_JUMP) {
			wanted.items[to].top = MIN(wanted.items[to].top, from);
			wanted.items[to].bottom = MAX(wanted.items[to].bottom, from);
		}
	}
	vector_sort(&wanted, shortest_first);
	vector_for_each(arrow, &wanted)
		draw(arrows, arrow);
	vector_deinit(&wanted);
	return true;
}

void arrows_deinit(struct arrows *arrows)
{
	vector_deinit(&arrows->rows);
}

void arrows_add_at(const struct arrows *arrows, size_t row, struct text *text)
{
	const struct arrow_row *margin = &arrows->rows.items[row];
	unsigned across = 0;

	for (unsigned column = arrows->columns_used; column--;) {
		unsigned ways = margin->columns[column];

		/* A line passes behind those that it has nothing to do with. */
		text_add(text, glyphs[ways == (UP | DOWN) ? ways : ways | across]);
		if (ways & RIGHT)
			across = LEFT | RIGHT;
	}
	text_add(text, margin->is_target ? ">" : glyphs[across]);
}

void arrows_add_above(const struct arrows *arrows, size_t row, struct text *text)
{
	for (unsigned column = arrows->columns_used; column--;) {
		bool passes =
			row < arrows->rows.count && arrows->rows.items[row].columns[column] & UP;

		text_add(text, glyphs[passes ? UP | DOWN : 0]);
	}
	text_add_char(text, ' ');
}
