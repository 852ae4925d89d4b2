/*
 * A message that is put together from parts: "cause; hint". The hint begins at the first "; " in
 * our own words, never at one in a name. A zeroed sentence is empty.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define BEFORE_HINT "; "

struct sentence {
	struct text text;   /* all of it; names can be added here directly */
	size_t hint_offset; /* 0 until it has a hint */
};

/* Only `format` itself can begin the hint, and no argument. */
void sentence_printf(struct sentence *sentence, const char *format, ...) PRINTF_LIKE(2, 3);
void sentence_vprintf(struct sentence *sentence, const char *format, va_list args)
	PRINTF_LIKE(2, 0);
/* For words that hold no name, as from a table. */
void sentence_add(struct sentence *sentence, const char *words);
void sentence_deinit(struct sentence *sentence);

size_t sentence_cause_length(const struct sentence *sentence);
/* May be empty. It is valid until the next change. */
const char *sentence_hint(struct sentence *sentence);
void sentence_to_error(struct sentence *sentence, enum error_code code, struct error *err);

/* How much is printed before the first "; " of `format`. SIZE_MAX if it has none. */
size_t printed_cause_length(const char *format, va_list args) PRINTF_LIKE(1, 0);
