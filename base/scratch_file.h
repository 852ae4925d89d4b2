/* An unlinked file in $TMPDIR that only its owner could ever open. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

/* A zeroed one is empty, and is made by the first write. */
struct scratch_file {
	bool is_open;
	int fd;
	uint64_t size;
};

bool scratch_file_write(struct scratch_file *file, struct bytes bytes, struct error *err);
/* Leaves it zeroed. */
void scratch_file_deinit(struct scratch_file *file);
