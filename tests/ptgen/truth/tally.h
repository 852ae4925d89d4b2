/* What really ran, counted from the replayed instructions and never from packets. */
#pragma once

#include <openssl/evp.h>

#include "base/map.h"
#include "tests/ptgen/code/block.h"

struct binary_tally {
	uint64_t instructions, cycles;
};

struct task_tally {
	struct binary_tally *binaries; /* by their index */
	EVP_MD_CTX *hash;
};

/* One task on one CPU, from a switch to the next. */
struct run {
	unsigned task; /* its index */
	uint64_t instructions, start, end;
	uint64_t offset; /* in the trace */
};

struct cpu_tally {
	VECTOR(struct run) runs;
	EVP_MD_CTX *hash;
	size_t unhashed_length;
	char unhashed[1 << 15]; /* the latest addresses of the last run */
};

struct damaged_spot {
	uint64_t cpu, offset, size, next_psb;
};

DEFINE_U64_MAP(address_cycles, double);

struct tally {
	uint64_t taken_branches, interrupts, trace_begins, switches, migrations;
	uint64_t overflows, lost_instructions, trace_bytes, samples;
	VECTOR(struct damaged_spot) damage;
	struct task_tally *tasks; /* by their index; 0 stands for all idle tasks */
	struct cpu_tally *cpus;
	struct address_cycles *cycles_by_address; /* as linked, for each binary; or NULL */
};

void tally_init(struct tally *tally, size_t tasks, size_t cpus, size_t binaries);

void tally_begin_run(struct tally *tally, unsigned cpu, unsigned task, uint64_t now,
		     uint64_t offset);
/* The block's instructions from `first` up to `end` retire. */
void tally_retire(struct tally *tally, unsigned cpu, const struct block *block, uint32_t first,
		  uint32_t end);
/* They took `cycles` together, in equal shares. */
void tally_share_out(struct tally *tally, const struct block *block, uint32_t first, uint32_t end,
		     uint64_t cycles);
/* Time has passed in traced code of `binary`, up to `now`. */
void tally_spend(struct tally *tally, unsigned cpu, const struct binary *binary, uint64_t cycles,
		 uint64_t now);
/* Must come before the task runs on another CPU. */
void tally_end_run(struct tally *tally, unsigned cpu);
