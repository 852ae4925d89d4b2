/* Build-ids as the strings that name them in paths and messages. "" is no id. */
#pragma once

#include "base/cursor.h"

/* perf keeps this much of a build-id, and old versions pad a shorter one with zeros. */
enum { RECORDED_ID_SIZE = 20 };

struct hex_id {
	char digits[2 * 64 + 1];
};

struct hex_id hex_id_of(struct bytes id);
/* A recorded id without its padding. */
struct bytes recorded_id_trim(struct bytes id);
/* Compares as much as perf keeps. No id matches nothing, not even itself. */
bool hex_id_matches(const char *a, const char *b);
/* An order in which those that match are equal. No id comes first. */
int hex_id_compare(const char *a, const char *b);
