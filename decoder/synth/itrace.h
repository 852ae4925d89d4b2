/* Which samples to make of a trace: perf's --itrace. A zeroed one asks for none. */
#pragma once

#include "base/error.h"
#include "decoder/flow/gap.h"

enum period_unit { PERIOD_NANOSECONDS, PERIOD_TICKS, PERIOD_INSTRUCTIONS };

struct itrace {
	bool instructions, branches, transactions, ptwrites, power, pebs, events, errors;
	bool calls, returns; /* either limits the branches */
	bool hides_overflows, hides_lost_data;
	bool approximate_ipc, timeless;
	bool wants_log;
	unsigned quickness;

	uint64_t period; /* of the instruction samples; 0 for every instruction */
	enum period_unit period_unit;
	uint64_t skipped; /* how many samples to leave out at the start */

	/* Call chains and last branches: for the trace's samples, and for recorded ones. */
	bool chains, last_branches, adds_chains, adds_last_branches;
	uint32_t chain_size, last_branch_count;
};

/* Adds what a string such as "i100usg16e" asks for. */
bool itrace_parse(struct itrace *itrace, const char *letters, struct error *err);

static inline bool itrace_hides_gap(const struct itrace *itrace, enum gap_cause cause)
{
	return (cause == GAP_OVERFLOW && itrace->hides_overflows) ||
	       (cause == GAP_LOST_DATA && itrace->hides_lost_data);
}

/* What perf script does with no --itrace. */
#define ITRACE_DEFAULT "cxwpoIe"
