/*
 * PEBS records that were written into a PT trace (attr.aux_output), as the same samples that the
 * kernel would have made of them. The trace's decoder collects the items of each record.
 */
#pragma once

#include "decoder/sideband/sampler.h"

enum { PEBS_BLOCK_SLOTS = 6, PEBS_BLOCK_ITEMS = 32 };

/* The items between a first BBP and its BEP. Zeroed, or after pebs_items_clear(), it is empty. */
struct pebs_items {
	uint32_t present[PEBS_BLOCK_SLOTS];
	uint64_t values[PEBS_BLOCK_SLOTS][PEBS_BLOCK_ITEMS];
};

void pebs_items_clear(struct pebs_items *items);
/* Takes a BIP in a block of the BBP's type. Types that mean nothing to us are ignored. */
void pebs_items_add(struct pebs_items *items, unsigned block_type, unsigned id, uint64_t value);
/* The record's own TSC, which the caller should prefer to the trace's time. False if it has none.
 */
bool pebs_items_tsc(const struct pebs_items *items, uint64_t *tsc);

/* Which counter served which event, on each queue over time. */
struct pebs_bindings;

/* The file must outlive the result. NULL if memory ran out. */
struct pebs_bindings *pebs_bindings_create(const struct perf_file *file, struct error *err);
/* Accepts NULL. */
void pebs_bindings_destroy(struct pebs_bindings *bindings);
/* Takes any record, in time order, and keeps what AUX_OUTPUT_HW_ID records say. */
bool pebs_bindings_apply(struct pebs_bindings *bindings, const struct perf_record *record,
			 struct error *err);

/*
 * Delivers a sample for each event that the record counts for. `in_trace` says where the trace of
 * AUX queue `queue` stood: its task, cpu, time, ip and stack are used. Any thread may call this
 * while no records are being applied.
 */
bool pebs_items_deliver(const struct pebs_items *items, const struct pebs_bindings *bindings,
			const struct machine *machine, int32_t queue, const struct sample *in_trace,
			struct sample_sink sink, struct error *err);
