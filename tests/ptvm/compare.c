/*
 * compare TRUTH DECODED: counts the instructions that a decoder missed, invented or gave to the
 * wrong task. TRUTH has lines "cpu tid address", and DECODED is the text of
 * `script --itrace=i1i -F tid,event,ip`. With VERBOSE=N it lists N places of each kind.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "tests/ptgen/support/fatal.h"

struct place {
	uint64_t ip;
	long tid;
};

static uint64_t hash_place(struct place place)
{
	return hash_combine(place.ip, place.tid);
}

static bool same_place(struct place a, struct place b)
{
	return a.ip == b.ip && a.tid == b.tid;
}

/* How much more often an instruction was decoded than it ran. */
DEFINE_MAP(excess, struct place, long, hash_place, same_place);

/* Returns the number of instructions. */
static long read_listing(const char *path, bool is_truth, struct excess *excess)
{
	FILE *file = fopen(path, "r");
	char line[4096], *rest;
	long count = 0;

	if (!file)
		fatal("cannot open %s", path);
	while ((rest = fgets(line, sizeof(line), file))) {
		if (is_truth)
			strtol(rest, &rest, 10);
		else if (!strstr(line, "instructions"))
			continue;

		struct place place = { strtoull(strrchr(line, ' '), NULL, 16),
				       strtol(rest, NULL, 10) };

		*ALLOCATED(excess_insert(excess, place)) += is_truth ? -1 : 1;
		count++;
	}
	fclose(file);
	return count;
}

static long sum_of_sign(const struct excess *excess, int sign, const char *kind)
{
	const char *verbose = getenv("VERBOSE");
	long total = 0, to_list = verbose ? atol(verbose) : 0;

	map_for_each(entry, excess) {
		if (entry->value * sign <= 0)
			continue;
		total += entry->value * sign;
		if (to_list-- > 0)
			printf("%s %ld %" PRIx64 " %+ld\n", kind, entry->key.tid, entry->key.ip,
			       entry->value);
	}
	return total;
}

int main(int argc, char **argv)
{
	struct excess by_task = { 0 }, by_address = { 0 };

	if (argc != 3)
		fatal("usage: compare TRUTH DECODED");

	long truth = read_listing(argv[1], true, &by_task);
	long decoded = read_listing(argv[2], false, &by_task);

	map_for_each(entry, &by_task) {
		struct place address = { entry->key.ip };

		*ALLOCATED(excess_insert(&by_address, address)) += entry->value;
	}

	long missing = sum_of_sign(&by_address, -1, "missing");
	long extra = sum_of_sign(&by_address, 1, "extra");
	long misplaced = sum_of_sign(&by_task, 1, "task") - extra;

	printf("truth %ld decoded %ld missing %ld extra %ld wrong-task %ld\n", truth, decoded,
	       missing, extra, misplaced);
	excess_deinit(&by_task);
	excess_deinit(&by_address);
	return !truth || missing || extra || misplaced;
}
