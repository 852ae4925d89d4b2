/* How the PT decoder gets at code. It knows nothing of files, processes or symbols. */
#pragma once

#include "base/compiler.h"

struct function;

/*
 * A range of one version of one binary, addressed by offset. Every process that maps the same range
 * must be given the same region: that is what lets them share blocks. It outlives the blocks made
 * from it, and any thread may call its functions.
 */
struct code_region {
	uint64_t start, end;
	uint32_t salt; /* spreads the regions over the block table */
	/* Copies up to `size` bytes, and returns how many there were. */
	size_t (*read)(const struct code_region *region, uint64_t offset, uint8_t *out,
		       size_t size);
	/* The function around `offset`, and the offsets at which it starts and ends. */
	const struct function *(*function_at)(const struct code_region *region, uint64_t offset,
					      uint64_t *start, uint64_t *end);
	/* Whether it only passes a call or a return on, as a PLT entry or a thunk does. */
	bool (*is_stub)(const struct function *function);
};

/* A region as one process sees it: address = offset + bias. */
struct code_place {
	const struct code_region *region;
	uint64_t bias;
	bool presumed; /* not to be remembered: the view wants to be asked each time */
};

enum code_result { CODE_FOUND, CODE_MISSING, CODE_NO_MEMORY };

/* Two views with equal keys give equal answers. */
struct code_view_key {
	uint64_t words[3];
};

/* The code that one CPU sees at present. Embed it in the struct that implements it. */
struct code_view {
	enum code_result (*find)(struct code_view *view, uint64_t address,
				 struct code_place *place);
	/* Whether the address filters leave `address` out of the trace. */
	bool (*is_filtered_out)(struct code_view *view, uint64_t address);
	/* Called when an unconditional branch has arrived at a watched address. */
	void (*on_watched)(struct code_view *view, uint64_t address);
	/* 0 where unused. All views over one block graph must watch the same addresses. */
	uint64_t watched[2];
};
