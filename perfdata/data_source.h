/* perf's data_src: what kind of access a sample was, and which part of memory answered it. */
#pragma once

#include "base/compiler.h"

/* Each of the masks also has 1 for "not available". */
enum { DATA_NOT_AVAILABLE = 1 };
enum { DATA_OP_LOAD = 2, DATA_OP_STORE = 4, DATA_OP_PREFETCH = 8, DATA_OP_EXECUTE = 0x10 };
enum {
	DATA_PLACE_HIT = 2,
	DATA_PLACE_MISS = 4,
	DATA_PLACE_L1 = 8,
	DATA_PLACE_FILL_BUFFER = 0x10,
	DATA_PLACE_L2 = 0x20,
	DATA_PLACE_L3 = 0x40,
	DATA_PLACE_LOCAL_RAM = 0x80,
	DATA_PLACE_NEAR_RAM = 0x100, /* remote, by one hop and by two */
	DATA_PLACE_FAR_RAM = 0x200,
	DATA_PLACE_NEAR_CACHE = 0x400,
	DATA_PLACE_FAR_CACHE = 0x800,
	DATA_PLACE_IO = 0x1000,
	DATA_PLACE_UNCACHED = 0x2000,
};
enum { DATA_SNOOP_NONE = 2, DATA_SNOOP_HIT = 4, DATA_SNOOP_MISS = 8, DATA_SNOOP_MODIFIED = 0x10 };
enum { DATA_MORE_SNOOP_FORWARDED = 1 };
enum { DATA_LOCKED = 2 };
enum { DATA_BLOCKED_ON_DATA = 2 };
enum { DATA_TLB_HIT = 2, DATA_TLB_MISS = 4, DATA_TLB_L1 = 8, DATA_TLB_L2 = 0x10 };

enum data_level {
	DATA_LEVEL_UNSET,
	DATA_LEVEL_L1,
	DATA_LEVEL_L2,
	DATA_LEVEL_L3,
	DATA_LEVEL_L4,
	DATA_LEVEL_L2_MISS_BUFFER,
	DATA_LEVEL_MEMORY_SIDE_CACHE,
	DATA_LEVEL_L0,
	DATA_LEVEL_UNCACHED,
	DATA_LEVEL_CXL,
	DATA_LEVEL_IO,
	DATA_LEVEL_ANY_CACHE,
	DATA_LEVEL_FILL_BUFFER,
	DATA_LEVEL_RAM,
	DATA_LEVEL_PERSISTENT,
	DATA_LEVEL_UNKNOWN,
};

enum { DATA_HOPS_SAME_NODE = 1, DATA_HOPS_SAME_SOCKET = 2 };

struct data_source {
	uint16_t places; /* the older way to give the level, and the only one to say hit or miss */
	uint8_t level;	 /* enum data_level */
	bool remote;
	uint8_t hops;
	uint8_t op, snoop, lock, tlb, blocked;
	uint8_t more_snoop; /* added later, and with no bit for "not available" */
};

struct data_source data_source_unpack(uint64_t word);
uint64_t data_source_pack(struct data_source source);

/* Where an access was answered or last looked for, whichever way the kernel put it. */
struct data_outcome {
	uint8_t level;	/* enum data_level, but not DATA_LEVEL_UNSET */
	bool remote;	/* in another node */
	bool same_node; /* beyond the caches of its own core complex, but no farther */
	bool missed;
	bool modified; /* another core's cache held the line modified: "HITM" */
};

struct data_outcome data_source_outcome(struct data_source source);

struct data_outcome_name {
	char text[48];
};

/* "L1", "L1 miss", "remote RAM", "L3 HITM" */
struct data_outcome_name data_outcome_name(struct data_outcome outcome);
/* "load", "store", "prefetch" or "execute"; NULL if it is not known. */
const char *data_op_name(unsigned op);
