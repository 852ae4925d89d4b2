/* The member "quality" that the JSON of every decoding command has. */
#include "cmd/quality/parts.h"
#include "decoder/samples/offcore.h"

double quality_percent_decoded(const struct trace_counts *counts)
{
	unsigned __int128 hundredths = (unsigned __int128)quality_decoded_bytes(counts) * 10000;

	return counts->trace_bytes ? (double)(uint64_t)(hundredths / counts->trace_bytes) / 100 : 0;
}

static void print_counts(struct json *json, const struct trace_counts *counts)
{
	json_unsigned(json, "trace_bytes", counts->trace_bytes);
	json_unsigned(json, "decoded_bytes", quality_decoded_bytes(counts));
	json_unsigned(json, "undecoded_bytes", counts->undecoded_bytes);
	json_double(json, "decoded_percent", quality_percent_decoded(counts), 2);
	json_unsigned(json, "bytes_before_sync", counts->bytes_before_sync);
	json_begin_object(json, "gaps");
	for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
		if (counts->gaps[cause])
			json_unsigned(json, gap_cause_name(cause), counts->gaps[cause]);
	json_end_object(json);
	json_unsigned(json, "instructions_by_sync", counts->instructions_by_sync);
	json_unsigned(json, "instructions_by_time", counts->instructions_by_time);
	json_unsigned(json, "sync_losses", counts->sync_losses);
	json_unsigned(json, "guessed_tasks", counts->guessed_tasks);
	json_unsigned(json, "erratum_repairs", counts->erratum_repairs);
}

static void print_queues(struct json *json, const struct trace *trace,
			 const struct run_quality *quality)
{
	json_begin_array(json, "queues");
	for (size_t i = 0; i < quality->queues.count; i++) {
		const struct trace_queue *queue = &trace->queues.items[i];
		const struct trace_counts *counts = &quality->queues.items[i];

		json_begin_object(json, NULL);
		json_optional_id(json, queue->cpu >= 0 ? "cpu" : "tid",
				 queue->cpu >= 0 ? queue->cpu : queue->tid);
		print_counts(json, counts);
		if (counts->instructions_by_time)
			json_string(json, "by_time_because",
				    sync_verdict_name(trace_queue_verdict(trace, counts)));
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_gaps(struct json *json, const struct trace_quality *quality)
{
	json_begin_array(json, "first_gaps");
	vector_for_each(gap, &quality->gaps) {
		json_begin_object(json, NULL);
		json_string(json, "cause", gap_cause_name(gap->cause));
		json_optional_id(json, "cpu", gap->cpu);
		json_optional_id(json, "tid", gap->tid);
		if (gap->time)
			json_time(json, "time", gap->time);
		json_hex(json, "offset", gap->offset);
		if (gap->ip)
			json_hex(json, "ip", gap->ip);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_presumed(struct json *json, const struct mapping_set *set)
{
	json_begin_array(json, "presumed_mappings");
	vector_for_each(mapping, set)
		quality_print_binary_json(json, (struct binary_use){ (*mapping)->image });
	json_end_array(json);
}

static void print_trace(struct json *json, const struct trace *trace,
			const struct run_quality *quality)
{
	uint64_t resolution = trace_settings_resolution_ns(&trace->settings);

	print_counts(json, &quality->total.counts);
	json_unsigned(json, "partial_buffers", trace->partial_buffers);
	if (resolution)
		json_unsigned(json, "time_resolution_ns", resolution);
	if (quality_has_only_tsc(&trace->settings))
		json_unsigned(json, "untimed_instructions",
			      quality->total.counts.untimed_instructions);
	print_presumed(json, &quality->total.presumed);
	print_queues(json, trace, quality);
	print_gaps(json, &quality->total);
}

static void print_shortage(struct json *json, const struct perf_file *file)
{
	struct offcore_shortage shortage = { 0 };

	json->text->failed |= file && !offcore_find_shortage(file, &shortage);
	if (!shortage.masks)
		return;
	json_begin_object(json, "offcore_shortage");
	json_unsigned(json, "masks", shortage.masks);
	json_unsigned(json, "registers", shortage.registers);
	json_end_object(json);
}

void quality_print_json(struct json *json, const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->query->session);
	uint64_t cut_jitdumps =
		machine_doubts(session_machine(quality->query->session))->cut_jitdumps;

	json_begin_object(json, "quality");
	json_bool(json, "complete", quality_is_complete(quality));
	json_bool(json, "partial_file", records->damage.kind != PERF_INTACT);
	json_unsigned(json, "unknown_records", records->unknown);
	json_unsigned(json, "damaged_records", quality_damaged_records(quality));
	if (cut_jitdumps)
		json_unsigned(json, "partial_jitdumps", cut_jitdumps);
	if (quality->trace.queues.count) {
		print_trace(json, session_trace(quality->query->session), &quality->trace);
	} else {
		json_begin_object(json, "gaps");
		json_end_object(json);
	}
	quality_print_stacks_json(json, quality);
	quality_print_samples_json(json, quality);
	print_shortage(json, session_file(quality->query->session));
	quality_print_binaries_json(json, quality);
	json_end_object(json);
}
