#include "decoder/samples/pebs/in_trace.h"

#include <endian.h>

#include "decoder/samples/memory.h"
#include "decoder/samples/pebs/source.h"

enum slot { REGISTERS, BASIC, MEMORY, FIRST_LBR };
enum { REGISTER_IP = 1 };
enum { BASIC_IP, BASIC_COUNTERS, BASIC_TSC };
enum { MEMORY_ADDRESS, MEMORY_SOURCE, MEMORY_LATENCY, MEMORY_TSX };

/* The BBP's type for each slot. */
static const uint8_t block_types[PEBS_BLOCK_SLOTS] = { 1, 4, 5, 8, 9, 10 };

/* The item of each register, in the order of perf's numbers. Segment registers have none. */
enum { NO_ITEM = 31 };
static const uint8_t register_items[] = {
	2,	 5,	  3,	   4,	    8,	9,  7,	6,  1,	0,  NO_ITEM, NO_ITEM,
	NO_ITEM, NO_ITEM, NO_ITEM, NO_ITEM, 10, 11, 12, 13, 14, 15, 16,	     17,
};

enum { MOST_BRANCHES = (PEBS_BLOCK_SLOTS - FIRST_LBR) * PEBS_BLOCK_ITEMS / 3 };

/* A sample's parts, and the words that its fields point into. */
struct parts {
	struct perf_sample fields;
	struct sample_memory memory;
	struct sample_branches branches;
	uint64_t register_words[ARRAY_SIZE(register_items)];
	uint64_t branch_words[3 * MOST_BRANCHES];
	struct sample_branch branch_items[MOST_BRANCHES];
};

void pebs_items_clear(struct pebs_items *items)
{
	memset(items->present, 0, sizeof(items->present));
}

void pebs_items_add(struct pebs_items *items, unsigned block_type, unsigned id, uint64_t value)
{
	for (size_t slot = 0; slot < PEBS_BLOCK_SLOTS; slot++) {
		if (block_types[slot] == block_type && id < PEBS_BLOCK_ITEMS) {
			items->present[slot] |= 1u << id;
			items->values[slot][id] = value;
		}
	}
}

/* Leaves `value` as it is if there is no such item. */
static bool get(const struct pebs_items *items, unsigned slot, unsigned id, uint64_t *value)
{
	if (!(items->present[slot] >> id & 1))
		return false;
	*value = items->values[slot][id];
	return true;
}

bool pebs_items_tsc(const struct pebs_items *items, uint64_t *tsc)
{
	return get(items, BASIC, BASIC_TSC, tsc);
}

static struct place place_of(const struct machine *machine, const struct sample *sample,
			     uint64_t address)
{
	uint64_t time = sample->has_time ? sample->time : END_OF_TIME;

	return place_in(machine_find_sampled_mapping(machine, sample->task->space, address, time),
			address);
}

static void take_registers(const struct pebs_items *items, uint64_t wanted, struct parts *parts)
{
	struct perf_regs *registers = &parts->fields.interrupt_regs;

	registers->values.data = (const uint8_t *)parts->register_words;
	for (unsigned number = 0; number < ARRAY_SIZE(register_items); number++) {
		if ((wanted & BIT(number)) && register_items[number] != NO_ITEM &&
		    get(items, REGISTERS, register_items[number],
			&parts->register_words[registers->values.count])) {
			registers->mask |= BIT(number);
			registers->values.count++;
			registers->abi = PERF_SAMPLE_REGS_ABI_64;
		}
	}
}

static void take_memory(const struct pebs_items *items, const struct x86_cpu *cpu,
			const struct perf_attr *attr, struct perf_sample *fields)
{
	uint64_t source, latency = 0, tsx = 0;

	get(items, MEMORY, MEMORY_ADDRESS, &fields->addr);
	if (get(items, MEMORY, MEMORY_SOURCE, &source))
		fields->data_src = pebs_data_source(cpu, attr->config, source);
	else
		fields->present &= ~(uint64_t)PERF_SAMPLE_DATA_SRC;

	/* Newer cores pack two latencies. With none, an aborted transaction's cycles stand in. */
	get(items, MEMORY, MEMORY_LATENCY, &latency);
	get(items, MEMORY, MEMORY_TSX, &tsx);
	fields->weight = latency >> 32 ? bits_of(latency, 47, 32) : latency;
	fields->weight2 = latency >> 32 ? (uint16_t)latency : 0;
	if (!fields->weight)
		fields->weight = bits_of(tsx, 31, 0);
	fields->transaction = bits_of(tsx, 39, 32);
}

/* As perf lays out a branch's flags on a little-endian machine. */
static uint64_t branch_flags(uint64_t info)
{
	bool mispredicted = info & BIT(63);

	return (mispredicted ? BIT(0) : BIT(1)) | bits_of(info, 62, 62) << 2 |
	       bits_of(info, 61, 61) << 3 | bits_of(info, 15, 0) << 4;
}

static void take_branches(const struct pebs_items *items, const struct machine *machine,
			  const struct sample *sample, struct parts *parts)
{
	struct perf_branch_stack *stack = &parts->fields.branches;

	stack->words =
		(struct perf_words){ (const uint8_t *)parts->branch_words, 0, HOST_IS_BIG_ENDIAN };
	for (unsigned slot = FIRST_LBR; slot < PEBS_BLOCK_SLOTS; slot++) {
		for (unsigned id = 0; id + 2 < PEBS_BLOCK_ITEMS; id += 3) {
			uint64_t from, to, info;

			if (!get(items, slot, id, &from) || !get(items, slot, id + 1, &to) ||
			    !get(items, slot, id + 2, &info))
				continue;
			parts->branch_words[stack->words.count++] = htole64(from);
			parts->branch_words[stack->words.count++] = htole64(to);
			parts->branch_words[stack->words.count++] = htole64(branch_flags(info));
			parts->branch_items[stack->count] = (struct sample_branch){
				place_of(machine, sample, from),
				place_of(machine, sample, to),
				perf_branch_at(stack, stack->count),
			};
			stack->count++;
		}
	}
	parts->branches = (struct sample_branches){ parts->branch_items, stack->count };
}

static bool deliver_for(const struct perf_event *event, const struct pebs_items *items,
			const struct x86_cpu *cpu, const struct machine *machine,
			const struct sample *in_trace, struct sample_sink sink, struct error *err)
{
	const struct perf_attr *attr = &event->attr;
	struct parts parts;
	struct sample_details details = { .fields = &parts.fields };
	struct sample sample = {
		.event = event,
		.task = in_trace->task,
		.time = in_trace->time,
		.period = attr->freq || !attr->sample_period ? 1 : attr->sample_period,
		.cpu = in_trace->cpu,
		.source = SOURCE_PEBS,
		.has_time = in_trace->has_time,
		.has_period = !attr->freq && attr->sample_period,
		.stack = in_trace->stack,
		.details = &details,
	};
	uint64_t ip = in_trace->ip.address;

	/* The registers are those after the event, and so is the trace's position. */
	sample.exact_ip = get(items, BASIC, BASIC_IP, &ip);
	sample.has_ip = sample.exact_ip || get(items, REGISTERS, REGISTER_IP, &ip) || ip;
	sample.ip = place_of(machine, &sample, ip);
	sample.cpumode =
		machine_is_kernel_address(machine, ip) ? PERF_CPUMODE_KERNEL : PERF_CPUMODE_USER;

	parts.fields = (struct perf_sample){ .present = attr->sample_type & PERF_SAMPLE_KNOWN,
					     .ip = ip,
					     .period = sample.period };
	take_registers(items, attr->sample_regs_intr, &parts);
	take_memory(items, cpu, attr, &parts.fields);
	if (memory_from_fields(&parts.fields, &parts.memory))
		details.memory = &parts.memory;
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) {
		take_branches(items, machine, &sample, &parts);
		details.branches = &parts.branches;
	}
	return sink.take(sink.context, &sample, err);
}

bool pebs_items_deliver(const struct pebs_items *items, const struct pebs_bindings *bindings,
			const struct machine *machine, int32_t queue, const struct sample *in_trace,
			struct sample_sink sink, struct error *err)
{
	const struct x86_cpu *cpu = pebs_bindings_cpu(bindings);
	const struct perf_event *first = pebs_bindings_first_event(bindings);
	uint64_t time = in_trace->has_time ? in_trace->time : END_OF_TIME;
	uint64_t counters = 0;
	bool is_bound = false;

	get(items, BASIC, BASIC_COUNTERS, &counters);
	for (; counters; counters &= counters - 1) {
		const struct perf_event *event = pebs_bindings_find(
			bindings, queue, (unsigned)__builtin_ctzll(counters), time);

		if (event && !deliver_for(event, items, cpu, machine, in_trace, sink, err))
			return false;
		is_bound |= event != NULL;
	}
	/* Kernels that wrote no bindings allowed only one such event. */
	return is_bound || !first || deliver_for(first, items, cpu, machine, in_trace, sink, err);
}
