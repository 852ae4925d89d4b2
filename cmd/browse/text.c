#include "cmd/browse/text.h"

#include "base/cleanup.h"
#include "cmd/output/line.h"

static const char help[] =
	"Moving                                  Views\n"
	"  j k, arrows  a line                     a  source and assembly\n"
	"  Space b      a page; Ctrl-D, -U half    l  latency and its causes\n"
	"  g G          first, last                f  flame graph\n"
	"  /            filter or find; n N next   T  whole call tree\n"
	"  Esc          cancel, or go back         i  verdict and warnings\n"
	"  q            go back, or quit; Q quits  P  print the command for this view\n"
	"Lists                                   Narrowing and counting\n"
	"  Enter +      unfold or fold             t  a thread\n"
	"  c            callers, or callees again  d  the binary of this row\n"
	"  e            unfold the hot paths       z  a stretch of time\n"
	"  C            fold all                   s  sort\n"
	"Source                                    w  weight: time, elapsed time\n"
	"  Enter        follow a jump or call      Tab  next event\n"
	"  s            source, assembly or both   I  inlined frames on or off\n"
	"  H, Tab       hottest, next hottest\n"
	"Flame graph                             Mouse\n"
	"  Enter        zoom to the frame          a click selects, a second is Enter;\n"
	"Latency                                   the wheel scrolls, and a drag selects\n"
	"  Enter        what ran at that time      time\n";

struct text_view {
	struct view view;
	const char *title, *text;
};

static struct view *create(const struct view *below, const char *title, const char *text)
{
	struct text_view *self = (struct text_view *)view_create(&text_view, &below->selection);

	view_take_verdict(&self->view, below);
	self->view.warning_count = 0; /* it has no key to show them */
	self->title = title;
	self->text = SURELY(arena_strdup(&self->view.arena, text));
	return &self->view;
}

struct view *text_view_blank(const struct view *below)
{
	return create(below, "", "");
}

struct view *text_view_of_keys(const struct view *below)
{
	return create(below, "Keys", help);
}

struct view *text_view_of_verdict(const struct view *below)
{
	AUTO(text_deinit) struct text page = { 0 };

	text_printf(&page, "\n%s", below->verdict);
	for (const char *at = below->warnings; *at; at = strchr(at, '\n') + 1)
		text_printf(&page, "\nWarning: %.*s\n", (int)strcspn(at, "\n"), at);
	return create(below, "How far this can be trusted", text_string(&page));
}

struct view *text_view_of_command(const struct view *below, const char *command, unsigned columns)
{
	AUTO(text_deinit) struct text page = { 0 };

	for (size_t at = 0; at < strlen(command); at += columns)
		text_printf(&page, "\n%.*s", (int)columns, command + at);
	text_add(&page, "\n\nIt is also printed when you quit, in one line to copy.\n");
	return create(below, "The command for this view", text_string(&page));
}

static void add_title(const struct view *view, struct text *title)
{
	text_add(title, ((const struct text_view *)view)->title);
}

static void draw(struct view *view, struct output *page)
{
	text_add(&page->text, ((struct text_view *)view)->text);
	line_wrap(page, 0);
}

const struct view_kind text_view = {
	.size = sizeof(struct text_view),
	.options = "",
	.hints = "Esc back|Space more",
	.draws_all = true,
	.hides_cursor = true,
	.add_title = add_title,
	.draw = draw,
};
