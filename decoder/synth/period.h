/*
 * Which of a queue's instructions are sampled. Instructions are numbered from 1.
 *
 * A period of time is kept as perf keeps it. Time is taken to be that of the last timing packet
 * plus a tick for each instruction since, and the next sample is planned anew after each branch.
 */
#pragma once

#include "decoder/synth/config.h"

#define NEVER_DUE UINT64_MAX

struct period {
	uint64_t length; /* 0 if there are no samples */
	uint64_t due;	 /* the instruction to sample next */
	uint64_t last;	 /* the one sampled last */
	bool is_time;

	/* The rest is for periods of time, whose length is a power of two. */
	uint64_t boundary; /* the multiple of the length that was sampled last */
	bool is_running;   /* it has seen a boundary since tracing was last off */
	bool is_planned;   /* the user clears this after each branch and each packet */
	bool is_steady;	   /* planning again would change nothing, until a packet moves the time */
};

/* Starts counting after so many instructions. */
struct period period_start(const struct synth_config *config, uint64_t instructions);
/* `ticks` is the time once `instructions` have run. */
void period_plan(struct period *period, uint64_t instructions, uint64_t ticks);
/* The instruction that was due has run, and then the time was `ticks`. */
void period_advance(struct period *period, uint64_t ticks);
