/* The address filters that a trace was recorded with. Any thread may ask. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

struct address_filter {
	uint64_t start, size; /* file offsets, or addresses in the kernel */
	struct bytes path;    /* none for the kernel */
	bool stops;	      /* tracing stops inside it, rather than being limited to it */
};

struct address_filters {
	VECTOR_OF(struct address_filter);
};

/*
 * Reads perf's "filter 0x1000/0x20@/path,tracestop 0xffffffff81000000/0x10", which must outlive
 * the filters. What is not understood is left out. False if memory ran out.
 */
bool address_filters_parse(struct address_filters *filters, struct bytes text);

/* Whether that offset in that file, or with a NULL path that kernel address, goes untraced. */
bool address_filters_exclude(const struct address_filters *filters, const char *path,
			     uint64_t offset);
