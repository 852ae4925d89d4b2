/* What was lost, skipped, added or repaired among the recorded samples. */
#include "cmd/output/message.h"
#include "cmd/quality/parts.h"
#include "decoder/format/human.h"

#define COUNT(member) #member, offsetof(struct sample_quality, member)

static const struct remark {
	const char *key;
	size_t offset;
	const char *noun, *fate; /* "3 records lost" */
	const char *warning;	 /* follows those words; NULL if the summary is enough */
} remarks[] = {
	{ COUNT(lost_records), "record", "lost",
	  "as a buffer was full, so samples may be missing, and tasks or binaries mistaken; "
	  "record with a larger -m" },
	{ COUNT(lost_samples), "sample", "lost",
	  "by the hardware or its driver; record fewer precise events at a time" },
	{ COUNT(throttles), "pause", "in sampling",
	  "as the kernel throttled an event; sample less often, or raise the sysctl "
	  "kernel.perf_event_max_sample_rate" },
	{ COUNT(unparsable_samples), "sample", "unreadable",
	  "and skipped; 'ptdecode dump' shows the bytes" },
	{ COUNT(unmapped_samples), "sample", "with an address in no mapping",
	  "as perf timed out reading a process's maps; record with --proc-map-timeout 60000" },
	{ COUNT(saturated_events), "event", "with a total beyond 64 bits",
	  "(sums stop there, so shares are too large); 'ptdecode dump' shows the periods" },
	{ COUNT(filtered_samples), "sample", "dropped by a BPF filter" },
	{ COUNT(counters_repaired), "counter value", "repaired",
	  "for the PEBS reloads that kernels before 4.17 left out" },
	{ COUNT(counters_bounded), "counter value", "only bounded from below",
	  "as an unknown number of PEBS reloads is missing; record on Linux 4.17 or later" },
	{ COUNT(ibs_inexact), "IBS sample", "with an inexact address" },
	{ COUNT(ibs_bad_registers), "IBS sample", "with short or invalid registers",
	  "in the raw data; 'ptdecode dump' shows the bytes" },
};

static uint64_t count_of(const struct sample_quality *samples, const struct remark *remark)
{
	return *(const uint64_t *)(const void *)((const char *)samples + remark->offset);
}

static bool has_remarks(const struct sample_quality *samples)
{
	for (size_t i = 0; i < ARRAY_SIZE(remarks); i++)
		if (count_of(samples, &remarks[i]))
			return true;
	return false;
}

static void add_remarks(struct text *text, const struct sample_quality *samples)
{
	const char *separator = "";

	for (const struct remark *row = remarks; row < remarks + ARRAY_SIZE(remarks); row++) {
		uint64_t count = count_of(samples, row);

		if (!count)
			continue;
		text_printf(text, "%s%s %s%s %s", separator, human_count(count).text, row->noun,
			    human_plural(count), row->fate);
		separator = ", ";
	}
}

static void add_stacks(struct text *text, const struct stack_quality *stacks)
{
	uint64_t added = stack_quality_added_frames(stacks);

	text_printf(text, "; %s of stacks cut short",
		    human_percent(stack_quality_cut_short(stacks), stacks->count).text);
	if (added)
		text_printf(text, ", %s frame%s stitched or inferred", human_count(added).text,
			    human_plural(added));
}

void quality_print_samples_summary(struct output *out, const struct quality *quality)
{
	const struct sample_quality *samples = &quality->samples;
	bool is_clean = !has_remarks(samples);

	if (is_clean && !samples->records)
		return;
	writer_style(&out->writer, is_clean ? STYLE_GREEN : STYLE_YELLOW);
	if (is_clean)
		text_add(&out->text, "No samples lost");
	add_remarks(&out->text, samples);
	writer_style(&out->writer, STYLE_PLAIN);
	if (quality->sampled_stacks.count)
		add_stacks(&out->text, &quality->sampled_stacks);
	text_add_char(&out->text, '\n');
}

static void print_stacks_json(struct json *json, const struct stack_quality *stacks)
{
	json_begin_object(json, "stacks");
	json_unsigned(json, "count", stacks->count);
	json_unsigned(json, "cut_short", stack_quality_cut_short(stacks));
	json_begin_object(json, "cuts");
	for (enum stack_cut cut = STACK_NOT_CUT + 1; cut < STACK_CUT_COUNT; cut++)
		if (stacks->cut[cut])
			json_unsigned(json, stack_cut_name(cut), stacks->cut[cut]);
	json_end_object(json);
	json_begin_object(json, "frames");
	for (enum frame_origin origin = 0; origin < FRAME_ORIGIN_COUNT; origin++)
		if (stacks->frames[origin])
			json_unsigned(json, frame_origin_name(origin), stacks->frames[origin]);
	json_end_object(json);
	json_unsigned(json, "doubtful_frames", stacks->doubtful_frames);
	json_end_object(json);
}

void quality_print_samples_json(struct json *json, const struct quality *quality)
{
	const struct sample_quality *samples = &quality->samples;

	if (!samples->records && !has_remarks(samples))
		return;
	json_unsigned(json, "sample_records", samples->records);
	for (size_t i = 0; i < ARRAY_SIZE(remarks); i++)
		json_unsigned(json, remarks[i].key, count_of(samples, &remarks[i]));
	if (quality->sampled_stacks.count)
		print_stacks_json(json, &quality->sampled_stacks);
}

static void warn_of_stacks(struct output *out, const char *name, const struct stack_quality *stacks)
{
	for (enum stack_cut cut = STACK_NOT_CUT + 1; cut < STACK_CUT_COUNT; cut++)
		if (stacks->cut[cut])
			message_warn(out, "%s: %s of stacks are cut short (%s); %s", name,
				     human_percent(stacks->cut[cut], stacks->count).text,
				     stack_cut_name(cut), stack_cut_cure(cut));
}

void quality_warn_of_samples(struct output *out, const struct quality *quality)
{
	const char *name = session_name(quality->query->session);

	for (const struct remark *row = remarks; row < remarks + ARRAY_SIZE(remarks); row++) {
		uint64_t count = count_of(&quality->samples, row);

		if (count && row->warning)
			message_warn(out, "%s: %s %s%s %s %s", name, human_count(count).text,
				     row->noun, human_plural(count), row->fate, row->warning);
	}
	warn_of_stacks(out, name, &quality->sampled_stacks);
}
