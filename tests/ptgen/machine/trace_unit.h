/*
 * The trace hardware of ptgen and of ptvm: turns branches and the passing of time into one stream
 * of PT packets.
 */
#pragma once

#include "base/text.h"
#include "base/vector.h"

struct trace_config {
	unsigned core_ratio, tsc_ratio; /* to the 100 MHz bus clock */
	unsigned tsc_per_crystal_tick;
	unsigned mtc_period; /* an MTC every 1 << this crystal ticks */
	uint64_t psb_period; /* a PSB every 2 KiB << this */
	bool cyc, noretcomp, no_mtc, no_tsc;
	/* As the Intel SDM has it. Else a return that is not compressed forgets all calls. */
	bool every_return_pops;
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
	bool in_32bit_code;  /* set this before the branch that leads there */
	bool owes_mode, last_mode_was_32bit;
	bool overflowing;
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
/* Empties `output`, whose bytes the caller has taken. */
void trace_forget_output(struct trace_unit *unit);
/* Time passes. MTC packets keep coming while the kernel is filtered out. */
void trace_advance(struct trace_unit *unit, uint64_t now);
/* The core wakes from a sleep in which its clocks stood still. */
void trace_wake(struct trace_unit *unit, uint64_t now);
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
/* Packets are lost from here to trace_overflow(). */
void trace_begin_overflow(struct trace_unit *unit);
/* Packets were lost, at least those since the last branch; tracing resumes now, at `ip`. */
void trace_overflow(struct trace_unit *unit, uint64_t now, uint64_t ip);

/* The offset of the first PSB from `offset` on, or the size of the output if there is none. */
uint64_t trace_next_psb(const struct trace_unit *unit, uint64_t offset);
