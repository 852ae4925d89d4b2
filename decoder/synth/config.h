/*
 * What all the samples made from one trace have in common, and how a step of a path becomes
 * samples. Once a config is made, any thread may use it.
 */
#pragma once

#include "decoder/image/symbols/function.h"
#include "decoder/queue/trace.h"
#include "decoder/samples/sampler.h"
#include "decoder/synth/itrace.h"

/* The attr.type that perf gives to the events that it has no hardware name for. */
#define PERF_TYPE_SYNTH UINT32_C(0x80000000)

struct synth_config {
	const struct trace *trace;
	struct itrace itrace;
	/* The events that perf makes up, with indexes after the file's. NULL if not asked for. */
	const struct perf_event *events[TRACED_KIND_COUNT];
	uint16_t branch_flags; /* a branch must have one of these to yield a sample */
	uint32_t branch_kinds; /* the same, as a bit for each enum x86_insn_kind */
	bool every_instruction;
	/* The user may set these three. */
	bool wants_code;	 /* sample_trace.code is filled in */
	bool wants_interrupted;	 /* an instruction that did not complete has a sample, with
				    FLAG_ASYNC */
	bool takes_null_for_gap; /* as perf does with the fault after a branch through a null
				    pointer */
	struct arena arena;
};

/* The trace must outlive the config. Call synth_config_deinit() even after a failure. */
bool synth_config_init(struct synth_config *config, const struct trace *trace,
		       const struct itrace *itrace, struct error *err);
void synth_config_deinit(struct synth_config *config);

/* A bit for each enum x86_insn_kind whose samples have any of these flags. */
uint32_t insn_kinds_with(unsigned flags);
/* The clock frequency that a core-to-bus ratio stands for; 0 if that is not known. */
uint64_t synth_config_frequency_khz(const struct synth_config *config, unsigned ratio);

/* A sample with the part that it points to. It must stay in place. */
struct traced_sample {
	struct sample sample;
	struct sample_trace trace;
};

/* Who ran, where and when. */
struct sample_header {
	const struct task *task;
	uint64_t time;
	int32_t cpu;
	uint16_t flags; /* the branch flags that tell a state, such as FLAG_IN_TRANSACTION */
};

/* Something other than an instruction that happened at `ip`. It has no kind yet. */
void traced_sample_init(struct traced_sample *traced, const struct synth_config *config,
			const struct sample_header *header, struct place ip);
/* The instruction at `index` in a block. Likewise. */
void traced_sample_init_insn(struct traced_sample *traced, const struct synth_config *config,
			     const struct sample_header *header, struct block_address where,
			     unsigned index);

static inline void traced_sample_set_kind(struct traced_sample *traced,
					  const struct synth_config *config, enum traced_kind kind)
{
	traced->sample.event = config->events[kind];
	traced->trace.kind = (uint8_t)kind;
}

static inline struct place place_of_block_address(const struct synth_config *config,
						  struct block_address where)
{
	const struct block_info *info = &config->trace->graph.infos[where.block];

	return (struct place){ where.bias + info->offset, info->offset, info->function->image };
}

/* 0 in a trace without times. */
static inline uint64_t synth_config_sample_time(const struct synth_config *config, uint64_t ticks)
{
	const struct trace_settings *settings = &config->trace->settings;

	return settings->timed ? tsc_to_ns(&settings->conversion, ticks) : 0;
}

static inline bool synth_config_is_kernel(const struct synth_config *config, uint64_t address)
{
	return address >= config->trace->kernel_start;
}

static inline enum perf_cpumode synth_config_cpumode(const struct synth_config *config,
						     uint64_t address)
{
	return synth_config_is_kernel(config, address) ? PERF_CPUMODE_KERNEL : PERF_CPUMODE_USER;
}
