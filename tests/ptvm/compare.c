/*
 * compare TRUTH DECODED: counts the instructions that a decoder missed, invented or gave to the
 * wrong task. TRUTH has lines "cpu tid address", and DECODED is the text of
 * `script --itrace=i1ie -F tid,cpu,event,ip`.
 *
 * Each CPU is compared in order, or each thread if the decoder names no CPUs. What was decoded
 * between two gaps must have run without a break, and after what was decoded before it. Otherwise
 * all of it is extra. With VERBOSE set, it tells where that is, and where tasks are wrong.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "base/vector.h"
#include "tests/ptgen/support/fatal.h"

/* After so many lines, what has been equal from the start is dropped to save memory. */
enum { LINES_PER_DROP = 1 << 20 };

struct listing {
	VECTOR(uint64_t) ips;
	VECTOR(int) tids;
};

struct stream {
	struct listing truth, decoded;
	VECTOR(size_t) gaps; /* positions in `decoded` */
};

DEFINE_U64_MAP(streams, struct stream);

struct comparison {
	struct streams streams;
	bool is_per_thread;
	size_t truth, decoded, extra, wrong_task;
};

static struct stream *stream_of(struct comparison *all, int cpu, int tid)
{
	return ALLOCATED(streams_insert(&all->streams, (unsigned)(all->is_per_thread ? tid : cpu)));
}

/* The next number in a line. With billions of them, strtoull() would take most of the time. */
static uint64_t next_number(const char **text, unsigned base)
{
	const char *at = *text + strspn(*text, " [-");
	uint64_t number = 0;

	for (; (*at >= '0' && *at <= '9') || (*at >= 'a' && *at <= 'f'); at++)
		number = number * base + (unsigned)((*at & 15) + 9 * (*at >> 6));
	*text = at;
	return number;
}

static void add(struct listing *listing, int tid, const char *address)
{
	if (!vector_push(&listing->ips, next_number(&address, 16)) ||
	    !vector_push(&listing->tids, tid))
		fatal("out of memory");
}

static bool read_truth(struct comparison *all, FILE *file)
{
	char line[256];
	const char *rest = fgets_unlocked(line, sizeof(line), file);

	if (!rest)
		return false;

	int cpu = (int)next_number(&rest, 10), tid = (int)next_number(&rest, 10);

	add(&stream_of(all, cpu, tid)->truth, tid, rest);
	all->truth++;
	return true;
}

static void read_gap(struct comparison *all, const char *line)
{
	const char *cpu = strstr(line, " cpu "), *tid = strstr(line, " tid ");

	if (!cpu || !tid)
		fatal("a gap has no cpu or tid: %s", line);

	struct stream *stream = stream_of(all, atoi(cpu + 5), atoi(tid + 5));

	if (!vector_push(&stream->gaps, stream->decoded.ips.count))
		fatal("out of memory");
}

static bool read_decoded(struct comparison *all, FILE *file)
{
	char line[4096];
	const char *rest = fgets_unlocked(line, sizeof(line), file);

	if (!rest)
		return false;
	if (strstr(line, "instructions:")) {
		int tid = line[strspn(line, " ")] == '-' ? -1 : 1;

		tid *= (int)next_number(&rest, 10);
		all->is_per_thread = rest[2] == '-';
		add(&stream_of(all, (int)next_number(&rest, 10), tid)->decoded, tid,
		    strrchr(line, ' '));
		all->decoded++;
	} else if (strstr(line, "trace error")) {
		read_gap(all, line);
	}
	return true;
}

/* `length` instructions from `at` in what was decoded are those from `true_at` in the truth. */
static void compare_tasks(struct comparison *all, const struct stream *stream, size_t at,
			  size_t true_at, size_t length)
{
	const int *tids = stream->decoded.tids.items + at;
	const int *true_tids = stream->truth.tids.items + true_at;

	for (size_t i = 0; i < length; i++) {
		if (tids[i] == true_tids[i])
			continue;
		all->wrong_task++;
		if ((!i || tids[i - 1] == true_tids[i - 1]) && getenv("VERBOSE"))
			printf("task %d for %d from %" PRIx64 ", %zu after a gap\n", tids[i],
			       true_tids[i], stream->decoded.ips.items[at + i], i);
	}
}

static void drop(struct listing *listing, size_t count)
{
	size_t left = listing->ips.count = listing->tids.count -= count;

	memmove(listing->ips.items, listing->ips.items + count, left * sizeof(uint64_t));
	memmove(listing->tids.items, listing->tids.items + count, left * sizeof(int));
}

static void drop_equal_start(struct comparison *all, struct stream *stream)
{
	size_t count = MIN(stream->truth.ips.count, stream->decoded.ips.count);

	if (!count || stream->gaps.count ||
	    memcmp(stream->truth.ips.items, stream->decoded.ips.items, count * sizeof(uint64_t)) !=
		    0)
		return;
	compare_tasks(all, stream, 0, 0, count);
	drop(&stream->truth, count);
	drop(&stream->decoded, count);
}

static void compare(struct comparison *all, const struct stream *stream)
{
	const uint64_t *truth = stream->truth.ips.items, *decoded = stream->decoded.ips.items;

	for (size_t i = 0, at = 0, true_at = 0; at < stream->decoded.ips.count; i++) {
		size_t end =
			i < stream->gaps.count ? stream->gaps.items[i] : stream->decoded.ips.count;
		size_t left = stream->truth.ips.count - true_at;
		const uint64_t *found = left ? memmem(truth + true_at, left * sizeof(*truth),
						      decoded + at, (end - at) * sizeof(*truth))
					     : NULL;

		if (found) {
			compare_tasks(all, stream, at, (size_t)(found - truth), end - at);
			true_at = (size_t)(found - truth) + end - at;
		} else {
			all->extra += end - at;
			if (getenv("VERBOSE"))
				printf("extra %zu from %" PRIx64 " after %zu gaps\n", end - at,
				       decoded[at], i);
		}
		at = end;
	}
}

static void stream_deinit(struct stream *stream)
{
	vector_deinit(&stream->truth.ips);
	vector_deinit(&stream->truth.tids);
	vector_deinit(&stream->decoded.ips);
	vector_deinit(&stream->decoded.tids);
	vector_deinit(&stream->gaps);
}

int main(int argc, char **argv)
{
	struct comparison all = { 0 };
	FILE *truth, *decoded;

	if (argc != 3 || !(truth = fopen(argv[1], "r")) || !(decoded = fopen(argv[2], "r")))
		fatal("usage: compare TRUTH DECODED, which are files that can be read");
	while (read_decoded(&all, decoded))
		if (all.truth < all.decoded && read_truth(&all, truth) &&
		    all.truth % LINES_PER_DROP == 0)
			map_for_each(entry, &all.streams)
				drop_equal_start(&all, &entry->value);
	while (read_truth(&all, truth))
		continue;
	map_for_each(entry, &all.streams) {
		compare(&all, &entry->value);
		stream_deinit(&entry->value);
	}
	streams_deinit(&all.streams);

	size_t missing = all.truth - (all.decoded - all.extra);

	printf("truth %zu decoded %zu missing %zu extra %zu wrong-task %zu\n", all.truth,
	       all.decoded, missing, all.extra, all.wrong_task);
	return !all.truth || missing || all.extra || all.wrong_task;
}
