/*
 * Intel's precise events. The kernel makes ordinary samples of them, so what is left to know is
 * which events they are, and what kernels from 4.2 to 4.16 did to their counters' values: each
 * reload by the hardware lost a period, and each reading below the last added 2^48.
 */
#pragma once

#include "decoder/samples/sample.h"
#include "perfdata/file.h"

bool pebs_recognises(const struct perf_file *file, const struct perf_event *event);
/* Whether the hardware itself restarts the counter of this PEBS event after each record. */
bool pebs_auto_reloads(const struct perf_attr *attr);

/* The history of one auto-reloaded counter. Zeroed, it is at the start of the recording. */
struct pebs_reloads {
	uint64_t count, period;
	uint64_t last_raw;
	bool is_corrupt;
	bool count_is_floor; /* the user sets this when samples may have been missed */
};

/* Notes a sample of the counter. */
void pebs_count_reload(struct pebs_reloads *reloads, uint64_t period);
/* Does that, and sets the value and repair of `counter`, whose raw value came with it. */
void pebs_repair(struct pebs_reloads *reloads, uint64_t period, struct sample_counter *counter);
/* Sets them for a raw value that was read after the last of the samples. */
void pebs_repair_total(struct pebs_reloads reloads, struct sample_counter *counter);
/* The least that a corrupt value can stand for, if there were at least this many reloads. */
uint64_t pebs_lower_bound(uint64_t raw, uint64_t period, uint64_t reloads);
