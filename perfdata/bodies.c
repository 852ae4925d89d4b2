#include "perfdata/bodies.h"

#include "perfdata/limits.h"

/* Linux's values, whatever this machine's are. */
enum { RECORDED_PROT_EXEC = 4, KSYMBOL_UNREGISTER = 1 };

static int32_t take_i32(struct cursor *c)
{
	return (int32_t)cursor_u32(c);
}

static void set_build_id_size(struct perf_build_id *id, uint8_t size, struct cursor *c)
{
	if (size > sizeof(id->bytes)) {
		cursor_fail(c);
		return;
	}
	id->size = size;
	id->size_is_exact = true;
	memset(id->bytes + size, 0, sizeof(id->bytes) - size);
}

static void take_mmap2_fields(struct cursor *c, uint16_t misc, struct perf_mmap *mmap)
{
	if (misc & PERF_MISC_MMAP_BUILD_ID) {
		uint8_t size = cursor_u8(c);

		cursor_skip(c, 3);
		cursor_copy(c, mmap->build_id.bytes, sizeof(mmap->build_id.bytes));
		set_build_id_size(&mmap->build_id, size, c);
		mmap->has_build_id = size > 0;
	} else {
		mmap->major = cursor_u32(c);
		mmap->minor = cursor_u32(c);
		mmap->inode = cursor_u64(c);
		mmap->inode_generation = cursor_u64(c);
	}
	mmap->prot = cursor_u32(c);
	mmap->flags = cursor_u32(c);
	/* Some writers leave the protection 0, and then `misc` has to do. */
	if (mmap->prot)
		mmap->executable = mmap->prot & RECORDED_PROT_EXEC;
}

bool perf_mmap_parse(const struct perf_record *record, struct perf_mmap *mmap)
{
	struct cursor c = perf_record_cursor(record);

	*mmap = (struct perf_mmap){
		.executable = !(record->misc & PERF_MISC_MMAP_DATA),
		.timed_out = record->misc & PERF_MISC_PROC_MAP_TIMEOUT,
	};
	mmap->pid = take_i32(&c);
	mmap->tid = take_i32(&c);
	mmap->start = cursor_u64(&c);
	mmap->size = cursor_u64(&c);
	mmap->pgoff = cursor_u64(&c);
	if (record->type == PERF_RECORD_MMAP2)
		take_mmap2_fields(&c, record->misc, mmap);
	mmap->path = cursor_string(&c);
	return !cursor_overran(&c);
}

bool perf_comm_parse(const struct perf_record *record, struct perf_comm *comm)
{
	struct cursor c = perf_record_cursor(record);

	comm->pid = take_i32(&c);
	comm->tid = take_i32(&c);
	comm->name = cursor_string(&c);
	comm->exec = record->misc & PERF_MISC_COMM_EXEC;
	return !cursor_overran(&c);
}

bool perf_task_parse(const struct perf_record *record, struct perf_task *task)
{
	struct cursor c = perf_record_cursor(record);

	task->pid = take_i32(&c);
	task->parent_pid = take_i32(&c);
	task->tid = take_i32(&c);
	task->parent_tid = take_i32(&c);
	task->time = cursor_u64(&c);
	task->made_up = record->type == PERF_RECORD_FORK && (record->misc & PERF_MISC_FORK_EXEC);
	return !cursor_overran(&c);
}

bool perf_switch_parse(const struct perf_record *record, struct perf_switch *change)
{
	struct cursor c = perf_record_cursor(record);

	change->out = record->misc & PERF_MISC_SWITCH_OUT;
	change->preempted = record->misc & PERF_MISC_SWITCH_OUT_PREEMPT;
	change->cpu_wide = record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	change->other_pid = change->cpu_wide ? take_i32(&c) : -1;
	change->other_tid = change->cpu_wide ? take_i32(&c) : -1;
	return !cursor_overran(&c);
}

bool perf_itrace_start_parse(const struct perf_record *record, struct perf_itrace_start *start)
{
	struct cursor c = perf_record_cursor(record);

	start->pid = take_i32(&c);
	start->tid = take_i32(&c);
	return !cursor_overran(&c);
}

bool perf_aux_parse(const struct perf_record *record, struct perf_aux *aux)
{
	struct cursor c = perf_record_cursor(record);

	aux->offset = cursor_u64(&c);
	aux->size = cursor_u64(&c);
	aux->flags = cursor_u64(&c);
	return !cursor_overran(&c);
}

bool perf_auxtrace_parse(const struct perf_record *record, struct perf_auxtrace *auxtrace)
{
	struct cursor c = perf_record_cursor(record);

	auxtrace->size = cursor_u64(&c);
	auxtrace->offset = cursor_u64(&c);
	auxtrace->reference = cursor_u64(&c);
	auxtrace->idx = take_i32(&c);
	auxtrace->tid = take_i32(&c);
	auxtrace->cpu = take_i32(&c);
	auxtrace->data = record->payload;
	return !cursor_overran(&c) && perf_cpu_is_allowed(auxtrace->cpu);
}

bool perf_auxtrace_error_parse(const struct perf_record *record, struct perf_auxtrace_error *error)
{
	struct cursor c = perf_record_cursor(record);

	error->type = cursor_u32(&c);
	error->code = cursor_u32(&c);
	error->cpu = take_i32(&c);
	error->pid = take_i32(&c);
	error->tid = take_i32(&c);

	uint32_t version = cursor_u32(&c);

	error->ip = cursor_u64(&c);
	error->time = version ? cursor_u64(&c) : 0;
	error->message = cursor_string(&c);
	return !cursor_overran(&c);
}

bool perf_lost_parse(const struct perf_record *record, struct perf_lost *lost)
{
	struct cursor c = perf_record_cursor(record);
	bool of_samples = record->type == PERF_RECORD_LOST_SAMPLES;

	lost->id = of_samples ? record->id.id : cursor_u64(&c);
	lost->count = cursor_u64(&c);
	lost->filtered = of_samples && (record->misc & PERF_MISC_LOST_SAMPLES_BPF);
	return !cursor_overran(&c);
}

bool perf_throttle_parse(const struct perf_record *record, struct perf_throttle *throttle)
{
	struct cursor c = perf_record_cursor(record);

	throttle->time = cursor_u64(&c);
	throttle->id = cursor_u64(&c);
	throttle->stream_id = cursor_u64(&c);
	return !cursor_overran(&c);
}

bool perf_read_parse(const struct perf_record *record, struct perf_read *read)
{
	struct cursor c = perf_record_cursor(record);

	if (!record->event || record->event->attr.read_format > PERF_FORMAT_KNOWN)
		return false;
	read->pid = take_i32(&c);
	read->tid = take_i32(&c);
	perf_counters_take(&c, record->event->attr.read_format, &read->counters);
	return !cursor_overran(&c);
}

bool perf_ksymbol_parse(const struct perf_record *record, struct perf_ksymbol *ksymbol)
{
	struct cursor c = perf_record_cursor(record);

	ksymbol->address = cursor_u64(&c);
	ksymbol->size = cursor_u32(&c);
	ksymbol->type = cursor_u16(&c);
	ksymbol->flags = cursor_u16(&c);
	ksymbol->unregistered = ksymbol->flags & KSYMBOL_UNREGISTER;
	ksymbol->name = cursor_string(&c);
	return !cursor_overran(&c);
}

bool perf_bpf_event_parse(const struct perf_record *record, struct perf_bpf_event *event)
{
	struct cursor c = perf_record_cursor(record);

	event->type = cursor_u16(&c);
	event->flags = cursor_u16(&c);
	event->program_id = cursor_u32(&c);
	cursor_copy(&c, event->tag, sizeof(event->tag));
	return !cursor_overran(&c);
}

bool perf_text_poke_parse(const struct perf_record *record, struct perf_text_poke *poke)
{
	struct cursor c = perf_record_cursor(record);

	poke->address = cursor_u64(&c);

	uint16_t old_size = cursor_u16(&c);
	uint16_t new_size = cursor_u16(&c);

	poke->old_code = cursor_bytes(&c, old_size);
	poke->new_code = cursor_bytes(&c, new_size);
	return !cursor_overran(&c);
}

bool perf_aux_output_hw_id_parse(const struct perf_record *record, uint64_t *hw_id)
{
	struct cursor c = perf_record_cursor(record);

	*hw_id = cursor_u64(&c);
	return !cursor_overran(&c);
}

bool perf_namespaces_parse(const struct perf_record *record, struct perf_namespaces *namespaces)
{
	struct cursor c = perf_record_cursor(record);

	namespaces->pid = take_i32(&c);
	namespaces->tid = take_i32(&c);

	uint64_t count = cursor_u64(&c);

	namespaces->links = perf_words_take(&c, 2 * MIN(count, UINT32_MAX));
	namespaces->count = namespaces->links.count / 2;
	return !cursor_overran(&c);
}

bool perf_cgroup_parse(const struct perf_record *record, struct perf_cgroup *cgroup)
{
	struct cursor c = perf_record_cursor(record);

	cgroup->id = cursor_u64(&c);
	cgroup->path = cursor_string(&c);
	return !cursor_overran(&c);
}

bool perf_deferred_callchain_parse(const struct perf_record *record,
				   struct perf_deferred_callchain *deferred)
{
	struct cursor c = perf_record_cursor(record);

	deferred->cookie = cursor_u64(&c);
	deferred->callchain = perf_words_take(&c, cursor_u64(&c));
	return !cursor_overran(&c);
}

bool perf_build_id_parse(const struct perf_record *record, struct perf_build_id_entry *entry)
{
	struct cursor c = perf_record_cursor(record);

	*entry = (struct perf_build_id_entry){
		.cpumode = perf_record_cpumode(record),
		.id.size = sizeof(entry->id.bytes),
	};
	entry->pid = take_i32(&c);
	cursor_copy(&c, entry->id.bytes, sizeof(entry->id.bytes));

	uint8_t size = cursor_u8(&c);

	cursor_skip(&c, 3);
	if (record->misc & PERF_MISC_BUILD_ID_SIZE)
		set_build_id_size(&entry->id, size, &c);
	entry->path = cursor_string(&c);
	return !cursor_overran(&c);
}
