#include "decoder/samples/pebs/source.h"

#include "perfdata/data_source.h"

enum { LOAD_LATENCY_EVENT = 0x05d0, STORE_LATENCY_EVENT = 0x06d0 };

#define HIT(place, number) \
	.places = DATA_PLACE_HIT | DATA_PLACE_##place, .level = DATA_LEVEL_##number
#define L3 HIT(L3, L3)
#define LOCAL_RAM HIT(LOCAL_RAM, RAM)
#define REMOTE_RAM HIT(NEAR_RAM, RAM), .remote = true

#define SNOOP(result) .snoop = DATA_SNOOP_##result
#define FORWARDED .more_snoop = DATA_MORE_SNOOP_FORWARDED

/* By the raw source: what it means on Gracemont, and on Crestmont where that differs. */
static const struct data_source sources[][2] = {
	{ { .places = DATA_PLACE_MISS | DATA_PLACE_L3,
	    .level = DATA_LEVEL_L3,
	    .snoop = DATA_NOT_AVAILABLE } },
	{ { HIT(L1, L1), SNOOP(NONE) } },
	{ { HIT(FILL_BUFFER, FILL_BUFFER), SNOOP(NONE) } },
	{ { HIT(L2, L2), SNOOP(NONE) } },
	{ { L3, SNOOP(NONE) } },
	{ { L3, SNOOP(HIT) }, { L3, SNOOP(MISS) } },
	{ { L3, SNOOP(MODIFIED) }, { L3, SNOOP(HIT) } },
	{ { L3, SNOOP(MODIFIED) }, { L3, FORWARDED } },
	{ { L3, FORWARDED }, { L3, SNOOP(MODIFIED) } },
	{ { HIT(NEAR_CACHE, L3), .remote = true, SNOOP(MODIFIED) } },
	{ { LOCAL_RAM, SNOOP(HIT) }, { LOCAL_RAM, SNOOP(NONE) } },
	{ { REMOTE_RAM, SNOOP(HIT) }, { REMOTE_RAM, SNOOP(NONE) } },
	{ { LOCAL_RAM, SNOOP(MISS) }, { REMOTE_RAM, FORWARDED } },
	{ { REMOTE_RAM, SNOOP(MISS) }, { REMOTE_RAM, SNOOP(MODIFIED) } },
	{ { HIT(IO, UNKNOWN), SNOOP(NONE) } },
	{ { HIT(UNCACHED, UNKNOWN), SNOOP(NONE) } },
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
	struct data_source source = { .places = DATA_NOT_AVAILABLE,
				      .level = DATA_LEVEL_UNKNOWN,
				      .op = DATA_NOT_AVAILABLE,
				      .snoop = DATA_NOT_AVAILABLE,
				      .lock = DATA_NOT_AVAILABLE,
				      .tlb = DATA_NOT_AVAILABLE };
	uint64_t event = bits_of(config, 15, 0);
	unsigned width = source_width(cpu);

	if (!width || (event != LOAD_LATENCY_EVENT && event != STORE_LATENCY_EVENT))
		return data_source_pack(source);

	uint64_t row = bits_of(raw, width - 1, 0);
	bool locked = raw & BIT(width), missed_tlb = raw & BIT(width + 1);
	bool blocked = raw & BIT(width + 2);

	if (row < ARRAY_SIZE(sources))
		source = sources[row][width == 5 && sources[row][1].places];
	source.op = event == LOAD_LATENCY_EVENT ? DATA_OP_LOAD : DATA_OP_STORE;
	source.lock = locked ? DATA_LOCKED : 0;
	source.tlb = DATA_TLB_L2 | (missed_tlb ? DATA_TLB_MISS : DATA_TLB_HIT | DATA_TLB_L1);
	source.blocked = blocked ? DATA_BLOCKED_ON_DATA : DATA_NOT_AVAILABLE;
	return data_source_pack(source);
}
