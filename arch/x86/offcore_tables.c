#include "arch/x86/offcore_tables.h"

/* clang-format off */
#define OFFCORE(code) { code, EXTRA_OFFCORE }
#define LATENCY(code) { code, EXTRA_LOAD_LATENCY }
#define FRONT_END(code) { code, EXTRA_FRONT_END }
#define CODES(name, ...) static const struct extra_code name##_codes[] = { __VA_ARGS__, { 0 } }

CODES(nehalem, OFFCORE(0x01b7), LATENCY(0x100b));
CODES(westmere, OFFCORE(0x01b7), OFFCORE(0x01bb), LATENCY(0x100b));
CODES(sandy_bridge, OFFCORE(0x01b7), OFFCORE(0x01bb), LATENCY(0x01cd));
CODES(skylake, OFFCORE(0x01b7), OFFCORE(0x01bb), LATENCY(0x01cd), FRONT_END(0x01c6));
CODES(golden_cove, OFFCORE(0x012a), OFFCORE(0x012b), LATENCY(0x01cd), FRONT_END(0x01c6),
      FRONT_END(0x02c6), FRONT_END(0x03c6), FRONT_END(0x40ad), FRONT_END(0x04c2),
      { 0x8203, EXTRA_LATENCY_COMPANION });
CODES(silvermont, OFFCORE(0x01b7), OFFCORE(0x02b7));
CODES(gracemont, OFFCORE(0x01b7), OFFCORE(0x02b7), LATENCY(0x05d0));
CODES(crestmont, OFFCORE(0x01b7), OFFCORE(0x02b7), LATENCY(0x05d0), { 0x0127, EXTRA_SNOOP },
      { 0x0227, EXTRA_SNOOP });

/* The umasks 4 and 8 are those of the off-module registers, which succeed the offcore ones. */
const struct extra_code usual_extra_codes[] = {
	OFFCORE(0x01b7), OFFCORE(0x02b7), OFFCORE(0x04b7), OFFCORE(0x08b7), OFFCORE(0x01bb),
	OFFCORE(0x012a), OFFCORE(0x022a), OFFCORE(0x042a), OFFCORE(0x082a), OFFCORE(0x012b),
	LATENCY(0x01cd), LATENCY(0x05d0), { 0 },
};

#define TERMS(name, ...) static const struct offcore_term name[] = { __VA_ARGS__, { 0 } }

TERMS(demands,
	{ BIT(0), "demand data reads", "DEMAND_DATA_RD" },
	{ BIT(1), "demand reads for ownership", "DEMAND_RFO" },
	{ BIT(2), "demand instruction fetches", "DEMAND_CODE_RD" });

TERMS(nehalem_requests,
	{ 0xff, "all requests" },
	{ BIT(3), "writebacks" },
	{ BIT(4), "data prefetches" },
	{ BIT(5), "prefetches for ownership" },
	{ BIT(6), "instruction prefetches" },
	{ BIT(7), "other requests" });

TERMS(nehalem_responses,
	{ 0xff00, "anything" },
	{ BIT(8), "L3 with no snoop" },
	{ BIT(9), "L3 after a hit in another core" },
	{ BIT(10), "a modified line in another core" },
	{ BIT(11), "a modified line in a remote cache" },
	{ BIT(12), "a remote cache" },
	{ BIT(13), "remote DRAM" },
	{ BIT(14), "local DRAM" },
	{ BIT(15), "I/O" });

TERMS(westmere_25_responses,
	{ BIT(13), "local DRAM" },
	{ BIT(14), "remote DRAM" });

TERMS(westmere_2c_responses,
	{ BIT(12), "local DRAM or a remote cache" },
	{ BIT(14), "other local DRAM" });

TERMS(l2_prefetches,
	{ BIT(4), "L2 data prefetches" },
	{ BIT(5), "L2 prefetches for ownership" },
	{ BIT(6), "L2 instruction prefetches" });

TERMS(sandy_bridge_requests,
	{ BIT(3), "writebacks" },
	{ BIT(7), "L3 data prefetches" },
	{ BIT(8), "L3 prefetches for ownership" },
	{ BIT(9), "L3 instruction prefetches" },
	{ BIT(10), "bus locks" },
	{ BIT(11), "streaming stores" },
	{ BIT(15), "other requests" });

TERMS(skylake_requests,
	{ BIT(7), "L3 data prefetches" },
	{ BIT(8), "L3 prefetches for ownership" },
	{ BIT(10), "L1 and software prefetches" },
	{ BIT(15), "other requests" });

TERMS(l3_suppliers,
	{ BIT(16), "anything" },
	{ BIT(17), "no known supplier" },
	{ 0x3c0000, "L3" },
	{ BIT(18), "L3 in state M" },
	{ BIT(19), "L3 in state E" },
	{ BIT(20), "L3 in state S" },
	{ BIT(21), "L3 in state F" });

TERMS(sandy_bridge_suppliers,
	{ BIT(22), "local DRAM" },
	{ 0x7f800000, "remote memory or caches" });

TERMS(haswell_suppliers,
	{ 0x3fc00000, "anything beyond L3" },
	{ BIT(22), "local DRAM" });

TERMS(broadwell_suppliers,
	{ 0x3fc00000, "anything beyond L3" },
	{ BIT(26), "local DRAM" });

TERMS(skylake_suppliers,
	{ 0x1c0000, "L3" },
	{ BIT(22), "L4" },
	{ BIT(26), "local DRAM" },
	{ BIT(30), "a hit under a super-line prefetch" });

TERMS(hops,
	{ 0x38000000, "a remote node" },
	{ BIT(27), "a remote node at 0 hops" },
	{ BIT(28), "a remote node at 1 hop" },
	{ BIT(29), "a remote node at 2 or more hops" });

TERMS(snoops,
	{ 0x3f80000000, "any" },
	{ BIT(31), "none" },
	{ BIT(32), "not needed" },
	{ BIT(33), "miss" },
	{ BIT(34), "hit without forwarding" },
	{ BIT(35), "hit with forwarding" },
	{ BIT(36), "hit on a modified line" },
	{ BIT(37), "not DRAM" });

/* From Ice Lake on, Intel names only combinations of response bits. */
TERMS(cove_requests,
	{ 0x4477, "all reads into the core", "READS_TO_CORE" },
	{ 0x477, "all reads into the core", "READS_TO_CORE" },
	{ 0x2380, "L3 prefetches", "HWPF_L3" },
	{ 0x70, "L2 prefetches", "HWPF_L2" },
	{ BIT(10), "L1 prefetches" },
	{ BIT(11), "streaming stores", "STREAMING_WR" },
	{ BIT(15), "other requests", "OTHER" });

TERMS(cove_responses,
	{ BIT(16), "anything", "ANY_RESPONSE" },
	{ 0x3fbfc00000, "anything beyond L3", "L3_MISS" },
	{ 0x3f803c0000, "L3", "L3_HIT" },
	{ 0x10003c0000, "a modified line in another core", "L3_HIT.SNOOP_HITM" },
	{ 0x8003c0000, "a clean line in another core", "L3_HIT.SNOOP_HIT_WITH_FWD" },
	{ 0x4003c0000, "L3 after a hit in another core", "L3_HIT.SNOOP_HIT_NO_FWD" },
	{ 0x2003c0000, "L3 after a snoop that missed", "L3_HIT.SNOOP_MISS" },
	{ 0x1003c0000, "L3 with no snoop", "L3_HIT.SNOOP_NOT_NEEDED" });

TERMS(client_responses,
	{ 0x184000000, "DRAM", "DRAM" });

TERMS(ice_lake_responses,
	{ 0x3fffc00000, "anything beyond L3", "L3_MISS" },
	{ 0x3fc03c0000, "L3", "L3_HIT.ANY" });

TERMS(server_responses,
	{ 0x3f003c0000, "L3", "L3_HIT" },
	{ 0x100400000, "local persistent memory" },
	{ 0x3f3ffc0000, "anything", "ANY_RESPONSE" },
	{ 0x3f84400000, "anything local beyond L3", "L3_MISS_LOCAL" },
	{ 0x73c000000, "DRAM", "DRAM" },
	{ 0x730000000, "remote DRAM", "REMOTE_DRAM" },
	{ 0x708000000, "DRAM of another cluster", "SNC_DRAM" },
	{ 0x104000000, "local DRAM", "LOCAL_DRAM" },
	{ 0x703c00000, "persistent or CXL memory" },
	{ 0x703000000, "remote persistent or CXL memory" },
	{ 0x700c00000, "local persistent or CXL memory" },
	{ 0x1030000000, "a modified line in a remote cache", "REMOTE_CACHE.SNOOP_HITM" },
	{ 0x830000000, "a clean line in a remote cache", "REMOTE_CACHE.SNOOP_HIT_WITH_FWD" },
	{ 0x1008000000, "a modified line in another cluster", "SNC_CACHE.HITM" },
	{ 0x808000000, "a clean line in another cluster", "SNC_CACHE.HIT_WITH_FWD" });

TERMS(lion_cove_responses,
	{ BIT(16), "anything", "ANY_RESPONSE" },
	{ 0x9e7fa000000, "anything beyond L3", "L3_MISS" },
	{ 0xfe7f8000000, "anything beyond L3", "L3_MISS" },
	{ 0x1e780000000, "DRAM", "DRAM" },
	{ 0x40001e00000, "a modified line in another core", "L3_HIT.SNOOP_HITM" },
	{ 0x20001e00000, "a clean line in another core", "L3_HIT.SNOOP_HIT_WITH_FWD" });

TERMS(silvermont_requests,
	{ BIT(3), "writebacks" },
	{ BIT(7), "partial reads" },
	{ BIT(8), "partial writes" },
	{ BIT(9), "uncached instruction fetches" },
	{ BIT(10), "bus locks" },
	{ BIT(11), "full streaming stores" },
	{ BIT(12), "software prefetches" },
	{ BIT(13), "L1 prefetches" },
	{ BIT(14), "partial streaming stores" },
	{ BIT(15), "all requests" });

TERMS(silvermont_responses,
	{ BIT(16), "anything" },
	{ BIT(18), "L2" },
	{ BIT(31), "memory with no snoop" },
	{ BIT(33), "memory after a snoop that missed" },
	{ BIT(34), "memory after a hit in another core" },
	{ BIT(36), "a modified line in another core" },
	{ BIT(37), "I/O" });

TERMS(knights_responses,
	{ BIT(16), "anything" },
	{ 0x180600000, "MCDRAM" },
	{ 0x181800000, "DDR" },
	{ 0x80200000, "near MCDRAM" },
	{ 0x100400000, "far MCDRAM" },
	{ 0x80800000, "near DDR" },
	{ 0x101000000, "far DDR" },
	{ 0x1000080000, "a modified line in a near tile" },
	{ 0x800080000, "a clean line in a near tile" },
	{ 0x1000400000, "a modified line in a far tile" },
	{ 0x800400000, "a clean line in a far tile" },
	{ BIT(25), "its own L2 in state M" },
	{ BIT(26), "its own L2 in state E" },
	{ BIT(27), "its own L2 in state S" },
	{ BIT(28), "its own L2 in state F" });

TERMS(tremont_requests,
	{ BIT(10), "L1 and software prefetches" },
	{ BIT(11), "streaming stores" },
	{ BIT(15), "other requests" },
	{ BIT(44), "uncached reads" },
	{ BIT(45), "uncached writes" },
	{ BIT(46), "partial streaming stores" },
	{ BIT(47), "full streaming stores" },
	{ BIT(48), "writebacks from L1" },
	{ BIT(49), "writebacks from L2" });

TERMS(tremont_responses,
	{ 0x3c0000, "L3" },
	{ BIT(16), "anything" },
	{ BIT(26), "local DRAM" });

TERMS(gracemont_requests,
	{ BIT(3), "writebacks", "COREWB_M" },
	{ BIT(11), "streaming stores", "STREAMING_WR" },
	{ BIT(14), "software prefetches", "SWPF_RD" },
	{ BIT(46), "partial streaming stores", "PARTIAL_STREAMING_WR" },
	{ BIT(47), "full streaming stores", "FULL_STREAMING_WR" });

TERMS(gracemont_responses,
	{ 0x3f84400000, "anything beyond L3", "L3_MISS" },
	{ 0x784000000, "DRAM", "DRAM" },
	{ 0x1f803c0000, "L3", "L3_HIT" });

TERMS(atom_server_responses,
	{ 0x33fbfc00000, "anything beyond L3", "L3_MISS" },
	{ 0x7bc000000, "DRAM", "DRAM" },
	{ 0x730000000, "remote DRAM", "REMOTE_DRAM" },
	{ 0x784000000, "local DRAM", "LOCAL_DRAM" },
	{ 0x184000000, "local DRAM", "LOCAL_DRAM" });

TERMS(skymont_responses,
	{ BIT(16), "anything", "ANY_RESPONSE" },
	{ 0x13fbfc00000, "anything beyond L3", "L3_MISS" },
	{ 0x11f80000000, "the memory-side cache", "MEMSIDE_CACHE" },
	{ 0x1fbc000000, "DRAM", "DRAM" },
	{ 0x7bc000000, "DRAM", "DRAM" });

const struct core_design core_designs[] = {
	/* Nehalem */
	{ "\x1a\x1e\x1f\x2e", "", false, nehalem_codes,
	  { nehalem_requests, demands },
	  { nehalem_responses }, .shares_registers = true },
	/* Westmere, whose three models disagree on DRAM */
	{ "\x25", "", false, westmere_codes,
	  { nehalem_requests, demands },
	  { westmere_25_responses, nehalem_responses }, .shares_registers = true },
	/* Westmere-EP */
	{ "\x2c", "", false, westmere_codes,
	  { nehalem_requests, demands },
	  { westmere_2c_responses, nehalem_responses }, .shares_registers = true },
	/* Westmere-EX */
	{ "\x2f", "", false, westmere_codes,
	  { nehalem_requests, demands },
	  { nehalem_responses }, .shares_registers = true },
	/* Sandy Bridge and Ivy Bridge */
	{ "\x2a\x2d\x3a\x3e", "", false, sandy_bridge_codes,
	  { demands, l2_prefetches, sandy_bridge_requests },
	  { l3_suppliers, sandy_bridge_suppliers }, snoops },
	/* Haswell */
	{ "\x3c\x3f\x45\x46", "", false, sandy_bridge_codes,
	  { demands, l2_prefetches, sandy_bridge_requests },
	  { l3_suppliers, haswell_suppliers, hops }, snoops },
	/* Broadwell */
	{ "\x3d\x47\x4f\x56", "", false, sandy_bridge_codes,
	  { demands, l2_prefetches, sandy_bridge_requests },
	  { l3_suppliers, broadwell_suppliers, hops }, snoops },
	/* Skylake to Comet Lake */
	{ "\x4e\x5e\x8e\x9e\xa5\xa6", "", false, skylake_codes,
	  { demands, l2_prefetches, skylake_requests },
	  { l3_suppliers, skylake_suppliers, hops }, snoops },
	/* Skylake to Cooper Lake servers */
	{ "\x55", "", false, skylake_codes,
	  { demands, l2_prefetches, skylake_requests },
	  { l3_suppliers, broadwell_suppliers, hops }, snoops },
	/* Ice Lake, Tiger Lake and Rocket Lake */
	{ "\x7d\x7e\x8c\x8d\xa7", "", false, skylake_codes,
	  { demands, cove_requests, l2_prefetches },
	  { ice_lake_responses, cove_responses, client_responses } },
	/* Ice Lake servers */
	{ "\x6a\x6c", "", false, skylake_codes,
	  { demands, cove_requests, l2_prefetches },
	  { cove_responses, server_responses } },
	/* Sapphire Rapids to Granite Rapids */
	{ "\x8f\xcf\xad\xae", "", false, golden_cove_codes,
	  { demands, cove_requests, l2_prefetches },
	  { cove_responses, server_responses } },
	/* Golden Cove and Redwood Cove clients */
	{ "", "\x97\x9a\xb7\xba\xbf\xaa\xac\xb5", false, golden_cove_codes,
	  { demands, cove_requests, l2_prefetches },
	  { cove_responses, client_responses } },
	/* Lion Cove and Cougar Cove */
	{ "", "\xbd\xc5\xc6\xcc", false, golden_cove_codes,
	  { demands, cove_requests },
	  { lion_cove_responses } },
	/* Silvermont to Goldmont Plus */
	{ "\x37\x4a\x4c\x4d\x5a\x75\x5c\x5f\x7a", "", false, silvermont_codes,
	  { demands, l2_prefetches, silvermont_requests },
	  { silvermont_responses }, .outstanding = BIT(38) },
	/* Knights Landing and Knights Mill */
	{ "\x57\x85", "", false, silvermont_codes,
	  { demands, l2_prefetches, silvermont_requests },
	  { knights_responses }, .outstanding = BIT(38) },
	/* Tremont */
	{ "\x86\x96\x9c", "", false, silvermont_codes,
	  { demands, l2_prefetches, tremont_requests },
	  { tremont_responses }, snoops, .outstanding = BIT(63) },
	/* Gracemont */
	{ "\xbe", "\x97\x9a\xb7\xba\xbf", true, gracemont_codes,
	  { demands, gracemont_requests },
	  { cove_responses, gracemont_responses } },
	/* Crestmont clients */
	{ "", "\xaa\xac\xb5", true, crestmont_codes,
	  { demands, gracemont_requests },
	  { cove_responses, client_responses }, .outstanding = BIT(63) },
	/* Crestmont and Darkmont servers */
	{ "\xaf\xb6\xdd", "", false, crestmont_codes,
	  { demands, gracemont_requests },
	  { cove_responses, atom_server_responses }, .outstanding = BIT(63) },
	/* Skymont and Darkmont clients */
	{ "", "\xbd\xc5\xc6\xcc", true, crestmont_codes,
	  { demands, gracemont_requests },
	  { skymont_responses }, .outstanding = BIT(63) },
	{ 0 },
};
/* clang-format on */
