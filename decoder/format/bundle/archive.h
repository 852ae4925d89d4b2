/* Writes a tar.zst. */
#pragma once

#include "base/container_index.h"
#include "base/progress_hook.h"
#include "decoder/format/writer.h"

/* A member whose name ends with a slash is a folder. `size` becomes the size of the whole. */
bool tar_zst_write(const struct container_member *members, size_t count, unsigned threads,
		   const struct progress_hook *progress, struct writer *out, uint64_t *size,
		   struct error *err);
