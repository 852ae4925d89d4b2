#include "decoder/analysis/tracks/start.h"

#include "decoder/analysis/tracks/activity.h"

struct start_finder {
	struct thread_test test;
	struct filter ids; /* a name can still change */
	const struct track_set *summary;
	struct time_window window;
};

static bool is_needless(struct thread_test *test, const struct tracked_thread *thread)
{
	const struct start_finder *finder = CONTAINER_OF(test, struct start_finder, test);
	const struct track_set *summary = finder->summary;
	const struct track *whole = summary ? track_set_find(summary, thread->id.thread) : NULL;

	return !filter_passes_task(&finder->ids, thread->cpu_task.pid, thread->cpu_task.tid,
				   NULL) ||
	       (whole && !lane_has_sums(&whole->calls, &summary->setup, finder->window));
}

struct replay_start tracks_find_start(const struct query *query, const struct filter *filter,
				      const struct track_set *summary)
{
	struct start_finder finder = {
		{ is_needless }, { .tids = filter->tids }, summary, query_span(query)
	};

	return query_latest_start(query, &finder.test);
}
