#include "decoder/machine/journal.h"

#include <sys/sysmacros.h>

#include "base/limits.h"
#include "decoder/machine/switch_log.h"
#include "perfdata/bodies.h"

enum { RECORDED_MAP_SHARED = 1 };

const char *journal_intern(struct journal *journal, const char *name)
{
	bool *known = known_names_find(&journal->names, name);

	if (known)
		return CONTAINER_OF(known, struct known_names_entry, value)->key;

	const char *copy = arena_strdup(&journal->arena, name);

	return copy && known_names_insert(&journal->names, copy) ? copy : NULL;
}

static bool may_add(struct journal *journal, const struct change *change)
{
	struct error *err = &journal->refusal;

	if (journal->changes.count == MOST_MACHINE_CHANGES)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"changes its tasks and mappings more than %d times, which is the limit; record for a shorter time",
			MOST_MACHINE_CHANGES);
	if (journal->names.entries.count > MOST_RECORDED_NAMES)
		return error_set(
			err, ERROR_UNSUPPORTED,
			"has more than %d names of tasks and files, which is the limit; record for a shorter time",
			MOST_RECORDED_NAMES);
	if (change->name && strlen(change->name) > LONGEST_RECORDED_NAME)
		return error_set(err, ERROR_UNSUPPORTED,
				 "has a name of %zu bytes, and the limit is %d",
				 strlen(change->name), LONGEST_RECORDED_NAME);
	return true;
}

bool journal_explain(const struct journal *journal, struct error *err)
{
	*err = journal->refusal;
	return err->message[0] ? false : error_no_memory(err);
}

bool journal_add(struct journal *journal, struct change change)
{
	if (!may_add(journal, &change))
		return false;
	change.order = (uint32_t)journal->changes.count;
	if (change.name) {
		change.name = journal_intern(journal, change.name);
		if (!change.name)
			return false;
	}
	return vector_push(&journal->changes, change);
}

static bool skip(uint64_t *count)
{
	++*count;
	return true;
}

static bool skip_malformed(struct journal *journal)
{
	return skip(&journal->doubts.malformed_records);
}

static bool meet(struct journal *journal, struct task_id task, uint64_t time)
{
	uint64_t key = (uint64_t)(uint32_t)task.pid << 32 | (uint32_t)task.tid;

	if (task.tid == TID_UNKNOWN || task_set_find(&journal->met, key))
		return true;
	return task_set_insert(&journal->met, key) &&
	       journal_add(journal,
			   (struct change){ .time = time, .kind = CHANGE_MEET, .task = task });
}

static bool add_mmap(struct journal *journal, const struct perf_record *record)
{
	struct perf_mmap mmap;

	if (!perf_mmap_parse(record, &mmap))
		return skip_malformed(journal);

	bool in_kernel = perf_record_cpumode(record) == PERF_CPUMODE_KERNEL || mmap.pid == -1;
	struct change change = {
		.time = record->when,
		.kind = in_kernel ? CHANGE_KERNEL_MAP : CHANGE_MAP,
		.executable = mmap.executable,
		.timed_out = mmap.timed_out,
		.task = { mmap.pid, mmap.tid },
		.name = mmap.path,
		.map = { mmap.start, mmap.size, mmap.pgoff },
	};
	struct map_source source = {
		mmap.build_id,
		{ makedev(mmap.major, mmap.minor), mmap.inode, mmap.inode_generation },
		.is_shared = mmap.flags & RECORDED_MAP_SHARED,
		.is_from_kernel = record->id.time != 0,
	};

	journal->doubts.truncated_maps += mmap.timed_out;
	change.map.source = arena_copy(&journal->arena, &source, sizeof(source));
	return change.map.source && journal_add(journal, change);
}

static bool add_comm(struct journal *journal, const struct perf_record *record)
{
	struct change change = { .time = record->when, .kind = CHANGE_COMM };
	struct perf_comm comm;

	if (!perf_comm_parse(record, &comm))
		return skip_malformed(journal);
	change.task = (struct task_id){ comm.pid, comm.tid };
	change.name = comm.name;
	change.exec = comm.exec;
	return journal_add(journal, change);
}

static bool add_fork_or_exit(struct journal *journal, const struct perf_record *record)
{
	struct change change = { .time = record->when };
	struct perf_task task;

	if (!perf_task_parse(record, &task))
		return skip_malformed(journal);
	change.kind = record->type == PERF_RECORD_FORK ? CHANGE_FORK : CHANGE_EXIT;
	change.task = (struct task_id){ task.pid, task.tid };
	change.parent = (struct task_id){ task.parent_pid, task.parent_tid };
	/* Recorders before Linux 4.20 did not flag the FORKs that they made up. */
	change.made_up = task.made_up || record->when == 0;
	return journal_add(journal, change);
}

static bool add_ksymbol(struct journal *journal, const struct perf_record *record)
{
	struct change change = { .time = record->when };
	struct perf_ksymbol symbol;

	if (!perf_ksymbol_parse(record, &symbol))
		return skip_malformed(journal);
	change.kind = symbol.unregistered ? CHANGE_KERNEL_CODE_REMOVED : CHANGE_KERNEL_CODE_ADDED;
	change.name = symbol.name;
	change.map = (struct map_change){ .start = symbol.address, .size = symbol.size };
	return journal_add(journal, change);
}

static bool add_bpf_event(struct journal *journal, const struct perf_record *record)
{
	struct change change = { .time = record->when, .kind = CHANGE_BPF_LOADED };
	struct perf_bpf_event event;

	if (!perf_bpf_event_parse(record, &event))
		return skip_malformed(journal);
	change.bpf_program = event.program_id;
	return event.type != PERF_BPF_EVENT_PROG_LOAD || journal_add(journal, change);
}

static bool keep_bytes(struct journal *journal, struct bytes *bytes)
{
	bytes->data = bytes->size ? arena_copy(&journal->arena, bytes->data, bytes->size) : NULL;
	return bytes->data || !bytes->size;
}

static bool add_text_poke(struct journal *journal, const struct perf_record *record)
{
	struct change change = { .time = record->when, .kind = CHANGE_POKE };
	struct perf_text_poke poke;

	if (!perf_text_poke_parse(record, &poke))
		return skip_malformed(journal);
	change.poke = (struct poke_change){ poke.address, poke.old_code, poke.new_code };
	return keep_bytes(journal, &change.poke.before) &&
	       keep_bytes(journal, &change.poke.after) && journal_add(journal, change);
}

static bool add_trace_start(struct journal *journal, const struct perf_record *record)
{
	struct perf_itrace_start start;

	/* The log of switches counts it if it is malformed. */
	return !perf_itrace_start_parse(record, &start) ||
	       meet(journal, (struct task_id){ start.pid, start.tid }, record->when);
}

static bool add_running_task(struct journal *journal, const struct perf_record *record)
{
	return meet(journal, (struct task_id){ record->id.pid, record->id.tid }, record->when);
}

bool journal_add_record(struct journal *journal, const struct perf_record *record)
{
	static bool (*const handlers[])(struct journal *, const struct perf_record *) = {
		[PERF_RECORD_MMAP] = add_mmap,
		[PERF_RECORD_MMAP2] = add_mmap,
		[PERF_RECORD_COMM] = add_comm,
		[PERF_RECORD_FORK] = add_fork_or_exit,
		[PERF_RECORD_EXIT] = add_fork_or_exit,
		[PERF_RECORD_KSYMBOL] = add_ksymbol,
		[PERF_RECORD_BPF_EVENT] = add_bpf_event,
		[PERF_RECORD_TEXT_POKE] = add_text_poke,
		[PERF_RECORD_ITRACE_START] = add_trace_start,
		[PERF_RECORD_SAMPLE] = add_running_task,
		[PERF_RECORD_SWITCH] = add_running_task,
		[PERF_RECORD_SWITCH_CPU_WIDE] = add_running_task,
	};

	if (record->type >= ARRAY_SIZE(handlers) || !handlers[record->type])
		return true;
	/* A sample taken in a guest still names the host's thread that runs it. */
	if (record_is_from_guest(record) && record->type != PERF_RECORD_SAMPLE)
		return skip(&journal->doubts.guest_records);
	if (record->id.time && record->id.time != UINT64_MAX) {
		journal->first_time = MIN(journal->first_time ?: UINT64_MAX, record->id.time);
		journal->last_time = MAX(journal->last_time, record->id.time);
	}
	return handlers[record->type](journal, record);
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

void journal_sort(struct journal *journal)
{
	vector_sort_unless_sorted(&journal->changes, compare_changes);
}

void journal_forget_changes(struct journal *journal)
{
	vector_deinit(&journal->changes);
	task_set_deinit(&journal->met);
}

void journal_deinit(struct journal *journal)
{
	journal_forget_changes(journal);
	known_names_deinit(&journal->names);
	arena_deinit(&journal->arena);
}
