#include "decoder/format/script/style.h"

#include "base/cleanup.h"
#include "decoder/format/display.h"

enum { HARDWARE_BRANCHES = 4, PAGE_FAULTS = 2, MINOR_FAULTS = 5, MAJOR_FAULTS = 6 };

static const uint8_t branch_order[] = {
	FIELD_PERIOD, FIELD_EVENT,   FIELD_FLAGS,   FIELD_CALLINDENT, FIELD_IP,	    FIELD_ADDR,
	FIELD_IPC,    FIELD_SRCLINE, FIELD_INSNLEN, FIELD_INSN,	      FIELD_DISASM,
};

static bool list_events(struct script_style *style)
{
	const struct perf_file *file = session_file(style->query->session);
	size_t recorded = file ? file->events.count : 0;

	if (!vector_extend_to(&style->events, recorded + TRACED_KIND_COUNT))
		return false;
	for (size_t i = 0; i < recorded; i++)
		style->events.items[i].event = &file->events.items[i];
	for (size_t kind = 0; style->config && kind < TRACED_KIND_COUNT; kind++)
		style->events.items[recorded + kind].event = style->config->events[kind];
	return true;
}

static bool is_traced(const struct script_style *style, const struct event_style *event)
{
	return event > vector_last(&style->events) - TRACED_KIND_COUNT;
}

static bool has_stacks(const struct script_style *style, const struct event_style *event)
{
	bool is_added =
		style->config && style->config->itrace.adds_chains && !is_traced(style, event);

	return !style->options.hides_stacks && (perf_event_has_chains(event->event) || is_added);
}

/* The event that holds the trace has no samples of its own, nor has a dummy. */
static bool can_have_samples(const struct script_style *style, const struct perf_event *event)
{
	const struct trace *trace = session_trace(style->query->session);

	return !perf_event_is_dummy(event) && !(trace && trace->settings.event == event);
}

/* Drops the default fields that an event lacks. */
static bool fit_fields(const struct script_style *style, const struct perf_event *event,
		       uint64_t *fields, struct error *err)
{
	uint64_t demanded = style->options.fields.by_type[event_type_of(event)].demanded;
	bool has_trace = session_trace(style->query->session);

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const struct field_row *row = &field_table[field];

		if (!(*fields & BIT(field)) || !row->sample_type ||
		    event->attr.sample_type & row->sample_type)
			continue;
		if (!(demanded & BIT(field)))
			*fields &= ~BIT(field);
		/* perf2bolt looks for these very words. */
		else if (!has_trace || !(row->traits & FIELD_EXCUSED_BY_TRACE))
			return error_set(err, ERROR_ARGUMENT,
					 "%s: Samples for '%s' event do not have %s attribute set. "
					 "Cannot print '%s' field. Leave it out of -F",
					 session_name(style->query->session), event->name,
					 row->attribute, row->name);
	}
	return true;
}

/* perf shows call chains unasked: of tracepoints, and of events that it hears of late. */
static uint64_t fields_for_stacks(const struct script_style *style, const struct event_style *event)
{
	enum event_type type = event_type_of(event->event);
	const struct field_choice *choice = &style->options.fields.by_type[type];

	if (!has_stacks(style, event))
		return 0;
	if (type == TYPE_TRACEPOINT && !choice->is_made)
		return FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | FIELD(DSO);
	if (is_traced(style, event) || session_file(style->query->session)->form == PERF_FORM_PIPE)
		return (FIELD(IP) | FIELD(SYM)) & ~choice->removed;
	return 0;
}

/* As in perf, the first event of a type settles the fields for all of that type. */
static bool settle_fields(const struct script_style *style, uint64_t *by_type, struct error *err)
{
	bool is_settled[TYPE_COUNT] = { 0 };

	for (enum event_type type = 0; type < TYPE_COUNT; type++)
		by_type[type] = field_choices_get(&style->options.fields, type);
	vector_for_each(event, &style->events) {
		if (!event->event || !can_have_samples(style, event->event))
			continue;

		enum event_type type = event_type_of(event->event);

		if (is_settled[type] || style->options.json)
			continue;
		is_settled[type] = true;
		if (!fit_fields(style, event->event, &by_type[type], err))
			return false;
		by_type[type] |= fields_for_stacks(style, event);
	}
	return true;
}

static void order_fields(struct event_style *event)
{
	if (event->fields & FIELD(BRSTACK))
		event->fields &= ~FIELD(BRSTACKSYM);
	if (event->fields & (FIELD(BRSTACK) | FIELD(BRSTACKSYM)))
		event->fields &= ~FIELD(BRSTACKOFF);
	for (size_t i = 0; event->is_branch && i < ARRAY_SIZE(branch_order); i++)
		if (event->fields & BIT(branch_order[i]))
			event->order[event->count++] = branch_order[i];
	for (uint8_t field = FIELD_PERIOD; !event->is_branch && field <= FIELD_IPC; field++)
		if (event->fields & BIT(field))
			event->order[event->count++] = field;
}

static void describe(const struct script_style *style, struct event_style *event, uint64_t fields)
{
	const struct perf_attr *attr = &event->event->attr;
	bool is_chosen = style->options.fields.by_type[event_type_of(event->event)].is_made;

	event->fields = fields;
	event->is_shown = (fields & ~FIELD(FLAGS) || style->options.json) &&
			  filter_passes_event(style->filter, event->event->name);
	event->is_branch = attr->type == PERF_TYPE_HARDWARE && attr->config == HARDWARE_BRANCHES &&
			   attr->sample_period == 1;
	event->addr_is_code =
		event->is_branch || (attr->type == PERF_TYPE_SOFTWARE &&
				     (attr->config == PAGE_FAULTS || attr->config == MINOR_FAULTS ||
				      attr->config == MAJOR_FAULTS));
	event->has_stacks = has_stacks(style, event);
	if (event->is_branch && attr->sample_type & PERF_SAMPLE_ADDR && !is_chosen)
		event->fields |= FIELD(ADDR);
	order_fields(event);
}

static bool make_labels(struct script_style *style)
{
	/* No real name is this long, and a forged one must not widen every line. */
	enum { WIDEST_PADDING = 256 };
	AUTO(text_deinit) struct text label = { 0 };
	size_t width = 0;

	vector_for_each(event, &style->events)
		if (event->event)
			width = MAX(width, strnlen(event->event->name, WIDEST_PADDING));
	vector_for_each(event, &style->events) {
		if (!event->event)
			continue;
		text_clear(&label);
		text_repeat(&label, ' ', width - strnlen(event->event->name, width));
		display_add(&label, event->event->name);
		text_add(&label, ": ");
		if (!(event->label = arena_strdup(&style->arena, text_string(&label))))
			return false;
	}
	return !label.failed;
}

/* Whether perf would print the same listing. It has other stacks, and so other indentation. */
static bool is_perfs_text(const struct script_style *style)
{
	const struct style_options *options = &style->options;
	const struct itrace *itrace = style->config ? &style->config->itrace : NULL;
	bool shows_traced_stacks = itrace && (itrace->chains || itrace->adds_chains ||
					      style->all_fields & FIELD(CALLINDENT));

	return !options->json && !options->lists_thread_tails &&
	       !(options->repairs_stacks && shows_traced_stacks);
}

bool style_init(struct script_style *style, const struct style_options *options,
		const struct query *query, const struct synth_config *config, struct error *err)
{
	const struct filter *filter = query->filter;
	uint64_t by_type[TYPE_COUNT];

	*style = (struct script_style){
		.options = *options,
		.query = query,
		.filter = filter,
		.config = config,
		.filters_names =
			!name_set_is_empty(&filter->dsos) || !name_set_is_empty(&filter->symbols),
	};
	style->filters_code = style->filters_names || (options->lists_last_calls && config &&
						       config->trace->settings.traces_kernel);
	if (!list_events(style) || !make_labels(style))
		return error_no_memory(err);
	if (!settle_fields(style, by_type, err))
		return false;
	vector_for_each(event, &style->events) {
		if (!event->event)
			continue;
		describe(style, event, by_type[event_type_of(event->event)]);
		style->all_fields |= event->fields;
	}
	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (field_table[field].traits & FIELD_CANNOT_WAIT)
			style->cannot_wait |= BIT(field);
	style->has_perfs_names = is_perfs_text(style);
	return true;
}

void style_deinit(struct script_style *style)
{
	vector_deinit(&style->events);
	arena_deinit(&style->arena);
}

bool style_shows_task(const struct script_style *style, const struct task *task, int32_t cpu)
{
	return filter_passes_task(style->filter, task->pid, task->tid, task->comm) &&
	       filter_passes_cpu(style->filter, cpu);
}

/* The kernel calls into the middle of the running function for retpolines, and to fill the RSB. */
static bool only_misleads_predictor(const struct sample *sample)
{
	const struct place *from = &sample->ip, *to = sample->trace ? &sample->trace->to : NULL;

	if (!to || sample->cpumode != PERF_CPUMODE_KERNEL || sample->trace->flags & FLAG_ASYNC ||
	    !(sample->trace->flags & FLAG_CALL) || !to->image || to->image != from->image)
		return false;

	const struct function *function = image_function_at(from->image, from->offset);

	return function->kind != FUNCTION_UNKNOWN && from->offset < to->offset &&
	       to->offset < function->end;
}

bool is_end_of_retpoline(const struct sample *sample)
{
	const struct sample_trace *trace = sample->trace;

	if (!trace || sample->cpumode != PERF_CPUMODE_KERNEL || !trace->to.image ||
	    (trace->flags & (FLAG_RETURN | FLAG_SYSCALL | FLAG_INTERRUPT)) != FLAG_RETURN)
		return false;

	const struct function *function = image_function_at(trace->to.image, trace->to.offset);

	return function->kind != FUNCTION_UNKNOWN &&
	       (trace->to.offset == function->entry || function_is_padding(function));
}

static bool is_hidden_return(const struct sample *sample)
{
	unsigned flags = sample->trace ? sample->trace->flags : 0;

	return flags & (FLAG_RETURN | FLAG_TRACE_BEGIN) &&
	       !(flags & (FLAG_CALL | FLAG_ASYNC | FLAG_TRACE_END)) && !is_end_of_retpoline(sample);
}

bool style_shows_code(const struct script_style *style, const struct sample *sample)
{
	const struct place *ip = &sample->ip;

	if (!style_of(style, sample->event)->is_shown)
		return false;
	if (style->options.lists_last_calls && only_misleads_predictor(sample))
		return false;
	if (style->hides_returns && is_hidden_return(sample))
		return false;
	if (!style->filters_names || !ip->image)
		return !style->filters_names;

	/* perf's name for a place in a PLT may not be the true one. */
	const struct function *shown =
		style->has_perfs_names ? image_perf_symbol_at(ip->image, ip->offset) : NULL;

	return filter_passes_function(style->filter, image_function_at(ip->image, ip->offset)) ||
	       (shown && filter_passes_function(style->filter, shown));
}

void style_note_sample(const struct script_style *style, const struct sample *sample,
		       struct quality *quality)
{
	bool is_named = style->all_fields & FIELD(SYM) || style->options.json;

	if (!sample->details)
		return;
	if (is_named)
		binary_uses_note_samples(&quality->binaries, sample->ip, 1);
	if (!sample->stack || !style_shows(style, sample))
		return;
	if (is_named)
		binary_uses_note_callers(&quality->binaries, sample, NULL);
	quality_note_stack(quality, sample);
}
