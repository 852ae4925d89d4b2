#include "perfdata/sorter.h"

#include "perfdata/frame.h"

enum { CACHE_LINE_SIZE = 64, MOST_COPIES_IN_MEMORY = 16 << 20 };

/* Earlier runs lie earlier in the file, which keeps equal times in file order. */
static bool goes_before(struct perf_run_head a, struct perf_run_head b)
{
	return ((unsigned __int128)a.time << 64 | a.run) <
	       ((unsigned __int128)b.time << 64 | b.run);
}

/* There is room for it. */
static void push_head(struct perf_sorter *sorter, struct perf_run_head head)
{
	struct perf_run_head *heads = sorter->heads.items;
	size_t at = sorter->heads.count++;

	for (; at && goes_before(head, heads[(at - 1) / 2]); at = (at - 1) / 2)
		heads[at] = heads[(at - 1) / 2];
	heads[at] = head;
}

static void replace_first_head(struct perf_sorter *sorter, struct perf_run_head head)
{
	struct perf_run_head *heads = sorter->heads.items;
	size_t count = sorter->heads.count, at = 0;

	for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
		if (child + 1 < count)
			child += goes_before(heads[child + 1], heads[child]);
		if (!goes_before(heads[child], head))
			break;
		heads[at] = heads[child];
	}
	heads[at] = head;
}

static bool continues_last_run(const struct perf_round *round, const struct perf_record *record)
{
	if (!round->runs.count || record->id.time < *vector_last(&round->times))
		return false;

	const struct perf_run *run = vector_last(&round->runs);

	if (run->part != record->part)
		return false;
	if (record->transient)
		return !run->file_bytes && run->container_offset == record->offset;
	return run->file_bytes && run->end == record->offset;
}

static bool start_run(struct perf_sorter *sorter, const struct perf_record *record)
{
	struct perf_round *round = &sorter->current;
	struct perf_run run = { .next_time = round->times.count, .part = record->part };
	struct perf_run_head head = { record->id.time, round->first_run + round->runs.count };

	if (record->transient) {
		run.container_offset = record->offset;
		run.start = run.end = round->spill.size + round->copies.count;
	} else {
		run.file_bytes = record->bytes.data - record->offset;
		run.start = run.end = record->offset;
	}
	if (!vector_reserve(&sorter->heads, 1) || !vector_push(&round->runs, run))
		return false;
	push_head(sorter, head);
	sorter->swapped = record->swapped;
	return true;
}

static bool spill_copies(struct perf_round *round, struct error *err)
{
	struct bytes copies = { round->copies.items, round->copies.count };

	round->copies.count = 0;
	return scratch_file_write(&round->spill, copies, err);
}

static bool add_copy(struct perf_round *round, struct bytes bytes, struct error *err)
{
	if (round->copies.count + bytes.size > MOST_COPIES_IN_MEMORY && !spill_copies(round, err))
		return false;
	if (!vector_reserve(&round->copies, bytes.size))
		return error_no_memory(err);
	memcpy(round->copies.items + round->copies.count, bytes.data, bytes.size);
	round->copies.count += bytes.size;
	return true;
}

bool perf_sorter_add(struct perf_sorter *sorter, const struct perf_record *record,
		     struct error *err)
{
	struct perf_round *round = &sorter->current;
	struct bytes bytes = record->bytes;

	if (!continues_last_run(round, record) && !start_run(sorter, record))
		return error_no_memory(err);
	if (record->transient && !add_copy(round, bytes, err))
		return false;
	vector_last(&round->runs)->end += bytes.size;
	sorter->latest = MAX(sorter->latest, record->id.time);
	return vector_push(&round->times, record->id.time) || error_no_memory(err);
}

bool perf_sorter_end_round(struct perf_sorter *sorter, bool is_last, struct error *err)
{
	struct perf_round *round = &sorter->current;

	if (round->spill.size && (!spill_copies(round, err) ||
				  !mapped_file_init_fd(&round->spilled, round->spill.fd, err)))
		return false;
	scratch_file_deinit(&round->spill);
	sorter->release_limit = is_last ? UINT64_MAX : sorter->latest_of_previous;
	sorter->latest_of_previous = sorter->latest;
	sorter->releasing = true;
	return true;
}

/* The new round gets the storage of the one that has just been emptied. */
static void start_round(struct perf_sorter *sorter)
{
	struct perf_round fresh = sorter->previous;

	mapped_file_deinit(&fresh.spilled);
	fresh.runs.count = fresh.times.count = fresh.copies.count = 0;
	fresh.first_run = sorter->current.first_run + sorter->current.runs.count;
	sorter->previous = sorter->current;
	sorter->current = fresh;
	sorter->releasing = false;
}

static const uint8_t *copies_of(struct perf_round *round)
{
	if (round->bytes_read > MOST_COPIES_IN_MEMORY) {
		mapped_file_release(&round->spilled, round->spilled.bytes);
		round->bytes_read = 0;
	}
	return round->spilled.bytes.size ? round->spilled.bytes.data : round->copies.items;
}

static void take_from_run(struct perf_round *round, struct perf_run *run, bool swapped,
			  struct perf_record *record)
{
	const uint8_t *base = run->file_bytes ? run->file_bytes : copies_of(round);
	struct cursor c =
		cursor_over((struct bytes){ base + run->start, run->end - run->start }, swapped);

	/* Only a file that is overwritten while it is mapped can fail here. */
	if (unlikely(perf_frame_take(&c, record) != PERF_FRAME_WHOLE)) {
		*record = (struct perf_record){ 0 };
		cursor_fail(&c);
	}
	round->bytes_read += record->bytes.size;
	record->transient = !run->file_bytes;
	record->offset = run->file_bytes ? run->start : run->container_offset;
	record->part = run->part;
	record->when = round->times.items[run->next_time++];
	run->start = run->end - cursor_left(&c);
	/* With many runs, the processor does not see that each is read in sequence. */
	__builtin_prefetch(base + run->start);
	__builtin_prefetch(base + MIN(run->start + CACHE_LINE_SIZE, run->end));
}

bool perf_sorter_take(struct perf_sorter *sorter, struct perf_record *record)
{
	if (!sorter->heads.count || sorter->heads.items[0].time > sorter->release_limit) {
		start_round(sorter);
		return false;
	}

	struct perf_run_head head = sorter->heads.items[0];
	struct perf_round *round =
		head.run < sorter->current.first_run ? &sorter->previous : &sorter->current;
	struct perf_run *run = &round->runs.items[head.run - round->first_run];

	take_from_run(round, run, sorter->swapped, record);
	if (run->start < run->end && run->next_time < round->times.count)
		head.time = round->times.items[run->next_time];
	else
		head = sorter->heads.items[--sorter->heads.count];
	replace_first_head(sorter, head);
	return true;
}

static void round_deinit(struct perf_round *round)
{
	vector_deinit(&round->runs);
	vector_deinit(&round->times);
	vector_deinit(&round->copies);
	scratch_file_deinit(&round->spill);
	mapped_file_deinit(&round->spilled);
}

void perf_sorter_deinit(struct perf_sorter *sorter)
{
	round_deinit(&sorter->previous);
	round_deinit(&sorter->current);
	vector_deinit(&sorter->heads);
}
