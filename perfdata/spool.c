#include "perfdata/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/cleanup.h"
#include "base/tar.h"
#include "perfdata/limits.h"
#include "perfdata/load.h"

enum { CHUNK_SIZE = 256 << 10 };

static const char *scratch_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

static bool open_scratch_file(struct perf_scratch_file *file, struct error *err)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/ptdecode-XXXXXX", scratch_folder());
	file->fd = mkostemp(path, O_CLOEXEC);
	if (file->fd < 0)
		return error_errno(err,
				   "cannot make a temporary copy in %s (set TMPDIR to change it)",
				   scratch_folder());
	file->is_open = true;
	unlink(path);
	return true;
}

bool perf_scratch_file_write(struct perf_scratch_file *file, struct bytes bytes, struct error *err)
{
	if (!file->is_open && !open_scratch_file(file, err))
		return false;
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = write(file->fd, bytes.data + done, bytes.size - done);

		if (written < 0 && errno != EINTR)
			return error_errno(
				err,
				"cannot write a temporary copy in %s (set TMPDIR to change it)",
				scratch_folder());
		done += (size_t)MAX(written, 0);
	}
	file->size += bytes.size;
	return true;
}

void perf_scratch_file_deinit(struct perf_scratch_file *file)
{
	if (file->is_open)
		close(file->fd);
	*file = (struct perf_scratch_file){ 0 };
}

struct spool {
	struct perf_scratch_file file;
	uint8_t *chunk; /* for the source to fill */
	uint8_t start[TAR_BLOCK];
};

static bool spool_init(struct spool *spool, struct error *err)
{
	*spool = (struct spool){ .chunk = malloc(CHUNK_SIZE) };
	return spool->chunk ? open_scratch_file(&spool->file, err) : error_no_memory(err);
}

static void spool_deinit(struct spool *spool)
{
	perf_scratch_file_deinit(&spool->file);
	free(spool->chunk);
}

static bool spool_write_chunk(struct spool *spool, size_t size, struct error *err)
{
	uint64_t written = spool->file.size;

	if (written < sizeof(spool->start))
		memcpy(spool->start + written, spool->chunk,
		       MIN(size, sizeof(spool->start) - written));
	return perf_scratch_file_write(&spool->file, (struct bytes){ spool->chunk, size }, err);
}

static bool may_be_recording(const struct spool *spool)
{
	struct bytes start = { spool->start, sizeof(spool->start) };

	return spool->file.size < start.size || perf_header_has_magic(start) ||
	       perf_wrapper_name(start) || tar_has_magic(start);
}

bool perf_spool_stream(int fd, struct mapped_file *spooled, struct error *err)
{
	AUTO(spool_deinit) struct spool spool;

	if (!spool_init(&spool, err))
		return false;
	while (may_be_recording(&spool)) {
		ssize_t size = read(fd, spool.chunk, CHUNK_SIZE);

		if (size == 0)
			break;
		if (size < 0 && errno != EINTR)
			return error_errno(err, "cannot read");
		if (size > 0 && !spool_write_chunk(&spool, (size_t)size, err))
			return false;
	}
	return mapped_file_init_fd(spooled, spool.file.fd, err);
}

static bool is_gzip(struct bytes bytes)
{
	return bytes.size >= 3 && memcmp(bytes.data, "\x1f\x8b\x08", 3) == 0;
}

static bool is_zstd(struct bytes bytes)
{
	struct cursor c = cursor_little_endian(bytes);
	uint32_t magic = cursor_u32(&c);

	return magic == ZSTD_MAGICNUMBER ||
	       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

const char *perf_wrapper_name(struct bytes bytes)
{
	if (is_gzip(bytes))
		return "gzip";
	return is_zstd(bytes) ? "zstd" : NULL;
}

/* One of the two decompressors, and what is left for it. */
struct unwrapper {
	struct cursor input;
	ZSTD_DStream *zstd;
	z_stream gzip;
};

enum step { STEP_MORE, STEP_END, STEP_BROKEN, STEP_NO_MEMORY };

static bool unwrapper_init(struct unwrapper *unwrapper, struct bytes wrapped)
{
	enum { EXPECT_GZIP_HEADER = 16 };

	*unwrapper = (struct unwrapper){ .input = cursor_over(wrapped, false) };
	if (is_gzip(wrapped))
		return inflateInit2(&unwrapper->gzip, EXPECT_GZIP_HEADER + MAX_WBITS) == Z_OK;
	unwrapper->zstd = ZSTD_createDStream();
	return unwrapper->zstd;
}

static void unwrapper_deinit(struct unwrapper *unwrapper)
{
	ZSTD_freeDStream(unwrapper->zstd);
	inflateEnd(&unwrapper->gzip);
}

static enum step zstd_step(struct unwrapper *unwrapper, uint8_t *chunk, size_t *size)
{
	/* zstd does not say what it gave before an error, so it gets little input at a time. */
	ZSTD_inBuffer input = { unwrapper->input.at,
				MIN(cursor_left(&unwrapper->input), CHUNK_SIZE / 16), 0 };
	ZSTD_outBuffer output = { chunk, CHUNK_SIZE, 0 };
	size_t status = ZSTD_decompressStream(unwrapper->zstd, &output, &input);

	cursor_skip(&unwrapper->input, input.pos);
	*size = output.pos;
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		return STEP_NO_MEMORY;
	if (status == 0 && !cursor_left(&unwrapper->input))
		return STEP_END;
	return ZSTD_isError(status) || (!input.pos && !output.pos) ? STEP_BROKEN : STEP_MORE;
}

static enum step gzip_step(struct unwrapper *unwrapper, uint8_t *chunk, size_t *size)
{
	z_stream *gzip = &unwrapper->gzip;
	uInt offered = (uInt)MIN(cursor_left(&unwrapper->input), CHUNK_SIZE);

	gzip->next_in = unwrapper->input.at;
	gzip->avail_in = offered;
	gzip->next_out = chunk;
	gzip->avail_out = CHUNK_SIZE;

	int status = inflate(gzip, Z_NO_FLUSH);

	cursor_skip(&unwrapper->input, offered - gzip->avail_in);
	*size = CHUNK_SIZE - gzip->avail_out;
	if (status == Z_STREAM_END && !cursor_left(&unwrapper->input))
		return STEP_END;
	if (status == Z_STREAM_END) /* another member follows */
		status = inflateReset(gzip);
	if (status == Z_MEM_ERROR)
		return STEP_NO_MEMORY;
	return status == Z_OK ? STEP_MORE : STEP_BROKEN;
}

bool perf_spool_unwrapped(struct bytes wrapped, int *fd, bool *whole, struct error *err)
{
	AUTO(spool_deinit) struct spool spool;

	if (!spool_init(&spool, err))
		return false;

	AUTO(unwrapper_deinit) struct unwrapper unwrapper;
	enum step step = unwrapper_init(&unwrapper, wrapped) ? STEP_MORE : STEP_NO_MEMORY;

	while (step == STEP_MORE && may_be_recording(&spool)) {
		size_t size;

		step = (unwrapper.zstd ? zstd_step : gzip_step)(&unwrapper, spool.chunk, &size);
		if (!perf_ratio_is_allowed(wrapped.size, spool.file.size + size))
			return error_set(err,
					 "grows more than %d times, which is the limit; if that is "
					 "right, decompress it first",
					 MOST_COMPRESSION_RATIO);
		if (!spool_write_chunk(&spool, size, err))
			return false;
	}
	if (step == STEP_NO_MEMORY)
		return error_no_memory(err);
	if (step == STEP_BROKEN && !spool.file.size)
		return error_set(err, "is a %s file that is damaged or cut short; copy it again",
				 perf_wrapper_name(wrapped));
	*whole = step == STEP_END;
	*fd = spool.file.fd;
	spool.file.is_open = false;
	return true;
}
