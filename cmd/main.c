/* Finds the command that the first argument names, or prints the overview or the version. */
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "base/options/suggest.h"
#include "base/reserve.h"
#include "base/version.h"
#include "cmd/command.h"
#include "cmd/emergency.h"
#include "cmd/output/message.h"

/* In the order of the help. ROW(info) stands for `info_command`, which cmd/info.c defines. */
/* clang-format off */
#define COMMANDS(ROW) \
	ROW(record) ROW(report) ROW(browse) ROW(view) ROW(script) ROW(annotate) ROW(latency) \
	ROW(tail) ROW(mem) ROW(export) ROW(diff) ROW(merge) ROW(info) ROW(check) ROW(dump) \
	ROW(pack)
/* clang-format on */

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,

COMMANDS(DECLARE)

static const struct command *const commands[] = { COMMANDS(ADDRESS) NULL };

static enum exit_status print(void (*add_text)(struct text *text))
{
	struct output out;
	struct error err;

	if (output_init(&out, &(struct output_options){ .no_pager = true }, &err)) {
		add_text(&out.text);
		if (output_finish(&out, &err))
			return STATUS_OK;
	}
	message_print("%s", error_text(&err).text);
	return STATUS_NO_RESULT;
}

static void add_version(struct text *text)
{
	text_add(text, "ptdecode " PTDECODE_VERSION "\n");
}

static void add_overview(struct text *text)
{
	text_add(text, "ptdecode decodes Linux perf recordings: Intel PT, LBR, PEBS and AMD IBS.\n"
		       "\n"
		       "Usage: ptdecode COMMAND [OPTIONS] [FILE]\n"
		       "\n"
		       "Commands:\n");
	for (size_t i = 0; commands[i]; i++)
		text_printf(text, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
	text_add(text, "\n"
		       "Examples:\n"
		       "  ptdecode record -- ./app               record it, with perf\n"
		       "  ptdecode info                          see what perf.data holds\n"
		       "  ptdecode report                        see where the instructions went\n"
		       "\n"
		       "More in 'ptdecode help COMMAND' and 'man ptdecode'.\n");
}

static enum exit_status run_command(const char *name, char *const *arguments)
{
	struct suggestion suggestion = suggestion_for(name, strlen(name));

	for (size_t i = 0; commands[i]; i++) {
		if (strcmp(name, commands[i]->name) == 0)
			return command_main(commands[i], arguments);
		suggestion_consider(&suggestion, commands[i]->name);
	}
	suggestion_consider(&suggestion, "help");
	suggestion_consider(&suggestion, "--help");
	suggestion_consider(&suggestion, "--version");
	if (suggestion.best)
		message_print("unknown command '%s'; did you mean '%s'?", name, suggestion.best);
	else if (name[0] == '-')
		message_print("the command comes before %s; 'ptdecode --help' lists them", name);
	else if (strpbrk(name, "./"))
		message_print("a command comes before the file, as in 'ptdecode report %s'", name);
	else
		message_print("unknown command '%s'; 'ptdecode --help' lists them", name);
	return STATUS_USAGE;
}

static bool asks_for_help(const char *word)
{
	return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static enum exit_status dispatch(int argc, char **argv)
{
	char help_option[] = "--help";

	if (argc < 2) {
		message_print("no command given; 'ptdecode --help' lists them");
		return STATUS_USAGE;
	}
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "version") == 0)
		return print(add_version);
	if (!asks_for_help(argv[1]))
		return run_command(argv[1], argv + 2);
	if (argc == 2 || asks_for_help(argv[2]))
		return print(add_overview);
	return run_command(argv[2], (char *[]){ help_option, NULL });
}

/* Or else a file would get the number, and warnings would go into it. Using them still fails. */
static void occupy_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	/* Under `ulimit -v`: each further arena would reserve 64 MiB of address space. */
	if (reserve_is_limited())
		mallopt(M_ARENA_MAX, 1);
	occupy_closed_streams();
	emergency_watch_mapped_files();
	return (int)dispatch(argc, argv);
}
