/*
 * Any bytes as a recording, given to a command. The last byte chooses which. The code of the seeds
 * is in the build-id cache that FUZZ_CACHE names.
 */
#include <stdio.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "cmd/command.h"
#include "tests/fuzz/target.h"

extern const struct command report_command, script_command, dump_command, info_command;

static const struct {
	const struct command *command;
	bool decodes;
	const char *options[4];
} runs[] = {
	{ &report_command, true, { "--json", "--sort=cpu,comm,tid,dso,symbol" } },
	{ &report_command, true, { "--chunk-size=1" } },
	{ &script_command, true, { "--itrace=i1ibxwpoIeg4l4" } },
	{ &script_command, true, { "--json" } },
	{ &dump_command },
	{ &info_command },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("recording", MFD_CLOEXEC);
	char *cache = getenv("FUZZ_CACHE");
	char path[32];

	if (!size)
		return 0;
	require(fd >= 0 && write(fd, data, size - 1) == (ssize_t)size - 1);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	size_t choice = data[size - 1] % ARRAY_SIZE(runs);
	const char *arguments[16] = { path, "--quiet", "--output=/dev/null" };
	size_t count = 3;

	for (const char *const *option = runs[choice].options; *option; option++)
		arguments[count++] = *option;
	if (runs[choice].decodes)
		arguments[count++] = "-j1";
	if (runs[choice].decodes && cache) {
		arguments[count++] = "--buildid-dir";
		arguments[count++] = cache;
	}
	require(command_main(runs[choice].command, (char *const *)arguments) <= STATUS_NO_RESULT);
	return 0;
}
