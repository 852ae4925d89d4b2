/*
 * What all the samples made from one trace have in common, and how a step of a path becomes
 * samples. Once a recipe is made, any thread may use it.
 */
#pragma once

#include "decoder/image/function.h"
#include "decoder/queue/trace.h"
#include "decoder/sideband/sampler.h"
#include "decoder/synth/itrace.h"

/* The attr.type that perf gives to the events that it has no hardware name for. */
#define PERF_TYPE_SYNTH UINT32_C(0x80000000)

struct recipe {
	const struct trace *trace;
	struct itrace itrace;
	/* The events that perf makes up, with indexes after the file's. NULL if not asked for. */
	const struct perf_event *events[TRACED_KIND_COUNT];
	uint16_t branch_flags; /* a branch must have one of these to yield a sample */
	uint32_t branch_kinds; /* the same, as a bit for each enum x86_insn_kind */
	bool every_instruction;
	bool wants_code; /* the user may set this, to have sample_trace.code filled in */
	struct arena arena;
};

/* The trace must outlive the recipe. Call recipe_deinit() even after a failure. */
bool recipe_init(struct recipe *recipe, const struct trace *trace, const struct itrace *itrace,
		 struct error *err);
void recipe_deinit(struct recipe *recipe);

/* A bit for each enum x86_insn_kind whose samples have any of these flags. */
uint32_t insn_kinds_with(unsigned flags);
/* The clock frequency that a core-to-bus ratio stands for; 0 if that is not known. */
uint64_t recipe_frequency_khz(const struct recipe *recipe, unsigned ratio);

/* A sample with the part that it points to. It must stay in place. */
struct traced_sample {
	struct sample sample;
	struct sample_trace trace;
};

/* Who ran, where and when. */
struct occasion {
	const struct task *task;
	uint64_t time;
	int32_t cpu;
	uint16_t flags; /* the branch flags that tell a state, such as FLAG_IN_TRANSACTION */
};

/* Something other than an instruction that happened at `ip`. It has no kind yet. */
void traced_sample_init(struct traced_sample *traced, const struct recipe *recipe,
			const struct occasion *occasion, struct place ip);
/* The instruction at `index` in a block. Likewise. */
void traced_sample_init_insn(struct traced_sample *traced, const struct recipe *recipe,
			     const struct occasion *occasion, struct spot spot, unsigned index);

static inline void traced_sample_set_kind(struct traced_sample *traced, const struct recipe *recipe,
					  enum traced_kind kind)
{
	traced->sample.event = recipe->events[kind];
	traced->trace.kind = (uint8_t)kind;
}

static inline struct place place_of_spot(const struct recipe *recipe, struct spot spot)
{
	const struct block_info *info = &recipe->trace->graph.infos[spot.block];

	return (struct place){ spot.bias + info->offset, info->offset, info->function->image };
}

/* 0 in a trace without times. */
static inline uint64_t recipe_sample_time(const struct recipe *recipe, uint64_t ticks)
{
	const struct trace_settings *settings = &recipe->trace->settings;

	return settings->timed ? tsc_to_ns(&settings->conversion, ticks) : 0;
}

static inline bool recipe_is_kernel(const struct recipe *recipe, uint64_t address)
{
	return address >= recipe->trace->kernel_start;
}

static inline enum perf_cpumode recipe_cpumode(const struct recipe *recipe, uint64_t address)
{
	return recipe_is_kernel(recipe, address) ? PERF_CPUMODE_KERNEL : PERF_CPUMODE_USER;
}
