#include "base/cleanup.h"
#include "base/format/json.h"
#include "decoder/analysis/info/explain.h"
#include "decoder/analysis/info/trace_setup.h"
#include "decoder/format/json/results.h"

/* For numbers where 0 means that nothing was recorded. */
static void add_if_recorded(struct json *json, const char *key, uint64_t value)
{
	if (value)
		json_unsigned(json, key, value);
}

static void add_container(struct json *json, const struct perf_file *file,
			  const struct perf_damage *damage)
{
	json_string(json, "file", file->name);
	json_unsigned(json, "size", file->size);
	json_string(json, "form", info_form_name(file));
	json_optional_string(json, "wrapper", file->wrapper);
	json_bool(json, "big_endian", file->swapped != HOST_IS_BIG_ENDIAN);
	json_bool(json, "partial_file", damage->kind != PERF_INTACT);
	if (damage->kind == PERF_INTACT)
		return;
	json_begin_object(json, "damage");
	json_hex(json, "offset", damage->offset);
	json_string(json, "message", damage->message);
	json_end_object(json);
}

static void add_machine(struct json *json, const struct perf_file *file)
{
	const struct perf_features *features = &file->features;

	json_begin_object(json, "machine");
	json_optional_string(json, "hostname", features->hostname);
	json_optional_string(json, "os_release", features->os_release);
	json_optional_string(json, "arch", features->arch);
	json_optional_string(json, "cpu", features->cpu_description);
	json_optional_string(json, "cpuid", features->cpuid);
	json_optional_string(json, "microarchitecture", x86_cpu_microarchitecture(&features->cpu));
	add_if_recorded(json, "cpus_online", features->cpus_online);
	add_if_recorded(json, "memory_kib", features->total_memory_kb);
	json_end_object(json);
	json_optional_string(json, "perf_version", features->perf_version);
	if (!features->command_line.count)
		return;
	json_begin_array(json, "command");
	vector_for_each(word, &features->command_line)
		json_string(json, NULL, *word);
	json_end_array(json);
}

static void add_event(struct json *json, const struct perf_file *file,
		      const struct perf_event *event, const struct overview_event *counts)
{
	AUTO(text_deinit) struct text lines = { 0 };
	const struct perf_attr *attr = &event->attr;
	const char *line;

	json_begin_object(json, NULL);
	json_string(json, "name", event->name);
	json_optional_string(json, "pmu", event->pmu);
	json_unsigned(json, "type", attr->type);
	json_hex(json, "config", attr->config);
	json_hex(json, "config1", attr->config1);
	json_hex(json, "sample_type", attr->sample_type);
	json_hex(json, "branch_sample_type", attr->branch_sample_type);
	add_if_recorded(json, attr->freq ? "frequency" : "period", attr->sample_period);
	json_unsigned(json, "precise", attr->precise_ip);
	json_bool(json, "user", !attr->exclude_user);
	json_bool(json, "kernel", !attr->exclude_kernel);
	json_unsigned(json, "leader", event->leader);
	json_unsigned(json, "samples", counts->samples);
	json_unsigned(json, "lost_samples", counts->lost_samples);
	explain_event(&lines, file, event);
	json->text->failed |= lines.failed;
	json_begin_array(json, "explanation");
	for (size_t position = 0; (line = explain_next_line(&lines, &position));)
		json_string(json, NULL, line);
	json_end_array(json);
	json_end_object(json);
}

static void add_trace_settings(struct json *json, const struct trace_setup *setup)
{
	AUTO(text_deinit) struct text filter = { 0 };

	json_bool(json, "snapshot", setup->settings.snapshots);
	add_if_recorded(json, "tsc_ctc_numerator", setup->settings.rates.tsc_numerator);
	add_if_recorded(json, "tsc_ctc_denominator", setup->settings.rates.ctc_denominator);
	add_if_recorded(json, "nominal_ratio", setup->settings.rates.max_nonturbo_ratio);
	text_add_bytes(&filter, setup->settings.address_filters.data,
		       setup->settings.address_filters.size);
	json->text->failed |= filter.failed;
	if (filter.length)
		json_string(json, "address_filter", text_string(&filter));
	json_begin_object(json, "settings");
	for (const struct trace_term *term = trace_terms; term->name; term++)
		json_unsigned(json, term->name,
			      trace_term_value(setup->settings.event, term->name));
	json_end_object(json);
}

static void add_trace(struct json *json, const struct perf_file *file,
		      const struct overview *overview)
{
	struct trace_setup setup = trace_setup_of(file);

	if (!setup.hardware)
		return;
	json_begin_object(json, "trace");
	json_string(json, "hardware", setup.hardware);
	json_unsigned(json, "bytes", overview->trace_bytes);
	json_unsigned(json, "buffers", overview->trace_buffers);
	json_unsigned(json, "samples", overview->trace_samples);
	if (setup.settings.event)
		add_trace_settings(json, &setup);
	json_begin_array(json, "queues");
	vector_for_each(queue, &overview->queues) {
		json_begin_object(json, NULL);
		json_optional_id(json, "queue", queue->index);
		json_optional_id(json, "cpu", queue->cpu);
		json_optional_id(json, "tid", queue->tid);
		json_unsigned(json, "buffers", queue->buffers);
		json_unsigned(json, "bytes", queue->bytes);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void add_counts(struct json *json, const struct overview *overview)
{
	const struct perf_read_summary *summary = &overview->summary;

	if (overview->last_time) {
		json_time(json, "first_time", overview->first_time);
		json_time(json, "last_time", overview->last_time);
		json_unsigned(json, "duration_ns", overview->last_time - overview->first_time);
	}
	json_begin_array(json, "cpus");
	for (size_t cpu = 0; cpu < overview->cpus.count; cpu++)
		if (overview->cpus.items[cpu])
			json_unsigned(json, NULL, cpu);
	json_end_array(json);
	json_unsigned(json, "record_count", summary->records);
	json_begin_object(json, "records");
	for (uint32_t type = 0; type < PERF_RECORD_TYPE_COUNT; type++)
		if (perf_record_name(type))
			add_if_recorded(json, perf_record_name(type), summary->by_type[type]);
	add_if_recorded(json, "UNKNOWN", summary->unknown);
	json_end_object(json);
	json_begin_object(json, "losses");
	for (const struct loss_kind *kind = loss_kinds; kind->key; kind++)
		json_unsigned(json, kind->key, loss_count(overview, kind));
	json_end_object(json);
}

static void add_tasks(struct json *json, const struct overview *overview, uint64_t top)
{
	json_unsigned(json, "process_count", overview->process_count);
	json_unsigned(json, "task_count", overview->tasks.count);
	json_begin_array(json, "tasks");
	for (size_t i = 0; i < MIN(overview->tasks.count, top); i++) {
		const struct overview_task *task = &overview->tasks.items[i];

		json_begin_object(json, NULL);
		json_optional_id(json, "pid", task->pid);
		json_optional_id(json, "tid", task->tid);
		json_optional_string(json, "comm", task->comm);
		json_unsigned(json, "samples", task->samples);
		json_unsigned(json, "switches", task->switches);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_binaries(struct json *json, const struct overview *overview, uint64_t top)
{
	json_unsigned(json, "binary_count", overview->binaries.count);
	json_begin_array(json, "binaries");
	for (size_t i = 0; i < MIN(overview->binaries.count, top); i++) {
		const struct overview_binary *binary = &overview->binaries.items[i];
		const struct perf_build_id *id = &binary->build_id;

		json_begin_object(json, NULL);
		json_string(json, "dso", binary->path);
		if (id->size)
			json_hex_bytes(json, "build_id", (struct bytes){ id->bytes, id->size });
		json_unsigned(json, "mappings", binary->mappings);
		json_end_object(json);
	}
	json_end_array(json);
}

void info_print_json(struct writer *out, const struct info *info, uint64_t top)
{
	const struct perf_file *file = info->file;
	const struct overview *overview = &info->overview;
	struct json json = json_into(&out->text);

	json_begin_object(&json, NULL);
	json_string(&json, "schema", "ptdecode.info/1");
	add_container(&json, file, &overview->summary.damage);
	add_machine(&json, file);
	json_begin_array(&json, "events");
	vector_for_each(event, &file->events)
		add_event(&json, file, event, &overview->events[event->index]);
	json_end_array(&json);
	add_trace(&json, file, overview);
	add_counts(&json, overview);
	add_tasks(&json, overview, top);
	add_binaries(&json, overview, top);
	json_end_object(&json);
}
