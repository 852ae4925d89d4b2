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
			    (uintptr_t)user.function);
}

bool line_user_equal(struct line_user a, struct line_user b)
{
	return compare_lines(a.line, b.line) == 0 && a.offset == b.offset && a.thread == b.thread &&
	       a.cpu == b.cpu && a.function == b.function;
}

void contention_deinit(struct contention *contention)
{
	line_use_map_deinit(&contention->counting);
	vector_deinit(&contention->uses);
	vector_deinit(&contention->lines);
}

bool contention_add(struct contention *contention, const struct machine *machine,
		    const struct access *access)
{
	const struct sample_memory *memory = access->memory;
	/* Zen 4 gives some accesses only their offset in a page. Linux never uses page 0. */
	bool is_physical = memory->has_physical_address && memory->physical_address >= PAGE_BYTES;
	uint64_t address = is_physical ? memory->physical_address : memory->address;
	size_t known = contention->counting.entries.count;
	struct line_user user = {
		.line = { cache_line_of(address), is_physical ? -1 : access->process, is_physical },
		.function = access->function,
		.thread = thread_number(access->sample->task, access->sample->cpu),
		.cpu = access->sample->cpu,
		.tid = access->sample->task->tid,
		.offset = address % CACHE_LINE_BYTES,
	};

	if (!is_physical && !memory->has_address)
		return true;

	struct line_use *use = line_use_map_insert(&contention->counting, user);

	if (!use)
		return false;
	if (contention->counting.entries.count > known)
		*use = (struct line_use){
			user, { 0 }, memory->address, access_data_place(machine, access), known
		};
	use->counts.stores += access->is_store;
	use->counts.loads += !access->is_store;
	use->counts.hitm += access->outcome.modified;
	use->counts.cycles = add_saturating(use->counts.cycles, memory->latency);
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;
	int order = compare_lines(a->user.line, b->user.line);

	if (!order)
		order = COMPARE(a->user.offset, b->user.offset);
	if (!order)
		order = COMPARE(a->user.tid, b->user.tid);
	if (!order)
		order = COMPARE(a->user.cpu, b->user.cpu);
	return order ? order : COMPARE(a->number, b->number);
}

static uint64_t samples_of(const struct line_counts *counts)
{
	return counts->loads + counts->stores;
}

static int worst_first(const void *left, const void *right)
{
	const struct contended_line *a = left, *b = right;
	int order = COMPARE(b->counts.hitm, a->counts.hitm);

	if (!order)
		order = COMPARE(b->counts.cycles, a->counts.cycles);
	if (!order)
		order = COMPARE(samples_of(&b->counts), samples_of(&a->counts));
	return order ? order : COMPARE(a->uses, b->uses);
}

/* For each CPU or thread, the last line that it was seen in, counted from 1. */
DEFINE_U64_MAP(sightings, size_t);

static bool count_once(struct sightings *seen, uint64_t key, size_t line, size_t *count)
{
	size_t *last = sightings_insert(seen, key);

	if (!last)
		return false;
	*count += *last != line;
	*last = line;
	return true;
}

static void add_use(struct contended_line *line, const struct line_use *use)
{
	if (line->use_count++ && use[-1].user.offset == use->user.offset &&
	    use[-1].user.thread != use->user.thread)
		line->looks_false = false;
	if (samples_of(&use->counts) > samples_of(&line->busiest->counts))
		line->busiest = use;
	line->offsets |= BIT(use->user.offset);
	line->counts.loads += use->counts.loads;
	line->counts.stores += use->counts.stores;
	line->counts.hitm += use->counts.hitm;
	line->counts.cycles = add_saturating(line->counts.cycles, use->counts.cycles);
}

/* A thread that moves takes its lines along, and that is no contention. */
static bool is_contended(const struct contended_line *line)
{
	return line->counts.hitm || (line->cpus > 1 && line->threads > 1 && line->counts.stores);
}

bool contention_finish(struct contention *contention)
{
	AUTO(sightings_deinit) struct sightings cpus = { 0 };
	AUTO(sightings_deinit) struct sightings threads = { 0 };

	map_for_each(entry, &contention->counting)
		if (!vector_push(&contention->uses, entry->value))
			return false;
	line_use_map_deinit(&contention->counting);
	vector_sort(&contention->uses, by_place);
	for (size_t i = 0; i < contention->uses.count;) {
		const struct line_use *uses = contention->uses.items, *first = &uses[i];
		struct contended_line line = { .uses = first,
					       .busiest = first,
					       .looks_false = true };

		for (size_t number = i + 1; i < contention->uses.count &&
					    compare_lines(uses[i].user.line, first->user.line) == 0;
		     i++) {
			const struct line_user *user = &uses[i].user;

			add_use(&line, &uses[i]);
			if ((user->cpu >= 0 &&
			     !count_once(&cpus, (uint64_t)user->cpu, number, &line.cpus)) ||
			    (user->tid >= 0 &&
			     !count_once(&threads, user->thread, number, &line.threads)))
				return false;
		}
		line.looks_false &= line.threads > 1;
		if (is_contended(&line) && !vector_push(&contention->lines, line))
			return false;
	}
	vector_sort(&contention->lines, worst_first);
	return true;
}
