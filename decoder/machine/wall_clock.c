#include "decoder/machine/wall_clock.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/map.h"

#define NS_PER_SECOND UINT64_C(1000000000)
/* Files are stamped by a clock that ticks at least a hundred times a second. */
#define TICKS (20 * UINT64_C(1000000))

static uint64_t nanoseconds(struct statx_timestamp time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* As opposed to what `perf inject` has made of its file. */
static bool is_from_recorder(const struct perf_features *features)
{
	vector_for_each(word, &features->command_line)
		if (string_equal(*word, "record"))
			return true;
	return false;
}

static void bound_by_file(struct wall_clock *clock, const struct perf_file *file)
{
	char path[PATH_MAX];
	struct statx status;

	snprintf(path, sizeof(path), "%s%s",
		 string_equal(file->name, "standard input") ? "/dev/stdin" : file->name,
		 file->directory ? "/data" : "");
	if (statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_MTIME | STATX_BTIME, &status) != 0 ||
	    !S_ISREG(status.stx_mode) || status.stx_mtime.tv_sec <= 0)
		return;

	uint64_t born = status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0;
	/* Some archives round times down, to two seconds. */
	uint64_t written =
		nanoseconds(status.stx_mtime) + (status.stx_mtime.tv_nsec ? 0 : 2 * NS_PER_SECOND);

	clock->end.latest = written;
	if (!clock->last)
		return;
	clock->latest_offset = written - clock->last;
	/* A copy was written in less time than its records span. */
	if (born && written >= born && written - born + TICKS >= clock->last - clock->first &&
	    written - born > TICKS && !file->wrapper && is_from_recorder(&file->features)) {
		clock->start.earliest = born;
		clock->earliest_offset = born - clock->first;
	}
}

struct wall_clock wall_clock_of(const struct perf_file *file, uint64_t first, uint64_t last)
{
	const struct perf_features *features = &file->features;
	struct wall_clock clock = { .first = file->timed ? first : 0,
				    .last = file->timed ? last : 0 };
	struct utsname host;

	clock.is_this_machine = !file->bundle && features->hostname && uname(&host) == 0 &&
				string_equal(host.nodename, features->hostname);
	if (clock.is_this_machine)
		bound_by_file(&clock, file);
	if (!features->clock.present || !clock.last)
		return clock;
	clock.earliest_offset = clock.latest_offset =
		features->clock.wall_ns - features->clock.clock_ns;
	if (!clock.start.earliest)
		clock.end = wall_clock_at(&clock, last);
	clock.start = wall_clock_at(&clock, first);
	return clock;
}

struct wall_time wall_clock_at(const struct wall_clock *clock, uint64_t time)
{
	/* The two clocks drift apart, by far less than a thousandth. */
	uint64_t margin = TICKS + (clock->last - clock->first) / 1000;
	struct wall_time wall = { .latest = clock->end.latest };

	if (clock->earliest_offset && time)
		wall.earliest = time + clock->earliest_offset - margin;
	if (clock->latest_offset)
		wall.latest = MIN(MAX(time, clock->first) + clock->latest_offset + margin,
				  wall.latest ?: UINT64_MAX);
	return wall;
}
