/*
 * sync_switch: which task one CPU's trace belongs to.
 *
 * Trace time is coarse, and the kernel writes a switch record well before it changes stacks, so
 * cutting by time gives instructions to the wrong task. Instead, WHO runs next is taken from the
 * record, and WHERE the change happens from the trace: the branch into __switch_to. Whichever of
 * the two comes first waits for the other.
 *
 * Each queue has its own machine, which is plain data and depends on nothing else. While it is off,
 * every record takes effect at once.
 */
#pragma once

#include "decoder/machine/task.h"

enum sync_state {
	SYNC_OFF,
	SYNC_NOT_TRACING,
	SYNC_UNKNOWN, /* tracing, but it began too late to know whether a record is owed */
	SYNC_TRACING,
	SYNC_EXPECTING_EVENT, /* parked at a switch point: feed it records, and no trace */
	SYNC_EXPECTING_IP,
};

struct sync_switch {
	enum sync_state state;
	struct task_id current;
	struct task_id pending;
	bool has_pending;
	bool is_switching; /* between the marker and the switch point */
	bool is_in_nmi;	   /* and interrupted there, where the kernel takes no other interrupts */
};

/* From the records. */

/* A sched_switch sample or a CPU-wide switch-out says that `next` is about to run. */
void sync_switch_announce(struct sync_switch *sync, struct task_id next);
void sync_switch_switch_in(struct sync_switch *sync, struct task_id task);
/* ITRACE_START: the task changes, and the state does not. */
void sync_switch_set_task(struct sync_switch *sync, struct task_id task);
/* The record is lost. A parked queue goes on, with a task that is not known. */
void sync_switch_give_up_waiting(struct sync_switch *sync);

/* From the trace. */

void sync_switch_trace_begins(struct sync_switch *sync);
/* Execution has left what is traced. */
void sync_switch_trace_ends(struct sync_switch *sync);
/* The kernel has turned the trace off: for the rest of an NMI, or as the traced task leaves. */
void sync_switch_trace_is_disabled(struct sync_switch *sync);
void sync_switch_enter_interrupt(struct sync_switch *sync);
void sync_switch_leave_interrupt(struct sync_switch *sync);
/* A call to the function that writes the record: one is owed. */
void sync_switch_pass_marker(struct sync_switch *sync);
void sync_switch_pass_switch_point(struct sync_switch *sync);
/* Kernel code was lost, and a switch point perhaps with it. */
void sync_switch_turn_off(struct sync_switch *sync);
/* The trace is sound again. Does nothing unless the machine is off. */
void sync_switch_arm(struct sync_switch *sync, bool tracing);
