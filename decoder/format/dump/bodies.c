/* The fields of records other than samples. */
#include "perfdata/bodies.h"
#include "decoder/format/dump/records.h"

static void add_task(struct fields *f, int32_t pid, int32_t tid)
{
	field_signed(f, "pid", pid);
	field_signed(f, "tid", tid);
}

static void add_build_id(struct fields *f, const struct perf_build_id *id)
{
	field_bytes(f, "build_id", (struct bytes){ id->bytes, id->size });
}

static bool add_mmap(struct fields *f, const struct perf_record *record)
{
	struct perf_mmap map;

	if (!perf_mmap_parse(record, &map))
		return false;
	add_task(f, map.pid, map.tid);
	field_hex(f, "start", map.start);
	field_hex(f, "length", map.size);
	field_hex(f, "pgoff", map.pgoff);
	if (record->type == PERF_RECORD_MMAP2) {
		field_hex(f, "prot", map.prot);
		field_hex(f, "flags", map.flags);
	}
	if (map.has_build_id) {
		add_build_id(f, &map.build_id);
	} else if (record->type == PERF_RECORD_MMAP2) {
		field_number(f, "major", map.major);
		field_number(f, "minor", map.minor);
		field_number(f, "inode", map.inode);
	}
	field_flag(f, "executable", map.executable);
	field_flag(f, "timed_out", map.timed_out);
	field_string(f, "path", map.path);
	return true;
}

static bool add_comm(struct fields *f, const struct perf_record *record)
{
	struct perf_comm comm;

	if (!perf_comm_parse(record, &comm))
		return false;
	add_task(f, comm.pid, comm.tid);
	field_string(f, "comm", comm.name);
	field_flag(f, "exec", comm.exec);
	return true;
}

static bool add_fork_or_exit(struct fields *f, const struct perf_record *record)
{
	struct perf_task task;

	if (!perf_task_parse(record, &task))
		return false;
	add_task(f, task.pid, task.tid);
	field_signed(f, "parent_pid", task.parent_pid);
	field_signed(f, "parent_tid", task.parent_tid);
	field_time(f, "time", task.time);
	return true;
}

static bool add_switch(struct fields *f, const struct perf_record *record)
{
	struct perf_switch change;

	if (!perf_switch_parse(record, &change))
		return false;
	field_string(f, "direction", change.out ? "out" : "in");
	field_flag(f, "preempted", change.preempted);
	if (change.cpu_wide) {
		field_signed(f, change.out ? "next_pid" : "previous_pid", change.other_pid);
		field_signed(f, change.out ? "next_tid" : "previous_tid", change.other_tid);
	}
	return true;
}

static bool add_itrace_start(struct fields *f, const struct perf_record *record)
{
	struct perf_itrace_start start;

	if (!perf_itrace_start_parse(record, &start))
		return false;
	add_task(f, start.pid, start.tid);
	return true;
}

static bool add_aux(struct fields *f, const struct perf_record *record)
{
	struct perf_aux aux;

	if (!perf_aux_parse(record, &aux))
		return false;
	field_hex(f, "trace_offset", aux.offset);
	field_number(f, "trace_size", aux.size);
	field_flag(f, "truncated", aux.flags & PERF_AUX_FLAG_TRUNCATED);
	field_flag(f, "overwrite", aux.flags & PERF_AUX_FLAG_OVERWRITE);
	field_flag(f, "partial", aux.flags & PERF_AUX_FLAG_PARTIAL);
	field_flag(f, "collision", aux.flags & PERF_AUX_FLAG_COLLISION);
	return true;
}

static bool add_auxtrace(struct fields *f, const struct perf_record *record)
{
	struct perf_auxtrace auxtrace;

	if (!perf_auxtrace_parse(record, &auxtrace))
		return false;
	field_signed(f, "queue", auxtrace.idx);
	field_signed(f, "cpu", auxtrace.cpu);
	field_signed(f, "tid", auxtrace.tid);
	field_hex(f, "trace_offset", auxtrace.offset);
	field_number(f, "trace_size", auxtrace.size);
	field_hex(f, "reference", auxtrace.reference);
	field_flag(f, "cut_short", auxtrace.data.size < auxtrace.size);
	return true;
}

static bool add_auxtrace_error(struct fields *f, const struct perf_record *record)
{
	struct perf_auxtrace_error error;

	if (!perf_auxtrace_error_parse(record, &error))
		return false;
	field_number(f, "code", error.code);
	field_signed(f, "cpu", error.cpu);
	add_task(f, error.pid, error.tid);
	field_hex(f, "ip", error.ip);
	if (error.time)
		field_time(f, "time", error.time);
	field_string(f, "message", error.message);
	return true;
}

static bool add_lost(struct fields *f, const struct perf_record *record)
{
	struct perf_lost lost;

	if (!perf_lost_parse(record, &lost))
		return false;
	if (record->type == PERF_RECORD_LOST)
		field_number(f, "id", lost.id);
	field_number(f, "lost", lost.count);
	field_flag(f, "filtered", lost.filtered);
	return true;
}

static bool add_throttle(struct fields *f, const struct perf_record *record)
{
	struct perf_throttle throttle;

	if (!perf_throttle_parse(record, &throttle))
		return false;
	field_time(f, "time", throttle.time);
	field_number(f, "id", throttle.id);
	field_number(f, "stream_id", throttle.stream_id);
	return true;
}

static bool add_ksymbol(struct fields *f, const struct perf_record *record)
{
	struct perf_ksymbol symbol;

	if (!perf_ksymbol_parse(record, &symbol))
		return false;
	field_hex(f, "address", symbol.address);
	field_number(f, "length", symbol.size);
	field_number(f, "type", symbol.type);
	field_flag(f, "unregistered", symbol.unregistered);
	field_string(f, "symbol", symbol.name);
	return true;
}

static bool add_bpf_event(struct fields *f, const struct perf_record *record)
{
	struct perf_bpf_event event;

	if (!perf_bpf_event_parse(record, &event))
		return false;
	field_number(f, "type", event.type);
	field_number(f, "program", event.program_id);
	field_bytes(f, "tag", (struct bytes){ event.tag, sizeof(event.tag) });
	return true;
}

static bool add_text_poke(struct fields *f, const struct perf_record *record)
{
	struct perf_text_poke poke;

	if (!perf_text_poke_parse(record, &poke))
		return false;
	field_hex(f, "address", poke.address);
	field_bytes(f, "old", poke.old_code);
	field_bytes(f, "new", poke.new_code);
	return true;
}

static bool add_hw_id(struct fields *f, const struct perf_record *record)
{
	uint64_t hw_id;

	if (!perf_aux_output_hw_id_parse(record, &hw_id))
		return false;
	field_number(f, "hw_id", hw_id);
	return true;
}

static bool add_namespaces(struct fields *f, const struct perf_record *record)
{
	struct perf_namespaces spaces;

	if (!perf_namespaces_parse(record, &spaces))
		return false;
	add_task(f, spaces.pid, spaces.tid);
	fields_for_each(f, "namespaces", i, spaces.count) {
		field_number(f, "device", perf_word(spaces.links, 2 * i));
		field_number(f, "inode", perf_word(spaces.links, 2 * i + 1));
	}
	return true;
}

static bool add_cgroup(struct fields *f, const struct perf_record *record)
{
	struct perf_cgroup cgroup;

	if (!perf_cgroup_parse(record, &cgroup))
		return false;
	field_hex(f, "cgroup", cgroup.id);
	field_string(f, "path", cgroup.path);
	return true;
}

static bool add_build_id_entry(struct fields *f, const struct perf_record *record)
{
	struct perf_build_id_entry entry;

	if (!perf_build_id_parse(record, &entry))
		return false;
	field_signed(f, "pid", entry.pid);
	add_build_id(f, &entry.id);
	field_string(f, "path", entry.path);
	return true;
}

/* Opening a file absorbs the records below, so perfdata/ has no parsers for them. */

static bool add_attr(struct fields *f, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	uint32_t type = cursor_u32(&c), size = cursor_u32(&c);
	uint64_t config = cursor_u64(&c);

	if (cursor_overran(&c))
		return false;
	field_number(f, "pmu_type", type);
	field_number(f, "attr_size", size);
	field_hex(f, "config", config);
	return true;
}

static bool add_feature(struct fields *f, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	uint64_t feature = cursor_u64(&c);

	if (cursor_overran(&c))
		return false;
	field_number(f, "number", feature);
	/* An empty one only marks the end of the features. */
	if (cursor_left(&c) && feature < PERF_FEATURE_BITS)
		field_string(f, "feature", perf_feature_name((unsigned)feature));
	return true;
}

static bool add_id_index(struct fields *f, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	uint64_t count = cursor_u64(&c);
	struct cursor entries =
		cursor_over(cursor_array(&c, count, 4 * sizeof(uint64_t)), c.swapped);

	if (cursor_overran(&c))
		return false;
	fields_for_each(f, "ids", i, count) {
		field_number(f, "id", cursor_u64(&entries));
		field_signed(f, "queue", (int32_t)cursor_u64(&entries));
		field_signed(f, "cpu", (int32_t)cursor_u64(&entries));
		field_signed(f, "tid", (int32_t)cursor_u64(&entries));
	}
	return true;
}

static bool add_auxtrace_info(struct fields *f, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	struct cursor head = cursor_split(&c, sizeof(uint64_t));
	struct perf_words words = perf_words_take(&c, cursor_left(&c) / sizeof(uint64_t));

	if (cursor_overran(&c))
		return false;
	field_number(f, "type", cursor_u32(&head));
	fields_for_each(f, "words", i, words.count)
		field_hex(f, "value", perf_word(words, i));
	return true;
}

static bool add_time_conv(struct fields *f, const struct perf_record *record)
{
	struct cursor c = perf_record_cursor(record);
	struct perf_words words = perf_words_take(&c, 3);

	if (cursor_overran(&c))
		return false;
	field_number(f, "shift", perf_word(words, 0));
	field_number(f, "multiplier", perf_word(words, 1));
	field_hex(f, "zero", perf_word(words, 2));
	return true;
}

static bool (*const describers[])(struct fields *, const struct perf_record *) = {
	[PERF_RECORD_MMAP] = add_mmap,
	[PERF_RECORD_MMAP2] = add_mmap,
	[PERF_RECORD_COMM] = add_comm,
	[PERF_RECORD_FORK] = add_fork_or_exit,
	[PERF_RECORD_EXIT] = add_fork_or_exit,
	[PERF_RECORD_SAMPLE] = dump_add_sample,
	[PERF_RECORD_CALLCHAIN_DEFERRED] = dump_add_deferred_callchain,
	[PERF_RECORD_SWITCH] = add_switch,
	[PERF_RECORD_SWITCH_CPU_WIDE] = add_switch,
	[PERF_RECORD_ITRACE_START] = add_itrace_start,
	[PERF_RECORD_AUX] = add_aux,
	[PERF_RECORD_AUXTRACE] = add_auxtrace,
	[PERF_RECORD_AUXTRACE_ERROR] = add_auxtrace_error,
	[PERF_RECORD_LOST] = add_lost,
	[PERF_RECORD_LOST_SAMPLES] = add_lost,
	[PERF_RECORD_THROTTLE] = add_throttle,
	[PERF_RECORD_UNTHROTTLE] = add_throttle,
	[PERF_RECORD_KSYMBOL] = add_ksymbol,
	[PERF_RECORD_BPF_EVENT] = add_bpf_event,
	[PERF_RECORD_TEXT_POKE] = add_text_poke,
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = add_hw_id,
	[PERF_RECORD_NAMESPACES] = add_namespaces,
	[PERF_RECORD_CGROUP] = add_cgroup,
	[PERF_RECORD_BUILD_ID] = add_build_id_entry,
	[PERF_RECORD_ATTR] = add_attr,
	[PERF_RECORD_FEATURE] = add_feature,
	[PERF_RECORD_ID_INDEX] = add_id_index,
	[PERF_RECORD_AUXTRACE_INFO] = add_auxtrace_info,
	[PERF_RECORD_TIME_CONV] = add_time_conv,
};

bool dump_add_body(struct fields *f, const struct perf_record *record)
{
	if (record->type >= ARRAY_SIZE(describers) || !describers[record->type])
		return true;
	return describers[record->type](f, record);
}
