/*
 * libptdecode: profiles, call trees, timelines and samples from Linux perf recordings.
 *
 * Open a recording once, and ask it any number of questions. A query says which part of the
 * recording a question is about, and a callback gets the answer in arrays:
 *
 *	ptd_open("perf.data", NULL, &recording, &error);
 *	ptd_query_new(recording, &query);
 *	ptd_query_set(query, "comms", "nginx");
 *	ptd_profile(query, sizeof(struct ptd_row), take_rows, context);
 *	ptd_query_free(query);
 *	ptd_close(recording);
 *
 * The answers are those of the ptdecode program, and the options have the same names. Compile and
 * link with `pkg-config --cflags --libs libptdecode`. libptdecode(3) has whole examples.
 *
 * RESULTS. A call that returns int gives 0 or a negative enum ptd_status. Any of them gives
 * PTD_ERR_ARGUMENT for a null pointer that it needs. Damage in a recording is not a failure: the
 * answer holds what could be decoded, and ptd_quality() says what could not.
 *
 * SIZES. Later versions may add members at the end of a struct, so a call that fills one takes its
 * size: pass sizeof. The library leaves out the members that your struct lacks, and zeroes those
 * that it does not know. Later versions may also add values to an enum and bits to flags. The few
 * structs that are called final never grow.
 *
 * LIFETIMES. The library copies the strings that it is given. The ids and strings that it hands
 * out last until ptd_close(), unless their description says otherwise. Ids are small numbers, fit
 * to index an array, and mean something only to the recording that gave them. Strings hold the
 * bytes that were recorded, which need not be UTF-8 and may include control characters.
 *
 * THREADS. A recording and its queries are for one thread at a time, but any thread may call
 * ptd_cancel(). Different recordings share nothing. Each decodes on threads of its own, which do
 * not survive fork(). Callbacks run on the thread that made the call.
 *
 * THE PROCESS. The library never prints or exits. It sets no signal handler, and changes neither
 * the environment nor the locale. It maps the files that it reads, so the process gets SIGBUS if
 * one of them is cut short while the recording is open. libdw, libarchive and capstone can end the
 * process if an allocation of theirs fails; libptdecode(3) says when.
 */
#ifndef PTDECODE_H
#define PTDECODE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Versions ---- */

#define PTD_VERSION_MAJOR 0
#define PTD_VERSION_MINOR 2
#define PTD_VERSION_PATCH 0

/* The version of this header, as a number that grows with each release. */
#define PTD_VERSION (PTD_VERSION_MAJOR << 16 | PTD_VERSION_MINOR << 8 | PTD_VERSION_PATCH)

/* The PTD_VERSION of the library that is loaded. */
uint32_t ptd_version(void);

/* ---- Errors ---- */

enum ptd_status {
	PTD_OK = 0,
	PTD_ERR_NO_MEMORY = -1,	  /* the recording stays usable, so the call can be tried again */
	PTD_ERR_CANCELLED = -2,	  /* by ptd_cancel() */
	PTD_ERR_SYSTEM = -3,	  /* a file cannot be opened or read */
	PTD_ERR_BAD_INPUT = -4,	  /* it is not a recording, or too damaged to use */
	PTD_ERR_UNSUPPORTED = -5, /* it is of a later version or past a limit */
	PTD_ERR_ARGUMENT = -6,	  /* the call or an option is wrong, whatever the recording */
	PTD_ERR_NO_DATA = -7,	  /* the recording has nothing to answer this question with */
	PTD_ERR_STOPPED = -8	  /* a callback returned nonzero */
};

/* Why a call failed, in English. Final. */
struct ptd_error {
	int32_t code;	   /* enum ptd_status */
	char message[768]; /* the place and the cause: "perf.data: cannot open: ..." */
	char hint[768];	   /* what to do about it, or "". It writes options as "--symfs". */
};

/* ---- Callbacks ---- */

/*
 * Gets the next `count` items of an answer, at least one. Their type is the one that the call
 * names, and they last until the callback returns. It returns 0 for more, or else stops the call.
 *
 * A callback may look up ids, as with ptd_function(). It cannot ask the same recording another
 * question or change the query, and must not free the query, close the recording, throw or
 * longjmp().
 */
typedef int ptd_batch_fn(void *context, const void *items, size_t count);

/*
 * Is told that `done` of `total` units of work are finished. A call can make several passes, each
 * with its own total. It returns 0 to go on, or else stops the call.
 *
 * While it runs, the recording is free for questions of other queries, on any one thread at a time.
 * They must have returned before it does. That is how a quick question gets ahead of a long one.
 */
typedef int ptd_progress_fn(void *context, uint64_t done, uint64_t total);

/* Gets the next `size` bytes of a file. It returns 0 for more, or else stops the call. */
typedef int ptd_write_fn(void *context, const void *bytes, size_t size);

/* ---- Recordings ---- */

typedef struct ptd_recording ptd_recording;

/* An option of the command line, by its long name without the dashes. Final. */
struct ptd_option {
	const char *name;
	const char *value; /* NULL for an option that takes none */
};

/*
 * Opens a recording: perf.data in any form that ptdecode(1) reads. This reads its records once. It
 * decodes no trace, and binaries are looked for when a question first needs them.
 *
 * `options` is NULL, or a list that ends with a NULL name. They are
 *
 *	symfs, binary, buildid-dir, vmlinux, kallsyms	where the binaries are
 *	debuginfod		ask the servers in $DEBUGINFOD_URLS; it takes no value here
 *	jobs			how many threads decode; by default, one for each allowed core
 *	raw-pt, images, cpu-model	a bare Intel PT stream; `path` is then NULL
 *
 * A relative path is taken from the working directory at the time of the search. A binary that was
 * not found stays missing until the recording is opened again.
 *
 * On failure `*recording` is NULL, and `error` is filled in unless it is NULL.
 *
 * PTD_ERR_ARGUMENT	an option is unknown, or its value is wrong
 * PTD_ERR_SYSTEM	the recording, or a file that an option names, cannot be read
 * PTD_ERR_BAD_INPUT, PTD_ERR_UNSUPPORTED, PTD_ERR_NO_MEMORY
 */
int ptd_open(const char *path, const struct ptd_option *options, ptd_recording **recording,
	     struct ptd_error *error);

/* Ends a recording, with all its ids and strings. Its queries can only be freed. Takes NULL. */
void ptd_close(ptd_recording *recording);

struct ptd_info {
	const char *name; /* as messages call it */
	/* The span of the trace and the samples, on the recording's clock; 0 if it has no times. */
	uint64_t first_ns, last_ns;
	uint64_t samples;     /* how many records of them there are; a group of events shares one */
	uint32_t event_count; /* the recorded events have the ids from 0 to this, less one */
	uint32_t has_trace;   /* 1 if there is Intel PT */
	uint64_t trigger_ns;  /* of the first call at which `ptdecode record --trigger` took a
				 snapshot; or 0 */
};

/* Says what a recording holds, without reading it again. */
int ptd_info(ptd_recording *recording, struct ptd_info *info, size_t size);

/* ---- What ids stand for. These calls give PTD_ERR_ARGUMENT for an id never handed out. ---- */

enum ptd_event_kind {
	PTD_EVENT_SAMPLED,    /* a counter, a clock or a tracepoint */
	PTD_EVENT_TRACE,      /* Intel PT, whose costs are exact counts of instructions */
	PTD_EVENT_SIDEBAND,   /* a dummy, which only brings records of tasks and maps */
	PTD_EVENT_SYNTHESIZED /* ptd_samples() makes its samples from the trace */
};

struct ptd_event {
	const char *name; /* "cycles:pp" */
	uint32_t kind;	  /* enum ptd_event_kind */
	uint32_t reserved;
};

int ptd_event(ptd_recording *recording, uint32_t id, struct ptd_event *event, size_t size);

/* A thread keeps its id through an exec or a new name. One that reuses a tid has another id. */
struct ptd_thread {
	const char *comm; /* its last name, or NULL */
	int32_t pid, tid; /* -1 if not known */
	int32_t cpu;	  /* the idle task and the unknown one are a thread on each CPU; else -1 */
	uint32_t reserved;
};

int ptd_thread(ptd_recording *recording, uint32_t id, struct ptd_thread *thread, size_t size);

/* The id that stands for code in no known function. Its name is "[unknown]". */
#define PTD_NO_FUNCTION 0

enum ptd_function_flag {
	PTD_FUNCTION_INLINED = 1 << 0, /* all the copies of a function that were inlined */
	/* Its binary may not be the one that ran. An answer without that doubt has another id. */
	PTD_FUNCTION_UNCERTAIN = 1 << 1
};

/* An offset is a place in a binary's file, whichever process maps it where. */
struct ptd_function {
	const char *name;	  /* demangled, as `symbol` in JSON; never NULL */
	const char *linkage_name; /* as in the symbol table; never NULL */
	const char *dso;	  /* the recorded path of its binary, or NULL */
	const char *build_id;	  /* of that, in hexadecimal, or NULL */
	uint64_t start, end;	  /* offsets, of which `end` is excluded; 0 if it is inlined */
	uint32_t flags;		  /* enum ptd_function_flag */
	uint32_t reserved;
	/* The name to show, such as "free" or "parse(int)", which "symbols" takes; never NULL. */
	const char *label;
};

/*
 * The flag PTD_FUNCTION_UNCERTAIN, which the name shows too, can depend on the latest question: it
 * is set if that decoded a part of the trace which contradicts the binary. The id stays the same.
 */
int ptd_function(ptd_recording *recording, uint32_t id, struct ptd_function *function, size_t size);

struct ptd_line {
	const char *function;  /* NULL if not known, as is `file` */
	const char *file;      /* on the machine that compiled it */
	uint32_t line, column; /* 0 if not known */
};

/*
 * Gives a struct ptd_line for the instruction at `offset` in the binary of `function`. If that was
 * inlined, a line for each call follows, from the innermost outwards. Without debug information
 * the callback is not called.
 *
 * PTD_ERR_ARGUMENT	`function` is PTD_NO_FUNCTION
 * PTD_ERR_STOPPED, PTD_ERR_NO_MEMORY
 */
int ptd_source(ptd_recording *recording, uint32_t function, uint64_t offset, size_t line_size,
	       ptd_batch_fn *take, void *context);

/* ---- Queries ---- */

typedef struct ptd_query ptd_query;

/*
 * Makes a query about the whole of a recording. It is cheap, and can be used for many questions.
 * On failure, which is PTD_ERR_NO_MEMORY, `*query` is NULL.
 */
int ptd_query_new(ptd_recording *recording, ptd_query **query);

/* Takes NULL. */
void ptd_query_free(ptd_query *query);

/*
 * Sets an option, by the long name that it has in ptdecode(1), without the dashes. `value` is NULL
 * for one that takes none. Setting a filter or another list again adds to it, as on the command
 * line.
 *
 *	pid, tid, cpu, comms, dsos, symbols, event, time	filters, for every question
 *	sort			for ptd_profile(), ptd_call_tree(), ptd_branches() and ptd_memory()
 *	inline			for those, and for ptd_slices(), ptd_tracks() and ptd_export()
 *	own-code		for ptd_profile(), ptd_call_tree(), ptd_slices() and ptd_export()
 *	own-sources		for every question that tells the user's own code from the rest
 *	children		for ptd_profile()
 *	callers, callees, recursion	for ptd_call_tree()
 *	itrace, no-itrace	for ptd_samples()
 *	weight			for ptd_profile(), ptd_call_tree() and ptd_export()
 *	by, explain, inline	for ptd_latency()
 *	source-dir, inline	for ptd_annotate(); the first also for ptd_steps()
 *	per-thread, min-duration, max-size	for ptd_export()
 *
 * A question ignores the options of the others. After a failure the query gives the same error to
 * every later call, so that a filter is never dropped unnoticed: make a new one.
 *
 * PTD_ERR_ARGUMENT	the option is unknown, or its value is wrong
 * PTD_ERR_SYSTEM	a list that is given as "file://PATH" cannot be read
 * PTD_ERR_NO_MEMORY
 */
int ptd_query_set(ptd_query *query, const char *option, const char *value);

/*
 * Keeps the query to one window, both ends included, in place of any that it had. From 0 to
 * UINT64_MAX is no window at all. It fails as ptd_query_set() does, also if the ends are swapped.
 */
int ptd_query_time(ptd_query *query, uint64_t first_ns, uint64_t last_ns);

/*
 * Sets the option "symbols", "callers" or "callees" to one function, in place of what it had. A
 * name can select several functions, and this never does. An inlined one also sets "inline".
 * It fails as ptd_query_set() does, also for any other option and for PTD_NO_FUNCTION.
 */
int ptd_query_function(ptd_query *query, const char *option, uint32_t function);

/* A call, as a slice or a struct ptd_call tells of it. Zero what you do not know. Final. */
struct ptd_one_call {
	uint64_t start_ns, end_ns;
	uint64_t instructions; /* that it ran, with all that it called */
	uint64_t entry;
	uint32_t thread, function;
	uint32_t earlier; /* how many calls that fit as well begin before it */
	/* If 1, the times are any window, and `entry` counts the thread's instructions in that. */
	uint32_t is_by_entry;
};

/*
 * Keeps ptd_profile(), ptd_call_tree() and ptd_annotate() to the call that fits best, in place of
 * any window: from its first instruction to its last, with all that it called and nothing else.
 * Trees still begin with its callers. Those questions then give PTD_ERR_NO_DATA if the trace has no
 * such call. NULL takes it back. It fails as ptd_query_set() does.
 */
int ptd_query_call(ptd_query *query, const struct ptd_one_call *call);

/* Has `tell` called often during each question, or no more if it is NULL. */
void ptd_query_progress(ptd_query *query, ptd_progress_fn *tell, void *context);

/*
 * Makes the question that the query is answering fail soon with PTD_ERR_CANCELLED, and all its
 * later ones too, so it does not matter which of two threads comes first. Other queries go on.
 * Any thread and any signal handler may call this, until the query is freed.
 */
void ptd_cancel(ptd_query *query);

/* How the latest call on the query ended. It lasts until the next one. NULL for a NULL query. */
const struct ptd_error *ptd_query_error(const ptd_query *query);

/*
 * ---- Questions ----
 *
 * Each decodes as much as the query needs, and can fail after it has given part of its answer:
 *
 * PTD_ERR_ARGUMENT	options contradict each other, or the recording is busy with a question
 * PTD_ERR_NO_DATA	the query has a window and the recording no times; or none of the trace
 *			could be followed, as when its binaries are missing. Profiles, trees and
 *			samples then fail after giving what the recorded samples show; slices and
 *			exports make do with those, if there are any.
 * PTD_ERR_CANCELLED, PTD_ERR_STOPPED, PTD_ERR_NO_MEMORY, PTD_ERR_SYSTEM, PTD_ERR_BAD_INPUT
 *
 * If nothing passes the filters, the callback is not called, and that is no failure. ptd_quality()
 * has the program's warnings, also those about an answer that is empty or lacks what was asked for.
 */

/* Both ends are included. Final. */
struct ptd_window {
	uint64_t first_ns, last_ns;
};

/*
 * Gives what the option "time" comes to on the recording's clock, as a struct ptd_window for each
 * stretch, in order. Without the option there is none. It decodes nothing.
 */
int ptd_windows(ptd_query *query, size_t window_size, ptd_batch_fn *take, void *context);

/*
 * Decodes the whole trace once, and keeps an index of it in the recording. Later questions that
 * need call stacks then start near their window, and not at the start of the trace. Their answers
 * are the same with and without it. It ignores the query's options, and is quick the second time.
 * It succeeds even if none of the trace can be followed. Questions from its progress callback use
 * the index as far as it has come.
 */
int ptd_index(ptd_query *query);

/*
 * What tells rows and nodes apart. A member is -1, NULL or 0 if it is not among the keys of the
 * option "sort", which by default are "dso,symbol", or if it is not known. Final.
 */
struct ptd_key {
	const char *comm;
	const char *dso;
	const char *file; /* with `line`, the key "srcline" */
	uint32_t line;
	uint32_t function; /* the key "symbol", for ptd_function() */
	uint32_t event;	   /* for ptd_event(); events are always told apart */
	int32_t pid, tid, cpu;
};

enum ptd_row_flag {
	PTD_ROW_TIMED = 1 << 0,	     /* it is of a trace with times; or else its times are 0 */
	PTD_ROW_NO_PERIODS = 1 << 1, /* what a sample stands for is unknown, so each counts as 1 */
	PTD_ROW_COUNTS_NS =
		1 << 2 /* it is of a clock such as cpu-clock: its costs are nanoseconds */
};

/*
 * A cost counts the instructions of a trace, or the events that samples stand for.
 *
 * With the "weight" of "time" or "elapsed", a trace is ranked by its times. With "elapsed" those
 * include waits, which are functions such as "[off CPU]" in the dso "[no code]", and there is only
 * one event. See ELAPSED TIME in ptdecode-report(1).
 */
struct ptd_row {
	struct ptd_key key;
	uint64_t self, self_ns;
	uint64_t inclusive, inclusive_ns; /* with all that it called; 0 without "children" */
	uint64_t inferred; /* the part of `inclusive` under a frame that was only presumed */
	uint64_t calls;	   /* in a trace */
	uint64_t samples;  /* of a sampled event */
	uint32_t flags;	   /* enum ptd_row_flag, the same for all rows of an event */
	uint32_t reserved;
};

/*
 * Gives the flat profile of `ptdecode report`, as a struct ptd_row for each key. The rows come
 * event by event, with the trace first, and the costliest first within each.
 *
 * PTD_ERR_NO_DATA	also if there is no row and no filter, as for a trace without branches
 * PTD_ERR_UNSUPPORTED	likewise, if the trace is not Intel PT
 */
int ptd_profile(ptd_query *query, size_t row_size, ptd_batch_fn *take, void *context);

/* How a node came to be under its parent. */
enum ptd_link {
	PTD_LINK_CALL,
	PTD_LINK_TAIL_CALL,
	PTD_LINK_COLD_PART, /* it is a part of the parent that the compiler split off */
	PTD_LINK_SIGNAL,
	PTD_LINK_SYSCALL,
	PTD_LINK_INTERRUPT
};

/* A function under one chain of callers. Its costs are as in a row. */
struct ptd_node {
	struct ptd_key key; /* it always has the dso and the function */
	uint64_t self, self_ns;
	uint64_t inclusive, inclusive_ns;
	uint64_t inferred;
	uint64_t calls;
	uint64_t samples; /* inclusive */
	uint32_t depth;	  /* 0 for an outermost function */
	uint32_t link;	  /* enum ptd_link */
	uint32_t
		is_recursive; /* with "recursion" set to "fold": deeper calls are counted with it */
	uint32_t reserved;
};

/*
 * Gives the call trees of `ptdecode report --tree`, whole, as struct ptd_node. They come event by
 * event and in preorder: a node's parent is the latest node with a lesser depth. Siblings come
 * costliest first.
 *
 * With "callees", the outermost node is that function. With "callers" the tree is upside down:
 * under the function are those that called it, and `self` is 0.
 *
 * It fails as ptd_profile() does, and with
 *
 * PTD_ERR_NO_DATA	if that function did not run
 * PTD_ERR_ARGUMENT	if both options are set
 */
int ptd_call_tree(ptd_query *query, size_t node_size, ptd_batch_fn *take, void *context);

/*
 * Gives the totals of an event in the query's latest profile or call tree, of which the costs are
 * shares. It can be called from their callbacks. Only `event` is set in the key.
 *
 * PTD_ERR_NO_DATA	the latest question was neither of those, or its answer lacks this event
 */
int ptd_total(const ptd_query *query, uint32_t event, struct ptd_row *total, size_t size);

/* Why some execution is missing from a trace. ptdecode-trace(7) has the cures. */
enum ptd_gap_cause {
	PTD_GAP_OVERFLOW,
	PTD_GAP_LOST_DATA,
	PTD_GAP_MISSING_CODE,
	PTD_GAP_MISMATCH,
	PTD_GAP_BAD_PACKET,
	PTD_GAP_ENDLESS_LOOP,
	PTD_GAP_SNAPSHOT_HOLE,
	PTD_GAP_GUEST,
	PTD_GAP_UNKNOWN = 255
};

enum ptd_slice_kind {
	PTD_SLICE_CALL = 0,
	PTD_SLICE_SAMPLED = 1, /* a frame that successive samples share */
	PTD_SLICE_UNTRACED = 3,
	PTD_SLICE_OFF_CPU = 4,
	PTD_SLICE_GAP = 5,     /* `value` is an enum ptd_gap_cause */
	PTD_SLICE_PTWRITE = 6, /* `value` is what was written */
	/* These are only in tracks. */
	PTD_SLICE_INTERRUPT = 7, /* or a fault */
	PTD_SLICE_SAMPLE = 8,	 /* one that was recorded beside a trace, in `function` */
	PTD_SLICE_RUN = 9	 /* on a CPU; `value` is for ptd_thread() */
};

enum ptd_slice_flag {
	PTD_SLICE_INFERRED = 1 << 0,
	PTD_SLICE_START_UNSEEN = 1 << 1, /* the call began before `start_ns` */
	PTD_SLICE_END_UNSEEN = 1 << 2	 /* it went on after `end_ns` */
};

/* Some time in the life of a thread. */
struct ptd_slice {
	uint64_t start_ns, end_ns;
	uint64_t value;
	uint32_t thread;   /* for ptd_thread() */
	uint32_t function; /* of a call or a sampled frame */
	uint32_t depth;	   /* how many slices of the answer it lies in */
	uint16_t kind;	   /* enum ptd_slice_kind */
	uint16_t flags;	   /* enum ptd_slice_flag */
};

/*
 * Gives the timeline of `ptdecode export --format perfetto`, as struct ptd_slice: of the trace, or
 * else of the first event that has samples. The slices come thread by thread in the order of their
 * starts, callers first, and they nest.
 *
 * Those shorter than `min_ns` are left out, but for gaps and PTWRITEs. All are gathered before the
 * first is given, so `most` bounds the memory: `min_ns` is raised until there are no more than
 * that many, and gaps and PTWRITEs get at most half of them. 0 is no bound. ptd_quality() says what
 * was left out.
 *
 * A window keeps a thread from the first code that the trace dates inside it to the first that it
 * dates after it. So a wait that began earlier is missing, one that begins inside is given whole,
 * and a window that lies between two timing packets is empty. `min_ns` applies to what is kept.
 *
 * PTD_ERR_NO_DATA	also if the recording has no times
 */
int ptd_slices(ptd_query *query, uint64_t min_ns, uint64_t most, size_t slice_size,
	       ptd_batch_fn *take, void *context);

enum ptd_frame_flag {
	PTD_FRAME_INFERRED = 1 << 0,  /* it was presumed, and neither recorded nor traced */
	PTD_FRAME_TAIL_CALL = 1 << 1, /* it jumped to the frame before it */
	PTD_FRAME_CUT = 1 << 2,	      /* it is the last one, and its callers are missing */
	/* Its address is the one after a call, so ask ptd_source() about `offset - 1`. */
	PTD_FRAME_RETURN = 1 << 3
};

/* An address, and what lay there at the time. Final. */
struct ptd_place {
	uint64_t address;
	uint64_t offset;   /* in the binary; the address again if nothing was mapped there */
	const char *dso;   /* NULL if nothing was */
	uint32_t function; /* for ptd_function() */
	uint32_t flags;	   /* enum ptd_frame_flag, in a stack */
};

enum ptd_sample_kind {
	PTD_SAMPLE_RECORDED,
	PTD_SAMPLE_GAP, /* no sample, but a hole in the trace; `value` is an enum ptd_gap_cause */
	PTD_SAMPLE_BRANCH,
	PTD_SAMPLE_INSTRUCTION,
	PTD_SAMPLE_TRANSACTION,
	PTD_SAMPLE_PTWRITE, /* `value` is what was written */
	PTD_SAMPLE_OTHER,   /* of the trace: its event says which, and `value` is the payload */
	PTD_SAMPLE_BROKEN_PTWRITE /* no sample, but an emulated PTWRITE whose value is lost */
};

/* They are perf's flags, in the order of its letters "bcrosyiABEx". */
enum ptd_branch_flag {
	PTD_BRANCH = 1 << 0,
	PTD_BRANCH_CALL = 1 << 1,
	PTD_BRANCH_RETURN = 1 << 2,
	PTD_BRANCH_CONDITIONAL = 1 << 3,
	PTD_BRANCH_SYSCALL = 1 << 4,
	PTD_BRANCH_ASYNC = 1 << 5,
	PTD_BRANCH_INTERRUPT = 1 << 6,
	PTD_BRANCH_ABORT = 1 << 7,
	PTD_BRANCH_TRACE_BEGIN = 1 << 8,
	PTD_BRANCH_TRACE_END = 1 << 9,
	PTD_BRANCH_IN_TRANSACTION = 1 << 10
};

/* What a sample lacks is 0, NULL or -1. */
struct ptd_sample {
	uint64_t time_ns;
	uint64_t period; /* how many events it stands for */
	uint64_t value;
	struct ptd_place ip;
	struct ptd_place to; /* where a branch went */
	/* The call stack, from `ip` outwards. It lasts only as long as the sample. */
	const struct ptd_place *frames;
	uint32_t frame_count;
	uint32_t event;	 /* for ptd_event() */
	uint32_t thread; /* for ptd_thread() */
	int32_t cpu;
	uint32_t kind;	/* enum ptd_sample_kind */
	uint32_t flags; /* enum ptd_branch_flag */
};

/*
 * Gives the samples and gaps of `ptdecode script --json`, in its order, as struct ptd_sample: those
 * that were recorded, and those that "itrace" asks to have made from the trace. That is calls,
 * PTWRITEs and the like by default; "b" is every branch, and "i1i" every instruction. They are
 * given while they are decoded, so memory does not grow with their number.
 *
 * PTD_ERR_UNSUPPORTED	"itrace" has the letter Z, which would change how the recording is opened
 */
int ptd_samples(ptd_query *query, size_t sample_size, ptd_batch_fn *take, void *context);

/*
 * Writes the file of `ptdecode export --format FORMAT`. The formats are flamegraph, folded, pprof,
 * callgrind, perfetto, chrome, lcov, bolt, llvm and autofdo.
 *
 * PTD_ERR_ARGUMENT	also if the format is unknown, or does not take an option for exports
 * PTD_ERR_NO_DATA	also if there is nothing to write, even if that is due to the filters
 */
int ptd_export(ptd_query *query, const char *format, ptd_write_fn *write, void *context);

/* A branch that the LBR of samples shows taken. Those that were not taken are never recorded. */
struct ptd_lbr_branch {
	struct ptd_key key;	   /* of `from` */
	struct ptd_place from, to; /* the addresses are those in its first sample */
	uint64_t count;
	uint64_t predicted, mispredicted; /* both 0 if the hardware does not tell */
	uint64_t timed, cycles; /* how many have a time since the branch before, and its sum */
};

/*
 * Gives the single branches of `ptdecode report --branch-stack`, as struct ptd_lbr_branch. They
 * come event by event, and the most frequent first. Tasks and CPUs among the keys of "sort" split
 * them.
 *
 * PTD_ERR_NO_DATA	also if no event has a branch stack
 */
int ptd_branches(ptd_query *query, size_t branch_size, ptd_batch_fn *take, void *context);

/* What the samples of a cache line suggest. ptdecode-mem(1) has the rule. */
enum ptd_sharing { PTD_SHARING_UNKNOWN, PTD_SHARING_FALSE, PTD_SHARING_TRUE, PTD_SHARING_BOTH };

/* Sampled loads and stores. What is not among the keys, or is not known, is 0 or NULL. */
struct ptd_access {
	struct ptd_key key; /* all events are added up, so `event` is 0 */
	struct ptd_place ip;
	const char *op;	   /* "load", "store" and so on */
	const char *level; /* "L3 HITM"; it lasts only as long as the item */
	const char *data;  /* the variable, or else the mapping */
	uint64_t line;	   /* the address of the cache line */
	uint64_t samples;
	uint64_t stores, hitm; /* among those */
	uint64_t inexact;      /* likewise: `ip` may be an instruction soon after the access */
	uint64_t cycles;       /* the sum of the latencies */
	/* Only from ptd_memory(): how many have a latency, and its percentiles. */
	uint64_t timed, median, p90, p99, max;
	/* Only from ptd_contention(). Two processes can have lines of one address. */
	uint64_t locked;      /* loads of atomic operations, which write too */
	uint32_t line_number; /* from 1, for the worst line */
	uint16_t line_offset;
	uint16_t sharing; /* enum ptd_sharing, of the line */
};

/*
 * Gives the rows of `ptdecode mem`, as struct ptd_access, those with the most samples first. For
 * this call "sort" also takes op, level, data, line and ip, and is "op,level" by default.
 *
 * PTD_ERR_NO_DATA	also if no sample is of a load or store, and there is no filter
 */
int ptd_memory(ptd_query *query, size_t access_size, ptd_batch_fn *take, void *context);

/*
 * Gives the contended cache lines of `ptdecode mem`, the worst first. Each has a struct ptd_access
 * for every offset, instruction, thread and CPU that used it, in this order, with their data. If
 * the samples have only a physical address, that is `line`. It fails as ptd_memory() does.
 */
int ptd_contention(ptd_query *query, size_t access_size, ptd_batch_fn *take, void *context);

enum ptd_change_kind {
	PTD_CHANGE_NEW_CALL,
	PTD_CHANGE_GONE_CALL,
	PTD_CHANGE_MORE_CALLS,
	PTD_CHANGE_FEWER_CALLS,
	PTD_CHANGE_DEARER_CALLS, /* with samples, they may be more calls instead */
	PTD_CHANGE_CHEAPER_CALLS,
	PTD_CHANGE_CODE_GREW,
	PTD_CHANGE_CODE_SHRANK,
	/* These differ between the builds, and not between the programs. */
	PTD_CHANGE_INLINED,
	PTD_CHANGE_NOT_INLINED,
	PTD_CHANGE_RENAMED
};

/* What something cost in two runs. A trace has calls, and any other event samples. Final. */
struct ptd_costs {
	uint64_t old_cost, new_cost;
	uint64_t old_calls, new_calls;
	uint64_t old_samples, new_samples;
};

/* A place where the growth enters. Its strings last only until the callback returns. */
struct ptd_change {
	const char *text;	/* "backend now calls snprintf, at s.cc:19" */
	const char *function;	/* whose code has changed; NULL if the callee is outermost */
	const char *inlined;	/* the function within that one that has the line, or NULL */
	const char *callee;	/* NULL for own code */
	const char *file;	/* NULL if the line is not known */
	int64_t amount;		/* how much of the growth of the total it accounts for */
	struct ptd_costs costs; /* of the callee with all that it calls, or else of the own code */
	uint32_t line;
	uint32_t is_old_line; /* 1 if it is in the baseline's source */
	uint32_t kind;	      /* enum ptd_change_kind */
	uint32_t event;	      /* for ptd_event(), in the query's recording */
	/* That of `function`, counted from 1 among those of its event in ptd_diff_paths(); or 0. */
	uint32_t path;
	uint32_t reserved;
};

/*
 * Says what `ptdecode diff` says has changed from `baseline` to `query`, as struct ptd_change:
 * event by event, the largest first. The two may be of one recording, as for two windows of time.
 * Of the baseline only the filters are used: errors, progress, quality and ptd_cancel() are the
 * query's.
 *
 * Of samples, it gives only what cannot be noise. `noise_percent` is how much the times of two runs
 * differ anyway; the program's default is 20. Gaps are allowed, so look at ptd_quality().
 *
 * PTD_ERR_NO_DATA	also if the two have no event with call stacks in common
 * PTD_ERR_ARGUMENT	also if the baseline's recording is busy, or one of its options was refused
 */
int ptd_diff(ptd_query *query, ptd_query *baseline, double noise_percent, size_t change_size,
	     ptd_batch_fn *take, void *context);

/* A function under one chain of callers, in two runs. Its strings last as those of a change. */
struct ptd_path {
	const char *name;
	const char *dso;
	struct ptd_costs costs; /* with all that it called */
	uint64_t old_self, new_self;
	uint32_t depth;		 /* 0 for an outermost function */
	uint32_t event;		 /* as in a change */
	uint32_t is_significant; /* 1 if the costs differ by more than noise */
	uint32_t reserved;
};

/*
 * Likewise gives the tree of `ptdecode diff --tree`, whole, as struct ptd_path. They come event by
 * event and in preorder, the largest change first among siblings.
 */
int ptd_diff_paths(ptd_query *query, ptd_query *baseline, double noise_percent, size_t path_size,
		   ptd_batch_fn *take, void *context);

/* ---- Source and instructions. ptdecode-annotate(1) has the rules. ---- */

/* Where a branch leads. Final. */
struct ptd_target {
	uint64_t offset;   /* in the binary of `function` */
	uint64_t count;	   /* how often it went there */
	uint32_t function; /* that holds the place, and is never an inlined one */
	uint32_t reserved;
};

enum ptd_instruction_flag {
	PTD_INSTRUCTION_CALL = 1 << 0,
	PTD_INSTRUCTION_CONDITIONAL = 1 << 1,
	PTD_INSTRUCTION_INDIRECT = 1 << 2
};

/* Final. */
struct ptd_instruction {
	uint64_t offset;
	uint64_t address;	/* as objdump shows it, or else the offset */
	uint64_t cost, samples; /* as `self` and `samples` of a row */
	uint64_t count;		/* how often it ran */
	const char *text;	/* NULL if its bytes are not at hand, or are not x86 */
	/* The one of a direct branch, or those that were seen, the most frequent first. */
	const struct ptd_target *targets;
	uint32_t target_count;
	uint32_t line;	  /* an index into `lines`. What was inlined is at the line of its call. */
	uint32_t inlined; /* the innermost function that was inlined here, or PTD_NO_FUNCTION */
	uint32_t flags;	  /* enum ptd_instruction_flag */
};

/* Final. */
struct ptd_listed_line {
	const char *file;	       /* NULL, and `line` 0, for all the code that has no line */
	const char *text;	       /* with its indentation; "" if the file cannot be read */
	uint64_t cost, samples, count; /* the sums over its instructions */
	uint32_t line;
	uint32_t has_code; /* 0 if it is only there to be read */
};

/* What says how often instructions ran and branches were taken. */
enum ptd_counts {
	PTD_COUNTS_NONE,   /* nothing, so those counts are 0 */
	PTD_COUNTS_TRACED, /* they are exact */
	PTD_COUNTS_LBR	   /* they are proportions */
};

/* Its arrays and their texts last only as long as it does. */
struct ptd_listing {
	uint64_t cost, samples;
	uint64_t calls; /* how often it was entered; 0 if it is inlined */
	const struct ptd_instruction *instructions; /* by offset, also those that never ran */
	const struct ptd_listed_line *lines;	    /* by file and line */
	uint32_t instruction_count, line_count;
	uint32_t function;
	uint32_t event;	 /* that the costs are of */
	uint32_t counts; /* enum ptd_counts */
	uint32_t reserved;
};

/*
 * Gives the functions of `ptdecode annotate`, as struct ptd_listing: those that "symbols" selects,
 * the hottest first, or else the hottest alone. Each comes once for every event, the trace first.
 * An inlined function has the instructions of all its copies.
 *
 * It reads the source files that the debug information names. ptd_quality() tells of those that
 * are missing or newer than their binary.
 *
 * PTD_ERR_NO_DATA	also if no function with counts passes the filters
 */
int ptd_annotate(ptd_query *query, size_t listing_size, ptd_batch_fn *take, void *context);

/* ---- Timelines to zoom in ---- */

enum ptd_by { PTD_BY_THREAD, PTD_BY_CPU, PTD_BY_NOTHING };

/* The time that a thread spent on CPUs, or a CPU with threads. The idle task is never busy. */
struct ptd_activity {
	uint64_t first_ns, last_ns; /* when it was first and last seen */
	uint64_t busy_ns;
	const uint64_t *buckets; /* that time in equal parts of the window; they last as it does */
	uint32_t thread;	 /* for ptd_thread(), with PTD_BY_THREAD */
	int32_t cpu;		 /* with PTD_BY_CPU; or else -1 */
};

/*
 * Gives a struct ptd_activity for each thread by pid and tid, for each CPU, or for all together, as
 * the enum ptd_by says. Each has so many `buckets`, from 0 to 65,536. It decodes no trace, but goes
 * by the switch records. Without those it goes by the samples, and takes a traced thread to run
 * throughout. After ptd_index_tracks() it also has the threads that only the trace shows. The
 * filters on tasks, CPUs and time apply, and several windows count as one.
 */
int ptd_activity(ptd_query *query, uint32_t by, uint32_t buckets, size_t activity_size,
		 ptd_batch_fn *take, void *context);

/*
 * Builds the index, and in the same pass a summary of all tracks that takes at most 384 MiB. It
 * ignores the query's options, and is quick the second time.
 *
 * PTD_ERR_NO_DATA	the recording has no times
 */
int ptd_index_tracks(ptd_query *query);

/* What ptd_tracks() is asked for. Final. */
struct ptd_zoom {
	uint64_t resolution; /* the least length worth a box; it is rounded down to a power of 2 */
	/* If the latter is not 0, the axis is not time but these instructions, both included. */
	uint64_t first_instruction, last_instruction;
	uint32_t by; /* PTD_BY_THREAD, or with time as the axis also PTD_BY_CPU */
	uint32_t reserved;
};

/*
 * A slice, or a sum of those in one row that are shorter than the resolution. A sum reaches from
 * the first to the last, and has the function or value of those that took most time. Calls that
 * take no time are summed up with all that they called, in the row of the outermost. Final.
 */
struct ptd_box {
	uint64_t start, end; /* on the axis */
	uint64_t value;
	uint32_t count; /* more than 1 in a sum */
	uint32_t function;
	uint16_t depth; /* of a call or a sampled frame; each other kind is a row of its own */
	uint16_t kind;	/* enum ptd_slice_kind */
	uint16_t flags; /* enum ptd_slice_flag */
	uint16_t fill;	/* the percentage of its length that the slices cover */
};

struct ptd_track {
	const struct ptd_box *boxes; /* by depth and start; they last as long as the track */
	uint64_t box_count;
	uint64_t resolution;   /* it can be coarser than was asked, if that is much quicker */
	uint64_t ready_ns;     /* how far the summary has come; UINT64_MAX once it is whole */
	uint64_t instructions; /* all of the thread's in the window, if they are the axis */
	uint32_t thread;       /* for ptd_thread(), with PTD_BY_THREAD */
	int32_t cpu;	       /* with PTD_BY_CPU; or else -1 */
	uint32_t has_inlined;  /* 0 in spite of "inline" if the window is too long for that */
	uint32_t reserved;
};

/*
 * Gives a struct ptd_track for each thread or CPU that passes the filters, in the order of
 * ptd_activity(), with all boxes that touch the query's window. It takes a short time for any
 * window, after it has called ptd_index_tracks(). From the progress callback of that call, it
 * answers as far as the summary has come.
 *
 * Boxes have their true ends, but are cut at those of a run on a CPU, and at the window with
 * "inline" or instructions. Each thread's instructions are numbered from the start of the window,
 * all of which is then decoded. That needs no summary, and no times.
 *
 * PTD_ERR_NO_DATA	the recording has no times, or no trace if instructions are the axis
 */
int ptd_tracks(ptd_query *query, const struct ptd_zoom *zoom, size_t track_size, ptd_batch_fn *take,
	       void *context);

/* An instruction that ran. Its `text` and `source` last only as long as it does. */
struct ptd_step {
	uint64_t number; /* as on the axis of ptd_tracks() */
	uint64_t time_ns;
	struct ptd_place place;
	const char *text;   /* in AT&T syntax */
	const char *file;   /* NULL if the line is not known; inlined code has its own */
	const char *source; /* the text of that line, or "" */
	uint32_t line;
	uint32_t reserved;
	uint32_t thread; /* for ptd_thread() */
	uint32_t depth;	 /* how many frames were known to lie below its own */
};

/*
 * Gives the instructions in the query's window as struct ptd_step: those of each thread in order,
 * from the number `first` on. They are given while they are decoded, so stop when you have enough.
 *
 * PTD_ERR_NO_DATA	also if there is no trace
 */
int ptd_steps(ptd_query *query, uint64_t first, size_t step_size, ptd_batch_fn *take,
	      void *context);

/* ---- Why calls were slow. ptdecode-latency(1) has the rules. ---- */

/* One call of a function. Final. */
struct ptd_call {
	uint64_t start_ns, ns, off_cpu_ns;
	uint64_t instructions;
	uint32_t thread; /* for ptd_thread() */
	uint32_t cause;	 /* of one of the slowest: its largest, counted from 1; or else 0 */
};

/* Final. */
struct ptd_bucket {
	uint64_t longest, calls;
};

enum ptd_cause_kind {
	PTD_CAUSE_PATH,
	PTD_CAUSE_LOOP,
	PTD_CAUSE_BRANCH,
	PTD_CAUSE_RECURSION,
	PTD_CAUSE_MORE_WORK,
	PTD_CAUSE_SLOWER,
	PTD_CAUSE_WAIT,
	PTD_CAUSE_SYSCALL,
	PTD_CAUSE_UNTRACED,
	PTD_CAUSE_FAULT,
	PTD_CAUSE_SIGNAL,
	PTD_CAUSE_INTERRUPT,
	PTD_CAUSE_PREEMPTION
};

/* A line of a real or an inlined function. Final. */
struct ptd_cause_frame {
	const char *file; /* NULL if the line is not known */
	uint64_t offset;  /* UINT64_MAX if it stands for the whole function */
	uint32_t line;
	uint32_t function; /* for ptd_function() */
};

/* Final. */
struct ptd_cause {
	const char *text; /* "sweep (inlined in lookup), entered at srv.cc:19, which ..." */
	uint64_t calls;
	uint64_t excess, max_excess; /* over a typical call: in all, and in `example` */
	uint64_t calls_that_do;	     /* slow or not; 0 if that does not apply */
	double times, usual_times;   /* in one call, as the turns of a loop; 0 likewise */
	struct ptd_call example;
	struct ptd_cause_frame branch;	      /* where a path leaves the usual one; or zeroed */
	const struct ptd_cause_frame *frames; /* from the function down */
	uint32_t frame_count;
	uint32_t subject;    /* the index of the frame that `text` is about */
	uint32_t kind;	     /* enum ptd_cause_kind */
	uint32_t is_warm_up; /* 1 if each of its calls is the first of a thread */
};

/* A node of the trees of a slow call and a typical one, with all below it. Final. */
struct ptd_explanation_node {
	uint64_t calls[2]; /* the slow call's first, as in the next three */
	uint64_t ns[2];
	uint64_t off_cpu_ns[2];
	uint64_t instructions[2];
	uint32_t function;
	uint32_t depth;
	uint32_t kind; /* PTD_SLICE_CALL, PTD_SLICE_UNTRACED or PTD_SLICE_OFF_CPU */
	uint32_t link; /* enum ptd_link */
};

/* Its figures are in the measure of the option "by". Its arrays last only as long as it does. */
struct ptd_latency {
	uint64_t calls, total, p50, p90, p99, max;
	uint64_t off_cpu_ns;
	uint64_t across_gaps, unfinished; /* calls that are in none of the figures */
	const struct ptd_bucket *buckets; /* the shortest first */
	const struct ptd_call *slowest;	  /* the slowest first */
	const struct ptd_cause *causes;
	const struct ptd_explanation_node *nodes; /* in preorder; only with "explain" */
	struct ptd_call typical;		  /* zeroed unless causes were looked for */
	uint32_t bucket_count, slowest_count, cause_count, node_count;
	uint32_t function;
	uint32_t causes_by_instructions; /* 1 if so, which coarse times can force */
};

/*
 * Gives the functions of `ptdecode latency`, as struct ptd_latency, the largest total first. Each
 * has its `slowest` calls, up to 1,000. Unless that is 0, it has their causes too, as long as at
 * most 64 functions pass the filters.
 *
 * PTD_ERR_NO_DATA	also if there is no trace, it has no times to rank by, or "explain" is more
 *			than the number of calls
 * PTD_ERR_ARGUMENT	also if "explain" is set, and "symbols" does not select one function
 */
int ptd_latency(ptd_query *query, uint32_t slowest, size_t latency_size, ptd_batch_fn *take,
		void *context);

/* ---- How threads ended. ptdecode-tail(1) says what is proven and what is inferred. ---- */

enum ptd_end_reason {
	PTD_END_FAULT,
	PTD_END_ABORT,
	PTD_END_SIGNAL, /* that it sent itself */
	PTD_END_EXIT,
	PTD_END_KILLED,
	PTD_END_RUNNING,
	PTD_END_GAP,
	PTD_END_UNTRACED,
	PTD_END_PREEMPTED,
	PTD_END_SYSCALL,
	PTD_END_BLOCKED
};

enum ptd_end_flag {
	PTD_END_INFERRED = 1 << 0, /* the reason */
	PTD_END_EXITED = 1 << 1,
	PTD_END_IN_SYSCALL = 1 << 2,
	PTD_END_FAULT_PROVEN = 1 << 3,	/* without it, the fault may have been an interrupt */
	PTD_END_FAULT_HANDLED = 1 << 4, /* the thread ended in a signal handler after it */
	PTD_END_LIKE_OVERFLOW = 1 << 5, /* of the stack */
	PTD_END_TRIGGERED = 1 << 6 /* it has just made the call at which a snapshot was taken */
};

/* The last three went to an address where no code is mapped. */
enum ptd_fault_kind {
	PTD_FAULT_NONE,
	PTD_FAULT_OF_INSTRUCTION,
	PTD_FAULT_OF_CALL,
	PTD_FAULT_OF_JUMP,
	PTD_FAULT_OF_RETURN
};

/* An item that has a `length` begins a run of so many, which came `times` times in a row. Final. */
struct ptd_repeat {
	uint32_t length, times;
};

enum ptd_end_frame_flag {
	PTD_END_FRAME_UNSEEN = 1 << 0,	 /* no frame, but callers that are not known */
	PTD_END_FRAME_NO_PLACE = 1 << 1, /* only its function is known */
	PTD_END_FRAME_KERNEL = 1 << 2,
	PTD_END_FRAME_SIGNALLED = 1 << 3 /* the frame before it is a signal's handler */
};

/* ptd_source() gives its line and its inlined calls. Final. */
struct ptd_end_frame {
	struct ptd_place place;
	struct ptd_repeat repeat;
	uint32_t flags; /* enum ptd_end_frame_flag */
	uint32_t reserved;
};

enum ptd_end_line_flag {
	PTD_END_LINE_GAP = 1 << 0,     /* no line, but a hole in the trace */
	PTD_END_LINE_AT_LEAST = 1 << 1 /* its run may have come more often */
};

/* Final. */
struct ptd_end_line {
	const char *file; /* NULL without debug information: then it says that the function ran */
	uint64_t offset;  /* of one of its instructions */
	struct ptd_repeat repeat;
	uint32_t line;
	uint32_t function; /* for ptd_function() and ptd_source() */
	uint32_t flags;	   /* enum ptd_end_line_flag */
	uint32_t reserved;
};

/* Its frames and its lines last only as long as it does. */
struct ptd_end {
	uint64_t time_ns;		    /* when the thread was last seen, or 0 */
	uint64_t depth;			    /* of its stack, before that was folded */
	struct ptd_place fault_at;	    /* the instruction, or the last byte of the branch */
	uint64_t fault_target;		    /* of the branch */
	const struct ptd_end_frame *frames; /* the innermost first */
	const struct ptd_end_line *lines;   /* the latest last */
	uint32_t frame_count, line_count;
	uint32_t thread;    /* for ptd_thread() */
	uint32_t group;	    /* counts from 0; its threads stopped for one reason, with one stack */
	uint32_t reason;    /* enum ptd_end_reason */
	uint32_t flags;	    /* enum ptd_end_flag */
	uint32_t fault;	    /* enum ptd_fault_kind */
	uint32_t gap_cause; /* enum ptd_gap_cause */
	int32_t syscall;    /* its number on x86-64, or -1 */
	int32_t killer;	    /* the tid of the thread that ended the process, or -1 */
};

/*
 * Gives the threads of `ptdecode tail --json`, in its order, as struct ptd_end. Each has at most
 * `lines` lines. With a window of time, they are as they stood at its end; or else at the trigger,
 * if there is one.
 *
 * PTD_ERR_NO_DATA	the recording has no trace of branches, or none of it could be decoded
 */
int ptd_tail(ptd_query *query, uint32_t lines, size_t end_size, ptd_batch_fn *take, void *context);

/* ---- How far an answer can be trusted ---- */

enum ptd_problem_kind {
	/* With these, something is missing from the answer. */
	PTD_PROBLEM_DAMAGED_FILE,
	PTD_PROBLEM_GAP,
	PTD_PROBLEM_UNDECODABLE,
	PTD_PROBLEM_LOST_SAMPLES,
	PTD_PROBLEM_MISSING_BINARY,
	PTD_PROBLEM_WRONG_BINARY,
	/* These leave a doubt. */
	PTD_PROBLEM_IGNORED_RECORDS = 100,
	PTD_PROBLEM_LOST_MAPS,
	PTD_PROBLEM_PRESUMED_CODE,
	PTD_PROBLEM_GUESSED_TASKS,
	PTD_PROBLEM_DOUBTFUL_BINARY,
	PTD_PROBLEM_MISSING_SOURCE,
	PTD_PROBLEM_DOUBTFUL_SAMPLES,
	PTD_PROBLEM_CUT_STACKS,
	/* Any other warning, as about what an export left out. */
	PTD_PROBLEM_OTHER = 200
};

/* What the program prints as a warning. Final. */
struct ptd_problem {
	const char *message;
	const char *hint; /* what to do about it, or "" */
	uint32_t kind;	  /* enum ptd_problem_kind */
	uint32_t reserved;
};

struct ptd_quality {
	/* These and their strings last until the query's next question, or until it is freed. */
	const struct ptd_problem *problems;
	uint32_t problem_count;
	uint32_t is_complete;		     /* 1 if nothing is known to be missing */
	uint64_t trace_bytes, decoded_bytes; /* of the part of the trace that was read */
	uint64_t gaps;			     /* in that part */
	uint64_t lost_records, lost_samples; /* that the kernel or the hardware dropped */
	/* Of ptd_slices(): the least duration that it kept, and how many slices it did not. */
	uint64_t min_slice_ns, slices_left_out;
	/* The lines that the program prints above a result. They hold no control character but \n.
	 */
	const char *summary;
};

/*
 * Says how good the query's latest answer is: all that was lost, skipped or presumed on the way. It
 * also tells why, after PTD_ERR_NO_DATA, nothing could be decoded.
 *
 * PTD_ERR_NO_DATA	the latest question did not get that far, has not returned yet, was
 *			ptd_index(), or there was none
 */
int ptd_quality(const ptd_query *query, struct ptd_quality *quality, size_t size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
