#include "decoder/analysis/latency/causes.h"

#include "base/cleanup.h"
#include "decoder/analysis/latency/cause_frames.h"

/* So many calls that are stopped at the same instruction have hardly met an interrupt. */
enum { FEWEST_LIKE_FAULTS = 4 };

struct grouping {
	struct finding_sink sink;
	struct causes *causes;
	const struct cause_options *options;
	struct cause found;
	/* By cause: how many slow calls there were when it last got one, and what it got of that.
	 */
	VECTOR(struct latest_call {
		size_t calls;
		uint64_t excess;
	}) latest;
	bool failed;
};

static void grouping_deinit(struct grouping *grouping)
{
	vector_deinit(&grouping->found.frames);
	vector_deinit(&grouping->latest);
}

void causes_deinit(struct causes *causes)
{
	vector_for_each(cause, causes)
		vector_deinit(&cause->frames);
	vector_deinit(causes);
	vector_deinit(&causes->slow);
}

/* A compiler may copy a line, so the instruction counts only if there is none. */
static bool is_same_line(const struct cause_frame *a, const struct cause_frame *b)
{
	if (a->function != b->function || a->line != b->line)
		return false;
	return a->line ? strcmp(a->file, b->file) == 0 : a->place.offset == b->place.offset;
}

static bool have_same_lines(const struct cause *a, const struct cause *b, size_t count)
{
	if (MIN(a->frames.count, b->frames.count) < count)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!is_same_line(&a->frames.items[i], &b->frames.items[i]))
			return false;
	return true;
}

static bool have_same_stack(const struct cause *a, const struct cause *b)
{
	return a->frames.count == b->frames.count && have_same_lines(a, b, a->frames.count);
}

static bool is_same_cause(const struct cause *a, const struct cause *b)
{
	if (a->kind != b->kind || a->handler != b->handler)
		return false;
	if (a->kind >= CAUSE_SIGNAL)
		return true;
	if (a->subject != b->subject || a->enters_subject != b->enters_subject ||
	    a->frames.items[a->subject].function != b->frames.items[b->subject].function ||
	    !have_same_lines(a, b, a->subject))
		return false;
	if (a->kind == CAUSE_PATH)
		return a->enters_subject || is_same_line(&a->branch, &b->branch);
	return a->kind == CAUSE_SLOWER || a->kind == CAUSE_MORE_WORK || have_same_stack(a, b);
}

/* What is told of a cause must hold for all its calls. */
static void keep_what_is_shared(struct cause *cause, const struct cause *found)
{
	if (cause->kind >= CAUSE_SIGNAL) {
		if (!have_same_stack(cause, found) ||
		    vector_last(&cause->frames)->place.offset !=
			    vector_last(&found->frames)->place.offset)
			cause->frames.count = cause->subject = 0;
		return;
	}
	if (cause->kind == CAUSE_PATH || have_same_stack(cause, found))
		return;
	cause_forget_line(cause);
}

/* NULL if memory ran out. */
static struct cause *cause_for(struct grouping *grouping, const struct call_finding *finding)
{
	struct cause *found = &grouping->found;

	*found = (struct cause){ finding->kind, .is_warm_up = true, .frames = found->frames,
				 .handler = finding->handler };
	if (!cause_set_frames(found, finding, grouping->options))
		return NULL;
	vector_for_each(cause, grouping->causes) {
		if (is_same_cause(cause, found)) {
			keep_what_is_shared(cause, found);
			return cause;
		}
	}
	if (!vector_append(&grouping->latest) || !vector_push(grouping->causes, *found))
		return NULL;
	*found = (struct cause){ 0 };
	return vector_last(grouping->causes);
}

static void take_finding(struct finding_sink *sink, const struct call_finding *finding)
{
	struct grouping *grouping = CONTAINER_OF(sink, struct grouping, sink);
	struct causes *causes = grouping->causes;
	struct explained_call *slow = vector_last(&causes->slow);
	struct cause *cause = grouping->failed ? NULL : cause_for(grouping, finding);

	if (!cause) {
		grouping->failed = true;
		return;
	}

	struct latest_call *latest = &grouping->latest.items[cause - causes->items];

	if (latest->calls != causes->slow.count) {
		*latest = (struct latest_call){ causes->slow.count };
		cause->calls++;
		cause->times += finding->times;
		cause->usual_times += finding->usual_times;
	}
	latest->excess += (uint64_t)finding->excess;
	cause->excess += (uint64_t)finding->excess;
	cause->is_warm_up &= slow->call.is_first;
	cause->calls_that_do = MAX(cause->calls_that_do, finding->calls_that_do);
	if (latest->excess > cause->most_excess) {
		cause->most_excess = latest->excess;
		cause->slowest = slow->call;
	}
	if (slow->cause == SIZE_MAX || latest->excess > grouping->latest.items[slow->cause].excess)
		slow->cause = (size_t)(cause - causes->items);
}

static void finish_cause(struct cause *cause)
{
	cause->times /= (double)cause->calls;
	cause->usual_times /= (double)cause->calls;
	if (cause_is_external(cause) && !cause->handler && cause->frames.count &&
	    cause->calls >= FEWEST_LIKE_FAULTS)
		cause->kind = CAUSE_FAULT;
	if (cause->kind >= CAUSE_SIGNAL)
		cause->calls_that_do = 0;
	else if (cause->calls_that_do)
		cause->calls_that_do = MAX(cause->calls_that_do, cause->calls);
}

static bool comes_before(const struct cause *a, const struct cause *b)
{
	if (cause_is_external(a) != cause_is_external(b))
		return cause_is_external(b);
	if (a->is_warm_up != b->is_warm_up)
		return b->is_warm_up;
	return a->excess / a->calls > b->excess / b->calls;
}

/* By insertion, since the slow calls have to follow. They come nearly in order. */
static void sort_causes(struct causes *causes)
{
	for (size_t i = 1; i < causes->count; i++) {
		struct cause cause = causes->items[i];
		size_t at = i;

		for (; at && comes_before(&cause, &causes->items[at - 1]); at--)
			causes->items[at] = causes->items[at - 1];
		causes->items[at] = cause;
		vector_for_each(slow, &causes->slow)
			if (slow->cause >= at && slow->cause <= i)
				slow->cause = slow->cause == i ? at : slow->cause + 1;
	}
}

/* The sample has the slowest first. `quarters` counts from its other end. */
static const struct measured_call *quartile(const struct example_set *sample, unsigned quarters)
{
	return &sample->items[sample->count - 1 - (sample->count - 1) * quarters / 4].call;
}

static const struct measured_call *typical_call(const struct examples *examples,
						const uint64_t *median)
{
	const struct example_set *sample = &examples->sample;

	if (!median)
		return quartile(sample, 2);
	return &sample->items[PARTITION_POINT(i, sample->count - 1,
					      call_measure(&sample->items[i].call,
							   examples->measure) > *median)]
			.call;
}

/* A slow call is beyond the usual spread, or half the median over; but at least a tenth. */
static uint64_t margin_of(const struct examples *examples, uint64_t resolution)
{
	const struct example_set *sample = &examples->sample;
	uint64_t median = call_measure(quartile(sample, 2), examples->measure);
	uint64_t spread = call_measure(quartile(sample, 3), examples->measure) -
			  call_measure(quartile(sample, 1), examples->measure);

	return MAX(MAX(median / 10, MIN(median / 2, 3 * spread)), 3 * resolution);
}

bool causes_init(struct causes *causes, const struct sites *sites, const struct examples *examples,
		 const struct cause_options *options)
{
	enum latency_measure measure = examples->measure;

	*causes = (struct causes){ .measure = measure, .calls = examples->calls };
	if (!examples->sample.count)
		return true;

	AUTO(segments_deinit) struct segments segments;
	AUTO(grouping_deinit) struct grouping grouping = { { take_finding }, causes, options };
	uint64_t margin = margin_of(examples, options->resolution);

	causes->typical = *typical_call(examples, options->median);

	uint64_t median = call_measure(&causes->typical, measure);

	causes->threshold = median + margin;
	if (!segments_init(&segments, sites, examples))
		return false;
	vector_for_each(example, &examples->sample)
		if (call_measure(&example->call, measure) < causes->threshold)
			segments_add_typical(&segments, example);
	vector_for_each(example, &examples->slowest) {
		uint64_t measured = call_measure(&example->call, measure);

		if (measured < causes->threshold)
			break;
		if (progress_hook_is_cancelled(&options->progress) ||
		    !vector_push(&causes->slow, (struct explained_call){ example->call, SIZE_MAX }))
			return false;
		segments_set_call(&segments, example);
		findings_tell(&segments, options->function, (double)(measured - median),
			      (double)MAX(margin / 2, 2 * options->resolution), &grouping.sink);
	}
	causes->has_more_slow_calls = causes->slow.count == examples->slowest.count;
	if (grouping.failed)
		return false;
	vector_for_each(cause, causes)
		finish_cause(cause);
	sort_causes(causes);
	return true;
}
