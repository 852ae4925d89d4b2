/*
 * The cache lines that CPUs take from one another, and the instructions that use them. A line is
 * listed if a load found it modified in another core (HITM), or if several threads on several CPUs
 * used it and one of them wrote.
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

/* One instruction using one place in a line, from one thread on one CPU. */
struct line_user {
	struct line_id line;
	struct place ip;
	uint64_t thread; /* its thread_number() */
	int32_t cpu, tid;
	uint8_t offset;
};

struct line_counts {
	uint64_t loads, stores, hitm;
	uint64_t locked;  /* loads that are part of an atomic operation, and so write too */
	uint64_t inexact; /* as in a row */
	uint64_t cycles;  /* the sum of latencies */
};

static inline uint64_t line_counts_samples(const struct line_counts *counts)
{
	return counts->loads + counts->stores;
}

struct line_use {
	struct line_counts counts;
	uint64_t address; /* virtual, at its first sample; 0 if it has none */
	struct data_place data;
};

uint64_t line_user_hash(struct line_user user);
bool line_user_equal(struct line_user a, struct line_user b);

DEFINE_MAP(line_uses, struct line_user, struct line_use, line_user_hash, line_user_equal);

/* One instruction using one place in a line, from all threads. */
struct line_instruction {
	const struct line_uses_entry *uses; /* by thread and CPU */
	size_t use_count;
	struct line_counts counts;
	size_t cpus, threads; /* `cpus` is 0 if they were not recorded */
};

/* What the samples suggest. They cannot prove that two threads never used the same bytes. */
enum sharing {
	SHARING_UNKNOWN, /* only one thread was seen */
	SHARING_FALSE,	 /* threads use different bytes, or the same ones only to read */
	SHARING_TRUE,	 /* they use bytes that one of them writes */
	SHARING_BOTH
};

struct contended_line {
	const struct line_uses_entry *uses; /* by offset, instruction, thread and CPU */
	size_t use_count;
	VECTOR(struct line_instruction) instructions; /* the worst first */
	struct line_counts counts;
	size_t cpus, threads;
	enum sharing sharing;
	uint64_t evidence; /* how many samples that rests on: all but the busiest thread's */
};

/* It stands for the line's address and data. */
static inline const struct line_uses_entry *line_worst_use(const struct contended_line *line)
{
	return line->instructions.items[0].uses;
}

/* Its virtual address if the samples have one, else its physical one. */
static inline uint64_t line_shown_address(const struct contended_line *line)
{
	const struct line_uses_entry *use = line_worst_use(line);

	return use->value.address ? cache_line_of(use->value.address) : use->key.line.address;
}

/*
 * Adds up its uses by function, and orders them by offset, thread and CPU. The map is then good
 * only for reading through. False if memory ran out.
 */
bool line_sum_by_function(const struct contended_line *line, struct line_uses *sums);

/* A zeroed one is empty and ready for use. */
struct contention {
	struct line_uses uses;
	VECTOR(struct contended_line) lines; /* the worst first, once it is finished */
};

void contention_deinit(struct contention *contention);

/* Both are false if memory ran out. Nothing can be added after the second. */
bool contention_add(struct contention *contention, const struct machine *machine,
		    const struct access *access);
bool contention_finish(struct contention *contention);
