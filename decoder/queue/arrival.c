#include "decoder/queue/arrival.h"

/* So many records and names are tried, which keeps the work for one arrival bounded. */
enum { MOST_TRIES = 256 };

struct search {
	const struct trace *trace;
	const struct arrival *arrival;
	unsigned tries;
	bool has_found;
	int32_t first_tid;
	struct arrival_time best;
};

/* The time from `first` to `last` that is nearest to the estimate and has code at the address. */
static bool find_code(const struct arrival *arrival, const struct address_space *space,
		      uint64_t first, uint64_t last, uint64_t *time)
{
	*time = MIN(MAX(arrival->estimate, first), last);

	const struct mapping *mapping = address_space_find(space, arrival->address, *time);

	if (mapping && mapping->executable)
		return true;
	if (!(mapping = address_space_find_later(space, arrival->address, *time)))
		return false;
	*time = MAX(*time, mapping->born);
	return mapping->executable && *time <= last;
}

/*
 * Time never goes back, so the first answer that fits is the safest. Only the estimate itself
 * overrules it, and not for a later turn of the same thread.
 */
static void try_turn(struct search *search, struct task_id id, uint64_t first, uint64_t last)
{
	bool had_found = search->has_found;

	while (first <= last && search->tries++ < MOST_TRIES) {
		struct task task = machine_task(search->trace->machine, id.pid, id.tid, first);
		uint64_t time;

		if (find_code(search->arrival, task.space, first, MIN(last, task.until - 1),
			      &time)) {
			if (!search->has_found)
				search->first_tid = id.tid;

			bool is_rival = id.tid != search->first_tid;

			if (!search->has_found ||
			    (time == search->arrival->estimate && (is_rival || !had_found)))
				search->best.time = time;
			search->best.task_is_guessed |= is_rival;
			search->has_found = true;
		}
		if (task.until == END_OF_TIME)
			return;
		first = task.until;
	}
}

struct arrival_time arrival_date(const struct trace *trace, struct arrival arrival)
{
	struct search search = { trace, &arrival, .best.time = arrival.estimate };
	struct task_id task = arrival.task;
	uint64_t since = arrival.earliest;
	bool may_arrive = true;

	for (size_t i = arrival.next_entry; i < arrival.timeline.count; i++) {
		const struct switch_entry *entry = &arrival.timeline.items[i];

		if (entry->time > arrival.latest)
			break;
		if (entry->time > arrival.earliest && search.tries++ >= MOST_TRIES)
			break;
		if (!names_next_task(&trace->settings, entry) ||
		    (may_arrive && entry->tid == task.tid))
			continue;
		if (entry->time > since && arrival.saw_no_switch) {
			arrival.latest = entry->time - 1;
			search.best.time = MIN(arrival.estimate, arrival.latest);
			break;
		}
		if (entry->time > since && may_arrive)
			try_turn(&search, task, since, entry->time - 1);
		task = (struct task_id){ entry->pid, entry->tid };
		since = MAX(since, entry->time);
		/* A task's last record before user space is its switch-in, where it has one. */
		may_arrive = entry->kind == SWITCH_IN || entry->via_tracepoint ||
			     since == arrival.earliest;
	}
	if (may_arrive)
		try_turn(&search, task, since, arrival.latest);
	search.best.task_is_guessed |= search.tries > MOST_TRIES;
	return search.best;
}
