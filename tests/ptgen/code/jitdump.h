/* The jit-PID.dump that a JIT compiler would write of the code that a process generates. */
#pragma once

#include "base/text.h"
#include "tests/ptgen/code/binary.h"

struct jitdump_load {
	size_t record, code; /* offsets in the file */
};

struct jitdump {
	int pid;
	struct binary *binary; /* its bytes are the file */
	struct text file;
	VECTOR(struct jitdump_load) loads;
	struct mapping marker; /* by which perf learns of the file */
	bool announced;
};

struct jitdump *jitdump_create(struct binaries *binaries, int pid, uint64_t marker_address);
/* Adds a function, and returns the mapping of its code. */
struct mapping jitdump_add(struct jitdump *dump, const char *name, uint64_t address,
			   struct bytes code);
/* Fills in who loaded the function, and when. */
void jitdump_stamp(struct jitdump *dump, const struct mapping *function, int tid, uint64_t tsc);
