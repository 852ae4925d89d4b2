#include "decoder/analysis/tail/reasons.h"

#include "base/string.h"
#include "decoder/analysis/tail/frames.h"
#include "decoder/analysis/tail/instructions.h"

enum {
	/* Within so many nanoseconds of a thread's death, the rest of its process has stopped. */
	KILLING_TIME = 1000 * 1000,
	/* A snapshot that is taken at an exit can have its last timing packet so long before. */
	SNAPSHOT_SLACK = 10 * 1000 * 1000,
	DEEP_STACK = 1000,
	MOST_RECORDS_TO_LEAVE = 256,
};

const char *end_reason_name(enum end_reason reason)
{
	static const char *const names[] = {
		[END_FAULT] = "fault",
		[END_ABORT] = "abort",
		[END_SIGNAL] = "signal",
		[END_EXIT] = "exit",
		[END_KILLED] = "killed",
		[END_RUNNING] = "running",
		[END_GAP] = "gap",
		[END_UNTRACED] = "untraced",
		[END_PREEMPTED] = "preempted",
		[END_SYSCALL] = "syscall",
		[END_BLOCKED] = "blocked",
	};

	return names[reason];
}

/* The latest record that is about a stop at `time`. */
static uint64_t horizon_of(const struct query *query, uint64_t time)
{
	const struct trace *trace = session_trace(query->session);
	uint64_t horizon = END_OF_TIME - 1;

	if (!trace->settings.timed)
		return horizon;
	if (!time_windows_contain(&query->windows, time))
		return time;
	if (trace->settings.snapshots)
		horizon = MIN(horizon, add_saturating(trace->time_span.last, SNAPSHOT_SLACK));
	return MIN(horizon, time_windows_next_boundary(&query->windows, time));
}

/* The thread may have taken another name after it was last seen. */
static struct task last_identity(const struct trace *trace, const struct thread_end *end)
{
	const struct cpu_task *ids = &end->cpu_task;
	struct task task = machine_task(trace->machine, ids->pid, ids->tid,
					trace->settings.timed ? end->time : END_OF_TIME);

	while (task.exited == END_OF_TIME && task.until != END_OF_TIME) {
		struct task next = machine_task(trace->machine, ids->pid, ids->tid, task.until);

		if ((uint32_t)(end->id.thread >> 32) < next.tid_generation)
			break;
		task = next;
	}
	return task;
}

/* The record with which the thread left its CPU after its last run, or NULL. */
static const struct switch_entry *find_switch_out(const struct trace *trace,
						  const struct thread_end *end, bool is_in_kernel)
{
	const struct switches *switches = machine_switches(trace->machine);
	struct switch_timeline timeline = switches_on_cpu(switches, end->cpu_task.cpu);
	size_t count;
	const uint64_t *ins = switches_into_task(switches, end->cpu_task.tid, &count);
	size_t runs = PARTITION_POINT(i, count, ins[i] <= end->time);
	/* The kernel's code goes on for a while after that record. */
	size_t first =
		switch_timeline_after(timeline, is_in_kernel && runs ? ins[runs - 1] : end->time);

	for (size_t i = first; i < MIN(timeline.count, first + MOST_RECORDS_TO_LEAVE); i++) {
		const struct switch_entry *entry = &timeline.items[i];
		bool is_ours = entry->tid == end->cpu_task.tid;

		if (entry->kind == SWITCH_OUT ? is_ours
					      : entry->kind == SWITCH_ANNOUNCE && !is_ours)
			return entry;
	}
	return NULL;
}

/* The frame below `index` has branched to where nothing is mapped. */
static struct end_fault wild_branch(const struct thread_stop *stop, size_t index)
{
	enum { RET = 0xc3 };
	struct end_frame caller = end_frame_of(stop, index - 1);
	struct end_fault fault = { FAULT_OF_CALL, true,
				   .target = end_frame_of(stop, index).place.address };
	uint8_t last_byte = 0;

	if (caller.has_place && caller.function) {
		fault.place = (struct place){ caller.place.address - 1, caller.place.offset - 1,
					      caller.place.image };
		image_read(fault.place.image, fault.place.offset, &last_byte, 1);
	}
	if (stop->frames.items[index].link != LINK_CALL)
		fault.kind = last_byte == RET ? FAULT_OF_RETURN : FAULT_OF_JUMP;
	return fault;
}

/* An interrupt or a fault came in the frame with this index. It is zero if that was no fault. */
static struct end_fault examine(const struct thread_stops *stops, const struct thread_stop *stop,
				size_t index)
{
	struct end_frame frame = end_frame_of(stop, index);
	const struct call_frame *forced = &stop->forced_signal;
	bool was_forced = forced->function && forced->from.address == frame.place.address;
	struct end_fault fault = { FAULT_OF_INSTRUCTION, was_forced, .place = frame.place };

	if (!frame.has_place || frame.is_return_address)
		return (struct end_fault){ 0 };
	if (frame.function) {
		struct insn_code insn = insn_code_at(frame.place);
		struct x86_effects effects = x86_effects_of(insn.code, insn.mode);
		bool cannot_fault = effects.is_known && !effects.may_fault;
		bool would_show = stops->sees_forced_signals && !frame.is_inferred;

		fault.is_proven |= effects.always_faults;
		if (!fault.is_proven && (cannot_fault || would_show))
			return (struct end_fault){ 0 };
		fault.looks_like_overflow = index >= DEEP_STACK && effects.uses_stack;
	} else if (stop->frames.items[index - 1].link != LINK_HOLE) {
		fault = wild_branch(stop, index);
	} else {
		return (struct end_fault){ 0 };
	}
	fault.exception = was_forced ? function_exception(forced->function) : NULL;
	return fault;
}

/* One whose handler is still on the stack. The first is the cause of any others. */
static struct end_fault find_handled_fault(const struct thread_stops *stops,
					   const struct thread_stop *stop)
{
	struct end_fault fault = { 0 };

	for (size_t i = 2; i < stop->frames.count && !fault.kind; i++)
		if (stop->frames.items[i].link == LINK_SIGNAL)
			fault = examine(stops, stop, i - 1);
	fault.has_handler = fault.kind;
	return fault;
}

static bool has_frame_of(const struct thread_stop *stop, const char *name, bool in_kernel)
{
	const struct function *last = NULL;

	vector_for_each(frame, &stop->frames) {
		if (frame->function && frame->function != last && frame->in_kernel == in_kernel &&
		    frame->function == image_find_function(frame->function->image, name))
			return true;
		last = frame->function;
	}
	return false;
}

static bool is_syscall(const struct thread_end *end, const char *name)
{
	return syscall_name(end->syscall) && !strcmp(syscall_name(end->syscall), name);
}

/* Unless its exit is in the trace, a thread may have gone on where that does not show. */
static void judge_exit_in_syscall(struct thread_end *end, const struct thread_stop *stop,
				  bool shows_exit)
{
	bool sends_signal =
		is_syscall(end, "tgkill") || is_syscall(end, "tkill") || is_syscall(end, "kill");

	if (is_syscall(end, "exit") || is_syscall(end, "exit_group")) {
		end->reason = END_EXIT;
	} else if (has_frame_of(stop, "abort", false)) {
		end->reason = END_ABORT;
	} else {
		end->reason = sends_signal ? END_SIGNAL : end->syscall < 0 ? END_EXIT : END_KILLED;
		end->is_inferred = end->reason != END_KILLED || !shows_exit;
	}
}

static enum end_reason reason_if_alive(const struct thread_end *end, const struct switch_entry *out)
{
	if (!out)
		return end->is_in_syscall ? END_SYSCALL : END_RUNNING;
	return out->preempted ? END_PREEMPTED : END_BLOCKED;
}

/* Whether the thread went to the kernel by a system call, and not by an interrupt or a fault. */
static bool made_syscall(struct end_frame user)
{
	if (!user.function || !user.has_place)
		return false;

	struct bytes code = insn_code_at(user.place).code;

	/* A trace shows INT 0x80 as an interrupt. */
	return user.is_return_address || (code.size == 2 && !memcmp(code.data, "\xcd\x80", 2));
}

struct judged_end judge_thread(const struct query *query, const struct thread_stops *stops,
			       uint32_t thread)
{
	const struct thread_stop *stop = &stops->threads.items[thread];
	const struct trace *trace = session_trace(query->session);
	const struct tsc_conversion *clock = trace_settings_clock(&trace->settings);
	struct judged_end judged = { { stop->id, stop->cpu_task,
				       clock && stop->ticks ? tsc_to_ns(clock, stop->ticks) : 0,
				       .syscall = -1, .killer = -1, .gap_cause = GAP_CAUSE_COUNT },
				     thread };
	struct thread_end *end = &judged.end;
	size_t entry = frames_kernel_entry(&stop->frames);
	bool is_in_kernel = entry < stop->frames.count;
	struct task task = last_identity(trace, end);
	uint64_t horizon = horizon_of(query, end->time);
	const struct switch_entry *out =
		trace->settings.timed ? find_switch_out(trace, end, is_in_kernel) : NULL;

	out = out && out->time <= horizon ? out : NULL;
	end->has_exited = task.exited <= horizon;
	end->fault = find_handled_fault(stops, stop);
	judged.exit_time = trace->settings.timed ? task.exited : 0;
	judged.was_preempted = out && out->preempted;
	judged.is_born_in_trace = task.forked && !trace->settings.snapshots;
	/* Code that the kernel lacks hides no return to user code. */
	if (stop->absence == ABSENCE_GAP || (stop->absence == ABSENCE_NO_CODE && !is_in_kernel)) {
		end->reason = END_GAP;
		end->gap_cause = stop->gap_cause;
		return judged;
	}
	if (stop->absence == ABSENCE_UNTRACED && !is_in_kernel) {
		end->reason = END_UNTRACED;
		return judged;
	}

	bool has_left_user_code = is_in_kernel || (stop->absence && !stop->follows_branch);
	bool shows_exit = has_frame_of(stop, "do_exit", true);
	struct end_fault fault = { 0 };

	end->is_in_syscall = has_left_user_code && made_syscall(end_frame_of(stop, entry - 1));
	if (end->is_in_syscall)
		end->syscall = syscall_number_after(&trace->graph,
						    last_steps_of(&stops->in_user_code, thread));
	else if (is_in_kernel || stop->was_interrupted)
		fault = examine(stops, stop, entry - 1);
	if (fault.is_proven || (fault.kind && end->has_exited)) {
		end->reason = END_FAULT;
		end->is_inferred = !fault.is_proven;
		end->fault = fault;
	} else if (!end->has_exited) {
		end->reason = reason_if_alive(end, out);
	} else if (is_in_kernel && stops->sees_forced_signals && !shows_exit) {
		end->reason = END_GAP;
	} else if (end->is_in_syscall) {
		judge_exit_in_syscall(end, stop, shows_exit);
	} else {
		/* A thread of which only kernel code is traced may have asked to exit. */
		end->reason = entry > 1 ? END_KILLED : END_EXIT;
		end->is_inferred = entry <= 1 || !shows_exit;
	}
	return judged;
}

/* How surely this thread is the one that ended its process; 0 if it is not. */
static int blame_of(const struct judged_end *judged)
{
	const struct thread_end *end = &judged->end;

	if (!end->has_exited)
		return 0;
	if (end->fault.is_proven || end->reason == END_ABORT)
		return 5;
	if (is_syscall(end, "exit_group"))
		return 4;
	if (end->reason == END_SIGNAL || end->fault.has_handler)
		return 3;
	if (end->reason == END_FAULT)
		return judged->was_preempted ? 1 : 2;
	return 0;
}

/* The thread that ends a process stops the others; but any may have been preempted long before. */
static bool is_more_to_blame(const struct judged_end *a, const struct judged_end *b)
{
	if (blame_of(a) != blame_of(b))
		return blame_of(a) > blame_of(b);
	return a->was_preempted && b->was_preempted ? a->end.time > b->end.time
						    : a->end.time < b->end.time;
}

void judge_process(struct judged_end *ends, size_t count)
{
	const struct judged_end *killer = NULL;
	uint64_t last_run = 0;

	for (size_t i = 0; i < count; i++)
		last_run = MAX(last_run, ends[i].end.time);
	for (struct judged_end *judged = ends; judged < ends + count; judged++) {
		/* An exec ends the other threads, and the process goes on. */
		bool is_outlived = judged->exit_time && judged->end.is_inferred &&
				   add_saturating(judged->exit_time, KILLING_TIME) < last_run;

		if (blame_of(judged) && !is_outlived &&
		    (!killer || is_more_to_blame(judged, killer)))
			killer = judged;
	}
	for (struct judged_end *judged = ends; judged < ends + count; judged++) {
		struct thread_end *end = &judged->end;

		if (judged == killer)
			continue;
		if (end->reason == END_FAULT && end->is_inferred) {
			end->reason = END_KILLED;
			end->fault = (struct end_fault){ 0 };
		}
		if (!killer || !end->has_exited)
			continue;
		/* Whatever signal it was handling, that did not end the process. */
		if (!end->fault.is_proven)
			end->fault = (struct end_fault){ 0 };
		if (end->reason == END_EXIT && end->is_inferred &&
		    judged->exit_time >= killer->end.time)
			end->reason = END_KILLED;
		if (end->reason == END_KILLED) {
			end->killer = killer->end.cpu_task.tid;
			end->is_inferred = killer->end.is_inferred;
		}
	}
}
