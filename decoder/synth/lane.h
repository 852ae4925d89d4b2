/*
 * A lane reads one queue's paths and makes their samples. It can stop before any of them: it first
 * works out a sample's time, which it may do any number of times, and only then moves on.
 */
#pragma once

#include "decoder/sideband/pebs_trace.h"
#include "decoder/synth/cycles.h"
#include "decoder/synth/history.h"
#include "decoder/synth/period.h"
#include "decoder/synth/synth.h"

/* Where the samples of all lanes go, and what they get on the way. */
struct outlet {
	struct synth_options options;
	struct trace_sink sink;
	struct histories histories;
	struct resolver resolver;
	struct pebs_bindings *pebs; /* NULL unless PEBS records are wanted */
	uint64_t to_skip;
	/* A bit for each enum x86_insn_kind that a span cannot take in. */
	uint32_t lone_kinds;
	bool makes_spans, makes_passages;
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

enum lane_stop {
	LANE_AT_LIMIT,	 /* its next sample has the time clock.now */
	LANE_PARKED,	 /* it waits for the switch record that has the time clock.now */
	LANE_AT_STRETCH, /* a trace without times has reached a stretch after `last_when` */
	LANE_ENDED,	 /* or the outlet has failed */
};

struct lane {
	struct outlet *outlet;
	const struct recipe *recipe;
	struct trace_run *run;
	const struct trace_queue *queue;
	uint64_t limit, last_when;

	struct decoded_chunk chunk;
	size_t step, mark, waypoint; /* the next of each */
	unsigned insn;		     /* how many of that step's instructions have run */
	uint64_t bias;
	uint64_t instructions; /* it means nothing unless the outlet counts instructions */

	struct task task;
	struct history *history; /* NULL until it is needed */
	struct leg leg;
	uint16_t state_flags;
	bool is_tracing, is_lost;
	bool is_in_window, is_near_window;

	struct sample_clock clock;
	struct period period;
	struct cycle_counter cycles;
	struct held_marks held;
};

/* lane.c */

void lane_init(struct lane *lane, struct outlet *outlet, struct trace_run *run, size_t queue);
void lane_deinit(struct lane *lane);
/* Delivers samples up to the first whose time is `limit` or later. */
enum lane_stop lane_run(struct lane *lane, uint64_t limit);

/* The rest is what the files of the lane offer one another. */

/* A timing packet has been read. */
void lane_read_clock(struct lane *lane, uint64_t ticks);
void lane_set_time(struct lane *lane, uint64_t ticks);
/* The packets read so far date what comes next. */
void lane_date(struct lane *lane, bool is_sample);
/* Rather too late a time for when `more` further instructions have run. */
uint64_t lane_estimate(struct lane *lane, unsigned more);

/*
 * Moves the time to that of a sample after `more` instructions. False if the lane must stop before
 * it. Only a branch has a `to`.
 */
bool lane_arrive(struct lane *lane, uint64_t from, uint64_t to, unsigned more);
void lane_plan_period(struct lane *lane);

/* Tells the keeper of stacks, which there must be, how far the lane has got. */
struct path_position lane_tell_keeper(struct lane *lane);

/* lane_steps.c: runs up to the next mark that it cannot leap over. False if it must stop first. */
bool lane_run_steps(struct lane *lane);
/*
 * lane_leaps.c: passes steps and marks up to a barrier or to the limit. All times that have been
 * read must have taken effect. False if it got nowhere.
 */
bool lane_leap(struct lane *lane);
/* lane_marks.c: false if the lane must stop before the mark, which is its next. */
bool lane_take_mark(struct lane *lane, const struct mark *mark);

/* lane_samples.c */

struct occasion lane_occasion(struct lane *lane);
struct place lane_place(struct lane *lane, uint64_t address);
/* A sample of no kind yet, that is not an instruction's. */
void lane_init_sample(struct lane *lane, struct traced_sample *traced, uint64_t ip);
/* Delivers it, if it is wanted. */
void lane_emit(struct lane *lane, struct traced_sample *traced, enum traced_kind kind);
/* The same for a branch, which also counts for its thread's history. */
void lane_emit_branch(struct lane *lane, struct traced_sample *traced);
/* If a change of the interrupt flag is held, it happens at this sample. */
void lane_toggle_interrupts(struct lane *lane, struct traced_sample *traced);
void lane_emit_pebs(struct lane *lane, uint64_t ip);
void lane_emit_gap(struct lane *lane, const struct mark *mark);
