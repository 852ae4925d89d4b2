/*
 * Keeps the resident part of a mapped file small while its records are read. For perfdata/ itself.
 */
#pragma once

#include "perfdata/file.h"
#include "perfdata/record.h"

/* The stretch of one part that was read since pages were last given back. Zeroed, it is ready. */
struct perf_footprint {
	size_t start, end;
	size_t bytes_read;
};

static inline void perf_footprint_add(struct perf_footprint *footprint,
				      const struct perf_file *file,
				      const struct perf_record *record)
{
	enum { RESIDENT_BYTES = 32 << 20 }; /* shared by all parts */
	size_t size = record->bytes.size + record->payload.size;

	if (record->transient)
		return;
	if (unlikely(footprint->bytes_read * file->parts.count > RESIDENT_BYTES)) {
		const struct perf_part *part = &file->parts.items[record->part];

		mapped_file_release(&part->mapping,
				    (struct bytes){ part->bytes.data + footprint->start,
						    footprint->end - footprint->start });
		*footprint = (struct perf_footprint){ 0 };
	}
	if (!footprint->bytes_read || record->offset < footprint->start)
		footprint->start = record->offset;
	footprint->end = MAX(footprint->end, record->offset + size);
	footprint->bytes_read += size;
}
