/*
 * Prints the ten costliest functions of a recording.
 *
 *	cc -o hottest hottest.c $(pkg-config --cflags --libs libptdecode)
 *	./hottest perf.data [SYMFS]
 */
#include <inttypes.h>
#include <ptdecode.h>
#include <stdio.h>

struct table {
	ptd_recording *recording;
	int room;
};

static int print_rows(void *context, const void *items, size_t count)
{
	struct table *table = (struct table *)context;
	const struct ptd_row *rows = (const struct ptd_row *)items;
	struct ptd_function function;

	for (size_t i = 0; i < count && table->room > 0; i++, table->room--)
		if (!ptd_function(table->recording, rows[i].key.function, &function,
				  sizeof(function)))
			printf("%12" PRIu64 "  %s\n", rows[i].self, function.name);
	return 0;
}

static void complain(const char *message, const char *hint)
{
	fprintf(stderr, "hottest: %s%s%s\n", message, *hint ? "; " : "", hint);
}

int main(int argc, char **argv)
{
	struct table table = { NULL, 10 };
	struct ptd_error error;
	struct ptd_quality quality;
	ptd_query *query;

	if (argc < 2 || argc > 3) {
		complain("usage: hottest RECORDING [SYMFS]", "");
		return 2;
	}

	struct ptd_option options[] = { { "symfs", argv[2] }, { NULL, NULL } };

	if (ptd_open(argv[1], argv[2] ? options : NULL, &table.recording, &error)) {
		complain(error.message, error.hint);
		return 1;
	}

	int status = ptd_query_new(table.recording, &query);

	if (!status)
		status = ptd_profile(query, sizeof(struct ptd_row), print_rows, &table);
	/* After a failure too: this names the binaries that are missing. */
	if (!ptd_quality(query, &quality, sizeof(quality)))
		for (uint32_t i = 0; i < quality.problem_count; i++)
			complain(quality.problems[i].message, quality.problems[i].hint);
	if (status && query)
		complain(ptd_query_error(query)->message, ptd_query_error(query)->hint);
	else if (status)
		complain("out of memory", "");
	ptd_query_free(query);
	ptd_close(table.recording);
	return status ? 1 : 0;
}
