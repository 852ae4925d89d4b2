#include "decoder/samples/sampler.h"

#include "decoder/samples/counters.h"
#include "decoder/samples/deferred.h"
#include "decoder/samples/ibs.h"
#include "decoder/samples/losses.h"
#include "decoder/samples/memory.h"
#include "decoder/samples/source.h"
#include "decoder/samples/stack/stacks.h"
#include "perfdata/bodies.h"

/* What is worked out once for each event. */
struct event_plan {
	enum sample_source source;
	bool wants_stack, has_period, has_memory, auto_reloads, is_ibs, names_waiter;
	struct ibs_mode ibs;
	uint64_t total; /* of its periods so far */
};

struct sampler {
	struct sampler_options options;
	struct sample_sink sink;
	struct event_plan *plans;
	struct sample_quality quality;
	bool has_truncated_maps;

	struct losses losses;
	struct counter_reader counters;
	struct deferred_samples deferred;
	struct stack_maker *stacks;
	VECTOR(struct sample_branch) branches;
	const struct task *last_task; /* a shortcut; NULL at first */
	struct resolver resolver;
};

/* A SAMPLE record, as far as it has to be read in its turn. */
struct reading {
	const struct perf_record *record;
	struct perf_sample fields;
	struct sample_counters counters;
	struct chain_halves chain;
};

static struct event_plan plan_event(const struct perf_file *file, const struct perf_event *event,
				    const struct sampler_options *options)
{
	const struct perf_attr *attr = &event->attr;
	enum sample_source source = event_source(file, event);
	struct event_plan plan = {
		.source = source,
		.wants_stack = options->stacks != STACKS_NONE &&
			       event_stack_method(event) != STACK_METHOD_NONE,
		.has_period = (attr->sample_type & PERF_SAMPLE_PERIOD) ||
			      (!attr->freq && attr->sample_period) ||
			      perf_event_is_raw_off_cpu(event),
		.has_memory = attr->sample_type & MEMORY_FIELDS,
		.auto_reloads = source == SOURCE_PEBS && pebs_auto_reloads(attr),
		.names_waiter = perf_event_is_raw_off_cpu(event),
	};

	plan.is_ibs = ibs_mode_of(file, event, &plan.ibs);
	return plan;
}

enum perf_order sampler_record_order(const struct perf_file *file,
				     const struct sampler_options *options)
{
	if (!options->any_order || options->stacks != STACKS_NONE)
		return PERF_TIME_ORDER;
	vector_for_each(event, &file->events)
		if (event->attr.sample_type & PERF_SAMPLE_READ)
			return PERF_TIME_ORDER;
	return PERF_FILE_ORDER;
}

struct sampler *sampler_create(const struct perf_file *file, const struct machine *machine,
			       const struct sampler_options *options, struct sample_sink sink,
			       struct error *err)
{
	struct sampler *sampler = calloc(1, sizeof(*sampler));

	if (sampler) {
		sampler->options = *options;
		sampler->sink = sink;
		sampler->has_truncated_maps = machine_doubts(machine)->truncated_maps;
		sampler->counters.file = file;
		sampler->resolver.machine = machine;
		sampler->resolver.by_cpumode = options->stacks == STACKS_PERF;
		sampler->plans = calloc(file->events.count, sizeof(*sampler->plans));
		sampler->stacks = stack_maker_create(file, &sampler->resolver, options);
	}
	if (!sampler || !sampler->plans || !sampler->stacks) {
		sampler_destroy(sampler);
		(void)error_no_memory(err);
		return NULL;
	}
	for (size_t i = 0; i < file->events.count; i++)
		sampler->plans[i] = plan_event(file, &file->events.items[i], options);
	return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
	if (!sampler)
		return;
	counter_reader_deinit(&sampler->counters);
	deferred_samples_release(&sampler->deferred);
	stack_maker_destroy(sampler->stacks);
	vector_deinit(&sampler->branches);
	free(sampler->plans);
	free(sampler);
}

const struct sample_quality *sampler_quality(const struct sampler *sampler)
{
	return &sampler->quality;
}

/* A branch has no mode of its own, and may cross from one to the other. */
static struct place branch_end(struct resolver *resolver, uint64_t address)
{
	bool in_kernel = machine_is_kernel_address(resolver->machine, address);

	return resolver_place(resolver, in_kernel ? PERF_CPUMODE_KERNEL : PERF_CPUMODE_USER,
			      address);
}

static bool resolve_branches(struct sampler *sampler, const struct reading *reading,
			     struct sample_branches *branches)
{
	const struct perf_branch_stack *recorded = &reading->fields.branches;

	if (!vector_extend_to(&sampler->branches, recorded->count))
		return false;
	for (size_t i = 0; i < recorded->count; i++) {
		struct sample_branch *branch = &sampler->branches.items[i];

		branch->recorded = perf_branch_at(recorded, i);
		branch->from = branch_end(&sampler->resolver, branch->recorded.from);
		branch->to = branch_end(&sampler->resolver, branch->recorded.to);
	}
	*branches = (struct sample_branches){
		.items = sampler->branches.items,
		.count = recorded->count,
		.is_call_stack = event_stack_method(reading->record->event) == STACK_METHOD_LBR,
	};
	return true;
}

static bool hand_over(struct sampler *sampler, const struct sample *sample, struct error *err)
{
	struct sample_quality *quality = &sampler->quality;
	uint64_t *total = &sampler->plans[sample->event->index].total, before = *total;

	*total = add_saturating(before, sample->period);
	quality->saturated_events += *total == UINT64_MAX && before != UINT64_MAX;
	quality->samples += 1 + sample->details->repeats;
	if (unlikely(sampler->has_truncated_maps) && sample_lacks_map(sample))
		quality->unmapped_samples += 1 + sample->details->repeats;
	return sampler->sink.take(sampler->sink.context, sample, err);
}

/* Each counter that moved gets a sample, which stands for its increase. */
static bool hand_over_members(struct sampler *sampler, const struct sample *sampled,
			      struct sample_counters counters, struct error *err)
{
	for (size_t i = 0; i < counters.count; i++) {
		const struct sample_counter *counter = &counters.items[i];
		struct sample member = *sampled;

		sampler->quality.counters_repaired += counter->repair == REPAIR_EXACT;
		sampler->quality.counters_bounded += counter->repair == REPAIR_LOWER_BOUND;
		member.event = counter->event;
		member.source = (uint8_t)sampler->plans[counter->event->index].source;
		member.period = counter->increase;
		member.has_period = true;
		member.exact_ip &= counter->event == sampled->event;
		if (member.period && !hand_over(sampler, &member, err))
			return false;
	}
	return true;
}

static const struct task *task_of(struct sampler *sampler, const struct perf_record *record,
				  struct task *stand_in)
{
	const struct machine *machine = sampler->resolver.machine;
	const struct perf_sample_id *id = &record->id;
	const struct task *last = sampler->last_task;

	if (last && last->tid == id->tid && last->pid == id->pid && last->since <= record->when &&
	    record->when < last->until)
		return last;
	sampler->last_task = machine_find_task(machine, id->pid, id->tid, record->when);
	if (sampler->last_task)
		return sampler->last_task;
	*stand_in = machine_task(machine, id->pid, id->tid, record->when);
	return stand_in;
}

static const struct task *waiter_of(struct sampler *sampler, const struct reading *reading,
				    struct task *stand_in)
{
	const struct machine *machine = sampler->resolver.machine;
	const int32_t *ids = reading->fields.waiter;
	uint64_t when = reading->record->when;
	bool has_wrapped = machine_find_task(machine, ids[1], ids[0], when);

	*stand_in = machine_task(machine, ids[has_wrapped], ids[!has_wrapped], when);
	return stand_in;
}

/* Aims the resolver at the record, and fills in all but the optional parts. */
static struct sample begin_sample(struct sampler *sampler, const struct reading *reading,
				  struct task *stand_in)
{
	const struct perf_record *record = reading->record;
	const struct perf_sample_id *id = &record->id;
	const struct event_plan *plan = &sampler->plans[record->event->index];
	struct resolver *resolver = &sampler->resolver;
	enum perf_cpumode cpumode =
		plan->names_waiter ? PERF_CPUMODE_USER : perf_record_cpumode(record);
	const struct task *task = unlikely(plan->names_waiter)
					  ? waiter_of(sampler, reading, stand_in)
					  : task_of(sampler, record, stand_in);

	resolver->space = task->space;
	resolver->when = record->when;
	return (struct sample){
		.event = record->event,
		.task = task,
		.time = id->time,
		.period = reading->fields.period,
		.ip = resolver_place(resolver, cpumode, reading->fields.ip),
		.cpu = id->cpu,
		.source = (uint8_t)plan->source,
		.cpumode = (uint8_t)cpumode,
		.has_time = id->present & PERF_SAMPLE_TIME &&
			    (!id->time || perf_time_is_real(id->time)),
		.has_period = plan->has_period,
		.has_ip = reading->fields.present & PERF_SAMPLE_IP,
		.exact_ip = record->misc & PERF_MISC_EXACT_IP,
	};
}

static bool deliver(struct sampler *sampler, const struct reading *reading, struct error *err)
{
	struct task stand_in;
	struct sample_memory memory;
	struct ibs_sample ibs;
	struct sample_branches branches;
	struct sample_details details = { .record = reading->record, .fields = &reading->fields };
	struct sample sample = begin_sample(sampler, reading, &stand_in);
	const struct event_plan *plan = &sampler->plans[sample.event->index];

	sample.details = &details;
	if ((plan->has_memory || plan->is_ibs) && memory_from_fields(&reading->fields, &memory))
		details.memory = &memory;
	if (plan->is_ibs) {
		ibs_read(&plan->ibs, &sample, &ibs, &sampler->quality);
		details.ibs = &ibs;
		if (ibs_add_memory(&ibs, &memory))
			details.memory = &memory;
	}
	if (sampler->options.branches && (reading->fields.present & PERF_SAMPLE_BRANCH_STACK)) {
		if (!resolve_branches(sampler, reading, &branches))
			return error_no_memory(err);
		details.branches = &branches;
	}
	if (plan->wants_stack) {
		sample.stack = stack_maker_make(sampler->stacks, &sample, &reading->chain);
		if (!sample.stack)
			return error_no_memory(err);
	}
	if (!reading->counters.count)
		return hand_over(sampler, &sample, err);
	details.counters = &reading->counters;
	return hand_over_members(sampler, &sample, reading->counters, err);
}

static bool feed_sample(struct sampler *sampler, const struct perf_record *record,
			struct error *err)
{
	struct reading reading;

	sampler->quality.records++;
	/* The kernel has no period with the top bit set. */
	if (!perf_sample_parse(record, &reading.fields) || reading.fields.period > INT64_MAX) {
		sampler->quality.unparsable_samples++;
		sampler->counters.samples_were_missed = true;
		return true;
	}

	const struct event_plan *plan = &sampler->plans[record->event->index];
	struct task stand_in;

	reading.record = record;
	reading.counters = (struct sample_counters){ 0 };
	if (reading.fields.counters.count &&
	    !counter_reader_read(&sampler->counters, record, task_of(sampler, record, &stand_in),
				 &reading.fields, plan->auto_reloads, &reading.counters))
		return error_no_memory(err);
	if (plan->wants_stack) {
		reading.chain = chain_split(reading.fields.callchain);
		if (reading.chain.is_deferred)
			return deferred_samples_hold(&sampler->deferred, record, reading.counters,
						     reading.chain.cookie) ||
			       error_no_memory(err);
	}
	return deliver(sampler, &reading, err);
}

/* `arrived` is NULL if no user stack will come. One with another cookie ends the wait too. */
static bool end_wait(struct sampler *sampler, struct waiting_samples *waiting,
		     const struct perf_deferred_callchain *arrived, struct error *err)
{
	if (!waiting)
		return true;
	vector_for_each(sample, waiting) {
		struct reading reading = { .record = &sample->record,
					   .counters = sample->counters };

		perf_sample_parse(reading.record, &reading.fields);
		reading.chain = chain_split(reading.fields.callchain);
		if (arrived && arrived->cookie == sample->cookie) {
			reading.chain.user = arrived->callchain;
			reading.chain.is_deferred = false;
		}
		if (!deliver(sampler, &reading, err))
			return false;
	}
	waiting_samples_clear(waiting);
	return true;
}

bool sampler_feed(struct sampler *sampler, const struct perf_record *record, struct error *err)
{
	struct perf_deferred_callchain arrived;

	if (unlikely(!record->event))
		return true;
	if (likely(record->type == PERF_RECORD_SAMPLE))
		return feed_sample(sampler, record, err);
	if (record->type == PERF_RECORD_CALLCHAIN_DEFERRED &&
	    perf_deferred_callchain_parse(record, &arrived))
		return end_wait(sampler, deferred_samples_of(&sampler->deferred, record->id.tid),
				&arrived, err);
	if (losses_note(&sampler->losses, record, &sampler->quality))
		sampler->counters.samples_were_missed = true;
	stack_maker_note(sampler->stacks, record);
	return true;
}

/* A mapping that is gone never comes back, but where there is none, one may come and go. */
static bool stayed_in_place(struct sampler *sampler, const struct sample *sample, uint64_t last)
{
	struct resolver *resolver = &sampler->resolver;
	const struct address_space *kernel = machine_kernel_space(resolver->machine);
	const struct mapping *at_first =
		resolver_find(resolver, sample->cpumode, sample->ip.address);

	if (last >= sample->task->until)
		return false;
	if (!at_first)
		return MIN(address_space_next_change(resolver->space, sample->time),
			   address_space_next_change(kernel, sample->time)) > last;
	resolver->when = last;

	const struct mapping *at_last =
		resolver_find(resolver, sample->cpumode, sample->ip.address);

	return at_last && at_last->number == at_first->number;
}

bool sampler_feed_sum(struct sampler *sampler, const struct perf_event *event,
		      struct perf_sum_key key, struct perf_sum *sum, struct error *err)
{
	const struct perf_record record = {
		.type = PERF_RECORD_SAMPLE,
		.misc = key.misc,
		.event = event,
		.id = { event->sample_start.present, key.pid, key.tid, key.cpu, sum->first },
		.when = sum->first,
	};
	const struct reading reading = {
		&record, { event->attr.sample_type, key.ip, .period = sum->period }
	};
	struct sample_details details = { &record, &reading.fields, .repeats = sum->count - 1 };
	struct task stand_in;
	struct sample sample = begin_sample(sampler, &reading, &stand_in);

	sum->is_settled = !sampler->plans[event->index].is_ibs &&
			  stayed_in_place(sampler, &sample, sum->last);
	if (!sum->is_settled)
		return true;
	sample.details = &details;
	sampler->quality.records += sum->count;
	return hand_over(sampler, &sample, err);
}

bool sampler_finish(struct sampler *sampler, struct error *err)
{
	map_for_each(thread, &sampler->deferred)
		if (!end_wait(sampler, &thread->value, NULL, err))
			return false;
	return true;
}
