/* The code that one task has at one time, as a code_view for the PT decoder. */
#pragma once

#include "decoder/queue/quality.h"
#include "decoder/queue/trace.h"

struct task_view {
	struct trace *trace;
	struct trace_quality *quality; /* told of missing and presumed mappings */
	const struct address_space *space;
	uint64_t time;
	/* The last answers, for user space and for the kernel: most questions are about those. */
	struct recent_place {
		const struct mapping *mapping;
		struct code_place place;
	} recent[2];
};

/* Returns the key of the view, and sets `until` to the time at which that may change. */
struct code_view_key task_view_move(struct task_view *view, const struct address_space *space,
				    uint64_t time, uint64_t *until);

enum code_result task_view_find(struct task_view *view, uint64_t address, struct code_place *place);
bool task_view_is_mapped(const struct task_view *view, uint64_t address);
bool task_view_is_filtered_out(const struct task_view *view, uint64_t address);
