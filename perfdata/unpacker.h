/*
 * Turns the COMPRESSED records of one file back into records. Their payloads form one zstd stream
 * that never ends, and a record can straddle them. For perfdata/ itself; zeroed, it is ready.
 */
#pragma once

#include <zstd.h>

#include "base/error.h"
#include "perfdata/record.h"

struct perf_unpacker {
	ZSTD_DStream *zstd;
	ZSTD_inBuffer input;
	uint8_t *buffer;
	struct cursor unread; /* of the buffer */
	bool hungry;	      /* zstd has given all that it can from the input so far */
	uint64_t packed_size, unpacked_size;
};

enum perf_unpacked {
	PERF_UNPACKED_RECORD,
	PERF_UNPACKED_ALL, /* all whole records of the input so far */
	PERF_UNPACKED_DAMAGED,
	PERF_UNPACKED_FAILED, /* see the error */
};

/* Takes the next COMPRESSED or COMPRESSED2 record. False if its length is impossible. */
bool perf_unpacker_feed(struct perf_unpacker *unpacker, const struct perf_record *compressed);
/* Sets `type` to `payload`. The bytes last until the next call. */
enum perf_unpacked perf_unpacker_next(struct perf_unpacker *unpacker, struct perf_record *record,
				      struct error *err);

static inline bool perf_unpacker_is_inside_record(const struct perf_unpacker *unpacker)
{
	return cursor_left(&unpacker->unread) > 0;
}

/* Leaves it ready for another file. */
void perf_unpacker_deinit(struct perf_unpacker *unpacker);
