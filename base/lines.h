/*
 * Reads text files as people save them: with a byte order mark, CRLF, blank lines, tabs or no
 * last newline. Lines and words are views into the caller's bytes.
 */
#pragma once

#include "base/cursor.h"

struct lines {
	struct bytes rest;
	size_t number; /* of the line last returned, from 1 */
};

struct lines lines_over(struct bytes text);
/* The next line that is not blank, without the white space around it. False at the end. */
bool lines_next(struct lines *lines, struct bytes *line);

/* Removes the first word, and the white space after it, from `line`. Empty if there is none. */
struct bytes line_take_word(struct bytes *line);
/* Likewise the last word. */
struct bytes line_take_last_word(struct bytes *line);

/* True if all of `word` is a number that fits. Hexadecimal may have "0x" and either case. */
bool word_to_hex(struct bytes word, uint64_t *value);
bool word_to_decimal(struct bytes word, uint64_t *value);

static inline struct bytes bytes_of_string(const char *string)
{
	return (struct bytes){ (const uint8_t *)string, strlen(string) };
}
