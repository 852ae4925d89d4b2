#include "decoder/analysis/tracks/activity.h"

struct time_window query_span(const struct query *query)
{
	const struct time_windows *windows = &query->windows;

	return windows->count
		       ? (struct time_window){ windows->items->first, vector_last(windows)->last }
		       : session_time_span(query->session);
}

static void fill_buckets(struct activity *activity, struct time_window window, uint64_t start,
			 uint64_t end)
{
	unsigned __int128 length = window.last - window.first, count = activity->buckets.count;

	for (size_t i = (size_t)((start - window.first) * count / length); start < end; i++) {
		uint64_t edge = window.first + (uint64_t)((i + 1) * length / count);
		uint64_t until = CLAMP(edge, start, end);

		activity->buckets.items[i] += until - start;
		start = until;
	}
}

static bool add_run(struct activities *activities, const struct cpu_run *run, struct cpu_task task)
{
	struct time_window window = activities->window;
	uint64_t start = MAX(run->start, window.first), end = MIN(run->end, window.last);
	bool is_of_thread = activities->kind == TRACK_OF_THREAD;
	int32_t cpu = activities->kind == TRACK_OF_CPU ? run->cpu : -1;

	if (start > end || (activities->kind == TRACK_OF_CPU && cpu < 0))
		return true;

	struct activity *activity =
		activity_map_insert(&activities->all, is_of_thread ? run->thread : (uint32_t)cpu);

	if (!activity || !vector_extend_to(&activity->buckets, activities->buckets))
		return false;
	if (!activity->seen.last)
		activity->seen = NO_TIME_SPAN;
	activity->thread = run->thread;
	activity->cpu_task = is_of_thread ? task : (struct cpu_task){ cpu };
	time_window_widen(&activity->seen, start);
	time_window_widen(&activity->seen, end);
	if (task.tid == TID_IDLE)
		return true;
	activity->busy += end - start;
	if (activities->buckets && start < end)
		fill_buckets(activity, window, start, end);
	return true;
}

bool activities_add(struct activities *activities, const struct cpu_runs *runs,
		    const struct cpu_runs *others)
{
	vector_for_each(run, runs)
		if (cpu_run_passes(run, runs, others, activities->query->filter) &&
		    !add_run(activities, run, *running_threads_find(&runs->threads, run->thread)))
			return false;
	return true;
}

static int by_task(const void *left, const void *right)
{
	const struct activity_map_entry *a = left, *b = right;

	return COMPARE(a->value.cpu_task.pid, b->value.cpu_task.pid)
		       ?: COMPARE(a->value.cpu_task.tid, b->value.cpu_task.tid)
				  ?: COMPARE(a->key, b->key);
}

void activities_sort(struct activities *activities)
{
	vector_sort(&activities->all.entries, by_task);
}

void activities_deinit(struct activities *activities)
{
	map_for_each(entry, &activities->all)
		vector_deinit(&entry->value.buckets);
	activity_map_deinit(&activities->all);
}
