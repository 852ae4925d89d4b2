/*
 * The synthesizer's state for one queue, which reads its paths and makes their samples. It can stop
 * before any of them: it first works out a sample's time, which it may do any number of times, and
 * only then moves on.
 */
#pragma once

#include "decoder/samples/pebs/in_trace.h"
#include "decoder/synth/cycles.h"
#include "decoder/synth/period.h"
#include "decoder/synth/synth.h"
#include "decoder/synth/thread_stack.h"

/* Where the samples of all queues go, and what they get on the way. */
struct synth_output {
	struct synth_options options;
	struct trace_sink sink;
	struct thread_stacks thread_stacks;
	struct resolver resolver;
	struct pebs_bindings *pebs; /* NULL unless PEBS records are wanted */
	uint64_t to_skip;
	/* A bit for each enum x86_insn_kind that a run cannot take in. */
	uint32_t lone_kinds;
	bool makes_runs, makes_batches;
	bool counts_instructions; /* for periods or cycles */
	bool failed;
	struct error *err;
};

/* perf's idea of the time, in ticks. */
struct sample_clock {
	struct reading {
		uint64_t ticks, instructions;
		/* So many instructions have run since, before that step. Counted when asked for. */
		uint64_t since;
		size_t step;
	} packet,	/* the last timing packet */
		dated;	/* the last one whose branch has been reached */
	uint64_t now;	/* of the samples */
	unsigned ratio; /* of core to bus */
	bool has_news;	/* `packet` is not yet `dated` */
};

/* The marks that count only when a later one is reached. */
struct held_marks {
	struct mark psb_time, psb_ratio; /* each is zeroed if there is none */
	bool toggles_interrupts;	 /* the next far branch does */
	uint64_t hop_source;		 /* of an interruption, where the code is not walked */
	uint64_t stop_ip; /* where tracing last stopped: as in perf, the place of what comes then */
	struct event_datum data[64];
	size_t data_count;
	struct pebs_items *pebs;
};

enum queue_stop {
	QUEUE_AT_LIMIT, /* its next sample has the time clock.now */
	QUEUE_PARKED,	/* it waits for the switch record that has the time clock.now */
	QUEUE_AT_RANGE, /* a trace without times has reached a range after `last_when` */
	QUEUE_ENDED,	/* or the output has failed */
};

struct synth_queue {
	struct synth_output *output;
	const struct synth_config *config;
	struct trace_run *run;
	const struct trace_queue *source;
	uint64_t limit, last_when;

	struct decoded_chunk chunk;
	size_t step, mark, entry; /* the next of each */
	unsigned insn;		  /* how many of that step's instructions have run */
	uint64_t bias;
	uint64_t instructions; /* it means nothing unless the output counts instructions */

	struct task task;
	struct thread_stack *thread_stack; /* NULL until it is needed */
	struct unbroken_run unbroken_run;
	uint16_t state_flags;
	bool is_tracing, is_lost;
	bool is_in_window, is_near_window;

	struct sample_clock clock;
	struct period period;
	struct cycle_counter cycles;
	struct held_marks held;
};

/* queue.c */

void queue_init(struct synth_queue *queue, struct synth_output *output, struct trace_run *run,
		size_t index);
void queue_deinit(struct synth_queue *queue);
/* Delivers samples up to the first whose time is `limit` or later. */
enum queue_stop queue_run(struct synth_queue *queue, uint64_t limit);

/* The rest is what the files of the queue offer one another. */

/* A timing packet has been read. */
void queue_read_clock(struct synth_queue *queue, uint64_t ticks);
void queue_set_time(struct synth_queue *queue, uint64_t ticks);
/* The packets read so far date what comes next. */
void queue_date(struct synth_queue *queue, bool is_sample);
/* Rather too late a time for when `more` further instructions have run. */
uint64_t queue_estimate(struct synth_queue *queue, unsigned more);

/*
 * Moves the time to that of a sample after `more` instructions. False if the queue must stop before
 * it. Only a branch has a `to`.
 */
bool queue_arrive(struct synth_queue *queue, uint64_t from, uint64_t to, unsigned more);
void queue_plan_period(struct synth_queue *queue);

/* Tells the sample stacks, which there must be, how far the queue has got. */
struct path_position queue_tell_sample_stacks(struct synth_queue *queue);

/* queue_steps.c: runs up to the next mark that no batch takes in. False if it must stop first. */
bool queue_run_steps(struct synth_queue *queue);
/*
 * queue_batches.c: passes steps and marks up to a batch end or to the limit. All times that have
 * been read must have taken effect. False if it got nowhere.
 */
bool queue_emit_batch(struct synth_queue *queue);
/* queue_marks.c: false if the queue must stop before the mark, which is its next. */
bool queue_take_mark(struct synth_queue *queue, const struct mark *mark);

/* queue_samples.c */

struct sample_header queue_header(struct synth_queue *queue);
struct place queue_place(struct synth_queue *queue, uint64_t address);
/* A sample of no kind yet, that is not an instruction's. */
void queue_init_sample(struct synth_queue *queue, struct traced_sample *traced, uint64_t ip);
/* Delivers it, if it is wanted. */
void queue_emit(struct synth_queue *queue, struct traced_sample *traced, enum traced_kind kind);
/* The same for a branch, which also counts for its thread's stack. */
void queue_emit_branch(struct synth_queue *queue, struct traced_sample *traced);
/* If a change of the interrupt flag is held, it happens at this sample. */
void queue_toggle_interrupts(struct synth_queue *queue, struct traced_sample *traced);
void queue_emit_pebs(struct synth_queue *queue, uint64_t ip);
void queue_emit_gap(struct synth_queue *queue, const struct mark *mark);
