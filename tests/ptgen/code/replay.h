/* Reads one execution log, block by block. */
#pragma once

#include "tests/ptgen/code/block.h"
#include "tests/ptgen/code/layout.h"

struct replay {
	const char *path;
	struct log_footer footer;
	const struct log_map *maps;
	const struct log_block *logged_blocks;
	const struct log_event *events;
	const uint8_t *lengths, *generated_code;

	struct layout *layout;
	struct block *blocks;

	struct cursor stream;
	uint64_t blocks_read, events_read, stops_read;
	uint64_t stack_slot; /* that the latest call or return touched, if the log says */
};

struct replay *replay_open(const char *path);
/* Gives the code its addresses, adding to `layout` what it lacks. This comes before any reading. */
void replay_place(struct replay *replay, struct layout *layout, int pid, struct binaries *binaries,
		  struct random *random);

/* The next block that was executed, or NULL after the last. */
const struct block *replay_next_block(struct replay *replay);
/* The next event of the system calls that have been passed, or NULL if there is none yet. */
const struct log_event *replay_next_event(struct replay *replay);
/* The next event from LOG_KILLS on, if it is of the latest block; or else NULL. */
const struct log_event *replay_peek_stop(struct replay *replay);
/* The same if it is of this kind, and then passes it. */
const struct log_event *replay_take_stop(struct replay *replay, enum log_event_kind kind);
