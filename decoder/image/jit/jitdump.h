/* The format of a jitdump, from tools/perf/Documentation/jitdump-specification.txt. */
#pragma once

#include "base/cursor.h"

enum {
	JIT_CODE_LOAD = 0,
	JIT_CODE_MOVE = 1,
	JIT_CODE_DEBUG_INFO = 2,
	JIT_CODE_UNWINDING_INFO = 4,
};

struct jitdump_header {
	uint32_t machine, padding, pid;
	bool times_are_tsc;
};

struct jitdump_record {
	uint32_t type;
	uint64_t time;
	struct cursor body;
};

/* The body of a JIT_CODE_LOAD. */
struct jitdump_code {
	uint64_t address, index;
	const char *name;
	struct bytes bytes;
};

/* Sets the byte order of `c`. False if this is no jitdump. */
bool jitdump_read_header(struct cursor *c, struct jitdump_header *header);
/* False at the end, or if the record is cut short. */
bool jitdump_read_record(struct cursor *c, struct jitdump_record *record);
/* False if it is damaged or holds no code. */
bool jitdump_read_code(struct cursor *body, struct jitdump_code *code);
