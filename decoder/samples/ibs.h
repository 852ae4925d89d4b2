/*
 * AMD's Instruction-Based Sampling: which events run on it, and what the registers that a sample
 * carries under `perf record -R` say in the terms that all sources share.
 */
#pragma once

#include "arch/x86/ibs.h"
#include "decoder/samples/quality.h"
#include "decoder/samples/sample.h"
#include "perfdata/file.h"

bool ibs_recognises_op(const struct perf_file *file, const struct perf_event *event);
bool ibs_recognises_fetch(const struct perf_file *file, const struct perf_event *event);

/* How an event was set up. */
struct ibs_mode {
	enum ibs_unit unit;
	struct x86_cpu cpu;
	bool is_forwarded; /* a precise core event, which the kernel hands to IBS without a mark */
	bool counts_micro_ops; /* and not cycles */
	bool l3_misses_only, is_randomised;
	uint32_t latency_threshold; /* in cycles; 0 for none */
	uint64_t period;	    /* where config gives it in place of sample_period, else 0 */
};

/* False if the event is not IBS. */
bool ibs_mode_of(const struct perf_file *file, const struct perf_event *event,
		 struct ibs_mode *mode);

/* "cycles", "micro_ops" or "fetches" */
const char *ibs_counted_name(const struct ibs_mode *mode);

struct ibs_sample {
	const struct ibs_mode *mode;
	bool has_registers;
	struct ibs_registers registers;
};

/* Fills in `ibs` for a sample of such an event, and corrects the sample by it. */
void ibs_read(const struct ibs_mode *mode, struct sample *sample, struct ibs_sample *ibs,
	      struct sample_quality *quality);

/* Adds what the kernel's own fields left out of `memory`. False if it was no load or store. */
bool ibs_add_memory(const struct ibs_sample *ibs, struct sample_memory *memory);
/* An op's registers as perf's data_src. */
uint64_t ibs_data_source(const struct ibs_registers *registers);
