#include "perfdata/unpacker.h"

#include <zstd_errors.h>

#include "base/unpack.h"
#include "perfdata/frame.h"

/* Several times the largest record, so that little is ever moved to its front. */
enum { BUFFER_SIZE = 256 << 10 };

bool perf_unpacker_feed(struct perf_unpacker *unpacker, const struct perf_record *compressed)
{
	struct cursor c = perf_record_cursor(compressed);
	bool is_padded = compressed->type == PERF_RECORD_COMPRESSED2;
	uint64_t size = is_padded ? cursor_u64(&c) : cursor_left(&c);
	struct bytes payload = cursor_bytes(&c, size);

	unpacker->input = (ZSTD_inBuffer){ payload.data, payload.size, 0 };
	unpacker->unread.swapped = compressed->swapped;
	unpacker->hungry = payload.size == 0;
	unpacker->packed_size += payload.size;
	return !cursor_overran(&c);
}

static bool allocate(struct perf_unpacker *unpacker, struct error *err)
{
	if (!unpacker->zstd)
		unpacker->zstd = ZSTD_createDStream();
	if (!unpacker->buffer)
		unpacker->buffer = malloc(BUFFER_SIZE);
	return (unpacker->zstd && unpacker->buffer) || error_no_memory(err);
}

/* Adds to the unread bytes. Returns what zstd does. */
static size_t refill(struct perf_unpacker *unpacker)
{
	size_t kept = cursor_left(&unpacker->unread);
	ZSTD_outBuffer output = { unpacker->buffer, BUFFER_SIZE, kept };

	if (kept && unpacker->unread.at != unpacker->buffer)
		memmove(unpacker->buffer, unpacker->unread.at, kept);

	size_t status = ZSTD_decompressStream(unpacker->zstd, &output, &unpacker->input);

	unpacker->unread = cursor_over((struct bytes){ unpacker->buffer, output.pos },
				       unpacker->unread.swapped);
	unpacker->hungry = unpacker->input.pos == unpacker->input.size && output.pos < output.size;
	unpacker->unpacked_size += output.pos - kept;
	return status;
}

static bool is_within_limits(const struct perf_unpacker *unpacker, size_t status, struct error *err)
{
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		return error_no_memory(err);
	if (unpacker->unpacked_size > unpack_most_size(unpacker->packed_size))
		return error_set(
			err, ERROR_UNSUPPORTED,
			"its compressed records grow more than %d times, which is the limit",
			MOST_COMPRESSION_RATIO);
	return true;
}

/* perf writes these plainly, and what belongs to them could not be found here. */
static bool is_never_compressed(uint32_t type)
{
	return type == PERF_RECORD_AUXTRACE || type == PERF_RECORD_TRACING_DATA ||
	       type == PERF_RECORD_COMPRESSED || type == PERF_RECORD_COMPRESSED2;
}

enum perf_unpacked perf_unpacker_next(struct perf_unpacker *unpacker, struct perf_record *record,
				      struct error *err)
{
	enum perf_frame frame;

	while ((frame = perf_frame_take(&unpacker->unread, record)) == PERF_FRAME_CUT) {
		if (cursor_left(&unpacker->unread) == BUFFER_SIZE)
			return PERF_UNPACKED_DAMAGED;
		if (unpacker->hungry)
			return PERF_UNPACKED_ALL;
		if (!allocate(unpacker, err))
			return PERF_UNPACKED_FAILED;

		size_t status = refill(unpacker);

		if (!is_within_limits(unpacker, status, err))
			return PERF_UNPACKED_FAILED;
		if (ZSTD_isError(status))
			return PERF_UNPACKED_DAMAGED;
	}
	if (frame == PERF_FRAME_BAD || is_never_compressed(record->type))
		return PERF_UNPACKED_DAMAGED;
	return PERF_UNPACKED_RECORD;
}

void perf_unpacker_deinit(struct perf_unpacker *unpacker)
{
	ZSTD_freeDStream(unpacker->zstd);
	free(unpacker->buffer);
	*unpacker = (struct perf_unpacker){ 0 };
}
