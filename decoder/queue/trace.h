/*
 * A recording's Intel PT, ready to be decoded any number of times: its queues, and the code that
 * decoding has met so far. The machine must outlive it. Workers share it, and write only to the
 * graph and the regions, which are made for that.
 */
#pragma once

#include "decoder/machine/machine.h"
#include "decoder/pt/walker.h"
#include "decoder/queue/address_filter.h"
#include "decoder/queue/buffers.h"
#include "decoder/queue/quality.h"
#include "decoder/queue/regions.h"
#include "decoder/samples/time_filter.h"

/* Whether sync_switch can be used, or else why not. */
enum sync_verdict {
	SYNC_IS_POSSIBLE,
	SYNC_NEEDS_NO_SWITCHES,
	SYNC_LACKS_TIME,
	SYNC_LACKS_KERNEL_TRACE,
	SYNC_LACKS_RECORDS,
	SYNC_LACKS_WHOLE_TRACE,
	SYNC_LACKS_SYMBOL,
	/* These two are only ever a queue's. */
	SYNC_WAS_LOST,
	SYNC_MET_GUEST,
};

/* The name in JSON, such as "no_kernel_trace". */
const char *sync_verdict_name(enum sync_verdict verdict);
/* As a clause: "the kernel is not traced". */
const char *sync_verdict_explanation(enum sync_verdict verdict);

struct trace {
	struct trace_settings settings;
	const struct perf_file *file; /* NULL for a bare stream */
	const struct machine *machine;
	struct trace_queues queues;
	uint64_t size; /* of all queues */
	uint64_t partial_buffers;
	struct time_window
		time_span; /* from the first timing packet to the last, or NO_TIME_SPAN */

	enum sync_verdict sync;
	uint64_t switch_point, switch_marker; /* addresses; 0 unless sync is possible */
	uint64_t kernel_start;
	struct address_filters filters;

	struct block_graph graph;
	struct regions *regions;
};

/* The trace of a recording whose records have all gone to `buffers` and to the sealed `machine`. */
struct trace *trace_create(const struct perf_file *file, const struct trace_settings *settings,
			   struct aux_buffers *buffers, const struct machine *machine,
			   struct error *err);
/* A bare stream, whose code the machine has as that of pid -1. It borrows the bytes. */
struct trace *trace_create_bare(struct bytes bytes, const struct x86_cpu *cpu,
				const struct machine *machine, struct error *err);
/* Accepts NULL. */
void trace_destroy(struct trace *trace);

/* Why some of the queue with these counts was attributed by time. */
enum sync_verdict trace_queue_verdict(const struct trace *trace, const struct trace_counts *counts);

/* Charges that need a draw come in units of 2^shift ticks. */
uint8_t trace_charge_shift(const struct trace *trace);
