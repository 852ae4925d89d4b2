#include "cmd/record/perf_child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/text.h"

/*
 * In perf, which reads commands from the first and replies on it. It gets our end of that socket
 * too, since perf 6.1 abandons its file if the socket is closed.
 */
enum { CONTROL_FD = 3, OUR_END_FD = 4 };

static void wait_for_end(struct perf_child *perf, int flags)
{
	int how;

	if (!perf->pid || waitpid(perf->pid, &how, flags) <= 0)
		return;
	perf->pid = 0;
	perf->signal = WIFSIGNALED(how) ? WTERMSIG(how) : 0;
	/* If the target ends first, perf ends its workload, and then itself by the same signal. */
	perf->has_failed = WIFEXITED(how) ? WEXITSTATUS(how) : perf->signal != SIGTERM;
}

/* perf replies once its main loop has come round. False if it has ended. */
static bool command(struct perf_child *perf, const char *line)
{
	enum { PATIENCE_MS = 50 };
	char reply[16];

	if (send(perf->control, line, strlen(line), MSG_NOSIGNAL) < 0)
		return false;
	/* Its workload may outlive it, and keep the socket open. */
	while (perf->pid && poll(&(struct pollfd){ perf->control, POLLIN }, 1, PATIENCE_MS) <= 0)
		wait_for_end(perf, WNOHANG);
	return perf->pid && read(perf->control, reply, sizeof(reply)) > 0;
}

/* In a process group of its own, the keys of the terminal reach only us and the program. */
static int spawn(struct perf_child *perf, const char *path, char *const *arguments, int input,
		 int control)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t none, all;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, perf->log, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&files, perf->log, STDERR_FILENO);
	/* The three files that were opened before the socket keep it off these numbers. */
	posix_spawn_file_actions_adddup2(&files, control, CONTROL_FD);
	posix_spawn_file_actions_adddup2(&files, perf->control, OUR_END_FD);

	int error_number = posix_spawn(&perf->pid, path, &files, &attributes, arguments, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	return error_number;
}

static bool launch(struct perf_child *perf, const char *path, char *const *arguments,
		   struct error *err)
{
	int lifetime[2] = { -1, -1 }, control[2] = { -1, -1 };
	bool has_files = (perf->log = memfd_create("perf's messages", MFD_CLOEXEC)) >= 0 &&
			 pipe2(lifetime, O_CLOEXEC) == 0 &&
			 socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, control) == 0;
	AUTO_CLOSE int its_input = lifetime[0], its_control = control[1];

	perf->lifetime = lifetime[1];
	perf->control = control[0];
	if (has_files && !(errno = spawn(perf, path, arguments, its_input, its_control)))
		return true;
	perf->pid = 0;
	return error_errno(err, "cannot run %s", path);
}

/* On one line, without the usage and the general advice that perf adds. */
static bool explain_failure(const struct perf_child *perf, struct error *err)
{
	AUTO(text_deinit) struct text words = { 0 };
	char log[400] = "", *rest = log;

	if (perf->signal)
		return error_set(err, ERROR_SYSTEM, "perf was ended by a signal: %s",
				 strsignal(perf->signal));

	char *advice = pread(perf->log, log, sizeof(log) - 1, 0) > 0
			       ? strstr(log, "Usage:") ?: strstr(log, "Consider adjusting")
			       : NULL;

	if (advice)
		*advice = '\0';
	for (const char *word; (word = strtok_r(rest, " \t\n", &rest));)
		text_printf(&words, " %s", word);
	error_format(err, ERROR_SYSTEM, "perf failed:%s",
		     words.length ? text_string(&words) : " it gave no reason");
	if (strstr(text_string(&words), "control"))
		return error_hint(err, "this needs perf 5.12 or later");
	if (strstr(text_string(&words), "failed to open"))
		return error_hint(err, "name another place with -o");
	if (strstr(text_string(&words), "Access to performance") ||
	    strstr(text_string(&words), "perf_event_paranoid") ||
	    strstr(text_string(&words), "ermission"))
		return error_hint(err,
				  "run this with sudo; in a container, add the capability PERFMON");
	return error_hint(err, "--dry-run shows its options");
}

bool perf_child_start(struct perf_child *perf, const struct host *host, struct plan *plan,
		      pid_t target, const char *output, struct error *err)
{
	plan_add(plan, "--output=%s", output);
	plan_add(plan, "--pid=%d", target);
	plan_add(plan, "--control=fd:%d,%d", CONTROL_FD, CONTROL_FD);
	plan_add(plan, "--");
	plan_add(plan, "cat");
	if (plan->failed || !vector_push(&plan->arguments, NULL))
		return error_no_memory(err);
	if (!launch(perf, host->perf, (char *const *)plan->arguments.items, err))
		return false;
	/* Whatever its status: the file may still be an earlier recording. */
	return command(perf, "ping\n") ||
	       (perf_child_stop(perf, err) && explain_failure(perf, err));
}

/* The signal stops the ring at once. perf copies it between the two replies, at the latest. */
void perf_child_take_snapshot(struct perf_child *perf)
{
	if (perf->pid && kill(perf->pid, SIGUSR2) == 0 && command(perf, "ping\n"))
		command(perf, "ping\n");
}

void perf_child_disable(struct perf_child *perf)
{
	if (perf->pid)
		command(perf, "disable\n");
}

void perf_child_poll(struct perf_child *perf)
{
	wait_for_end(perf, WNOHANG);
}

bool perf_child_stop(struct perf_child *perf, struct error *err)
{
	cleanup_close(&perf->lifetime);
	perf->lifetime = -1;
	wait_for_end(perf, 0);
	return !perf->has_failed || explain_failure(perf, err);
}

void perf_child_deinit(struct perf_child *perf)
{
	cleanup_close(&perf->lifetime);
	wait_for_end(perf, 0);
	cleanup_close(&perf->control);
	cleanup_close(&perf->log);
}
