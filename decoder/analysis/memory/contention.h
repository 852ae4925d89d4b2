/*
 * The cache lines that CPUs take from one another. A line is listed if a load found it modified in
 * another core (HITM), or if several threads on several CPUs used it and one of them wrote.
 */
#pragma once

#include "base/map.h"
#include "decoder/analysis/memory/access.h"

/* A physical line where samples have one, else a line of one process or of the kernel. */
struct line_id {
	uint64_t address;
	int64_t process;
	bool is_physical;
};

/* One instruction's function using one place in a line, from one thread on one CPU. */
struct line_user {
	struct line_id line;
	const struct function *function;
	uint64_t thread; /* its thread_number() */
	int32_t cpu, tid;
	uint8_t offset;
};

struct line_counts {
	uint64_t loads, stores, hitm;
	uint64_t cycles; /* the sum of latencies */
};

struct line_use {
	struct line_user user;
	struct line_counts counts;
	uint64_t address; /* virtual, at its first sample; 0 if it has none */
	struct data_place data;
	size_t number; /* in the order of first appearance */
};

struct contended_line {
	const struct line_use *uses; /* by offset, thread and CPU */
	size_t use_count;
	const struct line_use *busiest;
	struct line_counts counts;
	size_t cpus, threads; /* `cpus` is 0 if they were not recorded */
	uint64_t offsets;     /* a bit for each byte at which an access began */
	/* No two threads were seen at one offset. Samples cannot prove that none ever were. */
	bool looks_false;
};

uint64_t line_user_hash(struct line_user user);
bool line_user_equal(struct line_user a, struct line_user b);

DEFINE_MAP(line_use_map, struct line_user, struct line_use, line_user_hash, line_user_equal);

/* A zeroed one is empty and ready for use. */
struct contention {
	struct line_use_map counting;
	VECTOR(struct line_use) uses;
	VECTOR(struct contended_line) lines; /* the worst first, once it is finished */
};

void contention_deinit(struct contention *contention);

/* Both are false if memory ran out. */
bool contention_add(struct contention *contention, const struct machine *machine,
		    const struct access *access);
bool contention_finish(struct contention *contention);
