/*
 * PEBS records that were written into a PT trace (attr.aux_output), as the same samples that the
 * kernel would have made of them. The trace's decoder collects the items of each record.
 */
#pragma once

#include "decoder/samples/pebs/bindings.h"
#include "decoder/samples/sampler.h"

enum { PEBS_BLOCK_SLOTS = 6, PEBS_BLOCK_ITEMS = 32 };

/* The items between a first BBP and its BEP. Zeroed, or after pebs_items_clear(), it is empty. */
struct pebs_items {
	uint32_t present[PEBS_BLOCK_SLOTS];
	uint64_t values[PEBS_BLOCK_SLOTS][PEBS_BLOCK_ITEMS];
};

void pebs_items_clear(struct pebs_items *items);
/* Takes a BIP in a block of the BBP's type. Types that mean nothing to us are ignored. */
void pebs_items_add(struct pebs_items *items, unsigned block_type, unsigned id, uint64_t value);
/*
 * The record's own TSC, which the caller should prefer to the trace's time. False if it has none.
 */
bool pebs_items_tsc(const struct pebs_items *items, uint64_t *tsc);

/*
 * Delivers a sample for each event that the record counts for. `in_trace` says where the trace of
 * AUX queue `queue` stood: its task, cpu, time, ip and stack are used. Any thread may call this
 * while no records are being applied.
 */
bool pebs_items_deliver(const struct pebs_items *items, const struct pebs_bindings *bindings,
			const struct machine *machine, int32_t queue, const struct sample *in_trace,
			struct sample_sink sink, struct error *err);
