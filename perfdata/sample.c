#include "perfdata/sample.h"

static uint64_t u64_if(struct cursor *c, uint64_t fields, uint64_t field)
{
	return fields & field ? cursor_u64(c) : 0;
}

static size_t words_per_counter(uint64_t format)
{
	return 1u + !!(format & PERF_FORMAT_ID) + !!(format & PERF_FORMAT_LOST);
}

static size_t time_words(uint64_t format)
{
	return 0u + !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
	       !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

/* A group is its size, the times and the counters. A lone counter has the times after its value. */
void perf_counters_take(struct cursor *c, uint64_t read_format, struct perf_counters *counters)
{
	struct cursor times = *c;
	size_t stride = words_per_counter(read_format);

	cursor_skip(&times, sizeof(uint64_t));
	counters->format = read_format;
	counters->time_enabled = u64_if(&times, read_format, PERF_FORMAT_TOTAL_TIME_ENABLED);
	counters->time_running = u64_if(&times, read_format, PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (read_format & PERF_FORMAT_GROUP) {
		uint64_t count = cursor_u64(c);

		perf_words_take(c, time_words(read_format));
		counters->words = perf_words_take(c, MIN(count, UINT32_MAX) * stride);
		counters->count = counters->words.count / stride;
	} else {
		counters->words = perf_words_take(c, stride + time_words(read_format));
		counters->count = !cursor_overran(c);
	}
}

struct perf_counter perf_counter_at(const struct perf_counters *counters, size_t index)
{
	size_t at = index * words_per_counter(counters->format);
	struct perf_counter counter = { .value = perf_word(counters->words, at++) };

	if (!(counters->format & PERF_FORMAT_GROUP))
		at += time_words(counters->format);
	if (counters->format & PERF_FORMAT_ID)
		counter.id = perf_word(counters->words, at++);
	if (counters->format & PERF_FORMAT_LOST)
		counter.lost = perf_word(counters->words, at);
	return counter;
}

/* A C bit-field that follows `start` bits of others. Big-endian compilers fill from the top. */
static uint64_t bit_field(uint64_t word, bool big_endian, unsigned start, unsigned width)
{
	return (word >> (big_endian ? 64 - start - width : start)) & (BIT(width) - 1);
}

struct perf_branch perf_branch_at(const struct perf_branch_stack *stack, size_t index)
{
	uint64_t flags = perf_word(stack->words, 3 * index + 2);
	bool big_endian = stack->words.swapped != HOST_IS_BIG_ENDIAN;

	return (struct perf_branch){
		.from = perf_branch_from(stack, index),
		.to = perf_branch_to(stack, index),
		.mispredicted = bit_field(flags, big_endian, 0, 1),
		.predicted = bit_field(flags, big_endian, 1, 1),
		.in_transaction = bit_field(flags, big_endian, 2, 1),
		.aborted = bit_field(flags, big_endian, 3, 1),
		.cycles = (uint16_t)bit_field(flags, big_endian, 4, 16),
		.type = (uint8_t)bit_field(flags, big_endian, 20, 4),
		.speculation = (uint8_t)bit_field(flags, big_endian, 24, 2),
		.new_type = (uint8_t)bit_field(flags, big_endian, 26, 4),
		.privilege = (uint8_t)bit_field(flags, big_endian, 30, 3),
	};
}

static void take_branch_stack(struct cursor *c, const struct perf_event *event,
			      bool empty_has_index, struct perf_branch_stack *stack)
{
	uint64_t count = cursor_u64(c);

	stack->has_hw_index = (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) &&
			      (count || empty_has_index);
	if (stack->has_hw_index)
		stack->hw_index = cursor_u64(c);
	stack->words = perf_words_take(c, 3 * MIN(count, UINT32_MAX));
	stack->count = stack->words.count / 3;
	if (event->logs_branch_counters)
		stack->counters = perf_words_take(c, count);
}

static void take_regs(struct cursor *c, uint64_t mask, struct perf_regs *regs)
{
	regs->abi = cursor_u64(c);
	if (regs->abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	regs->values = perf_words_take(c, (uint64_t)__builtin_popcountll(mask));
	regs->mask = cursor_overran(c) ? 0 : mask;
}

static void take_user_stack(struct cursor *c, struct perf_sample *sample)
{
	sample->user_stack_capacity = cursor_u64(c);
	if (!sample->user_stack_capacity)
		return;
	sample->user_stack = cursor_bytes(c, sample->user_stack_capacity);

	uint64_t filled = cursor_u64(c);

	if (filled > sample->user_stack.size)
		cursor_fail(c);
	else
		sample->user_stack.size = filled;
}

static void take_weight(struct cursor *c, uint64_t fields, struct perf_sample *sample)
{
	uint64_t word = cursor_u64(c);

	if (fields & PERF_SAMPLE_WEIGHT) {
		sample->weight = word;
		return;
	}
	sample->weight = bits_of(word, 31, 0);
	sample->weight2 = (uint16_t)bits_of(word, 47, 32);
	sample->weight3 = (uint16_t)bits_of(word, 63, 48);
}

/* The words up to the period, some of which are in the record's sample_id already. */
static void take_fixed_fields(struct cursor *c, const struct perf_attr *attr,
			      struct perf_sample *sample)
{
	uint64_t fields = attr->sample_type;

	u64_if(c, fields, PERF_SAMPLE_IDENTIFIER);
	sample->ip = u64_if(c, fields, PERF_SAMPLE_IP);
	u64_if(c, fields, PERF_SAMPLE_TID);
	u64_if(c, fields, PERF_SAMPLE_TIME);
	sample->addr = u64_if(c, fields, PERF_SAMPLE_ADDR);
	u64_if(c, fields, PERF_SAMPLE_ID);
	u64_if(c, fields, PERF_SAMPLE_STREAM_ID);
	u64_if(c, fields, PERF_SAMPLE_CPU);
	if (fields & PERF_SAMPLE_PERIOD)
		sample->period = cursor_u64(c);
	else
		sample->period = attr->freq || !attr->sample_period ? 1 : attr->sample_period;
}

/* Clearing the whole struct compiles to `rep stos`, which takes longer than all the parsing. */
static void clear_optional_fields(struct perf_sample *sample)
{
	sample->counters = (struct perf_counters){ 0 };
	sample->callchain = (struct perf_words){ 0 };
	sample->branches = (struct perf_branch_stack){ 0 };
	sample->user_regs = sample->interrupt_regs = (struct perf_regs){ 0 };
	sample->raw = sample->user_stack = sample->aux = (struct bytes){ 0 };
	sample->user_stack_capacity = 0;
	sample->weight = sample->weight2 = sample->weight3 = 0;
}

static bool take_off_cpu(const struct perf_record *record, struct perf_sample *sample)
{
	struct cursor c = cursor_over(sample->raw, record->swapped);
	int32_t one = (int32_t)cursor_u32(&c), other = (int32_t)cursor_u32(&c);

	sample->waiter[0] = MIN(one, other);
	sample->waiter[1] = MAX(one, other);
	sample->period = cursor_u64(&c);
	sample->callchain = perf_words_take(&c, cursor_u64(&c));
	sample->cgroup = cursor_u64(&c);
	/* The chain begins with the marker of its user half. */
	sample->ip = sample->callchain.count > 1 ? perf_word(sample->callchain, 1) : 0;
	sample->present |= PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	return !cursor_overran(&c);
}

enum fit { TOO_SHORT, EXACT, BYTES_LEFT };

static enum fit take_fields(const struct perf_record *record, bool empty_has_index,
			    struct perf_sample *sample)
{
	const struct perf_attr *attr = &record->event->attr;
	uint64_t fields = attr->sample_type;
	struct cursor c = perf_record_cursor(record);

	clear_optional_fields(sample);
	sample->present = fields & PERF_SAMPLE_KNOWN;
	take_fixed_fields(&c, attr, sample);
	if (fields & PERF_SAMPLE_READ)
		perf_counters_take(&c, attr->read_format, &sample->counters);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		sample->callchain = perf_words_take(&c, cursor_u64(&c));
	if (fields & PERF_SAMPLE_RAW)
		sample->raw = cursor_bytes(&c, cursor_u32(&c));
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		take_branch_stack(&c, record->event, empty_has_index, &sample->branches);
	if (fields & PERF_SAMPLE_REGS_USER)
		take_regs(&c, attr->sample_regs_user, &sample->user_regs);
	if (fields & PERF_SAMPLE_STACK_USER)
		take_user_stack(&c, sample);
	if (fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
		take_weight(&c, fields, sample);
	sample->data_src = u64_if(&c, fields, PERF_SAMPLE_DATA_SRC);
	sample->transaction = u64_if(&c, fields, PERF_SAMPLE_TRANSACTION);
	if (fields & PERF_SAMPLE_REGS_INTR)
		take_regs(&c, attr->sample_regs_intr, &sample->interrupt_regs);
	sample->phys_addr = u64_if(&c, fields, PERF_SAMPLE_PHYS_ADDR);
	sample->cgroup = u64_if(&c, fields, PERF_SAMPLE_CGROUP);
	sample->data_page_size = u64_if(&c, fields, PERF_SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = u64_if(&c, fields, PERF_SAMPLE_CODE_PAGE_SIZE);
	if (fields & PERF_SAMPLE_AUX)
		sample->aux = cursor_bytes(&c, cursor_u64(&c));

	if (cursor_overran(&c) ||
	    (unlikely(perf_event_is_raw_off_cpu(record->event)) && !take_off_cpu(record, sample)))
		return TOO_SHORT;
	return cursor_left(&c) ? BYTES_LEFT : EXACT;
}

/*
 * True if the event asks for a field newer than we know. Its samples are parsed only where their
 * length shows that the field took no room; their sample_id is read in any case.
 */
static bool has_unknown_fields(const struct perf_event *event)
{
	const struct perf_attr *attr = &event->attr;

	return attr->sample_type > PERF_SAMPLE_KNOWN ||
	       ((attr->sample_type & PERF_SAMPLE_READ) && attr->read_format > PERF_FORMAT_KNOWN);
}

bool perf_sample_parse(const struct perf_record *record, struct perf_sample *sample)
{
	if (!record->event)
		return false;

	enum fit fit = take_fields(record, true, sample);

	if (likely(fit == EXACT))
		return true;
	/*
	 * When the PMU gave no branch stack, the kernel leaves hw_idx out though it was asked for.
	 */
	if (sample->branches.has_hw_index && !sample->branches.count) {
		if (take_fields(record, false, sample) == EXACT)
			return true;
		take_fields(record, true, sample);
	}
	return fit == BYTES_LEFT && !has_unknown_fields(record->event);
}
