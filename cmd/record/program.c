#include "cmd/record/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "base/cleanup.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_OF_SIGNALS = 128 };

struct start_failure {
	int error_number;
	bool is_of_exec;
};

static _Noreturn void become_program(const char *const *words, sigset_t mask, int report)
{
	struct start_failure failure = { 0 };

	/* The exec stops it only if this gets through. */
	sigdelset(&mask, SIGTRAP);
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0) {
		sigprocmask(SIG_SETMASK, &mask, NULL);
		execvp(words[0], (char *const *)words);
		failure.is_of_exec = true;
	}
	failure.error_number = errno;
	if (write(report, &failure, sizeof(failure)) < 0 || !failure.is_of_exec)
		_exit(EXIT_FAILURE);
	_exit(failure.error_number == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static void note_end(struct program *program, int how)
{
	program->is_held = program->is_stopped = false;
	program->has_ended = true;
	program->signal = WIFEXITED(how) ? 0 : WTERMSIG(how);
	program->status = WIFEXITED(how) ? WEXITSTATUS(how) : STATUS_OF_SIGNALS + WTERMSIG(how);
}

/* Passes other signals on. False if it has ended instead. */
static bool wait_for_trap(struct program *program)
{
	int how = 0;

	while (waitpid(program->pid, &how, 0) > 0 && WIFSTOPPED(how)) {
		if (WSTOPSIG(how) == SIGTRAP)
			return program->is_held = true;
		ptrace(PTRACE_CONT, program->pid, NULL, (long)WSTOPSIG(how));
	}
	note_end(program, how);
	return false;
}

bool program_start(struct program *program, const char *const *words, const sigset_t *mask,
		   struct error *err)
{
	struct start_failure failure;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "cannot start %s", words[0]);

	AUTO_CLOSE int report = ends[0];
	pid_t pid = fork();

	if (!pid)
		become_program(words, *mask, ends[1]);
	close(ends[1]);
	if (pid < 0)
		return error_errno(err, "cannot start %s", words[0]);
	program->pid = pid;
	if (wait_for_trap(program)) {
		ptrace(PTRACE_SETOPTIONS, pid, NULL, (long)PTRACE_O_EXITKILL);
		ptrace(PTRACE_SETSIGMASK, pid, sizeof(uint64_t), mask);
		return true;
	}
	if (read(report, &failure, sizeof(failure)) != sizeof(failure))
		return error_set(err, ERROR_SYSTEM, "%s ended before it began", words[0]);
	errno = failure.error_number;
	if (failure.is_of_exec)
		return error_errno(err, "cannot run %s", words[0]);
	error_format_errno(err, "cannot hold %s with ptrace until perf is ready", words[0]);
	return error_hint(err, "start it yourself, and give its id to -p");
}

#ifdef __x86_64__

/* 0 if it has no dynamic linker, or is of 32 bits. */
static uint64_t entry_after_linker(pid_t pid)
{
	Elf64_auxv_t values[64] = { 0 };
	uint64_t entry = 0, linker = 0;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/auxv", pid);

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read(fd, values, sizeof(values)) < 0)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		entry = values[i].a_type == AT_ENTRY ? values[i].a_un.a_val : entry;
		linker = values[i].a_type == AT_BASE ? values[i].a_un.a_val : linker;
	}
	return linker ? entry : 0;
}

bool program_load_libraries(struct program *program, struct error *err)
{
	enum { INT3 = 0xcc };
	uint64_t entry = entry_after_linker(program->pid);
	struct user_regs_struct registers;
	pid_t pid = program->pid;

	if (!entry)
		return true;

	long code = ptrace(PTRACE_PEEKTEXT, pid, entry, NULL);

	if (ptrace(PTRACE_POKETEXT, pid, entry, (code & ~0xffL) | INT3) < 0 ||
	    ptrace(PTRACE_CONT, pid, NULL, NULL) < 0)
		return error_errno(err, "cannot run the program to its entry");
	if (!wait_for_trap(program))
		return error_set(err, ERROR_SYSTEM,
				 "the program ended while its libraries were loaded");
	if (ptrace(PTRACE_GETREGS, pid, NULL, &registers) < 0 || registers.rip-- != entry + 1 ||
	    ptrace(PTRACE_SETREGS, pid, NULL, &registers) < 0 ||
	    ptrace(PTRACE_POKETEXT, pid, entry, code) < 0)
		return error_set(
			err, ERROR_SYSTEM,
			"the program did not come to its entry; start it yourself, and give its id to -p");
	return true;
}

#else

/* Only a trigger needs this, and no other processor has Intel PT. */
bool program_load_libraries(struct program *program, struct error *err)
{
	return true;
}

#endif

void program_release(struct program *program)
{
	if (program->is_held)
		ptrace(PTRACE_DETACH, program->pid, NULL, NULL);
	program->is_held = false;
}

void program_poll(struct program *program)
{
	int how;

	if (!program->pid || program->has_ended ||
	    waitpid(program->pid, &how, WNOHANG | WUNTRACED | WCONTINUED) <= 0)
		return;
	program->is_stopped = WIFSTOPPED(how);
	program->signal = program->is_stopped ? WSTOPSIG(how) : 0;
	if (WIFEXITED(how) || WIFSIGNALED(how))
		note_end(program, how);
}

void program_deinit(struct program *program)
{
	if (!program->is_held)
		return;
	kill(program->pid, SIGKILL);
	waitpid(program->pid, NULL, 0);
}
