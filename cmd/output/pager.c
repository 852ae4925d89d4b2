#include "cmd/output/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "base/cleanup.h"

/*
 * The shell must outlast Ctrl-C, since it is what we wait for. less is to keep colours and the
 * screen's contents. If the pager is missing, the output is still shown.
 */
static const char pager_script[] = "trap : INT; export LESS=\"${LESS-FRX}\"; set -- ${PAGER-less};"
				   "command -v \"$1\" >/dev/null || exec cat;"
				   "eval \"${PAGER-less}\"";

static bool spawn(pid_t *pid, int input)
{
	const char *const arguments[] = { "sh", "-c", pager_script, NULL };
	posix_spawn_file_actions_t actions;

	if (posix_spawn_file_actions_init(&actions) != 0)
		return false;

	bool started =
		posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
		posix_spawn(pid, "/bin/sh", &actions, NULL, (char *const *)arguments, environ) == 0;

	posix_spawn_file_actions_destroy(&actions);
	return started;
}

bool pager_start(struct pager *pager)
{
	const char *choice = getenv("PAGER");
	int ends[2];
	pid_t pid;

	if ((choice && (!*choice || strcmp(choice, "cat") == 0)) || pipe2(ends, O_CLOEXEC) != 0)
		return false;

	AUTO_CLOSE int reading_end = ends[0];

	if (!spawn(&pid, reading_end)) {
		close(ends[1]);
		return false;
	}
	*pager = (struct pager){
		.pid = pid,
		.fd = ends[1],
		.saved_stderr =
			isatty(STDERR_FILENO) ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) : -1,
		.saved_interrupt = signal(SIGINT, SIG_IGN),
	};
	if (pager->saved_stderr >= 0)
		dup2(pager->fd, STDERR_FILENO);
	return true;
}

void pager_wait(struct pager *pager)
{
	if (!pager->pid)
		return;
	if (pager->saved_stderr >= 0) {
		dup2(pager->saved_stderr, STDERR_FILENO);
		close(pager->saved_stderr);
	}
	close(pager->fd);
	while (waitpid(pager->pid, NULL, 0) < 0 && errno == EINTR) {
	}
	signal(SIGINT, pager->saved_interrupt);
	pager->pid = 0;
}
