#include "decoder/sideband/pebs_source.h"

enum { LOAD_LATENCY_EVENT = 0x05d0, STORE_LATENCY_EVENT = 0x06d0 };

/* The parts of a data_src. */
#define OP(mask) ((uint64_t)(mask))
#define LEVEL(mask, number) ((uint64_t)(mask) << 5 | (uint64_t)(number) << 33)
#define SNOOP(mask) ((uint64_t)(mask) << 19)
#define LOCK(mask) ((uint64_t)(mask) << 24)
#define TLB(mask) ((uint64_t)(mask) << 26)
#define BLOCKED(mask) ((uint64_t)(mask) << 40)
#define REMOTE BIT(37)
#define FORWARDED BIT(38)

enum { NOT_KNOWN = 1, HIT = 2, MISS = 4 };
enum { LOAD = 2, STORE = 4, LOCKED = 2, ON_DATA = 2, FIRST_TLB = 8, SECOND_TLB = 0x10 };

#define L1 LEVEL(HIT | 0x8, 1)
#define FILL_BUFFER LEVEL(HIT | 0x10, 12)
#define L2 LEVEL(HIT | 0x20, 2)
#define L3 LEVEL(HIT | 0x40, 3)
#define BEYOND_L3 LEVEL(MISS | 0x40, 3)
#define LOCAL_RAM LEVEL(HIT | 0x80, 13)
#define REMOTE_RAM (LEVEL(HIT | 0x100, 13) | REMOTE)
#define REMOTE_CACHE (LEVEL(HIT | 0x400, 3) | REMOTE)
#define IO LEVEL(HIT | 0x1000, 15)
#define UNCACHED LEVEL(HIT | 0x2000, 15)

#define NO_SNOOP SNOOP(2)
#define SNOOP_HIT SNOOP(4)
#define SNOOP_MISS SNOOP(8)
#define SNOOP_MODIFIED SNOOP(0x10)

/* By the raw source: what it means on Gracemont, and on Crestmont where that differs. */
static const uint64_t sources[][2] = {
	{ BEYOND_L3 | SNOOP(NOT_KNOWN) },
	{ L1 | NO_SNOOP },
	{ FILL_BUFFER | NO_SNOOP },
	{ L2 | NO_SNOOP },
	{ L3 | NO_SNOOP },
	{ L3 | SNOOP_HIT, L3 | SNOOP_MISS },
	{ L3 | SNOOP_MODIFIED, L3 | SNOOP_HIT },
	{ L3 | SNOOP_MODIFIED, L3 | FORWARDED },
	{ L3 | FORWARDED, L3 | SNOOP_MODIFIED },
	{ REMOTE_CACHE | SNOOP_MODIFIED },
	{ LOCAL_RAM | SNOOP_HIT, LOCAL_RAM | NO_SNOOP },
	{ REMOTE_RAM | SNOOP_HIT, REMOTE_RAM | NO_SNOOP },
	{ LOCAL_RAM | SNOOP_MISS, REMOTE_RAM | FORWARDED },
	{ REMOTE_RAM | SNOOP_MISS, REMOTE_RAM | SNOOP_MODIFIED },
	{ IO | NO_SNOOP },
	{ UNCACHED | NO_SNOOP },
};

/* Three flags follow the source, so its width places them. 0 for a core that is not known. */
static unsigned source_width(const struct x86_cpu *cpu)
{
	if (cpu->vendor != X86_VENDOR_INTEL || cpu->family != 6)
		return 0;
	return cpu->model == 0xbe ? 4 : cpu->model == 0xaf || cpu->model == 0xb6 ? 5 : 0;
}

uint64_t pebs_data_source(const struct x86_cpu *cpu, uint64_t config, uint64_t raw)
{
	const uint64_t no_level = LEVEL(NOT_KNOWN, 15) | SNOOP(NOT_KNOWN);
	uint64_t event = bits_of(config, 15, 0);
	unsigned width = source_width(cpu);

	if (!width || (event != LOAD_LATENCY_EVENT && event != STORE_LATENCY_EVENT))
		return OP(NOT_KNOWN) | no_level | LOCK(NOT_KNOWN) | TLB(NOT_KNOWN);

	uint64_t source = bits_of(raw, width - 1, 0), level = no_level;
	bool locked = raw & BIT(width), missed_tlb = raw & BIT(width + 1);
	bool blocked = raw & BIT(width + 2);

	if (source < ARRAY_SIZE(sources))
		level = sources[source][width == 5 && sources[source][1]];
	return OP(event == LOAD_LATENCY_EVENT ? LOAD : STORE) | level | LOCK(locked ? LOCKED : 0) |
	       TLB(missed_tlb ? MISS | SECOND_TLB : HIT | FIRST_TLB | SECOND_TLB) |
	       BLOCKED(blocked ? ON_DATA : NOT_KNOWN);
}
