/*
 * The one form in which everything that was observed reaches its consumers: a branch from a trace,
 * a PEBS or IBS record, a counter's overflow, a tracepoint.
 *
 * A sample and its optional parts are lent for the length of one call. Only the events, images and
 * names that they point to last longer: as long as the recording is open.
 */
#pragma once

#include "base/error.h"
#include "decoder/machine/task.h"
#include "perfdata/sample.h"

/* An address, and what lay there at the time. */
struct place {
	uint64_t address;
	uint64_t offset;     /* in the image; the address again if there is none */
	struct image *image; /* NULL if nothing was mapped there */
};

/* `mapping` holds the address, or is NULL. */
static inline struct place place_in(const struct mapping *mapping, uint64_t address)
{
	if (!mapping)
		return (struct place){ address, address, NULL };
	return (struct place){ address, mapping_offset_of(mapping, address), mapping->image };
}

enum frame_origin {
	FRAME_RECORDED, /* in this sample's call chain or LBR */
	FRAME_TRACED,	/* a trace saw the call */
	FRAME_UNWOUND,	/* from this sample's registers and its copy of the stack */
	FRAME_STITCHED, /* from an earlier sample whose LBR overlaps with this one's */
	FRAME_INFERRED, /* from the code, or an earlier sample that passed through the function */
	FRAME_ORIGIN_COUNT,
};

struct frame {
	struct place place;
	uint8_t origin;		/* enum frame_origin */
	uint8_t cpumode;	/* enum perf_cpumode */
	bool is_return_address; /* it lies just behind the call, perhaps in the next function */
	bool is_doubtful;	/* the code contradicts that it called the frame before it */
	bool made_tail_call;	/* it jumped to the frame before it, and is on the stack no more */
};

/* The offset by which to look up a frame's function and line. perf uses place.offset as it is. */
static inline uint64_t frame_offset(const struct frame *frame)
{
	return frame->place.offset - frame->is_return_address;
}

static inline bool frame_is_inferred(const struct frame *frame)
{
	return frame->origin == FRAME_STITCHED || frame->origin == FRAME_INFERRED ||
	       frame->is_doubtful;
}

/* Why a stack is known or likely to lack its outer frames. */
enum stack_cut {
	STACK_NOT_CUT,
	STACK_CUT_BY_OPTION,	    /* of ours: the greatest number of frames wanted */
	STACK_CUT_BY_KERNEL_LIMIT,  /* perf_event_max_stack */
	STACK_CUT_NO_FRAME_POINTER, /* the chain leads out of the code, or ends at its first frame
				     */
	STACK_CUT_NO_USER_PART,	    /* it was deferred and never came */
	STACK_CUT_LBR_DEPTH,
	STACK_CUT_LBR_WIPED, /* at a context switch */
	STACK_CUT_COPY_SIZE, /* the unwinder ran off the end of the recorded stack */
	STACK_CUT_NO_UNWIND_RULES,
	STACK_CUT_COUNT,
};

struct stack {
	const struct frame *frames; /* leaf first, and including it */
	size_t count;
	enum stack_cut cut;
};

/* An entry of the LBR, or of what AMD has in its place. */
struct sample_branch {
	struct place from, to;
	struct perf_branch recorded; /* with its flags and cycles */
};

struct sample_branches {
	const struct sample_branch *items; /* newest first */
	size_t count;
	bool is_call_stack; /* calls that have not returned, and not the latest branches */
};

enum counter_repair { REPAIR_NONE, REPAIR_EXACT, REPAIR_LOWER_BOUND };

/* A running total that was read with the sample. */
struct sample_counter {
	const struct perf_event *event;
	uint64_t raw, value;
	uint64_t increase; /* of `value`, since the counter was last read */
	enum counter_repair repair;
};

struct sample_counters {
	const struct sample_counter *items;
	size_t count;
};

/* A load or store, in the same terms for every source. */
struct sample_memory {
	bool has_address, has_physical_address, has_data_source;
	uint64_t address, physical_address;
	uint64_t data_source; /* laid out as perf's data_src */
	uint64_t page_size;   /* this and the latencies, in cycles, are 0 if unknown */
	uint64_t latency;
	uint32_t instruction_latency, retire_latency;
};

enum sample_source {
	SOURCE_PT,
	SOURCE_PEBS,
	SOURCE_IBS_OP,
	SOURCE_IBS_FETCH,
	SOURCE_COUNTER,
	SOURCE_SOFTWARE,
	SOURCE_TRACEPOINT,
	SOURCE_COUNT,
};

/* What only recorded samples have. Each pointer but `fields` is NULL if there is no such part. */
struct sample_details {
	const struct perf_record *record; /* NULL for a PEBS record out of a trace */
	const struct perf_sample *fields; /* as recorded: registers, raw data, weights and so on */
	const struct sample_branches *branches;
	const struct sample_counters *counters;
	const struct sample_memory *memory;
	const struct ibs_sample *ibs;
	/* How many more samples it stands for, with their periods; see sampler_options.in_sums. */
	uint64_t repeats;
};

/* What a sample that was made from a trace stands for. */
enum traced_kind {
	TRACED_BRANCH,
	TRACED_INSTRUCTION,
	TRACED_TRANSACTION,
	TRACED_PTWRITE,
	TRACED_CBR,
	TRACED_PSB,
	TRACED_MWAIT,
	TRACED_PWRE,
	TRACED_EXSTOP,
	TRACED_PWRX,
	TRACED_EVENT,
	TRACED_INTERRUPT_FLAG,
	TRACED_KIND_COUNT,
};

/* In the order of perf's letters, "bcrosyiABExghDt". */
enum branch_flag {
	FLAG_BRANCH = 1 << 0,
	FLAG_CALL = 1 << 1,
	FLAG_RETURN = 1 << 2,
	FLAG_CONDITIONAL = 1 << 3,
	FLAG_SYSCALL = 1 << 4,
	FLAG_ASYNC = 1 << 5,
	FLAG_INTERRUPT = 1 << 6,
	FLAG_ABORT = 1 << 7,
	FLAG_TRACE_BEGIN = 1 << 8,
	FLAG_TRACE_END = 1 << 9,
	FLAG_IN_TRANSACTION = 1 << 10,
	FLAG_VM_ENTRY = 1 << 11,
	FLAG_VM_EXIT = 1 << 12,
	FLAG_INTERRUPTS_OFF = 1 << 13,
	FLAG_TOGGLES_INTERRUPTS = 1 << 14,
};

/* What a TRACED_EVENT came with: a fault's address, or the reason for leaving a guest. */
struct event_datum {
	uint64_t value;
	uint8_t type;
};

/* What only the samples made from a trace have. */
struct sample_trace {
	struct place to; /* where a branch went; at address 0 if nowhere, or nowhere known */
	uint16_t flags;	 /* enum branch_flag */
	uint8_t kind;	 /* enum traced_kind */
	uint8_t mode;	 /* enum x86_mode; this and the next two describe the instruction at `ip` */
	uint8_t length;	 /* 0 if no instruction ran, as at an interrupt */
	uint8_t code[15]; /* only if it was asked for */
	uint32_t depth;	  /* of the thread's stack, inside the call that a branch makes or ends */
	/* Since the last sample of this kind and queue that had them; 0 if this one has none. */
	uint64_t instructions, cycles;
	/*
	 * The packet's payload, but a PSB's offset, an event's vector and the new interrupt flag.
	 */
	uint64_t payload;
	bool has_own_ip; /* the event came with its address, which the code did not have to tell */
	uint8_t event_type;
	const struct event_datum *data;
	size_t data_count;
	const struct sample_branches *last_branches; /* NULL unless they were asked for */
};

struct sample {
	const struct perf_event *event;
	const struct task *task; /* never NULL; its ids are -1 if they are not known */
	uint64_t time;		 /* in nanoseconds; 0 unless `has_time` */
	uint64_t period;	 /* how many events it stands for; 1 unless `has_period` */
	struct place ip;
	int32_t cpu;	 /* -1 if it is not known */
	uint8_t source;	 /* enum sample_source */
	uint8_t cpumode; /* enum perf_cpumode */
	bool has_time, has_period, has_ip;
	bool exact_ip; /* the instruction that caused the event, and not one soon after it */

	const struct stack *stack;	      /* NULL if there is none, or none was asked for */
	const struct sample_details *details; /* NULL for what a trace's control flow yields */
	const struct sample_trace *trace;     /* NULL for all else */
};

/* Where samples go. A failure of `take` ends the giver's call with the same error. */
struct sample_sink {
	bool (*take)(void *context, const struct sample *sample, struct error *err);
	void *context;
};

/* The names that JSON has for these. */
const char *sample_source_name(enum sample_source source);
const char *frame_origin_name(enum frame_origin origin);
const char *counter_repair_name(enum counter_repair repair);
const char *traced_kind_name(enum traced_kind kind);
const char *stack_cut_name(enum stack_cut cut);

/* What to do so that stacks are not cut in this way, as a phrase: "record with ...". */
const char *stack_cut_cure(enum stack_cut cut);
