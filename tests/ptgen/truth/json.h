/* The values of the truth files that need more than printf. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#include "tests/ptgen/support/clock.h"

static inline void print_json_string(FILE *file, const char *string)
{
	if (!string) {
		fputs("null", file);
		return;
	}
	putc('"', file);
	for (const uint8_t *c = (const uint8_t *)string; *c; c++)
		fprintf(file, *c == '"' || *c == '\\' || *c < ' ' ? "\\u%04x" : "%c", *c);
	putc('"', file);
}

/* perf's time, as "SECONDS.NANOSECONDS". */
static inline void print_json_time(FILE *file, uint64_t now)
{
	uint64_t time = perf_time_at(now);

	fprintf(file, "\"%" PRIu64 ".%09" PRIu64 "\"", time / 1000000000, time % 1000000000);
}
