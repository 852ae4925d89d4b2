/* Nothing here allocates, and all of it is safe in a signal handler. */
#include "cmd/emergency.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/lines.h"
#include "cmd/command.h"
#include "cmd/output/terminal.h"

static struct iovec piece(const char *words)
{
	return (struct iovec){ (char *)words, strlen(words) };
}

/* A signal handler has no other way to learn these. */
static struct error *_Atomic message_place;
static const struct terminal_remedy *_Atomic terminal_remedy;

/* After Ctrl-Z the terminal is the shell's, and to touch it would stop us again. */
static void restore_terminal(void)
{
	const struct terminal_remedy *remedy = terminal_remedy;
	pid_t owner = tcgetpgrp(STDOUT_FILENO);

	if (remedy && (owner < 0 || owner == getpgrp()) &&
	    write(STDOUT_FILENO, remedy->sequence, strlen(remedy->sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSAFLUSH, &remedy->modes);
}

static void clean_up_and_die(int signal_number)
{
	staged_file_remove_pending();
	restore_terminal();
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

void emergency_restore_terminal(const struct terminal_remedy *remedy)
{
	static const int fatal[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU };

	terminal_remedy = remedy;
	for (size_t i = 0; remedy && i < ARRAY_SIZE(fatal); i++) {
		struct sigaction before;

		if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(fatal[i], &(struct sigaction){ .sa_handler = clean_up_and_die },
				  NULL);
	}
}

void emergency_leave_message_in(struct error *place)
{
	message_place = place;
}

static _Noreturn void give_up(const char *subject, const char *reason)
{
	static atomic_flag is_giving_up = ATOMIC_FLAG_INIT;

	while (atomic_flag_test_and_set(&is_giving_up))
		pause();
	staged_file_remove_pending();
	if (message_place) {
		char *message = message_place->message;

		strncat(message, subject, sizeof(message_place->message) / 2);
		strncat(message, reason, sizeof(message_place->message) / 2 - 1);
		_exit(STATUS_NO_RESULT);
	}
	restore_terminal();

	/* A progress bar may be on this line. */
	const struct iovec line[] = {
		piece(terminal_is_capable(STDERR_FILENO) ? TERMINAL_ERASE_LINE : ""),
		piece("ptdecode: "), piece(subject), piece(reason), piece("\n")
	};

	while (writev(STDERR_FILENO, line, ARRAY_SIZE(line)) < 0 && errno == EINTR)
		continue;
	_exit(STATUS_NO_RESULT);
}

void emergency_exit_out_of_memory(void)
{
	give_up("out of memory", "; allow more (ulimit -v), or use fewer workers (-j)");
}

void emergency_exit_if_exhausted(int error_number)
{
	if (error_number == ENOMEM)
		emergency_exit_out_of_memory();
	if (error_number == EMFILE || error_number == ENFILE)
		give_up("too many open files",
			"; allow more (ulimit -n), or use fewer workers (-j)");
}

/* Control characters become question marks. */
static bool read_line(int fd, char *line, size_t size)
{
	size_t length = 0;
	char c = 0;

	while (read(fd, &c, 1) == 1 && c != '\n')
		if (length + 1 < size)
			line[length++] = c >= ' ' && c <= '~' ? c : '?';
	line[length] = '\0';
	return c == '\n';
}

/* Whether a line of /proc/self/maps, which starts with START-END, is about this address. */
static bool covers(const char *line, uintptr_t address)
{
	const char *dash = line + strcspn(line, "-");
	uint64_t start, end;

	return *dash &&
	       word_to_hex((struct bytes){ (const uint8_t *)line, (size_t)(dash - line) },
			   &start) &&
	       word_to_hex((struct bytes){ (const uint8_t *)dash + 1, strcspn(dash + 1, " ") },
			   &end) &&
	       address >= start && address < end;
}

static void on_bus_error(int signal_number, siginfo_t *info, void *context)
{
	int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	const char *path = NULL;
	char line[PATH_MAX];

	if (info->si_code != BUS_ADRERR) {
		signal(signal_number, SIG_DFL);
		raise(signal_number);
		return;
	}
	while (!path && read_line(maps, line, sizeof(line)))
		if (covers(line, (uintptr_t)info->si_addr))
			path = strchr(line, '/');
	give_up(path ? path : "an input file",
		": was cut short while it was being read, or its disk failed; try again when "
		"nothing is writing it");
}

void emergency_watch_mapped_files(void)
{
	sigaction(SIGBUS,
		  &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
		  NULL);
}
