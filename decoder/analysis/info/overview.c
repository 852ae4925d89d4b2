#include "decoder/analysis/info/overview.h"

#include "base/cleanup.h"
#include "decoder/machine/task_table.h"
#include "decoder/samples/losses.h"
#include "perfdata/bodies.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* A path can stand for several files, if the maps carry their own build-ids. */
struct binary_key {
	const char *path;
	struct perf_build_id id;
};

static uint64_t hash_binary(struct binary_key key)
{
	return hash_combine(hash_string(key.path), hash_bytes(key.id.bytes, sizeof(key.id.bytes)));
}

static bool same_binary(struct binary_key a, struct binary_key b)
{
	return string_equal(a.path, b.path) &&
	       memcmp(a.id.bytes, b.id.bytes, sizeof(a.id.bytes)) == 0;
}

DEFINE_MAP(binaries_by_key, struct binary_key, struct overview_binary, hash_binary, same_binary);
DEFINE_STRING_MAP(listed_ids, struct perf_build_id);
DEFINE_U64_MAP(tasks_by_number, struct overview_task);
DEFINE_U64_MAP(queues_by_index, struct overview_queue);
DEFINE_U64_MAP(process_set, bool);

struct gatherer {
	struct overview *overview;
	struct binaries_by_key binaries;
	struct listed_ids listed;
	struct spaces spaces;
	struct task_table task_table;
	uint64_t now; /* the table needs times that never go back */
	struct tasks_by_number tasks;
	struct process_set processes;
	struct queues_by_index queues;
	struct losses losses;
	struct sample_quality lost;
	struct overview_task nobody; /* takes what belongs to no task */
	bool out_of_memory;
};

static void gatherer_deinit(struct gatherer *g)
{
	binaries_by_key_deinit(&g->binaries);
	listed_ids_deinit(&g->listed);
	task_table_deinit(&g->task_table);
	spaces_deinit(&g->spaces);
	tasks_by_number_deinit(&g->tasks);
	process_set_deinit(&g->processes);
	queues_by_index_deinit(&g->queues);
}

static const char *keep(struct gatherer *g, const char *string)
{
	const char *copy = arena_strdup(&g->overview->arena, string);

	g->out_of_memory |= !copy;
	return copy ? copy : "";
}

/* The idle tasks of all CPUs share an entry. */
static struct overview_task *list_task(struct gatherer *g, struct task_id ids)
{
	if (ids.tid < 0)
		return &g->nobody;

	struct task task = task_table_describe(&g->task_table, ids, g->now);
	struct thread_id id = thread_id_of(&task, -1);
	struct overview_task *listed = tasks_by_number_insert(&g->tasks, id.thread);

	if (!listed || (task.pid >= 0 && !process_set_insert(&g->processes, id.process))) {
		g->out_of_memory = true;
		return &g->nobody;
	}
	listed->pid = task.pid;
	listed->tid = task.tid;
	listed->tid_generation = task.tid_generation;
	listed->comm = task.comm;
	return listed;
}

static struct overview_task *running_task(struct gatherer *g, int32_t pid, int32_t tid)
{
	struct task_id id = { pid, tid };

	g->out_of_memory |= !task_table_meet(&g->task_table, id, g->now);
	return list_task(g, id);
}

static void note_cpu(struct gatherer *g, int32_t cpu)
{
	if (cpu < 0)
		return;
	if (vector_extend_to(&g->overview->cpus, (size_t)cpu + 1))
		g->overview->cpus.items[cpu] = true;
	else
		g->out_of_memory = true;
}

static void note_time(struct gatherer *g, const struct perf_sample_id *id)
{
	struct overview *overview = g->overview;

	/* Records that the recorder made up have no real time, and claim CPU 0. */
	if (!perf_time_is_real(id->time))
		return;
	overview->first_time =
		overview->first_time ? MIN(overview->first_time, id->time) : id->time;
	overview->last_time = MAX(overview->last_time, id->time);
	note_cpu(g, id->cpu);
}

static void count_binary(struct gatherer *g, struct binary_key key, enum perf_cpumode mode,
			 uint64_t mappings)
{
	struct overview_binary *binary = binaries_by_key_find(&g->binaries, key);

	if (!binary) {
		key.path = keep(g, key.path);
		binary = binaries_by_key_insert(&g->binaries, key);
		if (!binary) {
			g->out_of_memory = true;
			return;
		}
		*binary = (struct overview_binary){ key.path, key.id };
	}
	binary->mappings += mappings;
	binary->is_module = mode == PERF_CPUMODE_KERNEL && !string_equal(key.path, KERNEL_NAME);
}

static void note_listed_binaries(struct gatherer *g, const struct perf_features *features)
{
	vector_for_each(entry, &features->build_ids) {
		struct perf_build_id *id = listed_ids_insert(&g->listed, entry->path);

		if (id)
			*id = entry->id;
		g->out_of_memory |= !id;
		count_binary(g, (struct binary_key){ entry->path, entry->id }, entry->cpumode, 0);
	}
}

/* The functions down to note_record() are false for a malformed record. */

static bool note_mmap(struct gatherer *g, const struct perf_record *record)
{
	struct perf_mmap map;

	if (!perf_mmap_parse(record, &map))
		return false;

	/* The kernel's map has the name of a symbol appended. */
	bool is_kernel = strncmp(map.path, KERNEL_NAME, strlen(KERNEL_NAME)) == 0;
	struct binary_key key = { is_kernel ? KERNEL_NAME : map.path, map.build_id };
	const struct perf_build_id *listed = listed_ids_find(&g->listed, key.path);

	if (!map.has_build_id && listed)
		key.id = *listed;
	g->overview->losses.map_timeouts += map.timed_out;
	if (map.executable && !string_equal(map.path, "//anon"))
		count_binary(g, key, perf_record_cpumode(record), 1);
	return true;
}

static bool note_comm(struct gatherer *g, const struct perf_record *record)
{
	struct perf_comm comm;

	if (!perf_comm_parse(record, &comm))
		return false;

	struct task_id id = { comm.pid, comm.tid };

	g->out_of_memory |=
		(comm.exec && !task_table_exec(&g->task_table, id.pid, false, g->now)) ||
		!task_table_rename(&g->task_table, id, keep(g, comm.name), g->now);
	list_task(g, id);
	return true;
}

static bool note_fork(struct gatherer *g, const struct perf_record *record)
{
	struct perf_task fork;

	if (!perf_task_parse(record, &fork))
		return false;

	struct task_id child = { fork.pid, fork.tid },
		       parent = { fork.parent_pid, fork.parent_tid };

	g->out_of_memory |= !task_table_fork(&g->task_table, child, parent,
					     fork.made_up || !record->when, g->now);
	list_task(g, child);
	return true;
}

static bool note_exit(struct gatherer *g, const struct perf_record *record)
{
	struct perf_task exit;

	if (!perf_task_parse(record, &exit))
		return false;
	g->out_of_memory |=
		!task_table_exit(&g->task_table, (struct task_id){ exit.pid, exit.tid }, g->now);
	return true;
}

static struct overview_task *sampled_task(struct gatherer *g, const struct perf_record *record,
					  const struct perf_sample *sample)
{
	const int32_t *ids = sample->waiter;

	if (!perf_event_is_raw_off_cpu(record->event))
		return running_task(g, record->id.pid, record->id.tid);

	bool has_wrapped =
		task_table_find(&g->task_table, (struct task_id){ ids[1], ids[0] }, g->now);

	return list_task(g, (struct task_id){ ids[has_wrapped], ids[!has_wrapped] });
}

static bool note_sample(struct gatherer *g, const struct perf_record *record)
{
	struct overview *overview = g->overview;
	struct perf_sample sample;

	if (!perf_sample_parse(record, &sample))
		return false;
	note_cpu(g, record->id.cpu);
	overview->events[record->event->index].samples++;
	sampled_task(g, record, &sample)->samples++;
	overview->trace_samples += sample.aux.size > 0;
	overview->trace_bytes += sample.aux.size;
	return true;
}

static bool note_trace_start(struct gatherer *g, const struct perf_record *record)
{
	struct perf_itrace_start start;

	if (!perf_itrace_start_parse(record, &start))
		return false;
	running_task(g, start.pid, start.tid)->traced = start.tid != 0;
	return true;
}

static bool note_buffer(struct gatherer *g, const struct perf_record *record)
{
	struct perf_auxtrace auxtrace;

	if (!perf_auxtrace_parse(record, &auxtrace))
		return false;

	struct overview_queue *queue = queues_by_index_insert(&g->queues, (uint32_t)auxtrace.idx);

	if (queue)
		*queue = (struct overview_queue){ auxtrace.idx, auxtrace.cpu, auxtrace.tid,
						  queue->buffers + 1,
						  queue->bytes + auxtrace.data.size };
	g->out_of_memory |= !queue;
	g->overview->trace_buffers++;
	g->overview->trace_bytes += auxtrace.data.size;
	note_cpu(g, auxtrace.cpu);
	return true;
}

static bool note_aux(struct overview_losses *losses, const struct perf_record *record)
{
	struct perf_aux aux;

	if (!perf_aux_parse(record, &aux))
		return false;
	losses->truncated_trace += (aux.flags & PERF_AUX_FLAG_TRUNCATED) != 0;
	losses->partial_trace += (aux.flags & PERF_AUX_FLAG_PARTIAL) != 0;
	losses->trace_collisions += (aux.flags & PERF_AUX_FLAG_COLLISION) != 0;
	return true;
}

static bool note_lost(struct gatherer *g, const struct perf_record *record)
{
	struct overview_event *event = &g->overview->events[record->event->index];
	struct perf_lost lost;

	if (!perf_lost_parse(record, &lost))
		return false;
	losses_note(&g->losses, record, &g->lost);
	if (record->type == PERF_RECORD_LOST_SAMPLES && !lost.filtered)
		event->lost_samples = add_saturating(event->lost_samples, lost.count);
	return true;
}

static bool note_record(struct gatherer *g, const struct perf_record *record)
{
	note_time(g, &record->id);
	g->now = MAX(g->now, record->when);
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return note_mmap(g, record);
	case PERF_RECORD_COMM:
		return note_comm(g, record);
	case PERF_RECORD_FORK:
		return note_fork(g, record);
	case PERF_RECORD_EXIT:
		return note_exit(g, record);
	case PERF_RECORD_SAMPLE:
		return note_sample(g, record);
	case PERF_RECORD_ITRACE_START:
		return note_trace_start(g, record);
	case PERF_RECORD_AUXTRACE:
		return note_buffer(g, record);
	case PERF_RECORD_AUX:
		return note_aux(&g->overview->losses, record);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return note_lost(g, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		running_task(g, record->id.pid, record->id.tid)->switches++;
		return true;
	default:
		return true;
	}
}

static int compare_tasks(const void *a, const void *b)
{
	const struct overview_task *left = a, *right = b;

	if (left->traced != right->traced)
		return left->traced ? -1 : 1;
	if (left->samples != right->samples)
		return COMPARE(right->samples, left->samples);
	if (!left->comm != !right->comm)
		return left->comm ? -1 : 1;
	if (left->switches != right->switches)
		return COMPARE(right->switches, left->switches);
	return COMPARE(left->tid, right->tid)
		       ?: COMPARE(left->tid_generation, right->tid_generation);
}

static int compare_binaries(const void *a, const void *b)
{
	const struct overview_binary *left = a, *right = b;

	if (left->is_module != right->is_module)
		return left->is_module ? 1 : -1;
	if (!left->build_id.size != !right->build_id.size)
		return left->build_id.size ? -1 : 1;
	if (!string_equal(left->path, right->path))
		return strcmp(left->path, right->path);
	return memcmp(left->build_id.bytes, right->build_id.bytes, sizeof(left->build_id.bytes));
}

static int compare_queues(const void *a, const void *b)
{
	const struct overview_queue *left = a, *right = b;

	return COMPARE(left->index, right->index);
}

/* False if memory ran out. */
static bool make_lists(struct gatherer *g)
{
	struct overview *overview = g->overview;
	bool ok = !g->out_of_memory;

	map_for_each(task, &g->tasks)
		ok = ok && vector_push(&overview->tasks, task->value);
	map_for_each(queue, &g->queues)
		ok = ok && vector_push(&overview->queues, queue->value);
	map_for_each(binary, &g->binaries)
		ok = ok && vector_push(&overview->binaries, binary->value);
	overview->process_count = g->processes.entries.count;
	vector_sort(&overview->tasks, compare_tasks);
	vector_sort(&overview->queues, compare_queues);
	vector_sort(&overview->binaries, compare_binaries);
	return ok;
}

static bool read_records(struct gatherer *g, const struct perf_file *file, struct error *err)
{
	struct perf_reader *reader = perf_reader_create(file, PERF_TIME_ORDER, err);
	struct overview_losses *losses = &g->overview->losses;
	struct perf_read_summary *summary = &g->overview->summary;
	const struct perf_record *record;

	if (!reader)
		return false;
	while (!g->out_of_memory && (record = perf_reader_next(reader)))
		losses->malformed_records += !note_record(g, record);

	bool ok = perf_reader_check(reader, err);

	*summary = *perf_reader_summary(reader);
	perf_reader_destroy(reader);
	losses->malformed_records += summary->malformed;
	losses->records = g->lost.lost_records;
	losses->samples = g->lost.lost_samples;
	losses->orphaned_records = summary->orphaned;
	losses->throttles = summary->by_type[PERF_RECORD_THROTTLE];
	losses->trace_errors = summary->by_type[PERF_RECORD_AUXTRACE_ERROR];
	return ok;
}

bool overview_init(struct overview *overview, const struct perf_file *file, struct error *err)
{
	AUTO(gatherer_deinit) struct gatherer g = { .overview = overview };

	*overview = (struct overview){ 0 };
	overview->events =
		arena_alloc(&overview->arena, file->events.count, sizeof(*overview->events));
	g.out_of_memory = !task_table_init(&g.task_table, &g.spaces, "swapper", file->timed) ||
			  !overview->events;
	note_listed_binaries(&g, &file->features);
	return read_records(&g, file, err) && (make_lists(&g) || error_no_memory(err));
}

void overview_deinit(struct overview *overview)
{
	vector_deinit(&overview->cpus);
	vector_deinit(&overview->tasks);
	vector_deinit(&overview->binaries);
	vector_deinit(&overview->queues);
	arena_deinit(&overview->arena);
}
