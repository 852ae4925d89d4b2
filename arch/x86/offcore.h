/*
 * Intel's events that take a second setting in a register of its own, which Linux calls config1:
 * above all OFFCORE_RESPONSE, lately OCR, whose mask selects requests and the answers to them.
 */
#pragma once

#include "arch/x86/cpu.h"
#include "base/text.h"

enum extra_use {
	EXTRA_UNUSED,
	EXTRA_OFFCORE,
	EXTRA_LOAD_LATENCY, /* a threshold in cycles */
	EXTRA_FRONT_END,
	EXTRA_SNOOP,
	EXTRA_LATENCY_COMPANION, /* no use of the register: load-latency events need it in their
				    group */
};

/* One design of core. */
struct core_design;

/* `is_small` picks the efficiency cores of a hybrid processor. NULL if it is not in the tables. */
const struct core_design *core_design_of(const struct x86_cpu *cpu, bool is_small);

/* `code` is the umask and the event number. For a NULL design it is what most designs agree on. */
enum extra_use core_extra_use(const struct core_design *design, uint16_t code);

unsigned core_offcore_registers(const struct core_design *design);
/* Whether a core's hyperthreads share them. These are also the designs with masks of 16 bits. */
bool core_shares_offcore_registers(const struct core_design *design);

/*
 * Adds "demand data reads, answered by local DRAM (mask 0x4001)", with Intel's name for the mask
 * where it has a known one, and any bits that have no words. Accepts a NULL design.
 */
void offcore_describe(const struct core_design *design, uint64_t mask, struct text *out);
/* Adds what the instructions met that a FRONTEND_RETIRED event counts, and the selector. */
void front_end_describe(uint64_t selector, struct text *out);
