/* What a recording's events ask of Intel's extra registers, and whether there were enough. */
#pragma once

#include "arch/x86/offcore.h"
#include "perfdata/file.h"

struct extra_setting {
	enum extra_use use;
	const struct core_design *design; /* NULL if the processor is not known */
	uint64_t value;
	/* It was found in config's upper half, where a patch of 2010 that was not merged put it. */
	bool is_early_encoding;
	/* A generic cache event, for which the kernel picks a mask and does not tell. */
	bool is_hidden;
};

struct extra_setting extra_setting_of(const struct perf_file *file, const struct perf_event *event);

/* More distinct masks than registers on one CPU or core, so that their events took turns. */
struct offcore_shortage {
	unsigned masks, registers; /* both 0 if there is none */
	bool across_siblings;
};

/* Finds the worst. False if memory ran out. */
bool offcore_find_shortage(const struct perf_file *file, struct offcore_shortage *shortage);
