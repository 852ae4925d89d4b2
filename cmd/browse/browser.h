/*
 * The browser in the terminal: a stack of views, of which the last one shows. Going somewhere adds
 * a view and going back drops one, so going back never takes time. All data comes from
 * decoder/ptdecode.h, by way of the worker.
 */
#pragma once

#include "cmd/browse/worker.h"

enum prompt { PROMPT_NONE, PROMPT_SEARCH, PROMPT_SORT };

/* A view that the user is waiting for, and what becomes of it. */
struct pending {
	struct view *view; /* NULL if there is none */
	size_t place;	   /* in the stack, of the view that showed when it was asked for */
	bool replaces;	   /* that view */
	void (*take)(struct view *present, void *context, struct view *view);
	void *context;
	uint64_t since_ms;
};

/* Set `files` and what the worker needs, and zero the rest. */
struct browser {
	const char *files; /* the words of a command that say where its input is */
	struct worker worker;

	struct screen screen;
	VECTOR(struct view *) views;
	struct pending pending;
	struct arena strings;
	enum prompt prompt;
	struct text message;  /* harmless */
	struct text commands; /* to print at the end */
	bool has_begun;	      /* the first view has arrived */
	bool is_leaving;
};

/*
 * Runs until the user leaves, starting with `first`, and adds the commands that were asked for to
 * `out`. It fails if that view cannot be filled. The worker may still be busy afterwards.
 */
bool browser_run(struct browser *browser, struct view *first, struct output *out,
		 struct error *err);
/* The worker must be idle. */
void browser_deinit(struct browser *browser);

static inline struct view *browser_view(const struct browser *browser)
{
	return *vector_last(&browser->views);
}

/* Has a view filled, to show in place of the pending one, or else of the present one. */
void browser_replace(struct browser *browser, struct view *view);
/* Shows a view that needs no answer. */
void browser_show(struct browser *browser, struct view *view);
void browser_close_view(struct browser *browser);
void browser_cancel(struct browser *browser);
/* How long the user has been waiting. */
uint64_t browser_waited_ms(const struct browser *browser);

/* frame.c */
void frame_draw(struct browser *browser);
/* The row of the screen where a view's first line is. */
unsigned frame_first_row(const struct browser *browser);

/* keys.c */
void keys_take(struct browser *browser, struct press press);
/* The choices at PROMPT_SORT, in the form of a view's hints. */
void keys_add_sort_hints(struct text *hints);
