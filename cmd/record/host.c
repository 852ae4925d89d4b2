#include "cmd/record/host.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/xattr.h>

#include "base/cleanup.h"

#define DEVICES "/sys/bus/event_source/devices/"

/* The start of a file; "" if it cannot be read. */
struct excerpt {
	char text[8192];
};

static int open_under(const char *root, const char *path)
{
	char whole[4096];

	snprintf(whole, sizeof(whole), "%s%s", root, path);
	return open(whole, O_RDONLY | O_CLOEXEC);
}

static bool can_open(const char *root, const char *path)
{
	AUTO_CLOSE int fd = open_under(root, path);

	return fd >= 0;
}

static struct excerpt excerpt_of(const char *root, const char *path)
{
	AUTO_CLOSE int fd = open_under(root, path);
	struct excerpt excerpt = { "" };

	if (fd >= 0 && read(fd, excerpt.text, sizeof(excerpt.text) - 1) < 0)
		excerpt.text[0] = '\0';
	return excerpt;
}

static long number_in(const char *root, const char *path)
{
	return strtol(excerpt_of(root, path).text, NULL, 10);
}

/* A hybrid processor has no unit called "cpu". */
static bool core_has(const char *root, const char *capability)
{
	char plain[128], hybrid[128];

	snprintf(plain, sizeof(plain), DEVICES "cpu/caps/%s", capability);
	snprintf(hybrid, sizeof(hybrid), DEVICES "cpu_core/caps/%s", capability);
	return number_in(root, plain) || number_in(root, hybrid);
}

static void find_perf(struct host *host)
{
	for (const char *rest = getenv("PATH") ?: "/usr/bin:/bin"; *rest; rest += *rest == ':') {
		int length = (int)strcspn(rest, ":");

		snprintf(host->perf, sizeof(host->perf), "%.*s/perf", length, rest);
		if (length && access(host->perf, X_OK) == 0)
			return;
		rest += length;
	}
	host->perf[0] = '\0';
}

/* Our own, which it inherits, and those of its file. */
static uint64_t capabilities_of_perf(const struct host *host, const char *root)
{
	struct excerpt status = excerpt_of(root, "/proc/self/status");
	const char *line = strstr(status.text, "CapEff:");
	struct vfs_ns_cap_data file = { 0 };

	getxattr(host->perf, "security.capability", &file, sizeof(file));
	return (line ? strtoull(line + strlen("CapEff:"), NULL, 16) : 0) | file.data[0].permitted |
	       (uint64_t)file.data[1].permitted << 32;
}

/* Linux allows each user a sum for each CPU, and beyond that what a process may lock. */
static uint64_t lockable_bytes(const struct host *host, const char *root, uint64_t capabilities)
{
	enum { SHARE_OF_MEMORY = 16 };
	struct sysinfo system = { 0 };
	struct rlimit limit = { 0 };

	sysinfo(&system);
	getrlimit(RLIMIT_MEMLOCK, &limit);

	uint64_t spare = (uint64_t)system.totalram * system.mem_unit / SHARE_OF_MEMORY / host->cpus;
	uint64_t allowed = (uint64_t)number_in(root, "/proc/sys/kernel/perf_event_mlock_kb") * 1024;

	if (capabilities & BIT(CAP_IPC_LOCK) || host->paranoia < 0)
		return spare;
	return MIN(spare, allowed + MIN(limit.rlim_cur / host->cpus, spare));
}

void host_probe(struct host *host, const char *root)
{
	struct excerpt cpu = excerpt_of(root, "/proc/cpuinfo");

	*host = (struct host){
		.has_pt = can_open(root, DEVICES "intel_pt/type"),
		.has_cyc = number_in(root, DEVICES "intel_pt/caps/psb_cyc"),
		.has_precise_samples =
			core_has(root, "max_precise") || can_open(root, DEVICES "ibs_op/type"),
		.is_intel = strstr(cpu.text, "GenuineIntel"),
		.is_virtual = strstr(cpu.text, " hypervisor"),
		.paranoia = (int)number_in(root, "/proc/sys/kernel/perf_event_paranoid"),
		.cpus = (uint64_t)get_nprocs(),
	};
	/* AVX2 came with Haswell, as did the LBR's mode for call stacks. */
	host->has_lbr_stacks =
		host->is_intel && core_has(root, "branches") && strstr(cpu.text, " avx2");
	find_perf(host);

	uint64_t capabilities = capabilities_of_perf(host, root);

	host->lockable = lockable_bytes(host, root, capabilities);
	host->can_read_kcore = can_open(root, "/proc/kcore");
	if (capabilities & (BIT(CAP_PERFMON) | BIT(CAP_SYS_ADMIN)))
		host->paranoia = -1;
}
