/* Text as a terminal shows it: made harmless, measured and shortened. No locale has a say. */
#pragma once

#include "base/text.h"

/*
 * Adds a name that came from a recording. Control characters, those that reorder text and bytes
 * that are not UTF-8 become \xNN, so a name can neither command a terminal nor forge a line.
 */
void display_add(struct text *text, const char *name);

/* How many columns harmless text takes. */
size_t display_width(const char *string);
/* How much of `text` goes on a line: whole items of a list, or else words, at least one. */
size_t display_wrap_length(const char *text, size_t width);

enum shortening {
	SHORTEN_NEVER,
	SHORTEN_END,  /* "a long senten..." */
	SHORTEN_PATH, /* ".../lib/libc.so.6" */
	/*
	 * "| `-std::map<...>::at (inlined)": the name, as short_name.h has it. The guides of a tree
	 * before it stay, and so do the notes after it, each of which begins " (" or " [".
	 */
	SHORTEN_SYMBOL,
};

size_t display_guides_length(const char *string);

/* Adds harmless text, shortened if need be to at most `width` columns. */
void display_add_fitted(struct text *text, const char *string, size_t width, enum shortening how);
/* Adds a name from a recording: makes it harmless, and then fits it. */
void display_add_shortened(struct text *text, const char *name, size_t width, enum shortening how);
