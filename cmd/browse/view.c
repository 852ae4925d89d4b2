#include "cmd/browse/view.h"

#include "base/cleanup.h"
#include "cmd/output/line.h"

struct view *view_create(const struct view_kind *kind, const struct selection *selection)
{
	struct view *view = SURELY(calloc(1, kind->size));

	*view = (struct view){ kind, *selection, .hints = kind->hints, .verdict = "",
			       .warnings = "" };
	return view;
}

void view_destroy(struct view *view)
{
	if (!view)
		return;
	if (view->kind->deinit)
		view->kind->deinit(view);
	text_deinit(&view->search);
	arena_deinit(&view->arena);
	free(view);
}

void view_take_verdict(struct view *view, const struct view *other)
{
	view->verdict = SURELY(arena_strdup(&view->arena, other->verdict));
	view->warnings = SURELY(arena_strdup(&view->arena, other->warnings));
	view->warning_count = other->warning_count;
	view->is_complete = other->is_complete;
}

struct subject subject_of(ptd_recording *recording, uint32_t function)
{
	struct ptd_function found = { 0 };

	ptd_function(recording, function, &found, sizeof(found));
	return (struct subject){ found.label, found.dso,
				 strstr(found.label, " (after ") ? found.name : found.label,
				 function, found.flags & PTD_FUNCTION_INLINED };
}

bool view_finds(struct view *view, const char *name)
{
	return !view->search.length || strcasestr(name, text_string(&view->search));
}

void view_go_to(struct view *view, size_t line)
{
	view->cursor = line;
	if (line < view->top || line >= view->top + view->height)
		view->top = line - MIN(line, view->height / 2);
}

enum style style_of_share(uint64_t part, uint64_t whole)
{
	return !part		     ? STYLE_PLAIN
	       : part >= whole / 20  ? STYLE_RED
	       : part >= whole / 200 ? STYLE_GREEN
				     : STYLE_PLAIN;
}

void page_add(struct output *page, enum style style, const char *format, ...)
{
	va_list args;

	writer_style(&page->writer, style);
	va_start(args, format);
	text_vprintf(&page->text, format, args);
	va_end(args);
	writer_style(&page->writer, STYLE_PLAIN);
}

void page_add_wrapped(struct output *page, enum style style, size_t indent, const char *words)
{
	AUTO(text_deinit) struct text text = { 0 };

	text_add(&text, words);
	line_end_wrapped(page, &text, indent, page->terminal.columns, style);
}

size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; (text = strchr(text, '\n')); text++)
		count++;
	return count;
}
