/* What Atom cores write about the source of a load or store, in perf's terms. */
#pragma once

#include "arch/x86/cpu.h"

/* The data_src for a record's raw word. It says "not known" for other events and processors. */
uint64_t pebs_data_source(const struct x86_cpu *cpu, uint64_t config, uint64_t raw);
