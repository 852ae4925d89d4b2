#include "decoder/machine/wall_clock.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/file_time.h"
#include "base/map.h"

/* Files are stamped by a clock that ticks at least a hundred times a second. */
#define TICKS (20 * UINT64_C(1000000))

/* As opposed to what `perf inject` has made of its file. */
static bool is_from_recorder(const struct perf_features *features)
{
	vector_for_each(word, &features->command_line)
		if (string_equal(*word, "record"))
			return true;
	return false;
}

static uint64_t read_clock(clockid_t id)
{
	struct timespec time;

	clock_gettime(id, &time);
	return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* perf's own clock starts at boot, a little before the raw one, and runs at its rate. */
static uint64_t latest_offset_by_boot(void)
{
	uint64_t uptime = read_clock(CLOCK_MONOTONIC_RAW);

	return read_clock(CLOCK_REALTIME) - uptime + uptime / 100000;
}

static bool has_default_clock(const struct perf_file *file)
{
	vector_for_each(event, &file->events)
		if (event->attr.use_clockid)
			return false;
	return true;
}

static void bound_by_machine(struct wall_clock *clock, const struct perf_file *file)
{
	struct statx status;
	uint64_t born = 0, written = 0;

	if (file->header_path &&
	    statx(AT_FDCWD, file->header_path, 0, STATX_TYPE | STATX_MTIME | STATX_BTIME,
		  &status) == 0 &&
	    S_ISREG(status.stx_mode) && file_time(status.stx_mtime)) {
		born = status.stx_mask & STATX_BTIME ? file_time(status.stx_btime) : 0;
		written = file_time_at_most(file_time(status.stx_mtime));
	}
	clock->end.latest = written;
	if (!clock->last)
		return;

	uint64_t by_boot = has_default_clock(file) ? latest_offset_by_boot() : 0;

	/* A copy is born after the first record, and mostly written faster than they came. */
	if (born && written > born + TICKS &&
	    written - born + TICKS >= clock->last - clock->first &&
	    (!by_boot || born <= clock->first + by_boot) && !file->wrapper &&
	    is_from_recorder(&file->features)) {
		clock->start.earliest = born;
		clock->earliest_offset = born - clock->first;
		clock->latest_offset = written - clock->last;
	} else if (by_boot && (!written || clock->last + by_boot < written)) {
		clock->latest_offset = by_boot;
	} else if (written) {
		clock->latest_offset = written - clock->last;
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
		bound_by_machine(&clock, file);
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
