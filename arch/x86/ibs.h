/*
 * The registers of AMD's Instruction-Based Sampling, as Linux puts them into a sample's raw data.
 *
 * The kernel passes them on uncorrected. Here a field has a value only if the processor has it, its
 * validity bits are set and no erratum spoils it.
 */
#pragma once

#include "arch/x86/cpu.h"
#include "base/cursor.h"

enum ibs_unit { IBS_OP, IBS_FETCH };

enum ibs_register {
	IBS_OP_CTL,
	IBS_OP_RIP,
	IBS_OP_DATA,
	IBS_OP_DATA2,
	IBS_OP_DATA3,
	IBS_OP_LINEAR,
	IBS_OP_PHYSICAL,
	IBS_OP_TARGET,
	IBS_OP_DATA4,
	IBS_FETCH_CTL,
	IBS_FETCH_LINEAR,
	IBS_FETCH_PHYSICAL,
	IBS_FETCH_EXTENDED,
	IBS_REGISTER_COUNT,
};

/* Bits of the capability word, which is CPUID 8000_001B's EAX. */
enum {
	IBS_HAS_BRANCH_TARGET = 1 << 5,
	IBS_HAS_LONG_PERIOD = 1 << 6,
	IBS_HAS_RIP_CHECK = 1 << 7,
	IBS_HAS_FUSED_FLAG = 1 << 8,
	IBS_HAS_FETCH_EXTENDED = 1 << 9,
	IBS_HAS_DATA4 = 1 << 10,
	IBS_HAS_ZEN4_FIELDS = 1 << 11,
	IBS_HAS_LATENCY_FILTER = 1 << 12,
	IBS_HAS_PAGE_SIZE = 1 << 19,
};

/* Latencies are in cycles and sizes in bytes. */
enum ibs_field {
	IBS_PERIOD,
	IBS_COUNT,
	IBS_COUNTS_MICRO_OPS,
	IBS_L3_MISSES_ONLY,
	IBS_LATENCY_THRESHOLD,
	IBS_RIP,
	IBS_RIP_INVALID,
	IBS_COMPLETION_TO_RETIRE,
	IBS_TAG_TO_RETIRE,
	IBS_MICROCODE,

	IBS_BRANCH,
	IBS_RETURN,
	IBS_TAKEN,
	IBS_MISPREDICTED,
	IBS_FUSED,
	IBS_BRANCH_TARGET,

	IBS_LOAD,
	IBS_STORE,
	IBS_SOFTWARE_PREFETCH,
	IBS_WIDTH,
	IBS_MISALIGNED,
	IBS_WRITE_COMBINING,
	IBS_UNCACHEABLE,
	IBS_LOCKED,
	IBS_LINEAR_ADDRESS,
	IBS_PHYSICAL_ADDRESS,
	IBS_PAGE_SIZE,
	IBS_L1_TLB_MISS,
	IBS_L2_TLB_MISS,
	IBS_TLB_REFILL_LATENCY,
	IBS_L1_MISS,
	IBS_L2_MISS,
	IBS_JOINED_EARLIER_MISS, /* it got no miss buffer of its own */
	IBS_OPEN_REQUESTS,
	IBS_MISS_LATENCY,
	IBS_SOURCE,
	IBS_REMOTE_NODE,
	IBS_HIT_OWNED, /* the other cache had the line owned, and not modified */
	IBS_DATA4,

	IBS_FETCH_LATENCY,
	IBS_FETCH_COMPLETED,
	IBS_RANDOMISED,
	IBS_OP_CACHE_MISS,
	IBS_L3_MISS,
	IBS_FIELD_COUNT,
};

struct ibs_registers {
	enum ibs_unit unit;
	uint32_t capabilities;
	uint32_t present; /* a bit for each register */
	uint64_t values[IBS_REGISTER_COUNT];
	uint32_t conditions; /* private */
	bool is_short;	     /* it lacks a register that its capabilities promise */
};

/*
 * Reads a sample's raw data. False if it is too short for the registers that are always there, or
 * says itself that it is no sample. If `cpu` is unknown, fields that some erratum spoils are only
 * given where the capabilities rule the erratum out.
 */
bool ibs_registers_read(enum ibs_unit unit, struct cursor raw, const struct x86_cpu *cpu,
			struct ibs_registers *registers);

/* False, with `value` 0, if the field has no valid value. */
bool ibs_get(const struct ibs_registers *registers, enum ibs_field field, uint64_t *value);

/* The value, or 0 if there is no valid one. */
static inline uint64_t ibs_value(const struct ibs_registers *registers, enum ibs_field field)
{
	uint64_t value;

	ibs_get(registers, field, &value);
	return value;
}

enum ibs_format { IBS_FLAG, IBS_NUMBER, IBS_HEX };

/* Such as "tag_to_retire". */
const char *ibs_field_name(enum ibs_field field);
enum ibs_format ibs_field_format(enum ibs_field field);

/* Erratum 1197: this processor makes up fetch samples with address 0. */
bool ibs_invents_fetches(const struct x86_cpu *cpu);
