/* From a thread's last steps to its last lines, with loops folded. */
#pragma once

#include "decoder/analysis/tail/stops.h"
#include "decoder/analysis/tail/tail.h"
#include "decoder/image/dwarf/source.h"

/* The innermost line of an instruction that is in the user's own sources, or NULL. */
const struct source_frame *own_line_at(const struct own_sources *own, struct image *image,
				       uint64_t offset);

struct line_range {
	uint32_t first, end;
};

DEFINE_U64_MAP(block_lines, struct line_range);

/* Zero it, and set the first three members. It serves all threads. */
struct line_finder {
	const struct thread_stops *stops;
	const struct own_sources *own;
	size_t most;
	struct block_lines blocks; /* where the lines of each are among `known` */
	VECTOR(struct end_line) known, unfolded;
};

void line_finder_deinit(struct line_finder *finder);
/*
 * Fills the lines of an end that has its frames. `lacks_start` if the thread ran before its first
 * step. False if memory ran out.
 */
bool line_finder_fill(struct line_finder *finder, uint32_t thread, bool lacks_start,
		      struct thread_end *end);
