/* Writes a tar.zst to an output. */
#pragma once

#include "base/container_index.h"
#include "cmd/output/output.h"
#include "cmd/output/progress.h"

/* A member whose name ends with a slash is a folder. `size` becomes the size of the whole. */
bool bundle_write(const struct container_member *members, size_t count, unsigned threads,
		  struct progress *progress, struct output *out, uint64_t *size, struct error *err);
