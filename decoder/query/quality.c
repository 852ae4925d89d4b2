#include "decoder/query/quality.h"

#include "base/cleanup.h"

void quality_deinit(struct quality *quality)
{
	run_quality_deinit(&quality->trace);
	binary_uses_deinit(&quality->binaries);
}

void quality_note_stack(struct quality *quality, const struct sample *sample)
{
	if (sample->stack && perf_event_has_chains(sample->event))
		stack_quality_add(&quality->sampled_stacks, sample->stack);
}

static bool samples_are_missing(const struct sample_quality *samples)
{
	return samples->lost_records || samples->lost_samples || samples->throttles ||
	       samples->unparsable_samples || samples->counters_bounded ||
	       samples->unmapped_samples || samples->saturated_events;
}

uint64_t quality_damaged_records(const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->query->session);

	return records->malformed + records->orphaned +
	       machine_doubts(session_machine(quality->query->session))->malformed_records;
}

bool quality_is_complete(const struct quality *quality)
{
	const struct perf_read_summary *records = session_records(quality->query->session);
	const struct trace *trace = session_trace(quality->query->session);
	const struct trace_counts *counts = &quality->trace.total.counts;

	return records->damage.kind == PERF_INTACT && !quality_damaged_records(quality) &&
	       !(trace && trace->partial_buffers) && !trace_counts_gaps(counts) &&
	       !counts->undecoded_bytes && !quality_trace_failed(quality) &&
	       !samples_are_missing(&quality->samples) &&
	       !machine_doubts(session_machine(quality->query->session))->cut_jitdumps;
}

bool quality_trace_failed(const struct quality *quality)
{
	const struct trace_counts *counts = &quality->trace.total.counts;
	const struct trace *trace = session_trace(quality->query->session);

	if (!quality->trace.queues.count || !trace->settings.has_branches ||
	    trace_counts_instructions(counts))
		return false;
	/* Other shards may have fared better. */
	if (quality->query->shard.count)
		return !trace->settings.has_tnt;
	return trace_counts_gaps(counts) || !trace->settings.has_tnt ||
	       (counts->bytes_before_sync && !counts->trace_bytes);
}

DEFINE_U64_MAP(space_set, bool);

/* Where generated code has no names, the jitdump that its process announced is what to ask for. */
static void note_missing_jitdumps(struct binary_uses *uses, const struct machine *machine)
{
	AUTO(space_set_deinit) struct space_set in_need = { 0 };
	size_t count;
	const struct mapping *const *mappings = machine_mappings(machine, &count);

	for (size_t i = 0; i < count; i++) {
		const struct binary_use *use = binary_uses_find(uses, mappings[i]->image);

		if (use && (use->samples || use->runs) && mappings[i]->executable &&
		    image_kind(use->image) == IMAGE_ANONYMOUS && binary_use_is_unmet(use))
			uses->failed |= !space_set_insert(&in_need, (uintptr_t)mappings[i]->space);
	}
	for (size_t i = 0; in_need.entries.count && i < count; i++)
		if (image_kind(mappings[i]->image) == IMAGE_JITDUMP &&
		    space_set_find(&in_need, (uintptr_t)mappings[i]->space) &&
		    (!image_origin(mappings[i]->image)->has_code ||
		     image_origin(mappings[i]->image)->damage))
			binary_uses_note_code(uses, mappings[i]->image, 1);
}

static void note_hole(struct binary_uses *uses, struct image *image)
{
	binary_uses_note_code(uses, image, 1);
	binary_uses_of(uses, image)->has_hole = true;
}

bool quality_list_binaries(const struct quality *quality, struct binary_list *list)
{
	AUTO(binary_uses_deinit) struct binary_uses all = { 0 };

	binary_uses_add(&all, &quality->binaries);
	vector_for_each(mapping, &quality->trace.total.without_code)
		note_hole(&all, (*mapping)->image);
	note_missing_jitdumps(&all, session_machine(quality->query->session));
	session_doubt_contradicted(quality->query->session, &quality->trace.total);
	return binary_uses_list(&all, list);
}
