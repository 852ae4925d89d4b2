/* Asks libptdecode a question, and writes down the whole answer without allocating. */
#pragma once

#include <stdbool.h>

#include "decoder/ptdecode.h"

enum { MOST_ANSWER = 64 << 20, MOST_STRINGS = 1 << 12 };

/* It has names in the place of ids, which may depend on earlier questions. */
struct answer {
	size_t length;
	/* The first strings that the library handed out, and where the text has each. */
	struct {
		const char *string;
		size_t at;
	} strings[MOST_STRINGS];
	size_t string_count;
	char text[MOST_ANSWER];
};

/*
 * `question` is NAME[:OPTION[=VALUE]]..., with the options of ptd_query_set(). The names are those
 * of the calls without "ptd_", or of a format to export. Returns the first failure, or PTD_OK.
 */
int ask(ptd_recording *recording, const char *question, struct answer *answer);

/* Whether the strings still read as they did. */
bool answer_has_its_strings(const struct answer *answer);
