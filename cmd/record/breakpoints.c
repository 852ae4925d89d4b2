#include "cmd/record/breakpoints.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/cleanup.h"

static int open_breakpoint(uint64_t address, pid_t tid)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
		.sample_period = 1,
		.inherit = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool watch_thread(struct breakpoints *breakpoints, pid_t tid, uint64_t address,
			 struct error *err)
{
	if (!vector_reserve(breakpoints, 1))
		return error_no_memory(err);

	int fd = open_breakpoint(address, tid);

	if (fd < 0 && errno == ESRCH)
		return true;
	if (fd >= 0) {
		breakpoints->items[breakpoints->count++] = fd;
		if (fcntl(fd, F_SETOWN, getpid()) == 0 && fcntl(fd, F_SETFL, O_ASYNC) == 0)
			return true;
	}

	bool are_taken = errno == ENOSPC;

	error_format_errno(err, "cannot set a breakpoint in thread %d", tid);
	return error_hint(err, "%s",
			  are_taken ? "a debugger may be using them all" : "run this with sudo");
}

bool breakpoints_add(struct breakpoints *breakpoints, pid_t pid, uint64_t address,
		     struct error *err)
{
	struct rlimit files;
	char path[64];
	bool is_set = true;

	/* Each thread takes a descriptor. A program that we have started keeps its own limit. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	snprintf(path, sizeof(path), "/proc/%d/task", pid);

	DIR *threads = opendir(path);

	if (!threads)
		return error_errno(err, "cannot list the threads of process %d", pid);
	for (const struct dirent *entry; is_set && (entry = readdir(threads));)
		if (entry->d_name[0] != '.')
			is_set = watch_thread(breakpoints, (pid_t)strtol(entry->d_name, NULL, 10),
					      address, err);
	closedir(threads);
	return is_set;
}

void breakpoints_deinit(struct breakpoints *breakpoints)
{
	vector_for_each(fd, breakpoints)
		close(*fd);
	vector_deinit(breakpoints);
}
