/*
 * A view: one answer of the library, and the user's place in it. Its kind fills it on the worker's
 * thread. From then on it belongs to the thread that draws, which never calls the library and so
 * never has to wait for it. Each kind has a file, and a struct that begins with a struct view.
 */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "cmd/browse/screen.h"
#include "cmd/browse/selection.h"
#include "cmd/emergency.h"
#include "cmd/output/table.h"

/* For selection_apply(). */
#define TASK_FILTERS "pid tid cpu comms own-sources "
#define ALL_FILTERS TASK_FILTERS "time dsos symbols event "

#define NO_OFFSET UINT64_MAX

/* The program ends when memory runs out, as allocator.c explains. */
#define SURELY(allocation)                              \
	({                                              \
		__auto_type result_ = (allocation);     \
		if (!result_)                           \
			emergency_exit_out_of_memory(); \
		result_;                                \
	})

struct browser;

struct view {
	const struct view_kind *kind;
	struct selection selection;
	struct arena arena;
	const char *hints;

	/* Of the answer. */
	const char *verdict, *warnings; /* harmless lines */
	size_t warning_count;
	bool is_complete;
	const char *event; /* the name of the one that is shown, if the recording has several */

	size_t count, cursor, top; /* of its lines: how many, which is selected, the first shown */
	unsigned height;	   /* for those lines */
	struct text search;
	bool lacks_match;
};

struct view_kind {
	size_t size;
	const char *options; /* that its question and its command take */
	const char *hints;   /* "KEY word|KEY word" */
	unsigned headings;   /* how many of the lines that it draws do not scroll */
	bool draws_all;	     /* and not only the lines that show; drawing then sets the count */
	bool hides_cursor;

	/* On the worker's thread. It returns a status of the library. */
	int (*ask)(struct view *view, ptd_recording *recording, ptd_query *query);
	void (*add_title)(const struct view *view, struct text *title);
	void (*draw)(struct view *view, struct output *page);

	/* The rest are optional. */

	/* Before it is first drawn. It takes the place of `old`, unless that is NULL. */
	void (*arrive)(struct view *view, const struct view *old);
	void (*deinit)(struct view *view);
	/* False leaves the key to the browser. The mouse's row counts from below the headings. */
	bool (*take_key)(struct view *view, struct browser *browser, struct press press);
	/* The function at the cursor, if that is not always the one of the selection. */
	struct subject (*subject)(const struct view *view);
	/* Follows a change of `search`, and goes to the first match. False if there is none. */
	bool (*search)(struct view *view);
	/* Adds the command's name and options, and after `files` any rest. */
	void (*add_command)(const struct view *view, struct text *command, const char *files);
};

extern const struct view_kind functions_view, tree_view, flame_view, source_view, latency_view,
	activity_view, text_view;

struct view *view_create(const struct view_kind *kind, const struct selection *selection);
/* Takes NULL. */
void view_destroy(struct view *view);
void view_take_verdict(struct view *view, const struct view *other);
/* The source of a function, from an instruction; with NO_OFFSET, from the hottest line. */
struct view *source_view_create_at(const struct selection *selection, struct subject subject,
				   uint64_t offset);

/* On the worker's thread. */
struct subject subject_of(ptd_recording *recording, uint32_t function);

/* Whether a name has the text that is searched for, in any case. */
bool view_finds(struct view *view, const char *name);
/* Selects a line, and if it does not show, scrolls it to the middle. */
void view_go_to(struct view *view, size_t line);
/* Red for a large share, and green for one that is not small, as in perf. */
enum style style_of_share(uint64_t part, uint64_t whole);
void page_add(struct output *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void page_add_wrapped(struct output *page, enum style style, size_t indent, const char *words);
size_t count_lines(const char *text);

/* What a view can ask of the browser, which from then on owns any view that is passed. */

/* Has a view filled, and then shows it above the present one. */
void browser_open(struct browser *browser, struct view *view);
/* Has a view filled, and then gives it to `take` with `context`, unless the user has gone on. */
void browser_fetch(struct browser *browser, struct view *view,
		   void (*take)(struct view *present, void *context, struct view *view),
		   void *context);
/* Closes the present view, and opens the one below anew for a window of time. */
void browser_narrow_time(struct browser *browser, uint64_t from, uint64_t to);
/* A string for a selection, which lasts as long as the browser. */
const char *browser_number(struct browser *browser, int32_t number);
void browser_set_time(struct browser *browser, struct selection *selection, uint64_t from,
		      uint64_t to);
/* Shows a message until the next key. */
void browser_say(struct browser *browser, const char *message);
