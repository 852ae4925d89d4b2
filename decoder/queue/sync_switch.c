#include "decoder/queue/sync_switch.h"

void sync_switch_set_task(struct sync_switch *sync, struct task_id task)
{
	sync->current = task;
	sync->has_pending = false;
}

static void commit(struct sync_switch *sync)
{
	if (sync->has_pending)
		sync_switch_set_task(sync, sync->pending);
}

static void end_switch(struct sync_switch *sync)
{
	sync->is_switching = sync->is_in_nmi = false;
}

void sync_switch_announce(struct sync_switch *sync, struct task_id next)
{
	if (sync->state == SYNC_UNKNOWN || sync->state == SYNC_TRACING) {
		sync->pending = next;
		sync->has_pending = true;
		sync->state = SYNC_EXPECTING_IP;
		return;
	}
	/* In SYNC_EXPECTING_IP, the switch point of the record before was missed. */
	sync_switch_set_task(sync, next);
	if (sync->state == SYNC_EXPECTING_EVENT)
		sync->state = SYNC_TRACING;
}

void sync_switch_switch_in(struct sync_switch *sync, struct task_id task)
{
	/* With a coarse clock, a task can reach its next switch before its own switch-in is due. */
	if (sync->state == SYNC_EXPECTING_EVENT && task.tid == sync->current.tid && task.tid != -1)
		return;
	sync_switch_set_task(sync, task);
	if (sync->state == SYNC_EXPECTING_EVENT || sync->state == SYNC_EXPECTING_IP)
		sync->state = SYNC_TRACING;
}

void sync_switch_give_up_waiting(struct sync_switch *sync)
{
	if (sync->state == SYNC_EXPECTING_EVENT)
		sync_switch_switch_in(sync, (struct task_id){ -1, -1 });
}

void sync_switch_trace_begins(struct sync_switch *sync)
{
	if (sync->state == SYNC_NOT_TRACING)
		sync->state = SYNC_UNKNOWN;
}

void sync_switch_trace_ends(struct sync_switch *sync)
{
	if (sync->state != SYNC_OFF)
		sync->state = SYNC_NOT_TRACING;
	end_switch(sync);
}

void sync_switch_trace_is_disabled(struct sync_switch *sync)
{
	if (sync->is_in_nmi)
		return;
	commit(sync);
	sync_switch_trace_ends(sync);
}

void sync_switch_enter_interrupt(struct sync_switch *sync)
{
	sync->is_in_nmi = sync->is_switching || sync->has_pending;
}

void sync_switch_leave_interrupt(struct sync_switch *sync)
{
	sync->is_in_nmi = false;
}

void sync_switch_pass_marker(struct sync_switch *sync)
{
	sync->is_switching = sync->state != SYNC_OFF;
	if (sync->state == SYNC_UNKNOWN)
		sync->state = SYNC_TRACING;
	else
		sync_switch_trace_begins(sync);
}

void sync_switch_pass_switch_point(struct sync_switch *sync)
{
	end_switch(sync);
	if (sync->state == SYNC_TRACING) {
		sync->state = SYNC_EXPECTING_EVENT;
	} else if (sync->state != SYNC_OFF) {
		commit(sync);
		sync->state = SYNC_TRACING;
	}
}

void sync_switch_turn_off(struct sync_switch *sync)
{
	commit(sync);
	end_switch(sync);
	sync->state = SYNC_OFF;
}

void sync_switch_arm(struct sync_switch *sync, bool tracing)
{
	if (sync->state == SYNC_OFF)
		sync->state = tracing ? SYNC_UNKNOWN : SYNC_NOT_TRACING;
}
