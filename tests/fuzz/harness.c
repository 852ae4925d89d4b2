#include "tests/fuzz/harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "base/utf8.h"
#include "cmd/command.h"
#include "decoder/format/report/saved/parse.h"

extern const struct command report_command, script_command, annotate_command, latency_command,
	tail_command, mem_command, export_command, diff_command, merge_command, info_command,
	check_command, dump_command, pack_command;

static const struct command *const commands[] = {
	&report_command, &script_command, &annotate_command, &latency_command, &tail_command,
	&mem_command,	 &export_command, &diff_command,     &merge_command,   &info_command,
	&check_command,	 &dump_command,	  &pack_command,
};

static char scratch_path[PATH_MAX];
static int scratch = -1;
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

static void remove_scratch_folder(void)
{
	if (getpid() == scratch_owner)
		nftw(scratch_path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* A batch decodes in a child, and would pass off its crash as a file that cannot be read. */
static void require_sound_exit(int signal, siginfo_t *child, void *context)
{
	require(child->si_code == CLD_EXITED && child->si_status == 0);
}

void enter_scratch_folder(void)
{
	if (scratch >= 0)
		return;
	snprintf(scratch_path, sizeof(scratch_path), "%s/fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	require(mkdtemp(scratch_path) && chdir(scratch_path) == 0 && mkdir("tmp", 0700) == 0);
	require((scratch = open(".", O_PATH | O_CLOEXEC)) >= 0);
	scratch_owner = getpid();
	atexit(remove_scratch_folder);
	sigaction(SIGCHLD,
		  &(struct sigaction){ .sa_sigaction = require_sound_exit,
				       .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP },
		  NULL);
}

void write_scratch_file(const char *name, struct bytes bytes)
{
	enter_scratch_folder();

	AUTO_CLOSE int fd = openat(scratch, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	require(fd >= 0 && write(fd, bytes.data, bytes.size) == (ssize_t)bytes.size &&
		ftruncate(fd, (off_t)bytes.size) == 0);
}

static bool is_harmless(struct bytes text)
{
	for (size_t at = 0, length; at < text.size; at += length) {
		uint32_t c;

		length = utf8_decode(text.data + at, text.size - at, &c);
		if (!length || (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c < 0xa0))
			return false;
	}
	return true;
}

bool is_json(struct bytes text)
{
	struct error err;
	AUTO(json_put) struct json_object *values = json_parse(text, &err);

	return values || strstr(err.message, "deep"); /* a call tree may pass the reader's limit */
}

static bool is_csv(struct bytes text)
{
	size_t commas = 0, expected = SIZE_MAX;
	bool is_quoted = false;

	for (size_t i = 0; i < text.size; i++) {
		is_quoted ^= text.data[i] == '"';
		commas += text.data[i] == ',' && !is_quoted;
		if (text.data[i] != '\n')
			continue;
		if (is_quoted || (expected != SIZE_MAX && commas != expected))
			return false;
		expected = commas;
		commas = 0;
	}
	return true;
}

static void check_output(const char *line, struct bytes output)
{
	bool is_binary = strstr(line, "pack ") || strstr(line, "pprof") || strstr(line, "perfetto");

	require(is_binary || is_harmless(output));
	require(!(strstr(line, "--json") || strstr(line, "chrome")) || is_json(output));
	require(!strstr(line, "--csv") || is_csv(output));
}

static const struct command *command_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (strcmp(name, commands[i]->name) == 0)
			return commands[i];
	abort();
}

static enum exit_status run_words(char *line)
{
	char *words[32] = { 0 };

	for (size_t i = 0; line && i < ARRAY_SIZE(words) - 1; i++)
		words[i] = strsep(&line, " ");
	return command_main(command_named(words[0]), words + 1);
}

/* Standard output becomes a file in memory. */
static void begin_capture(void)
{
	static bool has_begun;

	if (!has_begun) {
		AUTO_CLOSE int fd = memfd_create("output", 0);

		has_begun = true;
		require(dup2(fd, STDOUT_FILENO) >= 0);
	}
	require(lseek(STDOUT_FILENO, 0, SEEK_SET) == 0);
}

static struct bytes captured(void)
{
	static struct text output;
	off_t size = lseek(STDOUT_FILENO, 0, SEEK_CUR);

	require(size >= 0 && text_reserve(&output, size) &&
		pread(STDOUT_FILENO, output.data, size, 0) == size);
	return (struct bytes){ (const uint8_t *)output.data, size };
}

struct bytes run_command(const char *format, ...)
{
	char line[3 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	fprintf(stderr, "ptdecode %s\n", line);
	begin_capture();

	AUTO_FREE char *words = strdup(line);
	enum exit_status status = run_words(words);
	struct bytes output = captured();

	require(status != STATUS_USAGE);
	check_output(line, output);
	return status == STATUS_NO_RESULT ? (struct bytes){ 0 } : output;
}
