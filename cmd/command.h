/*
 * What a command is. Each lives in a file of its own, as `const struct command NAME_command`, and
 * has a row in main.c. The frame parses its options, gives it -o, --quiet, --no-pager, --help
 * and --strict, opens and closes its output, and prints its error.
 */
#pragma once

#include "base/options/parser.h"
#include "cmd/output/output.h"

enum exit_status {
	STATUS_OK = 0, /* a result, with any gaps stated */
	STATUS_NO_RESULT = 1,
	STATUS_USAGE = 2,
	STATUS_GATE_FAILED = 3, /* a result that fails a gate that was asked for */
};

static inline enum exit_status status_of(bool has_result)
{
	return has_result ? STATUS_OK : STATUS_NO_RESULT;
}

enum { MOST_OPTION_GROUPS = 16 };

struct command {
	const char *name;
	const char *summary;  /* a few words in lower case */
	const char *operands; /* "[FILE]" */
	const char *examples; /* whole lines, indented by two spaces */
	bool only_describes;  /* a file, without decoding it; so it has no --strict */
	/* Standard output, the signals and the status are then the program's, and `out` has only
	 * `quiet`. */
	bool runs_program;
	size_t settings_size;
	struct option_use options[MOST_OPTION_GROUPS];
	/*
	 * With STATUS_NO_RESULT or STATUS_USAGE, a message in `err` is printed and no -o file is
	 * made. A command that has given its reasons itself and wants its output kept leaves `err`
	 * empty. A failure to write is the frame's to report: the command only needs to stop.
	 */
	enum exit_status (*run)(const void *settings, struct output *out, struct error *err);
};

/* `arguments` are those after the command's name, ended by NULL. */
enum exit_status command_main(const struct command *command, char *const *arguments);
