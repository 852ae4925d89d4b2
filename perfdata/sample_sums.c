#include "perfdata/sample_sums.h"

#include "perfdata/limits.h"

enum {
	MOST_SUMS = 1 << 18,
	BYTES_AT_A_TIME = 1 << 20,
	PREFETCH_DISTANCE = 4096,
	CACHE_LINE_SIZE = 64,

	NEEDED_FIELDS = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
	WORD_FIELDS = NEEDED_FIELDS | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID |
		      PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
};

/* Offsets in a sample's body. */
struct perf_sum_layout {
	uint8_t words_end; /* 0 if the event's samples cannot be summed */
	uint8_t ip;
	bool has_cpu, has_period, has_chain;
	uint64_t fixed_period;
};

static struct perf_sum_layout layout_of(const struct perf_event *event)
{
	const struct perf_attr *attr = &event->attr;
	uint64_t fields = attr->sample_type;

	if ((fields & NEEDED_FIELDS) != NEEDED_FIELDS || event->index > UINT16_MAX ||
	    (fields & ~(uint64_t)(WORD_FIELDS | PERF_SAMPLE_CALLCHAIN)))
		return (struct perf_sum_layout){ 0 };
	return (struct perf_sum_layout){
		.words_end = (uint8_t)(8 * __builtin_popcountll(fields & WORD_FIELDS)),
		.ip = fields & PERF_SAMPLE_IDENTIFIER ? 8 : 0,
		.has_cpu = fields & PERF_SAMPLE_CPU,
		.has_period = fields & PERF_SAMPLE_PERIOD,
		.has_chain = fields & PERF_SAMPLE_CALLCHAIN,
		.fixed_period = attr->freq || !attr->sample_period ? 1 : attr->sample_period,
	};
}

bool perf_sample_sums_init(struct perf_sample_sums *sums, const struct perf_file *file)
{
	bool any = false;

	*sums = (struct perf_sample_sums){ file };
	vector_for_each(event, &file->events) {
		if (!vector_push(&sums->layouts, layout_of(event)))
			return false;
		any |= vector_last(&sums->layouts)->words_end;
	}
	if (!any || file->swapped || !file->timed)
		vector_deinit(&sums->layouts);
	return true;
}

void perf_sample_sums_deinit(struct perf_sample_sums *sums)
{
	perf_sum_map_deinit(&sums->sums);
	vector_deinit(&sums->layouts);
}

/* The caller has checked the size. */
#define LOAD(type, bytes, offset)                                         \
	({                                                                \
		type value_;                                              \
		memcpy(&value_, (bytes).data + (offset), sizeof(value_)); \
		value_;                                                   \
	})

struct plain_sample {
	struct perf_sum_key key;
	uint64_t time, period;
};

static const struct perf_event *event_of(const struct perf_file *file, struct bytes body)
{
	size_t id_end = file->sample_id_word * sizeof(uint64_t);

	if (!id_end)
		return file->events.items;
	return body.size < id_end
		       ? NULL
		       : perf_events_by_id(&file->events, LOAD(uint64_t, body, id_end - 8));
}

static bool fits_exactly(const struct perf_sum_layout *layout, struct bytes body)
{
	size_t chain_start = layout->words_end + sizeof(uint64_t);

	if (!layout->has_chain)
		return body.size == layout->words_end;
	return body.size >= chain_start && body.size % 8 == 0 &&
	       LOAD(uint64_t, body, layout->words_end) == (body.size - chain_start) / 8;
}

/* False for anything out of the ordinary, which is left to the reader to judge. */
static bool read_plain(const struct perf_sample_sums *sums, const struct perf_record *record,
		       struct plain_sample *sample)
{
	struct bytes body = record->body;
	const struct perf_event *event = event_of(sums->file, body);
	const struct perf_sum_layout *layout = event ? &sums->layouts.items[event->index] : NULL;

	if (!layout || !layout->words_end || !fits_exactly(layout, body))
		return false;

	const struct perf_id_layout *ids = &event->sample_start;

	sample->key = (struct perf_sum_key){
		.ip = LOAD(uint64_t, body, layout->ip),
		.pid = LOAD(int32_t, body, ids->tid),
		.tid = LOAD(int32_t, body, ids->tid + sizeof(int32_t)),
		.cpu = layout->has_cpu ? LOAD(int32_t, body, ids->cpu) : -1,
		.event = (uint16_t)event->index,
		.misc = record->misc,
	};
	sample->time = LOAD(uint64_t, body, ids->time);
	sample->period = layout->has_period ? LOAD(uint64_t, body, layout->words_end - 8)
					    : layout->fixed_period;
	return perf_time_is_real(sample->time) && perf_cpu_is_allowed(sample->key.cpu) &&
	       sample->period <= INT64_MAX;
}

/* A table that is full, or has run out of memory, takes no more places. */
static NO_INLINE void start_sum(struct perf_sample_sums *sums, const struct plain_sample *sample)
{
	struct perf_sum *sum =
		sums->is_closed ? NULL : perf_sum_map_insert(&sums->sums, sample->key);

	if (sum)
		*sum = (struct perf_sum){ 1, sample->period, sample->time, sample->time };
	sums->is_closed = !sum || sums->sums.entries.count == MOST_SUMS;
}

/* False if the sample has to be delivered. */
static bool absorb(struct perf_sample_sums *sums, enum perf_summing summing,
		   const struct plain_sample *sample)
{
	struct perf_sum *sum = perf_sum_map_find(&sums->sums, sample->key);

	if (summing == PERF_SKIP_SETTLED)
		return sum && sum->is_settled;
	if (unlikely(!sum)) {
		start_sum(sums, sample);
		return false;
	}

	bool is_earliest = sample->time < sum->first;

	sum->count++;
	sum->period = add_saturating(sum->period, sample->period);
	sum->first = MIN(sum->first, sample->time);
	sum->last = MAX(sum->last, sample->time);
	return !is_earliest;
}

struct perf_passed perf_sample_sums_pass(struct perf_sample_sums *sums, enum perf_summing summing,
					 struct perf_frames *frames)
{
	struct cursor rest = frames->rest, next = rest;
	const uint8_t *start = rest.at;
	size_t size = cursor_left(&rest), fetched = PREFETCH_DISTANCE;
	struct perf_passed passed = { 0 };
	struct perf_record record;
	struct plain_sample sample;

	next.swapped = false; /* it is, and this lets the compiler know */
	while (!passed.has_more && perf_frame_take(&next, &record) == PERF_FRAME_WHOLE &&
	       record.type == PERF_RECORD_SAMPLE && read_plain(sums, &record, &sample) &&
	       absorb(sums, summing, &sample)) {
		size_t done = (size_t)(next.at - start);

		/* Where the coming headers lie is not known, so every line is fetched. */
		for (; fetched < MIN(done + PREFETCH_DISTANCE, size); fetched += CACHE_LINE_SIZE)
			__builtin_prefetch(start + fetched);
		rest = next;
		passed.samples++;
		passed.latest = MAX(passed.latest, sample.time);
		passed.has_more = done > BYTES_AT_A_TIME;
	}
	frames->rest = rest;
	return passed;
}
