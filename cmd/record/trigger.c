#include "cmd/record/trigger.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "cmd/record/perf_child.h"
#include "decoder/query/entries.h"

static bool record_mappings(pid_t pid, const struct host *host, const char *path, struct error *err)
{
	static const char *const arguments[] = { "perf", "record", "--event=dummy:u",
						 "--mmap-pages=1", "--no-buildid" };
	AUTO(plan_deinit) struct plan plan = { 0 };
	AUTO(perf_child_deinit) struct perf_child perf = NO_PERF_CHILD;

	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		plan_add(&plan, "%s", arguments[i]);
	return perf_child_start(&perf, host, &plan, pid, path, err) && perf_child_stop(&perf, err);
}

bool trigger_find(struct trigger_entries *entries, const char *name, pid_t pid,
		  const struct host *host, const struct recording_options *options,
		  struct error *err)
{
	AUTO_CLOSE int file = memfd_create("mappings", MFD_CLOEXEC);
	struct recording_options of_mappings = *options;
	struct output quiet = { .quiet = true };
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), file);
	if (file < 0)
		return error_errno(err, "cannot make a temporary file");
	if (!record_mappings(pid, host, path, err))
		return false;
	of_mappings.input.files = (struct string_list){ (const char *[]){ path }, 1 };

	AUTO(recording_deinit) struct recording recording;

	return (recording_init(&recording, &of_mappings, &quiet, err) &&
		query_find_entries(&recording.query, name, entries->addresses, MOST_TRIGGER_ENTRIES,
				   &entries->count, err)) ||
	       error_wrap(err, "--trigger");
}
