/*
 * Numbers for people to read. The short ones come back by value, to be used in place:
 *
 *	text_printf(text, "%s in %s\n", human_count(n).text, human_duration(ns).text);
 */
#pragma once

#include "base/cursor.h"
#include "base/text.h"

struct human {
	char text[32];
};

/* "1,234,567" */
struct human human_count(uint64_t count);
/* "512 B", "1.50 KiB", "445 MiB" */
struct human human_bytes(uint64_t bytes);
/* "12 ns", "1.50 us", "20.0 ms", "3.25 s", "2 min 05 s", "1 h 02 min" */
struct human human_duration(uint64_t nanoseconds);
/* "12.34%". It says 0.00% only of nothing and 100.00% only of all; "-" if `whole` is 0. */
struct human human_percent(uint64_t part, uint64_t whole);

/* "" or "s" */
static inline const char *human_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* "12.000001000" */
void human_add_time(struct text *text, uint64_t nanoseconds);
/* "5f1c09" */
void human_add_hex_bytes(struct text *text, struct bytes bytes);

/* "12.000001000,12.000002000", as --time takes it */
void human_add_window(struct text *text, uint64_t first, uint64_t last);
