#include "decoder/synth/config.h"

enum {
	HARDWARE_INSTRUCTIONS = 1,
	HARDWARE_BRANCHES = 4,
	/* perf's events inherit the fields up to the period from the PT event. */
	INHERITED_FIELDS = (PERF_SAMPLE_PERIOD << 2) - 1 - PERF_SAMPLE_READ - PERF_SAMPLE_CALLCHAIN,
	CONFIG_POWER_EVENTS = 1 << 4,
};

static const uint16_t insn_flags[] = {
	[X86_INSN_JUMP] = FLAG_BRANCH,
	[X86_INSN_CALL] = FLAG_BRANCH | FLAG_CALL,
	[X86_INSN_CONDITIONAL] = FLAG_BRANCH | FLAG_CONDITIONAL,
	[X86_INSN_RETURN] = FLAG_BRANCH | FLAG_RETURN,
	[X86_INSN_JUMP_INDIRECT] = FLAG_BRANCH,
	[X86_INSN_CALL_INDIRECT] = FLAG_BRANCH | FLAG_CALL,
	[X86_INSN_FAR_JUMP] = FLAG_BRANCH,
	[X86_INSN_FAR_CALL] = FLAG_BRANCH | FLAG_CALL,
	[X86_INSN_FAR_RETURN] = FLAG_BRANCH | FLAG_RETURN,
	[X86_INSN_SYSCALL] = FLAG_BRANCH | FLAG_CALL | FLAG_SYSCALL,
	[X86_INSN_SYSRET] = FLAG_BRANCH | FLAG_RETURN | FLAG_SYSCALL,
	[X86_INSN_INTERRUPT] = FLAG_BRANCH | FLAG_CALL | FLAG_INTERRUPT,
	[X86_INSN_IRET] = FLAG_BRANCH | FLAG_RETURN | FLAG_INTERRUPT,
	[X86_INSN_VM_ENTRY] = FLAG_BRANCH | FLAG_CALL | FLAG_VM_ENTRY,
	[X86_INSN_VM_CALL] = FLAG_BRANCH | FLAG_CALL,
};

uint32_t insn_kinds_with(unsigned flags)
{
	uint32_t kinds = 0;

	for (unsigned kind = 0; kind < ARRAY_SIZE(insn_flags); kind++)
		if (insn_flags[kind] & flags)
			kinds |= 1u << kind;
	return kinds;
}

static bool is_asked_for(const struct synth_config *config, enum traced_kind kind)
{
	const struct trace_settings *settings = &config->trace->settings;
	const struct itrace *itrace = &config->itrace;

	switch (kind) {
	case TRACED_BRANCH:
		return itrace->branches;
	case TRACED_INSTRUCTION:
		return itrace->instructions;
	case TRACED_TRANSACTION:
		return itrace->transactions;
	case TRACED_PTWRITE:
		return itrace->ptwrites;
	case TRACED_CBR:
	case TRACED_PSB:
		return itrace->power;
	case TRACED_MWAIT ... TRACED_PWRX:
		return itrace->power &&
		       (!settings->event || settings->event->attr.config & CONFIG_POWER_EVENTS);
	default:
		return itrace->events && (!settings->event || settings->has_event_trace);
	}
}

static struct perf_attr make_attr(const struct synth_config *config, enum traced_kind kind)
{
	const struct trace_settings *settings = &config->trace->settings;
	struct perf_attr traced = { .exclude_guest = true };

	if (settings->event)
		traced = settings->event->attr;

	struct perf_attr attr = {
		.type = kind <= TRACED_TRANSACTION ? PERF_TYPE_HARDWARE : PERF_TYPE_SYNTH,
		.config = kind == TRACED_BRANCH ? HARDWARE_BRANCHES : HARDWARE_INSTRUCTIONS,
		.sample_period = 1,
		.sample_type = (traced.sample_type & INHERITED_FIELDS) | PERF_SAMPLE_IP |
			       PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
		.exclude_user = traced.exclude_user,
		.exclude_kernel = traced.exclude_kernel,
		.exclude_hv = traced.exclude_hv,
		.exclude_host = traced.exclude_host,
		.exclude_guest = traced.exclude_guest,
	};

	if (!settings->timed)
		attr.sample_type &= ~(uint64_t)PERF_SAMPLE_TIME;
	if (!settings->per_cpu)
		attr.sample_type &= ~(uint64_t)PERF_SAMPLE_CPU;
	if (kind == TRACED_BRANCH)
		attr.sample_type |= PERF_SAMPLE_ADDR;
	if (kind != TRACED_BRANCH && config->itrace.chains)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (kind != TRACED_BRANCH && config->itrace.last_branches)
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	return attr;
}

static bool add_event(struct synth_config *config, enum traced_kind kind)
{
	const struct perf_file *file = config->trace->file;
	struct perf_event *event = ARENA_NEW(&config->arena, struct perf_event);

	if (!event)
		return false;
	event->attr = make_attr(config, kind);
	event->index = event->leader = (file ? file->events.count : 0) + kind;
	event->group_size = 1;
	if (kind < TRACED_TRANSACTION)
		event->name = perf_attr_make_name(&event->attr, &config->arena);
	else
		event->name = kind == TRACED_TRANSACTION ? "transactions" : traced_kind_name(kind);
	config->events[kind] = event;
	return event->name;
}

bool synth_config_init(struct synth_config *config, const struct trace *trace,
		       const struct itrace *itrace, struct error *err)
{
	*config = (struct synth_config){ .trace = trace, .itrace = *itrace };
	if (itrace->calls)
		config->branch_flags |= FLAG_CALL | FLAG_ASYNC | FLAG_TRACE_END;
	if (itrace->returns)
		config->branch_flags |= FLAG_RETURN | FLAG_TRACE_BEGIN;
	if (itrace->branches && !config->branch_flags)
		config->branch_flags = FLAG_BRANCH;
	config->branch_kinds = insn_kinds_with(config->branch_flags);
	config->every_instruction =
		itrace->instructions &&
		itrace->period <= (itrace->period_unit == PERIOD_INSTRUCTIONS ? 1 : 0);

	for (enum traced_kind kind = 0; kind < TRACED_KIND_COUNT; kind++)
		if (is_asked_for(config, kind) && !add_event(config, kind))
			return error_no_memory(err);
	return true;
}

void synth_config_deinit(struct synth_config *config)
{
	arena_deinit(&config->arena);
}

uint64_t synth_config_frequency_khz(const struct synth_config *config, unsigned ratio)
{
	const struct trace_settings *settings = &config->trace->settings;
	const struct tsc_conversion *conversion = &settings->conversion;

	if (!conversion->multiplier || !settings->rates.max_nonturbo_ratio)
		return 0;

	uint64_t tsc_hz = tsc_from_ns(conversion, conversion->zero + 1000 * 1000 * 1000);

	return ratio * (tsc_hz / settings->rates.max_nonturbo_ratio / 1000);
}

void traced_sample_init(struct traced_sample *traced, const struct synth_config *config,
			const struct sample_header *header, struct place ip)
{
	traced->trace = (struct sample_trace){ .flags = header->flags };
	traced->sample = (struct sample){
		.task = header->task,
		.time = header->time,
		.period = 1,
		.ip = ip,
		.cpu = header->cpu,
		.source = SOURCE_PT,
		.cpumode = (uint8_t)synth_config_cpumode(config, ip.address),
		.has_time = config->trace->settings.timed,
		.has_period = true,
		.has_ip = ip.address != 0,
		.exact_ip = true,
		.trace = &traced->trace,
	};
}

void traced_sample_init_insn(struct traced_sample *traced, const struct synth_config *config,
			     const struct sample_header *header, struct block_address where,
			     unsigned index)
{
	const struct block *block = &config->trace->graph.blocks[where.block];
	const struct block_info *info = &config->trace->graph.infos[where.block];
	bool is_last = index + 1 == block->insn_count;
	uint64_t offset = is_last ? block_last_offset(info) : info->offset;

	for (unsigned before = 0; !is_last && before < index; before++)
		offset += block_insn_length(info, before);
	traced_sample_init(traced, config, header,
			   (struct place){ where.bias + offset, offset, info->function->image });
	traced->trace.mode = info->mode;
	traced->trace.length = (uint8_t)block_insn_length(info, index);
	if (is_last)
		traced->trace.flags |= insn_flags[block->last_kind];
	if (config->wants_code)
		info->region->read(info->region, offset, traced->trace.code, traced->trace.length);
}
