/*
 * For PEBS records in a trace: which counter served which event, on each queue over time. Any
 * thread may ask while no records are being applied.
 */
#pragma once

#include "arch/x86/cpu.h"
#include "perfdata/file.h"
#include "perfdata/record.h"

struct pebs_bindings;

/* The file must outlive the result. NULL if memory ran out. */
struct pebs_bindings *pebs_bindings_create(const struct perf_file *file, struct error *err);
/* Accepts NULL. */
void pebs_bindings_destroy(struct pebs_bindings *bindings);
/* Takes any record, in time order, and keeps what AUX_OUTPUT_HW_ID records say. */
bool pebs_bindings_apply(struct pebs_bindings *bindings, const struct perf_record *record,
			 struct error *err);

/* NULL if the counter was never bound. Its first binding also covers the time before. */
const struct perf_event *pebs_bindings_find(const struct pebs_bindings *bindings, int32_t queue,
					    unsigned counter, uint64_t time);
/* The first event that writes its records into the trace, or NULL. */
const struct perf_event *pebs_bindings_first_event(const struct pebs_bindings *bindings);
const struct x86_cpu *pebs_bindings_cpu(const struct pebs_bindings *bindings);
