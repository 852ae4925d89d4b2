#include "decoder/analysis/memory/profile.h"

#include "base/cleanup.h"
#include "decoder/query/samples.h"
#include "decoder/samples/ibs.h"

const struct access_part_words access_parts[ACCESS_PART_COUNT] = {
	[PART_DATA_SOURCE] = { "data_source", "Levels", "-d" },
	[PART_ADDRESS] = { "address", "Data addresses", "-d" },
	[PART_LATENCY] = { "latency", "Latencies", "-W" },
	[PART_CPU] = { "cpu", "CPUs", "--sample-cpu" },
};

/* Latencies repeat, so each is counted and not kept. */
struct latency_key {
	size_t row;
	uint64_t cycles;
};

#define ALL_ROWS SIZE_MAX

static uint64_t latency_key_hash(struct latency_key key)
{
	return hash_combine(key.row, key.cycles);
}

static bool latency_key_equal(struct latency_key a, struct latency_key b)
{
	return a.row == b.row && a.cycles == b.cycles;
}

DEFINE_MAP(latency_map, struct latency_key, uint64_t, latency_key_hash, latency_key_equal);
DEFINE_MAP(row_numbers, struct memory_key, size_t, memory_key_hash, memory_key_equal);
DEFINE_MAP(own_lines, struct place, const struct source_frame *, instruction_hash,
	   instruction_equal);

struct memory_sums {
	struct memory_profile *profile;
	const struct machine *machine;
	bool shows_code;
	struct row_numbers numbers; /* counted from 1 */
	struct latency_map latencies;
	struct own_lines own_lines;
	struct row_table verdicts;
};

static void memory_sums_deinit(struct memory_sums *sums)
{
	row_numbers_deinit(&sums->numbers);
	latency_map_deinit(&sums->latencies);
	own_lines_deinit(&sums->own_lines);
	row_table_deinit(&sums->verdicts);
}

static bool add_to_row(struct memory_sums *sums, struct memory_row *row,
		       const struct access *access)
{
	uint64_t cycles = access->memory->latency;

	row->samples++;
	row->events = add_saturating(row->events, access->sample->period);
	row->stores += access->is_store;
	row->inexact += !access->sample->exact_ip;
	row->hitm += access->outcome.modified;
	if (!cycles)
		return true;

	uint64_t *count =
		latency_map_insert(&sums->latencies, (struct latency_key){ row->number, cycles });

	if (!count)
		return false;
	++*count;
	row->latency.count++;
	row->latency.sum = add_saturating(row->latency.sum, cycles);
	return true;
}

static struct memory_row *row_of(struct memory_sums *sums, struct memory_key key)
{
	struct memory_profile *profile = sums->profile;
	size_t *number = row_numbers_insert(&sums->numbers, key);

	if (!number)
		return NULL;
	if (!*number) {
		struct memory_row row = { key, .number = profile->rows.count };

		if (!vector_push(&profile->rows, row))
			return NULL;
		*number = profile->rows.count;
	}
	return &profile->rows.items[*number - 1];
}

static void note_unrecorded(uint64_t *unrecorded, const struct sample *sample)
{
	const struct sample_details *details = sample->details;
	const struct sample_memory *memory = details->memory;
	uint64_t fields = details->fields->present;
	bool has_registers = details->ibs && details->ibs->has_registers;

	unrecorded[PART_DATA_SOURCE] += !memory->has_data_source;
	unrecorded[PART_ADDRESS] +=
		!has_registers && !memory->has_address && !(fields & PERF_SAMPLE_ADDR);
	unrecorded[PART_LATENCY] += !has_registers && !memory->latency &&
				    !(fields & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
	unrecorded[PART_CPU] += sample->cpu < 0;
}

static bool add_access(struct memory_sums *sums, const struct access *access,
		       const struct memory_key *key)
{
	struct memory_profile *profile = sums->profile;
	struct binary_uses *binaries = &profile->quality.binaries;
	struct memory_row *row = row_of(sums, *key);

	note_unrecorded(profile->unrecorded, access->sample);
	binary_uses_next_sample(binaries);
	if (sums->shows_code)
		binary_uses_note_address(binaries, access->sample->ip);
	binary_uses_note_address(binaries, (struct place){ .image = key->data.image });
	return row && add_to_row(sums, row, access) && add_to_row(sums, &profile->total, access) &&
	       contention_add(&profile->contention, sums->machine, access);
}

/* By their innermost lines, all the atomic operations of C++ or Rust would share a row. */
static bool take_own_line(struct memory_sums *sums, struct row_key *key, struct place ip)
{
	if (!key->line || sums->profile->order.inlines)
		return true;

	const struct source_frame **line = own_lines_insert(&sums->own_lines, ip);

	if (!line)
		return false;
	if (!*line)
		*line = instruction_names_of(&sums->verdicts.filter->own, ip).line ?: key->line;
	key->line = *line;
	return true;
}

static bool take(void *context, const struct sample *sample, struct error *err)
{
	struct memory_sums *sums = context;
	struct memory_event *event = &sums->profile->events.items[sample->event->index];
	struct access access;

	/* Each member of a group that is read gets a copy of the leader's sample. */
	if (sample->details->record && sample->details->record->event != sample->event)
		return true;
	if (!access_of_sample(sums->machine, sample, &access)) {
		event->other_samples++;
		return true;
	}

	struct memory_key key = { row_key_of_sample(&sums->profile->order, sample) };

	if (!row_table_locate(&sums->verdicts, &key.code, sample->ip))
		return !sums->verdicts.failed || error_no_memory(err);
	event->accesses++;
	memory_key_set_access(&key, &sums->profile->order, sums->machine, &access);
	return (take_own_line(sums, &key.code, sample->ip) && add_access(sums, &access, &key)) ||
	       error_no_memory(err);
}

static int by_row_and_cycles(const void *left, const void *right)
{
	const struct latency_key *a = left, *b = right;

	return a->row != b->row ? COMPARE(a->row, b->row) : COMPARE(a->cycles, b->cycles);
}

/* Called for a row's latencies in rising order. `rank` of them are no longer than this one. */
static void note_rank(struct latencies *latency, uint64_t cycles, uint64_t rank)
{
	if (!latency->min)
		latency->min = cycles;
	if (!latency->median && rank * 100 >= latency->count * 50)
		latency->median = cycles;
	if (!latency->p90 && rank * 100 >= latency->count * 90)
		latency->p90 = cycles;
	if (!latency->p99 && rank * 100 >= latency->count * 99)
		latency->p99 = cycles;
	latency->max = cycles;
}

/* This leaves the map good only for deinit. */
static void find_percentiles(struct memory_profile *profile, struct latency_map *latencies)
{
	uint64_t rank = 0;

	vector_sort(&latencies->entries, by_row_and_cycles);
	map_for_each(entry, latencies) {
		size_t number = entry->key.row;
		struct memory_row *row =
			number == ALL_ROWS ? &profile->total : &profile->rows.items[number];

		rank = (row->latency.min ? rank : 0) + entry->value;
		note_rank(&row->latency, entry->key.cycles, rank);
	}
}

static int most_sampled_first(const void *left, const void *right)
{
	const struct memory_row *a = left, *b = right;
	int order = COMPARE(b->samples, a->samples);

	if (!order)
		order = COMPARE(b->latency.sum, a->latency.sum);
	return order ? order : COMPARE(a->number, b->number);
}

/* Contended lines are shown with their instructions, whatever the order. */
static void note_binaries_of_lines(struct memory_profile *profile)
{
	vector_for_each(line, &profile->contention.lines)
		vector_for_each(each, &line->instructions)
			binary_uses_note_samples(&profile->quality.binaries, each->uses->key.ip,
						 line_counts_samples(&each->counts));
}

bool memory_profile_init(struct memory_profile *profile, struct query *query,
			 const struct sort_order *order, struct error *err)
{
	const struct perf_file *file = session_file(query->session);
	const struct filter *filter = query->filter;
	const struct sampler_options options = { .stacks = STACKS_NONE };
	AUTO(memory_sums_deinit)
	struct memory_sums sums = { profile, session_machine(query->session),
				    .verdicts = { order, filter } };

	*profile = (struct memory_profile){ .order = *order,
					    .total.number = ALL_ROWS,
					    .quality.query = query };
	sums.shows_code = sort_order_has(order, SORT_SYMBOL) || sort_order_has(order, SORT_IP) ||
			  sort_order_uses_source(order) || !name_set_is_empty(&filter->symbols);
	for (size_t i = 0; file && i < file->events.count; i++)
		if (!vector_push(&profile->events, (struct memory_event){ &file->events.items[i] }))
			return error_no_memory(err);
	if (!query_samples(query, &(struct sample_request){ options, { { take, &sums } } },
			   &profile->quality, err))
		return false;
	find_percentiles(profile, &sums.latencies);
	vector_sort(&profile->rows, most_sampled_first);
	if (!contention_finish(&profile->contention))
		return error_no_memory(err);
	if (!sums.shows_code)
		note_binaries_of_lines(profile);
	return true;
}

void memory_profile_deinit(struct memory_profile *profile)
{
	vector_deinit(&profile->events);
	vector_deinit(&profile->rows);
	contention_deinit(&profile->contention);
	quality_deinit(&profile->quality);
}
