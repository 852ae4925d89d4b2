/*
 * What the parsers of feature sections share. For perfdata/ itself. A parser is false if memory ran
 * out; if the section is damaged, it keeps what it has read and leaves the cursor overrun.
 */
#pragma once

#include "perfdata/file.h"

/* A length, and a string that is padded to it. Even an empty one has its NUL. */
static inline const char *feature_string(struct cursor *c)
{
	struct cursor padded = cursor_split(c, cursor_u32(c));
	const char *string = cursor_string(&padded);

	if (cursor_overran(&padded))
		cursor_fail(c);
	return string;
}

/* Runs its body for each item of a list that starts with its length, or until the bytes end. */
#define feature_for_each_item(c) \
	for (uint32_t left_ = cursor_u32(c); left_ && !cursor_overran(c); left_--)

/* Appends an item that has been read, unless the bytes ended in it. False if memory ran out. */
#define feature_push(c, vector, item) (cursor_overran(c) || vector_push(vector, item))

bool feature_parse_strings(struct cursor *c, struct perf_strings *strings);
bool feature_parse_topology(struct cursor *c, struct perf_file *file);
bool feature_parse_bpf_programs(struct cursor *c, struct perf_file *file);
