/* Finds where records start and end, and whose they are. For perfdata/ itself. */
#pragma once

#include "perfdata/file.h"
#include "perfdata/record.h"

enum perf_frame {
	PERF_FRAME_WHOLE,
	PERF_FRAME_CUT, /* the bytes end before the record does */
	PERF_FRAME_BAD, /* they are no record */
};

/* Takes a whole record, without its payload, and sets `type` to `payload`. Else `c` stays put. */
static inline enum perf_frame perf_frame_take(struct cursor *c, struct perf_record *record)
{
	struct cursor header = *c;
	uint32_t type = cursor_u32(&header);
	uint16_t misc = cursor_u16(&header);
	size_t size = cursor_u16(&header);

	if (unlikely(cursor_overran(&header)))
		return PERF_FRAME_CUT;
	if (unlikely(type >= PERF_RECORD_SIMPLEPERF_FIRST && type <= PERF_RECORD_SIMPLEPERF_LAST))
		size |= (size_t)misc << 16;
	if (unlikely(size < PERF_RECORD_HEADER_SIZE || type > UINT16_MAX))
		return PERF_FRAME_BAD;
	if (unlikely(size > cursor_left(c)))
		return PERF_FRAME_CUT;

	record->type = type;
	record->misc = misc;
	record->swapped = c->swapped;
	record->bytes = cursor_bytes(c, size);
	record->body = (struct bytes){ header.at, size - PERF_RECORD_HEADER_SIZE };
	record->payload = (struct bytes){ 0 };
	return PERF_FRAME_WHOLE;
}

/* The plain records of one of a recording's files. */
struct perf_frames {
	const struct perf_part *part;
	uint32_t part_index;
	struct cursor rest;
};

struct perf_frames perf_frames_of(const struct perf_file *file, size_t part_index);
/* Sets `type` to `part`. False at the end, and at damage, which is noted. */
bool perf_frames_next(struct perf_frames *frames, struct perf_record *record,
		      struct perf_damage *damage);

static inline size_t perf_frames_offset(const struct perf_frames *frames)
{
	return frames->part->records_end - cursor_left(&frames->rest);
}

enum perf_identity { PERF_IDENTIFIED, PERF_NOT_OF_KERNEL, PERF_MALFORMED, PERF_ORPHANED };

/* Sets a record's `event` and `id`, and takes the sample_id off its `body`. */
enum perf_identity perf_record_identify(const struct perf_file *file, struct perf_record *record);
