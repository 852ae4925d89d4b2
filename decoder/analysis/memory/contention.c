#include "decoder/analysis/memory/contention.h"

#include "base/cleanup.h"

enum { PAGE_BYTES = 4096 };

static int compare_lines(struct line_id a, struct line_id b)
{
	if (a.is_physical != b.is_physical)
		return COMPARE(a.is_physical, b.is_physical);
	return a.process != b.process ? COMPARE(a.process, b.process)
				      : COMPARE(a.address, b.address);
}

uint64_t line_user_hash(struct line_user user)
{
	uint64_t task = (uint64_t)user.tid << 32 ^ (uint32_t)user.cpu;

	return hash_combine(hash_combine(user.line.address + user.offset, task),
			    instruction_hash(user.ip));
}

bool line_user_equal(struct line_user a, struct line_user b)
{
	return compare_lines(a.line, b.line) == 0 && a.offset == b.offset && a.thread == b.thread &&
	       a.cpu == b.cpu && instruction_equal(a.ip, b.ip);
}

static void line_counts_add(struct line_counts *sum, const struct line_counts *more)
{
	sum->loads += more->loads;
	sum->stores += more->stores;
	sum->hitm += more->hitm;
	sum->locked += more->locked;
	sum->inexact += more->inexact;
	sum->cycles = add_saturating(sum->cycles, more->cycles);
}

void contention_deinit(struct contention *contention)
{
	line_uses_deinit(&contention->uses);
	vector_for_each(line, &contention->lines)
		vector_deinit(&line->instructions);
	vector_deinit(&contention->lines);
}

bool contention_add(struct contention *contention, const struct machine *machine,
		    const struct access *access)
{
	const struct sample_memory *memory = access->memory;
	/* Zen 4 gives some accesses only their offset in a page. Linux never uses page 0. */
	bool is_physical = memory->has_physical_address && memory->physical_address >= PAGE_BYTES;
	uint64_t address = is_physical ? memory->physical_address : memory->address;
	struct line_user user = {
		.line = { cache_line_of(address), is_physical ? -1 : access->process, is_physical },
		.ip = access->sample->ip,
		.thread = thread_number(access->sample->task, access->sample->cpu),
		.cpu = access->sample->cpu,
		.tid = access->sample->task->tid,
		.offset = address % CACHE_LINE_BYTES,
	};

	if (!is_physical && !memory->has_address)
		return true;

	struct line_use *use = line_uses_insert(&contention->uses, user);

	if (!use)
		return false;
	if (!line_counts_samples(&use->counts)) {
		use->address = memory->address;
		use->data = access_data_place(machine, access);
	}
	line_counts_add(&use->counts,
			&(struct line_counts){ .loads = !access->is_store,
					       .stores = access->is_store,
					       .hitm = access->outcome.modified,
					       .locked = access->is_locked && !access->is_store,
					       .inexact = !access->sample->exact_ip,
					       .cycles = memory->latency });
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct line_user *a = left, *b = right;
	int order = compare_lines(a->line, b->line);

	if (!order)
		order = COMPARE(a->offset, b->offset);
	if (!order && a->ip.image != b->ip.image)
		order = image_compare(a->ip.image, b->ip.image);
	if (!order)
		order = COMPARE(a->ip.offset, b->ip.offset);
	if (!order)
		order = COMPARE(a->thread, b->thread);
	return order ? order : COMPARE(a->cpu, b->cpu);
}

static int compare_counts(const struct line_counts *a, const struct line_counts *b)
{
	int order = COMPARE(b->hitm, a->hitm);

	if (!order)
		order = COMPARE(b->cycles, a->cycles);
	return order ? order : COMPARE(line_counts_samples(b), line_counts_samples(a));
}

static int worst_line_first(const void *left, const void *right)
{
	const struct contended_line *a = left, *b = right;
	int order = compare_counts(&a->counts, &b->counts);

	return order ? order : COMPARE(a->uses, b->uses);
}

static int worst_instruction_first(const void *left, const void *right)
{
	const struct line_instruction *a = left, *b = right;
	int order = compare_counts(&a->counts, &b->counts);

	return order ? order : COMPARE(a->uses, b->uses);
}

/*
 * Samples by thread or by CPU, in one group of uses after another. Nothing is cleared between the
 * groups, of which there can be millions.
 */
struct group_count {
	size_t group;
	uint64_t samples;
};

DEFINE_U64_MAP(group_counts, struct group_count);

struct use_counter {
	struct group_counts by_cpu, by_thread;
	size_t group;
	bool failed;
};

static void use_counter_deinit(struct use_counter *counter)
{
	group_counts_deinit(&counter->by_cpu);
	group_counts_deinit(&counter->by_thread);
}

struct use_sum {
	struct line_counts counts;
	size_t cpus, threads;
	uint64_t of_busiest_thread; /* samples */
};

/* Gives the samples that `key` has in this group so far. If it had none, `*distinct` grows. */
static uint64_t count_in_group(struct use_counter *counter, struct group_counts *counts,
			       uint64_t key, uint64_t samples, size_t *distinct)
{
	struct group_count *count = group_counts_insert(counts, key);

	counter->failed |= !count;
	if (!count)
		return 0;
	if (count->group != counter->group) {
		*count = (struct group_count){ counter->group };
		++*distinct;
	}
	return count->samples += samples;
}

static struct use_sum sum_uses(struct use_counter *counter, const struct line_uses_entry *uses,
			       size_t count)
{
	struct use_sum sum = { 0 };

	counter->group++;
	for (const struct line_uses_entry *use = uses; use < uses + count; use++) {
		uint64_t samples = line_counts_samples(&use->value.counts), of_thread = 0;

		line_counts_add(&sum.counts, &use->value.counts);
		if (use->key.cpu >= 0)
			count_in_group(counter, &counter->by_cpu, (uint64_t)use->key.cpu, samples,
				       &sum.cpus);
		if (use->key.tid >= 0)
			of_thread = count_in_group(counter, &counter->by_thread, use->key.thread,
						   samples, &sum.threads);
		sum.of_busiest_thread = MAX(sum.of_busiest_thread, of_thread);
	}
	return sum;
}

static bool is_written(const struct line_counts *counts)
{
	return counts->stores || counts->locked;
}

/* A thread that moves takes its lines along, and that is no contention. */
static bool is_contended(const struct use_sum *sum)
{
	return sum->counts.hitm || (sum->cpus > 1 && sum->threads > 1 && is_written(&sum->counts));
}

/* The samples that would be left if the busiest thread had these bytes to itself. */
static uint64_t of_other_threads(const struct use_sum *sum)
{
	return sum->threads > 1 ? line_counts_samples(&sum->counts) - sum->of_busiest_thread : 0;
}

/*
 * Padding would give each offset a line of its own. The sharing is false as far as that would end
 * it, so one thread that adds up the others' counters now and then does not make it true.
 */
static enum sharing judge(struct use_counter *counter, const struct contended_line *line)
{
	const struct line_uses_entry *end = line->uses + line->use_count;
	uint64_t left = 0;

	if (line->threads < 2)
		return SHARING_UNKNOWN;
	for (const struct line_uses_entry *first = line->uses, *use = first; use < end;
	     first = use) {
		while (use < end && use->key.offset == first->key.offset)
			use++;

		struct use_sum sum = sum_uses(counter, first, (size_t)(use - first));

		/* If no write was sampled at all, any offset may be the one. */
		if (is_written(&sum.counts) || !is_written(&line->counts))
			left += of_other_threads(&sum);
	}
	if (left * 4 <= line->evidence)
		return SHARING_FALSE;
	return left * 4 >= line->evidence * 3 ? SHARING_TRUE : SHARING_BOTH;
}

static bool list_instructions(struct use_counter *counter, struct contended_line *line)
{
	const struct line_uses_entry *end = line->uses + line->use_count;

	for (const struct line_uses_entry *first = line->uses, *use = first; use < end;
	     first = use) {
		while (use < end && use->key.offset == first->key.offset &&
		       instruction_equal(use->key.ip, first->key.ip))
			use++;

		struct use_sum sum = sum_uses(counter, first, (size_t)(use - first));

		if (!vector_push(&line->instructions,
				 (struct line_instruction){ first, (size_t)(use - first),
							    sum.counts, sum.cpus, sum.threads }))
			return false;
	}
	vector_sort(&line->instructions, worst_instruction_first);
	return true;
}

bool contention_finish(struct contention *contention)
{
	AUTO(use_counter_deinit) struct use_counter counter = { 0 };
	const struct line_uses_entry *uses = contention->uses.entries.items;
	size_t count = contention->uses.entries.count;

	map_index_deinit(&contention->uses.index);
	vector_sort(&contention->uses.entries, by_place);
	for (size_t first = 0, end = 0; end < count; first = end) {
		while (end < count && compare_lines(uses[end].key.line, uses[first].key.line) == 0)
			end++;

		struct use_sum sum = sum_uses(&counter, &uses[first], end - first);
		struct contended_line line = {
			&uses[first],		end - first,
			.counts = sum.counts,	.cpus = sum.cpus,
			.threads = sum.threads, .evidence = of_other_threads(&sum)
		};

		if (!is_contended(&sum))
			continue;
		line.sharing = judge(&counter, &line);
		if (!vector_push(&contention->lines, line) ||
		    !list_instructions(&counter, vector_last(&contention->lines)))
			return false;
	}
	vector_sort(&contention->lines, worst_line_first);
	return !counter.failed;
}

static int by_offset_and_task(const void *left, const void *right)
{
	const struct line_user *a = left, *b = right;
	int order = COMPARE(a->offset, b->offset);

	if (!order)
		order = COMPARE(a->tid, b->tid);
	if (!order)
		order = COMPARE(a->cpu, b->cpu);
	return order ? order : by_place(a, b);
}

bool line_sum_by_function(const struct contended_line *line, struct line_uses *sums)
{
	for (const struct line_uses_entry *use = line->uses; use < line->uses + line->use_count;
	     use++) {
		struct line_user user = use->key;
		struct line_use *sum;

		user.ip.offset = user.ip.image ? instruction_function(user.ip)->start : 0;
		if (!(sum = line_uses_insert(sums, user)))
			return false;
		if (!line_counts_samples(&sum->counts))
			sum->data = use->value.data;
		line_counts_add(&sum->counts, &use->value.counts);
	}
	vector_sort(&sums->entries, by_offset_and_task);
	return true;
}
