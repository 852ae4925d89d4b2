/*
 * Makes one call of the library for bench.py, and prints how many items or bytes it gave.
 * usage: call FOLDER CALL [OPTION VALUE]..., where an empty value stands for none
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "decoder/ptdecode.h"

static int add(void *sum, const void *items, size_t count)
{
	*(size_t *)sum += count;
	return 0;
}

static int call(ptd_query *query, const char *name, size_t *sum)
{
	if (strcmp(name, "open") == 0)
		return PTD_OK;
	if (strcmp(name, "profile") == 0)
		return ptd_profile(query, sizeof(struct ptd_row), add, sum);
	if (strcmp(name, "call_tree") == 0)
		return ptd_call_tree(query, sizeof(struct ptd_node), add, sum);
	if (strcmp(name, "slices") == 0)
		return ptd_slices(query, 1000, 0, sizeof(struct ptd_slice), add, sum);
	if (strcmp(name, "samples") == 0)
		return ptd_samples(query, sizeof(struct ptd_sample), add, sum);
	return ptd_export(query, name, add, sum);
}

int main(int argc, char **argv)
{
	static const struct ptd_option options[] = { { "symfs", "symfs" }, { 0 } };
	ptd_recording *recording;
	ptd_query *query;
	size_t sum = 0;

	if (argc < 3 || chdir(argv[1]) || ptd_open("perf.data", options, &recording, NULL) ||
	    ptd_query_new(recording, &query))
		return 2;
	for (int i = 3; i + 1 < argc; i += 2)
		ptd_query_set(query, argv[i], *argv[i + 1] ? argv[i + 1] : NULL);
	if (call(query, argv[2], &sum)) {
		fprintf(stderr, "%s\n", ptd_query_error(query)->message);
		return 1;
	}
	printf("%zu\n", sum);
	ptd_query_free(query);
	ptd_close(recording);
	return 0;
}
