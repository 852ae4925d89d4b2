/*
 * Reads text files as people save them: with a byte order mark, CRLF or CR, blank lines, tabs or no
 * last newline. Lines and words are views into the caller's bytes.
 */
#pragma once

#include "base/cursor.h"

struct lines {
	struct bytes rest;
	size_t number; /* of the line last returned, from 1 */
	char end;      /* CR in a text that has no newline at all */
};

struct lines lines_over(struct bytes text);
/* The next line that is not blank, without the white space around it. False at the end. */
bool lines_next(struct lines *lines, struct bytes *line);

/* The hint for a line that cannot be read, if its encoding is to blame, or "". */
const char *line_encoding_advice(struct bytes line);

/* The lines that a reader had to skip. A zeroed one has none. */
struct bad_lines {
	size_t count, first;
	const char *advice; /* on the first */
};

void bad_lines_note(struct bad_lines *bad, const struct lines *lines, struct bytes line);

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
