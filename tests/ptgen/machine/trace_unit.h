/* The trace hardware: turns branches and the passing of time into one stream of PT packets. */
#pragma once

#include "base/text.h"
#include "base/vector.h"

struct trace_config {
	uint64_t psb_period; /* a PSB every 2 KiB << this */
	bool cyc, noretcomp;
	bool dense; /* no padding */
	bool traces_kernel;
};

enum { COMPRESSED_RETURN_DEPTH = 64 };

/* Set `config` in a zeroed one. Times are in cycles. */
struct trace_unit {
	struct trace_config config;
	struct text output;
	VECTOR(uint64_t) psb_offsets;
	bool enabled;	     /* by software */
	bool in_traced_code; /* which the manual calls PacketEn */
	bool newly_enabled;
	uint64_t now, next_mtc, next_psb, last_cyc, last_ip, cr3;
	uint32_t tnt; /* pending bits under a leading 1, or 0 */
	uint64_t tnt_time;
	uint64_t returns[COMPRESSED_RETURN_DEPTH];
	uint32_t return_top, return_depth;
};

/* Software starts tracing. Only the first time does that bring a PSB+. */
void trace_enable(struct trace_unit *unit, uint64_t now);
void trace_disable(struct trace_unit *unit);
/* Pushes out everything generated so far, in whole 16-byte lines. */
void trace_drain(struct trace_unit *unit);
/* Time passes. MTC packets keep coming while the kernel is filtered out. */
void trace_advance(struct trace_unit *unit, uint64_t now);
/* A PSB+, if one is due, with the next instruction to execute at `ip`. */
void trace_sync_point(struct trace_unit *unit, uint64_t ip);

void trace_conditional(struct trace_unit *unit, bool taken);
void trace_call(struct trace_unit *unit, uint64_t return_ip);
void trace_return(struct trace_unit *unit, uint64_t ip);
void trace_target(struct trace_unit *unit, uint64_t ip);
/* An interrupt arrives before the instruction at `ip`. */
void trace_interrupt(struct trace_unit *unit, uint64_t ip);
/* Execution enters traced code at `ip`, or leaves it for a place that is not disclosed. */
void trace_enter(struct trace_unit *unit, uint64_t ip);
void trace_leave(struct trace_unit *unit);
void trace_address_space(struct trace_unit *unit, uint64_t cr3);
/* All packets since the last branch were lost; tracing resumes now, at `ip`. */
void trace_overflow(struct trace_unit *unit, uint64_t now, uint64_t ip);

/* The offset of the first PSB from `offset` on, or the size of the output if there is none. */
uint64_t trace_next_psb(const struct trace_unit *unit, uint64_t offset);
