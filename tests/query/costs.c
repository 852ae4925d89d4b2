/* Measures what the index of a recording costs and saves, and how soon a cancelled query returns.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "decoder/query/index.h"
#include "decoder/query/session_parts.h"
#include "tests/query/answers.h"
#include "tests/query/opened.h"

enum { OPENINGS = 3, REPEATS = 9, CANCELS = 8, MS_TO_CANCEL_BY = 1000 };

static const struct option_use uses[] = { DRIVER_OPTION_USES, { 0 } };

/* In milliseconds. */
struct cost {
	double cpu, wall;
};

static double read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static struct cost since(struct cost start)
{
	return (struct cost){ read_clock(CLOCK_PROCESS_CPUTIME_ID) - start.cpu,
			      read_clock(CLOCK_MONOTONIC) - start.wall };
}

static struct cost now(void)
{
	return since((struct cost){ 0 });
}

static int compare_doubles(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

static struct cost median(const struct cost *costs, size_t count)
{
	double cpu[REPEATS], wall[REPEATS];

	for (size_t i = 0; i < count; i++) {
		cpu[i] = costs[i].cpu;
		wall[i] = costs[i].wall;
	}
	qsort(cpu, count, sizeof(*cpu), compare_doubles);
	qsort(wall, count, sizeof(*wall), compare_doubles);
	return (struct cost){ cpu[count / 2], wall[count / 2] };
}

static void print_row(const char *label, const char *name, struct cost ours, struct cost other)
{
	printf("  %-9s%-22s%9.1f%9.1f%7.2fx%9.1f%9.1f%7.2fx\n", name, label, ours.cpu, other.cpu,
	       ours.cpu / other.cpu, ours.wall, other.wall, ours.wall / other.wall);
	fflush(stdout);
}

/* `analysis` is NULL for the index. */
static bool work(struct session *session, const struct analysis *analysis,
		 struct progress_hook progress)
{
	return analysis ? ask(session, analysis, &(struct time_filter){ 0 }, progress, NULL)
			: build_index(session, progress);
}

/* Each starts from a closed recording, as a command does. */
static struct cost cost_from_cold(const struct driver_options *options,
				  const struct analysis *analysis)
{
	struct cost start = now();
	struct opened opened = open_recording(options, 0);

	work(opened.session, analysis, (struct progress_hook){ 0 });
	close_recording(&opened);
	return since(start);
}

/* Returns the wall time of the children. */
static double measure_indexing(const struct driver_options *options)
{
	struct cost indexing[OPENINGS], children[OPENINGS];

	for (size_t i = 0; i < OPENINGS; i++) {
		children[i] = cost_from_cold(options, &analyses[0]);
		indexing[i] = cost_from_cold(options, NULL);
	}
	print_row("against children", "index", median(indexing, OPENINGS),
		  median(children, OPENINGS));
	return median(children, OPENINGS).wall;
}

static struct cost cost_of_window(struct session *session, const struct analysis *analysis,
				  const char *window)
{
	struct time_filter times = { 0 };
	struct error err;

	require(time_filter_add(&times, window, &err), &err);

	struct cost start = now();

	ask(session, analysis, &times, (struct progress_hook){ 0 }, NULL);
	time_filter_deinit(&times);
	return since(start);
}

static void measure_ends(struct session *session, const struct analysis *analysis)
{
	struct cost first[REPEATS], last[REPEATS];

	for (size_t i = 0; i < REPEATS; i++) {
		first[i] = cost_of_window(session, analysis, "0%-0.1%");
		last[i] = cost_of_window(session, analysis, "99.9%-100%");
	}
	print_row("last 0.1% and first", analysis->name, median(last, REPEATS),
		  median(first, REPEATS));
}

struct canceller {
	double delay;
	struct cost when;
	atomic_bool cancelled;
};

static void *cancel_later(void *context)
{
	struct canceller *canceller = context;

	usleep((useconds_t)(canceller->delay * 1000));
	canceller->when = now();
	canceller->cancelled = true;
	return NULL;
}

/* The longest wait for a query of the whole recording, cancelled at times across `duration`. */
static void measure_cancelling(struct session *session, const struct analysis *analysis,
			       double duration)
{
	struct cost longest = { 0 };
	bool is_done = false;

	for (int i = 1; i <= CANCELS && !is_done; i++) {
		struct canceller canceller = { duration * i / CANCELS };
		pthread_t thread;

		if (pthread_create(&thread, NULL, cancel_later, &canceller))
			abort();
		is_done = work(session, analysis,
			       (struct progress_hook){ .cancelled = &canceller.cancelled });

		struct cost end = now();

		pthread_join(thread, NULL);
		longest.cpu = MAX(longest.cpu, end.cpu - canceller.when.cpu);
		longest.wall = MAX(longest.wall, end.wall - canceller.when.wall);
	}
	print_row("cancel, against 50", analysis ? analysis->name : "index", longest,
		  (struct cost){ 50, 50 });
}

static size_t bytes_allocated(void)
{
	struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}

/* By what the heap gets back, and not by the index's own count. */
static void measure_size(struct session *session)
{
	struct index *index = TAKE(session_parts(session)->index);

	if (index && session_trace(session))
		printf("  the index has %zu checkpoints", index->checkpoints.count);

	size_t size = bytes_allocated();

	index_destroy(index);
	size -= bytes_allocated();
	if (size && session_trace(session))
		printf(" in %.2f MiB, %.2f%% of the trace\n", size / 1048576.0,
		       100.0 * size / session_trace(session)->size);
}

int main(int argc, char **argv)
{
	struct driver_options options = { 0 };
	struct error err;

	require(options_parse(uses, &options, argv + 1, &err) &&
			options_finish(uses, &options, &err),
		&err);
	printf("%s\n%58s%26s\n", input_path(&options.input), "CPU ms", "wall ms");

	double duration = measure_indexing(&options);
	struct opened opened = open_recording(&options, 0);

	measure_cancelling(opened.session, NULL, MIN(duration, MS_TO_CANCEL_BY));
	build_index(opened.session, (struct progress_hook){ 0 });

	for (const struct analysis *analysis = analyses; analysis->name; analysis++)
		measure_ends(opened.session, analysis);
	/* The children are also cancelled while their tree is laid out. */
	for (const struct analysis *analysis = analyses; analysis->name; analysis++)
		measure_cancelling(opened.session, analysis,
				   analysis == analyses ? duration
							: MIN(duration, MS_TO_CANCEL_BY));
	measure_size(opened.session);
	close_recording(&opened);
	options_deinit(uses, &options);
	return 0;
}
