/* The call chain that the kernel recorded: its own frames, and the user's by frame pointers. */
#pragma once

#include "decoder/samples/stack/builder.h"

/* A chain, cut at the marker that begins its user half. */
struct chain_halves {
	struct perf_words kernel, user;
	bool has_user_marker;
	bool is_deferred; /* the user half comes in a record of its own, with this cookie */
	uint64_t cookie;
};

struct chain_halves chain_split(struct perf_words chain);

/* Adds the frames of either half. False if it has a marker that perf does not accept. */
bool chain_add(struct stack_builder *stack, struct perf_words half);

/* Notes whether a stack that came wholly from a chain, as the event limits it, is cut short. */
void chain_judge(struct stack_builder *stack, const struct perf_attr *attr, bool has_added_leaf);
