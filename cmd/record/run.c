#include "cmd/record/run.h"

#include <errno.h>
#include <inttypes.h>

#include "base/cleanup.h"
#include "base/monotonic.h"
#include "cmd/record/breakpoints.h"
#include "cmd/record/perf_child.h"
#include "cmd/record/trigger.h"

static void await_signals(struct run *run, const int *numbers)
{
	/* Under nohup, for one, a signal is meant to stay ignored. */
	for (struct sigaction action; *numbers; numbers++)
		if (sigaction(*numbers, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&run->awaited, *numbers);
}

static void block_signals(struct run *run, bool has_program)
{
	sigemptyset(&run->awaited);
	sigaddset(&run->awaited, SIGCHLD);
	sigaddset(&run->awaited, SIGIO);
	await_signals(run, (const int[]){ SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, 0 });
	/* We stop only when the program does, which may first put the terminal in order. */
	if (has_program)
		await_signals(run, (const int[]){ SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGALRM,
						  SIGABRT, SIGWINCH, 0 });
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &run->awaited, &run->usual_mask);
}

static void raise_although_blocked(int number)
{
	sigset_t only, before;

	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

/*
 * The shell watches us, and not the program. Within a script nobody would continue us, unless the
 * whole job is being stopped.
 */
static void stop_with_program(struct run *run, int number)
{
	struct program *program = &run->program;

	if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGCONT)
		run->is_asked_to_stop = number != SIGCONT;
	if (number == SIGCONT || !program->is_stopped ||
	    !(run->is_asked_to_stop || getpgrp() == getpid()))
		return;

	/* A program that is a shell has taken the terminal for a group of its own. */
	bool had_terminal = tcgetpgrp(STDIN_FILENO) == program->pid;

	program->is_stopped = false;
	raise_although_blocked(program->signal == SIGSTOP ? SIGTSTP : program->signal);
	if (had_terminal && tcgetpgrp(STDIN_FILENO) == getpgrp())
		tcsetpgrp(STDIN_FILENO, program->pid);
}

/* 0 once `deadline` has come. What another process has sent to us is passed on to the program. */
static int next_signal(struct run *run, uint64_t deadline)
{
	for (uint64_t time; (time = monotonic_ns()) < deadline;) {
		uint64_t left = MIN(deadline - time, INT32_MAX * NS_PER_SECOND);
		siginfo_t info;
		int number = sigtimedwait(&run->awaited, &info,
					  &(struct timespec){ (time_t)(left / NS_PER_SECOND),
							      (long)(left % NS_PER_SECOND) });

		if (number < 0)
			continue;
		program_poll(&run->program);
		if (info.si_code <= SI_USER && run->program.pid && !run->program.has_ended &&
		    info.si_pid != run->program.pid)
			kill(run->program.pid, number);
		stop_with_program(run, number);
		return number;
	}
	return 0;
}

static bool start_program(struct run *run, const struct record_settings *settings,
			  const struct plan *plan, struct error *err)
{
	/* A jitdump must have the times of the trace. */
	if (plan->is_traced)
		setenv("JITDUMP_USE_ARCH_TIMESTAMP", "1", false);
	return program_start(&run->program, settings->words.items, &run->usual_mask, err) &&
	       (!settings->request.trigger || program_load_libraries(&run->program, err));
}

static bool set_trigger(struct breakpoints *breakpoints, pid_t pid,
			const struct record_settings *settings, const struct host *host,
			struct plan *plan, struct error *err)
{
	struct trigger_entries entries;

	if (!trigger_find(&entries, settings->request.trigger, pid, host, &settings->recording,
			  err))
		return false;
	for (size_t i = 0; i < entries.count; i++) {
		plan_add(plan, "--event=mem:%#" PRIx64 ":x:u", entries.addresses[i]);
		if (!breakpoints_add(breakpoints, pid, entries.addresses[i], err))
			return false;
	}
	return true;
}

/* Whether a call has come since the last that we heard of. */
static bool take_call(void)
{
	sigset_t calls;

	sigemptyset(&calls);
	sigaddset(&calls, SIGIO);
	return sigtimedwait(&calls, NULL, &(struct timespec){ 0 }) > 0;
}

/* A program may survive these, and is then recorded further, unless its last moments are wanted. */
static bool ends_recording(int number, const struct run *run,
			   const struct record_settings *settings)
{
	return (number == SIGINT || number == SIGQUIT || number == SIGTERM || number == SIGHUP) &&
	       (!run->program.pid || settings->request.last);
}

static void follow(struct run *run, struct perf_child *perf, const struct record_settings *settings)
{
	uint64_t deadline = settings->duration ? add_saturating(monotonic_ns(), settings->duration)
					       : UINT64_MAX;

	while (perf->pid && !run->program.has_ended) {
		int number = next_signal(run, deadline);

		if (!number || ends_recording(number, run, settings))
			return;
		if (number == SIGIO && settings->request.trigger) {
			if (++run->snapshots == settings->snapshots)
				return;
			perf_child_take_snapshot(perf);
		}
		perf_child_poll(perf);
	}
}

bool run_record(struct run *run, const struct record_settings *settings, const struct host *host,
		struct plan *plan, const char *path, struct error *err)
{
	AUTO(perf_child_deinit) struct perf_child perf = NO_PERF_CHILD;
	AUTO(breakpoints_deinit) struct breakpoints breakpoints = { 0 };

	*run = (struct run){ 0 };
	block_signals(run, settings->words.count);
	if (settings->words.count && !start_program(run, settings, plan, err))
		return false;

	pid_t pid = run->program.pid ?: (pid_t)settings->pid;

	if (kill(pid, 0) < 0)
		return error_set(err, ERROR_SYSTEM, "cannot record process %d: %s", pid,
				 errno == ESRCH ? "there is none"
						: "it is another user's, so use sudo");
	if ((settings->request.trigger &&
	     !set_trigger(&breakpoints, pid, settings, host, plan, err)) ||
	    !perf_child_start(&perf, host, plan, pid, path, err))
		return kill(pid, 0) < 0 &&
		       error_set(err, ERROR_SYSTEM, "process %d ended before perf was ready", pid);
	run->has_recorded = true;
	take_call(); /* perf was not ready for it */
	program_release(&run->program);
	follow(run, &perf, settings);
	/* perf takes the last snapshot as it ends, which it also does by itself with the program.
	 */
	perf_child_disable(&perf);
	run->snapshots += take_call();
	breakpoints_deinit(&breakpoints);
	return perf_child_stop(&perf, err) ||
	       error_hint(err, "what it recorded until then is in %s", path);
}

void run_allow_signals(struct run *run)
{
	program_poll(&run->program);
	if (run->program.pid && !run->program.has_ended)
		return;
	/* Such as the Ctrl-C that has ended the program. */
	while (sigtimedwait(&run->awaited, NULL, &(struct timespec){ 0 }) > 0)
		continue;
	sigprocmask(SIG_SETMASK, &run->usual_mask, NULL);
}

void run_wait_for_program(struct run *run)
{
	program_poll(&run->program);
	while (run->program.pid && !run->program.has_ended && !run->program.is_held)
		next_signal(run, UINT64_MAX);
	if (run->program.has_ended && run->program.signal == SIGINT) {
		signal(SIGINT, SIG_DFL);
		raise_although_blocked(SIGINT);
	}
}

void run_deinit(struct run *run)
{
	program_deinit(&run->program);
}
