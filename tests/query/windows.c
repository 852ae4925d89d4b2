/*
 * Asks every analysis about random windows of a recording, with an index and without one, and fails
 * if two answers differ. The indexed session answers all, and has queries cancelled in between. The
 * other is opened anew for each window.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "tests/query/answers.h"
#include "tests/query/opened.h"
#include "tests/unit/support/random.h"

struct settings {
	struct driver_options driver;
	uint64_t seed, count, budget;
	struct string_list only;
	bool has_tracks;
};

static const struct option_row rows[] = {
	{ "seed", 0, "N", option_set_positive, offsetof(struct settings, seed) },
	{ "windows", 0, "N", option_set_positive, offsetof(struct settings, count) },
	{ "budget", 0, "BYTES", option_set_positive, offsetof(struct settings, budget) },
	{ "only", 0, "ANALYSIS", option_add_string, offsetof(struct settings, only) },
	{ "tracks", 0, NULL, option_set_true, offsetof(struct settings, has_tracks) },
	{ 0 },
};

static const struct option_use uses[] = { DRIVER_OPTION_USES,
					  { &(struct option_group){ .rows = rows } },
					  { 0 } };

struct countdown {
	uint64_t left;
	atomic_bool cancelled;
};

static bool count_down(void *context, uint64_t done, uint64_t total)
{
	struct countdown *countdown = context;

	return countdown->left--;
}

static struct progress_hook hook_of(struct countdown *countdown)
{
	return (struct progress_hook){ count_down, countdown, &countdown->cancelled };
}

/* Its length is as likely to be of one magnitude as of another, up to an eighth of the span. */
static struct time_request random_window(uint64_t *random, struct time_window span)
{
	enum { STEPS = 1 << 24 };
	double step = (double)(span.last - span.first) / STEPS;
	uint64_t start = span.first + (uint64_t)(step * random_below(random, STEPS));
	uint32_t longest = STEPS >> (3 + random_below(random, 8));

	return (struct time_request){ start,
				      start + (uint64_t)(step * random_below(random, longest)) };
}

static bool is_chosen(const struct settings *settings, const struct analysis *analysis)
{
	vector_for_each(name, &settings->only)
		if (strcmp(*name, analysis->name) == 0)
			return true;
	return !settings->only.count;
}

static void show_difference(const char *serial, const char *indexed)
{
	size_t line = 0;

	for (size_t i = 0; serial[i] == indexed[i]; i++)
		if (serial[i] == '\n')
			line = i + 1;
	printf("  serial:  %.*s\n", (int)strcspn(serial + line, "\n"), serial + line);
	printf("  indexed: %.*s\n", (int)strcspn(indexed + line, "\n"), indexed + line);
}

/* Adds 1 to `saved` if the index spared the analysis some chunks, as progress is told for each. */
static bool agree(struct session *serial, struct session *indexed, const struct analysis *analysis,
		  const struct time_filter *times, uint64_t *saved)
{
	AUTO(text_deinit) struct text expected = { 0 }, found = { 0 };
	struct countdown without = { UINT64_MAX }, with = { UINT64_MAX };

	ask(serial, analysis->serial ?: analysis, times, hook_of(&without), &expected);
	ask(indexed, analysis, times, hook_of(&with), &found);
	*saved += !analysis->serial && with.left > without.left;
	if (strcmp(text_string(&expected), text_string(&found)) == 0)
		return true;
	printf("%s differs for --time '", analysis->name);
	vector_for_each(window, times)
		printf("%" PRIu64 ".%09" PRIu64 ",%" PRIu64 ".%09" PRIu64 " ",
		       window->start / 1000000000, window->start % 1000000000,
		       window->stop / 1000000000, window->stop % 1000000000);
	printf("'\n");
	show_difference(text_string(&expected), text_string(&found));
	return false;
}

int main(int argc, char **argv)
{
	struct settings settings = { .seed = 1, .count = 10 };
	struct error err;

	require(options_parse(uses, &settings, argv + 1, &err) &&
			options_finish(uses, &settings, &err),
		&err);

	struct opened indexed = open_recording(&settings.driver, settings.budget);
	struct time_window span = session_time_span(indexed.session);
	uint64_t random = settings.seed, differences = 0, resumed = 0, cancelled = 0;
	__auto_type build = settings.has_tracks ? build_index_with_tracks : build_index;

	build(indexed.session, hook_of(&(struct countdown){ 2 }));
	build(indexed.session, (struct progress_hook){ 0 });
	for (uint64_t i = 0; i < settings.count; i++) {
		struct time_request windows[] = { random_window(&random, span),
						  random_window(&random, span) };
		struct time_filter times = { windows, i % 5 == 4 ? 2 : 1 };
		struct opened serial = open_recording(&settings.driver, 0);

		for (const struct analysis *analysis = analyses; analysis->name; analysis++) {
			struct countdown countdown = { i % 3 };

			if (!is_chosen(&settings, analysis))
				continue;
			if (i < 3)
				cancelled += !ask(indexed.session, analysis, &times,
						  hook_of(&countdown), NULL);
			differences +=
				!agree(serial.session, indexed.session, analysis, &times, &resumed);
		}
		close_recording(&serial);
	}
	printf("%" PRIu64 " differ, %" PRIu64 " from checkpoints, %" PRIu64 " cancelled\n",
	       differences, resumed, cancelled);
	close_recording(&indexed);
	vector_deinit(&settings.only);
	options_deinit(uses, &settings);
	return differences != 0;
}
