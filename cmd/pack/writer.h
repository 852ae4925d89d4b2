/* Writes a tar.zst to an output. */
#pragma once

#include "base/archive_index.h"
#include "cmd/output/output.h"
#include "cmd/output/progress.h"

/* A member whose name ends with a slash is a folder. `size` becomes the size of the whole. */
bool bundle_write(const struct tar_member *members, size_t count, unsigned threads,
		  struct progress *progress, struct output *out, uint64_t *size, struct error *err);

/* The same, a member at a time. The first two fields are the caller's to set. */
struct bundle_writer {
	struct output *out;
	struct progress *progress;
	uint64_t expected_size, packed_size;
	unsigned threads;
	VECTOR(struct tar_member) members;
};

static inline void bundle_writer_init(struct bundle_writer *writer, unsigned threads)
{
	writer->threads = threads;
}

static inline void bundle_writer_deinit(struct bundle_writer *writer)
{
	vector_deinit(&writer->members);
}

static inline void bundle_writer_add(struct bundle_writer *writer, const char *name,
				     struct bytes bytes)
{
	writer->out->text.failed |=
		!vector_push(&writer->members, (struct tar_member){ name, bytes });
}

static inline bool bundle_writer_finish(struct bundle_writer *writer, struct error *err)
{
	return bundle_write(writer->members.items, writer->members.count, writer->threads,
			    writer->progress, writer->out, &writer->packed_size, err);
}
