#include "arch/x86/ibs.h"

/* What the validity of a field can depend on. Numbers are those of errata of family 19h. */
enum condition {
	ALWAYS = 0,
	ZEN4 = 1 << 0,
	CHECKS_RIP = 1 << 1,
	TELLS_FUSION = 1 << 2,
	FILTERS_LATENCY = 1 << 3,
	RIP_VALID = 1 << 4,
	BRANCH = 1 << 5,
	TARGET_VALID = 1 << 6,
	ACCESS = 1 << 7, /* a load or a store */
	LOAD = 1 << 8,
	LOAD_MISSED = 1 << 9,
	LINEAR_VALID = 1 << 10,
	PHYSICAL_VALID = 1 << 11,
	TLB_VALID = 1 << 12,
	HAS_WIDTH = 1 << 13,
	COMPLETED = 1 << 14,
	PAGE_SIZE_VALID = 1 << 15,
	SPARED_1238 = 1 << 16,
	SPARED_1293 = 1 << 17,
	HIT_STATE_WORKS = 1 << 18,
	HAS_1347 = 1 << 19,
};

/* Where a field lies for one unit. With `needs` unmet, or no register, it has no value. */
struct location {
	uint8_t exists, source, high, low;
	uint32_t needs;
	uint64_t (*convert)(const struct ibs_registers *registers, uint64_t bits);
};

static bool has(const struct ibs_registers *registers, uint32_t capability)
{
	return registers->capabilities & capability;
}

static uint64_t times_16(const struct ibs_registers *registers, uint64_t bits)
{
	return bits * 16;
}

static uint64_t op_period(const struct ibs_registers *registers, uint64_t bits)
{
	uint64_t upper = has(registers, IBS_HAS_LONG_PERIOD) ? bits_of(bits, 26, 20) << 20 : 0;

	return upper | bits_of(bits, 15, 0) * 16;
}

static uint64_t latency_threshold(const struct ibs_registers *registers, uint64_t bits)
{
	return (bits + 1) * 128;
}

static uint64_t width(const struct ibs_registers *registers, uint64_t bits)
{
	return BIT(bits) / 2;
}

static uint64_t source(const struct ibs_registers *registers, uint64_t data2)
{
	uint64_t upper = has(registers, IBS_HAS_ZEN4_FIELDS) ? bits_of(data2, 7, 6) : 0;

	return upper * 8 + bits_of(data2, 2, 0);
}

static const uint64_t page_sizes[4] = { BIT(12), BIT(21), BIT(30) };

static uint64_t data_page_size(const struct ibs_registers *registers, uint64_t data3)
{
	if (has(registers, IBS_HAS_PAGE_SIZE))
		return page_sizes[bits_of(data3, 5, 4)];
	if (data3 & (BIT(5) | BIT(19)))
		return page_sizes[2];
	return page_sizes[data3 & (BIT(4) | BIT(6)) ? 1 : 0];
}

static uint64_t fetch_page_size(const struct ibs_registers *registers, uint64_t bits)
{
	static const uint64_t with_1347[4] = { BIT(12), BIT(14), BIT(21), BIT(30) };

	return (registers->conditions & HAS_1347 ? with_1347 : page_sizes)[bits];
}

#define OP(source, ...) .at[IBS_OP] = { true, IBS_OP_##source, __VA_ARGS__ }
#define FETCH(source, ...) .at[IBS_FETCH] = { true, IBS_FETCH_##source, __VA_ARGS__ }

/* clang-format off */
static const struct field {
	const char *name;
	enum ibs_format format;
	struct location at[2];
} fields[IBS_FIELD_COUNT] = {
	[IBS_PERIOD] = { "period", IBS_NUMBER, OP(CTL, 26, 0, ALWAYS, op_period),
		FETCH(CTL, 15, 0, ALWAYS, times_16) },
	[IBS_COUNT] = { "count", IBS_NUMBER, OP(CTL, 58, 32),
		FETCH(CTL, 31, 16, ALWAYS, times_16) },
	[IBS_COUNTS_MICRO_OPS] = { "counts_micro_ops", IBS_FLAG, OP(CTL, 19, 19) },
	[IBS_L3_MISSES_ONLY] = { "l3_misses_only", IBS_FLAG, OP(CTL, 16, 16, ZEN4),
		FETCH(CTL, 59, 59, ZEN4) },
	[IBS_LATENCY_THRESHOLD] = { "latency_threshold", IBS_NUMBER,
		OP(CTL, 62, 59, FILTERS_LATENCY, latency_threshold) },
	[IBS_RIP] = { "rip", IBS_HEX, OP(RIP, 63, 0, RIP_VALID) },
	[IBS_RIP_INVALID] = { "rip_invalid", IBS_FLAG, OP(DATA, 38, 38, CHECKS_RIP) },
	[IBS_COMPLETION_TO_RETIRE] = { "completion_to_retire", IBS_NUMBER, OP(DATA, 15, 0) },
	[IBS_TAG_TO_RETIRE] = { "tag_to_retire", IBS_NUMBER, OP(DATA, 31, 16) },
	[IBS_MICROCODE] = { "microcode", IBS_FLAG, OP(DATA, 40, 40) },

	[IBS_BRANCH] = { "branch", IBS_FLAG, OP(DATA, 37, 37) },
	[IBS_RETURN] = { "return", IBS_FLAG, OP(DATA, 34, 34, BRANCH) },
	[IBS_TAKEN] = { "taken", IBS_FLAG, OP(DATA, 35, 35, BRANCH) },
	[IBS_MISPREDICTED] = { "mispredicted", IBS_FLAG, OP(DATA, 36, 36, BRANCH) },
	[IBS_FUSED] = { "fused", IBS_FLAG, OP(DATA, 39, 39, TELLS_FUSION) },
	[IBS_BRANCH_TARGET] = { "branch_target", IBS_HEX,
		OP(TARGET, 63, 0, BRANCH | TARGET_VALID) },

	[IBS_LOAD] = { "load", IBS_FLAG, OP(DATA3, 0, 0) },
	[IBS_STORE] = { "store", IBS_FLAG, OP(DATA3, 1, 1) },
	[IBS_SOFTWARE_PREFETCH] = { "software_prefetch", IBS_FLAG, OP(DATA3, 21, 21, ACCESS) },
	[IBS_WIDTH] = { "width", IBS_NUMBER, OP(DATA3, 25, 22, ACCESS | HAS_WIDTH, width) },
	[IBS_MISALIGNED] = { "misaligned", IBS_FLAG, OP(DATA3, 8, 8, ACCESS) },
	[IBS_WRITE_COMBINING] = { "write_combining", IBS_FLAG, OP(DATA3, 13, 13, ACCESS) },
	[IBS_UNCACHEABLE] = { "uncacheable", IBS_FLAG, OP(DATA3, 14, 14, ACCESS) },
	[IBS_LOCKED] = { "locked", IBS_FLAG, OP(DATA3, 15, 15, ACCESS) },
	[IBS_LINEAR_ADDRESS] = { "linear_address", IBS_HEX, OP(LINEAR, 63, 0, LINEAR_VALID),
		FETCH(LINEAR, 63, 0) },
	[IBS_PHYSICAL_ADDRESS] = { "physical_address", IBS_HEX, OP(PHYSICAL, 63, 0, PHYSICAL_VALID),
		FETCH(PHYSICAL, 63, 0, PHYSICAL_VALID) },
	[IBS_PAGE_SIZE] = { "page_size", IBS_NUMBER,
		OP(DATA3, 19, 0, PAGE_SIZE_VALID, data_page_size),
		FETCH(CTL, 54, 53, PAGE_SIZE_VALID, fetch_page_size) },
	[IBS_L1_TLB_MISS] = { "l1_tlb_miss", IBS_FLAG, OP(DATA3, 2, 2, TLB_VALID),
		FETCH(CTL, 55, 55) },
	[IBS_L2_TLB_MISS] = { "l2_tlb_miss", IBS_FLAG, OP(DATA3, 3, 3, TLB_VALID),
		FETCH(CTL, 56, 56) },
	[IBS_TLB_REFILL_LATENCY] = { "tlb_refill_latency", IBS_NUMBER, OP(DATA3, 63, 48, TLB_VALID),
		FETCH(EXTENDED, 15, 0) },
	[IBS_L1_MISS] = { "l1_miss", IBS_FLAG, OP(DATA3, 7, 7, ACCESS),
		FETCH(CTL, 51, 51, SPARED_1238) },
	[IBS_L2_MISS] = { "l2_miss", IBS_FLAG, OP(DATA3, 20, 20, ACCESS | SPARED_1293),
		FETCH(CTL, 58, 58, COMPLETED) },
	[IBS_JOINED_EARLIER_MISS] = { "joined_earlier_miss", IBS_FLAG, OP(DATA3, 16, 16, ACCESS) },
	[IBS_OPEN_REQUESTS] = { "open_requests", IBS_NUMBER,
		OP(DATA3, 31, 26, ACCESS | SPARED_1293) },
	[IBS_MISS_LATENCY] = { "miss_latency", IBS_NUMBER, OP(DATA3, 47, 32, LOAD_MISSED) },
	[IBS_SOURCE] = { "source", IBS_NUMBER, OP(DATA2, 7, 0, LOAD | SPARED_1293, source) },
	[IBS_REMOTE_NODE] = { "remote_node", IBS_FLAG, OP(DATA2, 4, 4, LOAD | SPARED_1293) },
	[IBS_HIT_OWNED] = { "hit_owned", IBS_FLAG,
		OP(DATA2, 5, 5, LOAD | SPARED_1293 | HIT_STATE_WORKS) },
	[IBS_DATA4] = { "data4", IBS_HEX, OP(DATA4, 63, 0) },

	[IBS_FETCH_LATENCY] = { "fetch_latency", IBS_NUMBER, FETCH(CTL, 47, 32) },
	[IBS_FETCH_COMPLETED] = { "completed", IBS_FLAG, FETCH(CTL, 50, 50) },
	[IBS_RANDOMISED] = { "randomised", IBS_FLAG, FETCH(CTL, 57, 57) },
	[IBS_OP_CACHE_MISS] = { "op_cache_miss", IBS_FLAG, FETCH(CTL, 60, 60, ZEN4) },
	[IBS_L3_MISS] = { "l3_miss", IBS_FLAG, FETCH(CTL, 61, 61, ZEN4) },
};
/* clang-format on */

/* Registers follow one another from `first` on. Those with a capability take no room without it. */
static const struct layout {
	enum ibs_register first, last;
	uint64_t enabled_and_valid; /* in the first */
} layouts[] = {
	[IBS_OP] = { IBS_OP_CTL, IBS_OP_DATA4, BIT(17) | BIT(18) },
	[IBS_FETCH] = { IBS_FETCH_CTL, IBS_FETCH_EXTENDED, BIT(48) | BIT(49) },
};

static const uint32_t capability_of[IBS_REGISTER_COUNT] = {
	[IBS_OP_TARGET] = IBS_HAS_BRANCH_TARGET,
	[IBS_OP_DATA4] = IBS_HAS_DATA4,
	[IBS_FETCH_EXTENDED] = IBS_HAS_FETCH_EXTENDED,
};

static uint32_t when(bool holds, uint32_t conditions)
{
	return holds ? conditions : 0;
}

static bool is_zen3_server(const struct x86_cpu *cpu)
{
	return cpu->family == 0x19 && cpu->model <= 0x0f;
}

static bool is_zen3(const struct x86_cpu *cpu)
{
	return is_zen3_server(cpu) ||
	       (cpu->family == 0x19 && cpu->model >= 0x20 && cpu->model <= 0x5f);
}

/* All errata are Zen 3's. */
static bool may_be_zen3(const struct ibs_registers *registers, const struct x86_cpu *cpu)
{
	return !cpu->family && !has(registers, IBS_HAS_ZEN4_FIELDS);
}

static uint32_t op_conditions(const struct ibs_registers *registers, const struct x86_cpu *cpu)
{
	uint64_t data = registers->values[IBS_OP_DATA], data3 = registers->values[IBS_OP_DATA3];
	bool unsure = may_be_zen3(registers, cpu);
	bool has_1293 = (unsure || is_zen3_server(cpu)) && (data3 & (BIT(16) | BIT(21)));
	bool has_page_size = has(registers, IBS_HAS_PAGE_SIZE);
	bool tlb_valid = (data3 & BIT(17)) && (!has_page_size || (data3 & BIT(18)));
	/* The older flags give the size only of a page that a TLB held. */
	bool size_known = has_page_size ? bits_of(data3, 5, 4) != 3 : bits_of(data3, 3, 2) != 3;

	return when(has(registers, IBS_HAS_RIP_CHECK), CHECKS_RIP) |
	       when(has(registers, IBS_HAS_FUSED_FLAG), TELLS_FUSION) |
	       when(has(registers, IBS_HAS_LATENCY_FILTER) &&
			    (registers->values[IBS_OP_CTL] & BIT(63)),
		    FILTERS_LATENCY) |
	       when(!has(registers, IBS_HAS_RIP_CHECK) || !(data & BIT(38)), RIP_VALID) |
	       when(data & BIT(37), BRANCH) | when(registers->values[IBS_OP_TARGET], TARGET_VALID) |
	       when(data3 & (BIT(0) | BIT(1)), ACCESS) | when(data3 & BIT(0), LOAD) |
	       when((data3 & BIT(0)) && (data3 & BIT(7)), LOAD_MISSED) |
	       when(data3 & BIT(17), LINEAR_VALID) | when(data3 & BIT(18), PHYSICAL_VALID) |
	       when(tlb_valid, TLB_VALID) | when(tlb_valid && size_known, PAGE_SIZE_VALID) |
	       when(bits_of(data3, 25, 22), HAS_WIDTH) | when(!has_1293, SPARED_1293) |
	       when(!unsure && !is_zen3(cpu), HIT_STATE_WORKS);
}

static uint32_t fetch_conditions(const struct ibs_registers *registers, const struct x86_cpu *cpu)
{
	uint64_t control = registers->values[IBS_FETCH_CTL], size = bits_of(control, 54, 53);
	bool unsure = may_be_zen3(registers, cpu);
	bool size_known = unsure ? size == 0 : size != 3 || is_zen3_server(cpu);

	return when(control & BIT(50), COMPLETED) | when(control & BIT(52), PHYSICAL_VALID) |
	       when((control & BIT(52)) && size_known, PAGE_SIZE_VALID) |
	       when(!unsure && !is_zen3_server(cpu), SPARED_1238) |
	       when(is_zen3_server(cpu), HAS_1347);
}

bool ibs_registers_read(enum ibs_unit unit, struct cursor raw, const struct x86_cpu *cpu,
			struct ibs_registers *registers)
{
	const struct layout *layout = &layouts[unit];

	*registers = (struct ibs_registers){ unit, cursor_u32(&raw) };
	for (enum ibs_register next = layout->first; next <= layout->last; next++) {
		if (capability_of[next] && !has(registers, capability_of[next]))
			continue;
		if (raw.left < sizeof(uint64_t)) {
			registers->is_short = true;
			if (!capability_of[next])
				return false;
			break;
		}
		registers->values[next] = cursor_u64(&raw);
		registers->present |= 1U << next;
	}
	registers->conditions =
		when(has(registers, IBS_HAS_ZEN4_FIELDS), ZEN4) |
		(unit == IBS_OP ? op_conditions(registers, cpu) : fetch_conditions(registers, cpu));
	return !(layout->enabled_and_valid & ~registers->values[layout->first]);
}

bool ibs_get(const struct ibs_registers *registers, enum ibs_field field, uint64_t *value)
{
	const struct location *at = &fields[field].at[registers->unit];

	*value = 0;
	if (!at->exists || !(registers->present & BIT(at->source)) ||
	    (at->needs & ~registers->conditions))
		return false;
	*value = bits_of(registers->values[at->source], at->high, at->low);
	if (at->convert)
		*value = at->convert(registers, *value);
	return true;
}

const char *ibs_field_name(enum ibs_field field)
{
	return fields[field].name;
}

enum ibs_format ibs_field_format(enum ibs_field field)
{
	return fields[field].format;
}

bool ibs_invents_fetches(const struct x86_cpu *cpu)
{
	return is_zen3_server(cpu);
}
