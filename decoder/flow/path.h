/*
 * A path: what one CPU did during a chunk of trace, in order, and compactly.
 *
 * Nearly all of it is steps, four bytes each: this block ran, and its branch was or was not taken.
 * Everything else is a mark, which stands between two steps. A reader runs through the steps up to
 * the next mark in a tight loop, then looks at the mark. A path that has steps starts with a
 * MARK_BIAS, and a whole chunk's path ends with a mark. A far branch is always followed by one.
 *
 * A branch's target is the `ip` of the mark after it if there is one, else the next step's address.
 */
#pragma once

#include "base/vector.h"
#include "decoder/flow/gap.h"

static inline uint32_t step_make(uint32_t block, unsigned taken)
{
	return block << 1 | taken;
}

static inline uint32_t step_block(uint32_t step)
{
	return step >> 1;
}

/* True for every branch but a conditional one that fell through. */
static inline bool step_taken(uint32_t step)
{
	return step & 1;
}

/*
 * In a *thinned* path, the high byte of most steps tells a call stack what they do, and how many
 * instructions they stand for. One that stays in its function may stand for those after it that do
 * too, unless time is charged to single instructions.
 */
enum { STEP_BITS = 24, STEP_COUNT_BITS = 6 };

enum step_tag { STEP_UNTAGGED, STEP_CALLS, STEP_RETURNS, STEP_STAYS };

static inline uint32_t step_itself(uint32_t step)
{
	return step & (BIT(STEP_BITS) - 1);
}

static inline enum step_tag step_tag(uint32_t step)
{
	return step >> (STEP_BITS + STEP_COUNT_BITS);
}

/* 0 if it is untagged. */
static inline unsigned step_instructions(uint32_t step)
{
	return step >> STEP_BITS & (BIT(STEP_COUNT_BITS) - 1);
}

static inline uint32_t step_tagged(uint32_t step, enum step_tag tag, unsigned instructions)
{
	return step_itself(step) | (tag << STEP_COUNT_BITS | instructions) << STEP_BITS;
}

enum mark_kind {
	/* The steps that follow lie at their blocks' offsets plus `bias`. */
	MARK_BIAS,
	/*
	 * A TSC, MTC or CYC packet was read. It dates the next branch that needs a packet, or else
	 * the next begin, end, asynchronous branch or event, and not the instructions leading up to
	 * it.
	 */
	MARK_TIME,
	/* What follows belongs to `task`. Made by the walker's host, as is the next. */
	MARK_TASK,
	/* The queue waited at a switch point for a record, which had `time.ticks`. */
	MARK_RESUMED,
	/*
	 * The step before was a switch point that came unannounced, so perf estimates its time.
	 * `time.ticks` is that of the record that was then found, or 0.
	 */
	MARK_UNANNOUNCED,
	/* Tracing starts at `ip`, or decoding starts again there after a gap. */
	MARK_BEGIN,
	/*
	 * Tracing stops. With MARK_BY_BRANCH, the step before is the branch that left, and `ip` is
	 * its target, or 0 if that was withheld.
	 */
	MARK_END,
	/*
	 * An interrupt or abort came before the instruction at `ip`, and went to `target`. With
	 * MARK_STOPS tracing stops, and the target may be 0. An `ip` of 0 is a null pointer.
	 */
	MARK_ASYNC,
	/* Execution is lost after `ip`, which is 0 if unknown. */
	MARK_GAP,
	/* A PSB+ was read, and the code followed up to it. */
	MARK_PSB,
	/* Execution was at `ip`: all that is known when the code is not walked. */
	MARK_HOP,
	/* The end of a chunk, or of a part of a long one. */
	MARK_LAST,

	/* Events. Each has MARK_EXACT_IP if `ip` is its own address, and not just the position. */
	MARK_CBR, /* `value` is the packet's payload, here and in the next four */
	MARK_MWAIT,
	MARK_PWRE,
	MARK_EXSTOP,
	MARK_PWRX,
	MARK_PTWRITE,	 /* `item.value`, of `item.id` bytes */
	MARK_TSX,	 /* a transaction begins or commits; `value` is the MODE.TSX payload */
	MARK_INTERRUPTS, /* the interrupt flag becomes `value` */
	MARK_EVENT_DATA, /* EVD: `item.id` is the type */
	MARK_EVENT,	 /* CFE: `item.id` is the type, `item.value` the vector */
	MARK_PEBS_ITEM,	 /* BIP: `item.block` is the type of its BBP */
	MARK_PEBS_END,	 /* BEP */
};

enum mark_flag {
	MARK_EXACT_IP = 1 << 0,
	MARK_BY_BRANCH = 1 << 1,
	MARK_STOPS = 1 << 2,
	MARK_ABORT = 1 << 3,	   /* MARK_ASYNC: of a transaction */
	MARK_EMULATED = 1 << 4,	   /* MARK_PTWRITE */
	MARK_BROKEN = 1 << 5,	   /* MARK_PTWRITE: the bits of an emulated one are not all there */
	MARK_FLOW_INTACT = 1 << 6, /* MARK_GAP: only the clock suffered */
	MARK_BY_SYNC = 1 << 7,	   /* MARK_TASK: sync_switch has told the task */
	MARK_FROM_PSB = 1 << 8,	   /* MARK_BEGIN, MARK_TIME, MARK_CBR, MARK_INTERRUPTS */
	MARK_FROM_FUP = 1 << 9,	   /* MARK_HOP */
	MARK_UNWANTED = 1 << 10,   /* MARK_TASK: the time is outside the windows asked for */
	MARK_IN_TRANSACTION = 1 << 11, /* any mark: the state from here on */
	MARK_IP_FROM_CODE = 1 << 12,   /* MARK_PTWRITE: its exact address is in no packet */
	MARK_OPENS_CHUNK = 1 << 13,    /* MARK_TASK: every chunk starts with one, changed or not */
};

struct mark {
	uint32_t step; /* how many steps come before it */
	uint16_t kind; /* enum mark_kind */
	uint16_t flags;
	uint64_t ip; /* the next instruction to run; 0 while that is unknown */
	union {
		uint64_t value;
		uint64_t bias;
		uint64_t target;
		struct mark_time {
			uint64_t ticks; /* of the TSC; they never go back within a range of a queue
					 */
			/* The part of the interval that ends here which `block` is charged with. */
			uint64_t charged;
			uint32_t block;
			uint32_t cycles : 24; /* a CYC's count, saturated */
			uint32_t packet : 6;  /* enum packet_type */
			bool stays : 1;	      /* `block` is the one at hand, and a run by itself */
			bool has_run : 1;     /* `block` was drawn from the steps before the mark */
		} time;
		struct {
			int32_t pid, tid;
			const char *comm; /* NULL if no record names the task */
			uint32_t tid_generation,
				pid_generation; /* they tell apart the users of an id */
		} task;
		struct {
			uint64_t offset; /* in the stream */
			uint64_t ticks;
			uint8_t cause; /* enum gap_cause */
			/* What was met here. It differs if an earlier gap is to blame. */
			uint8_t symptom;
		} gap;
		struct {
			uint64_t offset; /* in the stream */
			uint64_t ticks;	 /* of the last TSC that was believed */
			uint64_t ip; /* of its FUP, or 0. Only MARK_STOPS tells that tracing is off
				      */
		} psb;
		struct {
			uint64_t value;
			uint8_t id, block;
		} item;
	};
};

/*
 * A call or jump between two blocks that are not linked, as an indirect one never is. One from
 * block 0 tells of a block that was reached, but did not run before a gap.
 */
struct edge {
	uint32_t step; /* how many steps come before it: the last of them is its branch */
	uint32_t from, to;
};

/* Which edges a path is to have. */
enum edge_kinds { EDGES_NONE, EDGES_OF_CALLS, EDGES_OF_CALLS_AND_JUMPS };

/* A zeroed path is empty and ready for use. */
struct path {
	VECTOR(uint32_t) steps;
	size_t counted; /* if it is only counted: so many steps are only there to look back on */
	VECTOR(struct mark) marks;
	VECTOR(struct edge) edges;
	enum edge_kinds edge_kinds;
	bool failed;	   /* memory ran out, so something is missing */
	struct mark spare; /* takes the writes when that happens */
};

/* Appends a mark, which is valid until the next one is added. Never NULL. */
static inline struct mark *path_add_mark(struct path *path, enum mark_kind kind, uint64_t ip)
{
	struct mark *mark = &path->spare;

	if (vector_reserve(&path->marks, 1))
		mark = &path->marks.items[path->marks.count++];
	else
		path->failed = true;
	*mark = (struct mark){ .step = (uint32_t)path->steps.count,
			       .kind = (uint16_t)kind,
			       .ip = ip };
	return mark;
}

static inline void path_clear(struct path *path)
{
	path->steps.count = path->marks.count = path->edges.count = path->counted = 0;
}

/* Clears it, but for at least its last `history` steps. Keeping more spares most of the moves. */
static inline void path_trim_to(struct path *path, size_t history)
{
	size_t count = path->steps.count;

	if (count > 8 * history) {
		memmove(path->steps.items, path->steps.items + count - history,
			history * sizeof(*path->steps.items));
		count = history;
	}
	path_clear(path);
	path->steps.count = path->counted = count;
}

static inline void path_deinit(struct path *path)
{
	vector_deinit(&path->steps);
	vector_deinit(&path->marks);
	vector_deinit(&path->edges);
}
