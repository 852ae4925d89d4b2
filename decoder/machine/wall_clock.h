/*
 * The time of day of a moment in a recording, to compare with the times of files. perf records it
 * only under -k. Otherwise the recording's own file bounds it: that was born before the first
 * record, and last written after the last. And on the machine that recorded, no record can be
 * later than the same time since this boot.
 */
#pragma once

#include "decoder/image/find/evidence.h"
#include "perfdata/file.h"

struct wall_clock {
	bool is_this_machine;	     /* it has the recorded host name */
	uint64_t first, last;	     /* records, on the recording's clock; 0 if it has none */
	struct wall_time start, end; /* of the recording */
	uint64_t earliest_offset, latest_offset; /* from that clock, modulo 2^64; 0 if not known */
};

struct wall_clock wall_clock_of(const struct perf_file *file, uint64_t first, uint64_t last);
/* Time 0 stands for any time before the first record. */
struct wall_time wall_clock_at(const struct wall_clock *clock, uint64_t time);
