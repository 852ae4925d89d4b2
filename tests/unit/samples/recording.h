/*
 * Recordings of tests/sideband/program.S, built in memory, and the samples that come out of them.
 *
 * Places are written "f+4", or in hexadecimal. A stack is its places from the leaf outwards, each
 * followed by ~ if stitched, ? if inferred and ! if doubtful, and then by "|" and why it is cut.
 */
#pragma once

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "decoder/image/store.h"
#include "decoder/image/symbols/function.h"
#include "decoder/samples/sampler.h"
#include "perfdata/reader.h"
#include "tests/unit/support/perf_builder.h"
#include "tests/unit/support/test.h"

#define RECORDING_TEST(test) cmocka_unit_test_setup_teardown(test, begin_recording, end_recording)
#define WORDS(...)                                          \
	((struct words){ (const uint64_t[]){ __VA_ARGS__ }, \
			 sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t) })

enum { PID = 7, LOAD_ADDRESS = 0x400000 };

struct words {
	const uint64_t *items;
	size_t count;
};

/* What outlives the call in which a sample was lent. */
struct kept {
	struct sample sample;
	int32_t tid;
	struct text stack;
	struct sample_counter counter; /* the first */
	struct sample_memory memory;
	struct sample_branch branch; /* the first */
	size_t branch_count;
	uint64_t registers[24];
};

static struct recording {
	struct perf_builder b;
	uint64_t time;
	char program[PATH_MAX];
	struct image_store *images;
	struct image *image;
	struct machine *machine;
	VECTOR(struct kept) out;
	struct sample_quality quality;
	struct stack_quality stacks;
} r;

static inline struct perf_origin next_origin(int32_t tid, int32_t cpu)
{
	return (struct perf_origin){ PID, tid ? tid : PID, cpu, ++r.time };
}

static inline void map_file(const char *path)
{
	perf_builder_begin(&r.b, PERF_RECORD_MMAP, PERF_CPUMODE_USER);
	wire_list(&r.b.records, 4, PID, PID);
	wire_list(&r.b.records, 8, LOAD_ADDRESS, 0x10000, 0);
	wire_string(&r.b.records, path);
	perf_builder_end(&r.b, next_origin(0, 0));
}

static inline void add_record(uint32_t type, uint16_t misc, struct words body)
{
	perf_builder_begin(&r.b, type, misc);
	wire_numbers(&r.b.records, 8, body.items, body.count);
	perf_builder_end(&r.b, next_origin(0, 0));
}

static inline void set_cpuid(const char *cpuid)
{
	struct wire *feature = perf_builder_feature(&r.b, PERF_FEATURE_CPUID);

	feature->count = 0;
	wire_counted_string(feature, cpuid);
}

static inline void run_program_for(const char *machine)
{
	static const struct extent mapped = { 0, 0x10000, .is_whole = true };

	assert_non_null(realpath("/proc/self/exe", r.program));
	snprintf(strrchr(r.program, '/'), 32, "/../../sideband/%s", machine);
	r.image =
		image_store_get(r.images, &(struct image_spec){ IMAGE_ELF, r.program,
								.evidence.code = { &mapped, 1 } });
	map_file(r.program);
}

static inline int begin_recording(void **state)
{
	struct error err;

	r = (struct recording){ .b = perf_builder_new(false) };
	r.images = image_store_create(&(struct image_search){ .buildid_dir = "" }, &err);
	run_program_for("x86_64");
	return 0;
}

static inline void forget_samples(void)
{
	vector_for_each(kept, &r.out)
		text_deinit(&kept->stack);
	vector_deinit(&r.out);
}

static inline int end_recording(void **state)
{
	forget_samples();
	machine_destroy(r.machine);
	image_store_destroy(r.images);
	perf_builder_deinit(&r.b);
	return 0;
}

/* The place at the start of `text`. */
static inline uint64_t at(const char *text)
{
	char name[32];
	int length = (int)strcspn(text, "+> ");

	snprintf(name, sizeof(name), "%.*s", length, text);

	const struct function *function = image_find_function(r.image, name);

	assert_non_null(function);
	return LOAD_ADDRESS + function->entry +
	       (text[length] == '+' ? strtoull(text + length + 1, NULL, 10) : 0);
}

/* The event's sample_type says which of these are written. */
struct sample_spec {
	uint64_t ip, addr, period, weight, data_src, hw_index;
	uint16_t misc; /* 0 for user mode */
	int32_t tid, cpu;
	size_t event;
	struct words read, chain, registers, stack;
	const char *lbr; /* "g+8>h f+4>g" */
};

static inline void add_lbr(const struct sample_spec *spec)
{
	struct wire *out = &r.b.records;
	size_t start = out->count, count = 0;

	wire_list(out, 8, 0, spec->hw_index);
	for (const char *entry = spec->lbr; entry && *entry; count++) {
		wire_list(out, 8, at(entry), at(strchr(entry, '>') + 1), 0);
		entry += strcspn(entry, " ");
		entry += *entry == ' ';
	}
	wire_patch(out, start, count, 8);
}

static inline void add_sample(struct sample_spec spec)
{
	struct wire *out = &r.b.records;
	uint64_t fields = r.b.attrs[spec.event].sample_type;
	struct perf_origin origin = next_origin(spec.tid, spec.cpu);

	perf_builder_begin(&r.b, PERF_RECORD_SAMPLE, spec.misc ? spec.misc : PERF_CPUMODE_USER);
	wire_list(out, 8, PERF_BUILDER_FIRST_ID + spec.event, spec.ip);
	wire_list(out, 4, origin.pid, origin.tid);
	wire_u64(out, origin.time);
	if (fields & PERF_SAMPLE_ADDR)
		wire_u64(out, spec.addr);
	wire_list(out, 4, origin.cpu, 0);
	if (fields & PERF_SAMPLE_PERIOD)
		wire_u64(out, spec.period);
	wire_numbers(out, 8, spec.read.items, spec.read.count);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		wire_u64(out, spec.chain.count);
	wire_numbers(out, 8, spec.chain.items, spec.chain.count);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		add_lbr(&spec);
	wire_numbers(out, 8, spec.registers.items, spec.registers.count);
	if (fields & PERF_SAMPLE_STACK_USER) {
		wire_u64(out, 8 * spec.stack.count);
		wire_numbers(out, 8, spec.stack.items, spec.stack.count);
		if (spec.stack.count)
			wire_u64(out, 8 * spec.stack.count);
	}
	if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		wire_u64(out, spec.weight);
	if (fields & PERF_SAMPLE_DATA_SRC)
		wire_u64(out, spec.data_src);
	perf_builder_end_bare(&r.b);
}

static inline void describe_stack(const struct stack *stack, struct text *text)
{
	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];
		struct place place = frame->place;
		const struct function *function =
			place.image ? image_function_at(place.image, frame_offset(frame)) : NULL;

		text_add(text, i ? " " : "");
		if (function && function->kind != FUNCTION_UNKNOWN)
			text_printf(text, "%s+%" PRIu64, function_name(function),
				    place.offset - function->entry);
		else
			text_printf(text, "%" PRIx64, place.address);
		text_add(text, frame->origin == FRAME_STITCHED ? "~" : "");
		text_add(text, frame->origin == FRAME_INFERRED ? "?" : "");
		text_add(text, frame->is_doubtful ? "!" : "");
	}
	if (stack->cut)
		text_printf(text, " | %s", stack_cut_name(stack->cut));
}

static inline bool keep_sample(void *context, const struct sample *sample, struct error *err)
{
	const struct sample_details *details = sample->details;
	struct kept *kept = vector_append(&r.out);

	assert_non_null(kept);
	kept->sample = *sample;
	kept->tid = sample->task->tid;
	if (sample->stack) {
		describe_stack(sample->stack, &kept->stack);
		stack_quality_add(&r.stacks, sample->stack);
	}
	if (details->counters)
		kept->counter = details->counters->items[0];
	if (details->memory)
		kept->memory = *details->memory;
	if (details->branches && (kept->branch_count = details->branches->count))
		kept->branch = details->branches->items[0];
	for (unsigned i = 0; i < ARRAY_SIZE(kept->registers); i++)
		perf_regs_get(&details->fields->interrupt_regs, i, &kept->registers[i]);
	return true;
}

#define FOR_EACH_RECORD(record, file, statement)                                              \
	do {                                                                                  \
		struct perf_reader *reader = perf_reader_create(file, PERF_TIME_ORDER, &err); \
		for (const struct perf_record *record; (record = perf_reader_next(reader));)  \
			assert_true(statement);                                               \
		perf_reader_destroy(reader);                                                  \
	} while (0)

static inline const struct perf_file *open_recording(void)
{
	struct error err;

	forget_samples();
	machine_destroy(r.machine);

	const struct perf_file *file = perf_builder_open(&r.b);

	r.machine = machine_create(file, r.images, &err);
	FOR_EACH_RECORD(record, file, machine_apply(r.machine, record, &err));
	assert_true(machine_seal(r.machine, &err));
	return file;
}

/* Fills r.out and r.quality from all records so far. */
/* The program's functions have no frames, so that every chain through them would skip callers. */
static inline void decode_with(struct sampler_options options)
{
	options.keeps_to_recorded_callers = true;

	struct error err;
	const struct perf_file *file = open_recording();
	struct sampler *sampler = sampler_create(file, r.machine, &options,
						 (struct sample_sink){ keep_sample }, &err);

	r.stacks = (struct stack_quality){ 0 };
	FOR_EACH_RECORD(record, file, sampler_feed(sampler, record, &err));
	assert_true(sampler_finish(sampler, &err));
	r.quality = *sampler_quality(sampler);
	sampler_destroy(sampler);
}

static inline void decode(void)
{
	decode_with((struct sampler_options){ .stacks = STACKS_REPAIRED, .branches = true });
}

static inline const char *stack_of(size_t index)
{
	assert_true(index < r.out.count);
	return text_string(&r.out.items[index].stack);
}

static inline const char *last_stack(enum stack_style style)
{
	decode_with((struct sampler_options){ .stacks = style, .stitch_lbr = true });
	return stack_of(r.out.count - 1);
}

#define assert_last_stack(expected) assert_string_equal(last_stack(STACKS_REPAIRED), expected)
#define assert_perfs_last_stack(expected) assert_string_equal(last_stack(STACKS_PERF), expected)
