#include "decoder/format/quality/sample_problems.h"

#define SAMPLES(member) #member, offsetof(struct quality, samples.member)
#define STACKS(member) #member, offsetof(struct quality, stacks.member)

/*
 * A row of PROBLEM_LOST_SAMPLES also belongs in samples_are_missing() of query/quality.c, and if
 * `check` is to count it against --max-gaps, in judge_losses().
 */
const struct quality_count sample_counts[] = {
	{ SAMPLES(lost_records), "record", "lost",
	  "as a buffer was full, so samples may be missing, and tasks or binaries mistaken; "
	  "record with a larger -m",
	  PROBLEM_LOST_SAMPLES },
	{ SAMPLES(lost_samples), "sample", "lost",
	  "by the hardware or its driver; record fewer precise events at a time",
	  PROBLEM_LOST_SAMPLES },
	{ SAMPLES(throttles), "pause", "in sampling",
	  "as the kernel throttled an event; sample less often, or raise the sysctl "
	  "kernel.perf_event_max_sample_rate",
	  PROBLEM_LOST_SAMPLES },
	{ SAMPLES(unparsable_samples), "sample", "unreadable",
	  "and skipped; 'ptdecode dump' shows the bytes", PROBLEM_LOST_SAMPLES },
	{ SAMPLES(unmapped_samples), "sample", "with an address in no mapping",
	  "as perf timed out reading a process's maps; record with --proc-map-timeout 60000",
	  PROBLEM_LOST_SAMPLES },
	{ SAMPLES(saturated_events), "event", "with a total beyond 64 bits",
	  "(sums stop there, so shares are too large); 'ptdecode dump' shows the periods",
	  PROBLEM_LOST_SAMPLES },
	{ SAMPLES(filtered_samples), "sample", "dropped by a BPF filter" },
	{ SAMPLES(counters_repaired), "counter value", "repaired",
	  "for the PEBS reloads that kernels before 4.17 left out", PROBLEM_DOUBTFUL_SAMPLES },
	{ SAMPLES(counters_bounded), "counter value", "only bounded from below",
	  "as an unknown number of PEBS reloads is missing; record on Linux 4.17 or later",
	  PROBLEM_LOST_SAMPLES },
	{ SAMPLES(ibs_inexact), "IBS sample", "with an inexact address" },
	{ SAMPLES(ibs_bad_registers), "IBS sample", "with short or invalid registers",
	  "in the raw data; 'ptdecode dump' shows the bytes", PROBLEM_DOUBTFUL_SAMPLES },
	{ 0 },
};

const struct quality_count stack_repair_counts[] = {
	{ STACKS(unwinds) },
	{ STACKS(switches) },
	{ STACKS(signals) },
	{ STACKS(learnt_frames) },
	{ STACKS(presumptions), .fate = "callers were inferred" },
	{ STACKS(stray_returns), .fate = "a return fitted no stack" },
	{ STACKS(calls_too_deep), .fate = "a call was too deep to show" },
	{ 0 },
};

bool quality_has_sample_counts(const struct quality *quality)
{
	for (const struct quality_count *row = sample_counts; row->key; row++)
		if (quality_count_of(quality, row))
			return true;
	return false;
}
