/*
 * The processor errata whose workarounds would misread a healthy trace, and so depend on the model.
 *
 * Others need no flag, because what they produce is never valid: BDM70 and APL12 (a FUP although
 * tracing is off), SKD010 (no FUP after an overflow), APL11 (a TIP.PGD after one) and SKL168
 * (timing lost before a PSB).
 */
#pragma once

#include "arch/x86/cpu.h"

enum erratum {
	/* The branch just before a transaction aborts may get a wrong target. */
	ERRATUM_BDM64 = 1 << 0,
	/* An overflow may cut a CYC after its first byte. */
	ERRATUM_SKD007 = 1 << 1,
	/* A VM entry that stops tracing may get a FUP, as if it had been interrupted. */
	ERRATUM_SKD022 = 1 << 2,
	/* In a guest with an offset or scaled TSC, a TMA is corrupt and one byte too long. */
	ERRATUM_SKZ84 = 1 << 3,
	/* A FUP may hold the address after an indirect branch that has yet to take its TIP. */
	ERRATUM_LATE_FUP = 1 << 4,
	/* A direct branch out of an address filter may stop tracing without giving its target. */
	ERRATUM_SKL014 = 1 << 5,
};

/* A mask of enum erratum. */
unsigned errata_of(const struct x86_cpu *cpu);
