#include "perfdata/data_source.h"

#include <stdio.h>

struct data_source data_source_unpack(uint64_t word)
{
	return (struct data_source){
		.op = (uint8_t)bits_of(word, 4, 0),
		.places = (uint16_t)bits_of(word, 18, 5),
		.snoop = (uint8_t)bits_of(word, 23, 19),
		.lock = (uint8_t)bits_of(word, 25, 24),
		.tlb = (uint8_t)bits_of(word, 32, 26),
		.level = (uint8_t)bits_of(word, 36, 33),
		.remote = bits_of(word, 37, 37),
		.more_snoop = (uint8_t)bits_of(word, 39, 38),
		.blocked = (uint8_t)bits_of(word, 42, 40),
		.hops = (uint8_t)bits_of(word, 45, 43),
	};
}

uint64_t data_source_pack(struct data_source source)
{
	return source.op | (uint64_t)source.places << 5 | (uint64_t)source.snoop << 19 |
	       (uint64_t)source.lock << 24 | (uint64_t)source.tlb << 26 |
	       (uint64_t)source.level << 33 | (uint64_t)source.remote << 37 |
	       (uint64_t)source.more_snoop << 38 | (uint64_t)source.blocked << 40 |
	       (uint64_t)source.hops << 43;
}

/* The farthest first, for where several are set. */
static const struct {
	uint16_t places;
	uint8_t level;
	bool remote;
} older_levels[] = {
	{ DATA_PLACE_UNCACHED, DATA_LEVEL_UNCACHED },
	{ DATA_PLACE_IO, DATA_LEVEL_IO },
	{ DATA_PLACE_NEAR_RAM | DATA_PLACE_FAR_RAM, DATA_LEVEL_RAM, true },
	{ DATA_PLACE_NEAR_CACHE | DATA_PLACE_FAR_CACHE, DATA_LEVEL_ANY_CACHE, true },
	{ DATA_PLACE_LOCAL_RAM, DATA_LEVEL_RAM },
	{ DATA_PLACE_L3, DATA_LEVEL_L3 },
	{ DATA_PLACE_L2, DATA_LEVEL_L2 },
	{ DATA_PLACE_FILL_BUFFER, DATA_LEVEL_FILL_BUFFER },
	{ DATA_PLACE_L1, DATA_LEVEL_L1 },
};

struct data_outcome data_source_outcome(struct data_source source)
{
	struct data_outcome outcome = {
		.level = source.level ? source.level : DATA_LEVEL_UNKNOWN,
		.remote = source.remote && source.hops != DATA_HOPS_SAME_NODE,
		.same_node = source.hops == DATA_HOPS_SAME_NODE,
		.missed = source.places & DATA_PLACE_MISS,
		.modified = source.snoop & DATA_SNOOP_MODIFIED,
	};

	for (size_t i = 0; i < ARRAY_SIZE(older_levels) && outcome.level == DATA_LEVEL_UNKNOWN; i++)
		if (source.places & older_levels[i].places) {
			outcome.level = older_levels[i].level;
			outcome.remote |= older_levels[i].remote;
		}
	return outcome;
}

struct data_outcome_name data_outcome_name(struct data_outcome outcome)
{
	static const char *const levels[] = {
		[DATA_LEVEL_L0] = "L0",
		[DATA_LEVEL_L1] = "L1",
		[DATA_LEVEL_L2] = "L2",
		[DATA_LEVEL_L3] = "L3",
		[DATA_LEVEL_L4] = "L4",
		[DATA_LEVEL_L2_MISS_BUFFER] = "L2 miss buffer",
		[DATA_LEVEL_MEMORY_SIDE_CACHE] = "memory-side cache",
		[DATA_LEVEL_UNCACHED] = "uncached",
		[DATA_LEVEL_CXL] = "CXL",
		[DATA_LEVEL_IO] = "I/O",
		[DATA_LEVEL_ANY_CACHE] = "cache",
		[DATA_LEVEL_FILL_BUFFER] = "fill buffer",
		[DATA_LEVEL_RAM] = "RAM",
		[DATA_LEVEL_PERSISTENT] = "persistent memory",
		[DATA_LEVEL_UNKNOWN] = "unknown",
	};
	struct data_outcome_name name;

	snprintf(name.text, sizeof(name.text), "%s%s%s%s",
		 outcome.same_node ? "same-node "
		 : outcome.remote  ? "remote "
				   : "",
		 levels[outcome.level], outcome.missed ? " miss" : "",
		 outcome.modified ? " HITM" : "");
	return name;
}

const char *data_op_name(unsigned op)
{
	if (op & DATA_OP_LOAD)
		return "load";
	if (op & DATA_OP_STORE)
		return "store";
	if (op & DATA_OP_PREFETCH)
		return "prefetch";
	return op & DATA_OP_EXECUTE ? "execute" : NULL;
}
