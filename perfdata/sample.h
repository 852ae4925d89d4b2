/*
 * The fields of a SAMPLE record. Nothing is copied: lists are views into the record's bytes, and
 * are read through the functions here, which mind alignment and byte order.
 */
#pragma once

#include "perfdata/record.h"

struct perf_words {
	const uint8_t *data;
	size_t count;
	bool swapped;
};

/* `index` is below the count. */
static inline uint64_t perf_word(struct perf_words words, size_t index)
{
	uint64_t word;

	memcpy(&word, words.data + index * sizeof(word), sizeof(word));
	return words.swapped ? __builtin_bswap64(word) : word;
}

static inline struct perf_words perf_words_take(struct cursor *c, uint64_t count)
{
	struct bytes bytes = cursor_array(c, count, sizeof(uint64_t));

	return (struct perf_words){ bytes.data, bytes.size / sizeof(uint64_t), c->swapped };
}

/* Running totals: of one event, or of each member of its group. */
struct perf_counters {
	uint64_t format; /* attr.read_format, which says what was recorded */
	uint64_t time_enabled, time_running;
	size_t count;
	struct perf_words words;
};

struct perf_counter {
	uint64_t value, id, lost;
};

struct perf_counter perf_counter_at(const struct perf_counters *counters, size_t index);
/* Reads counters laid out as `read_format` says. */
void perf_counters_take(struct cursor *c, uint64_t read_format, struct perf_counters *counters);

/* Entry 0 is the newest. */
struct perf_branch_stack {
	size_t count;
	bool has_hw_index;
	uint64_t hw_index;
	struct perf_words words;    /* from, to and flags of each entry */
	struct perf_words counters; /* a word for each entry, or none */
};

/* The `speculation` of a branch that never retired. */
enum { PERF_BRANCH_WRONG_PATH = 1 };

struct perf_branch {
	uint64_t from, to;
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
	uint8_t type, speculation, new_type, privilege;
};

struct perf_branch perf_branch_at(const struct perf_branch_stack *stack, size_t index);

static inline uint64_t perf_branch_from(const struct perf_branch_stack *stack, size_t index)
{
	return perf_word(stack->words, 3 * index);
}

static inline uint64_t perf_branch_to(const struct perf_branch_stack *stack, size_t index)
{
	return perf_word(stack->words, 3 * index + 1);
}

struct perf_regs {
	uint64_t abi;  /* PERF_SAMPLE_REGS_ABI_... */
	uint64_t mask; /* the registers that have values; 0 if the ABI is NONE */
	struct perf_words values;
};

/* The register with this number in the architecture's perf_regs.h. False if it is not there. */
static inline bool perf_regs_get(const struct perf_regs *regs, unsigned number, uint64_t *value)
{
	if (number >= 64 || !(regs->mask & BIT(number)))
		return false;
	*value = perf_word(regs->values,
			   (size_t)__builtin_popcountll(regs->mask & (BIT(number) - 1)));
	return true;
}

/* pid, tid, time, cpu and id are in the record's `id`. What was not recorded is 0 or empty. */
struct perf_sample {
	uint64_t present; /* attr.sample_type, less the bits that we do not know */
	uint64_t ip, addr;
	uint64_t period; /* if it was not recorded, the attr's fixed period; failing that, 1 */
	struct perf_counters counters;
	struct perf_words callchain; /* leaf first, with PERF_CONTEXT_ markers */
	struct bytes raw;	     /* with its padding, in the file's byte order */
	struct perf_branch_stack branches;
	struct perf_regs user_regs, interrupt_regs;
	struct bytes user_stack; /* the part that was filled */
	uint64_t user_stack_capacity;
	uint64_t weight;	   /* WEIGHT, or the first member of WEIGHT_STRUCT */
	uint16_t weight2, weight3; /* on x86, the instruction's latency and its retire latency */
	uint64_t data_src, transaction, phys_addr, cgroup;
	uint64_t data_page_size, code_page_size;
	struct bytes aux;
	/*
	 * Only if perf_event_is_raw_off_cpu(): the pid and tid of the task that waited, whereas the
	 * record's are those of whichever ran. Some versions of perf swap them, so the smaller
	 * comes first, as a pid does unless the ids have wrapped around.
	 */
	int32_t waiter[2];
};

/* False if the record is too short for its event's fields, or they cannot be located. */
bool perf_sample_parse(const struct perf_record *record, struct perf_sample *sample);
