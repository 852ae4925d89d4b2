/* The fields of SAMPLE records. */
#include "decoder/format/dump/records.h"
#include "perfdata/bodies.h"

#define SAMPLE(field) offsetof(struct perf_sample, field)

/* The fields that are one word each. */
static const struct {
	const char *key;
	uint64_t bits;
	size_t offset;
	bool in_hex;
} words[] = {
	{ "ip", PERF_SAMPLE_IP, SAMPLE(ip), true },
	{ "addr", PERF_SAMPLE_ADDR, SAMPLE(addr), true },
	{ "period", PERF_SAMPLE_PERIOD, SAMPLE(period) },
	{ "weight", PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, SAMPLE(weight) },
	{ "data_src", PERF_SAMPLE_DATA_SRC, SAMPLE(data_src), true },
	{ "transaction", PERF_SAMPLE_TRANSACTION, SAMPLE(transaction), true },
	{ "phys_addr", PERF_SAMPLE_PHYS_ADDR, SAMPLE(phys_addr), true },
	{ "cgroup", PERF_SAMPLE_CGROUP, SAMPLE(cgroup), true },
	{ "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE, SAMPLE(data_page_size) },
	{ "code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE, SAMPLE(code_page_size) },
};

static const char *context_name(uint64_t word)
{
	static const struct {
		uint64_t marker;
		const char *name;
	} contexts[] = {
		{ PERF_CONTEXT_HV, "hypervisor" },
		{ PERF_CONTEXT_KERNEL, "kernel" },
		{ PERF_CONTEXT_USER, "user" },
		{ PERF_CONTEXT_USER_DEFERRED, "user_deferred" },
		{ PERF_CONTEXT_GUEST, "guest" },
		{ PERF_CONTEXT_GUEST_KERNEL, "guest_kernel" },
		{ PERF_CONTEXT_GUEST_USER, "guest_user" },
	};

	for (size_t i = 0; word >= PERF_CONTEXT_MAX && i < ARRAY_SIZE(contexts); i++)
		if (contexts[i].marker == word)
			return contexts[i].name;
	return NULL;
}

static void add_callchain(struct fields *f, struct perf_words chain)
{
	fields_for_each(f, "callchain", i, chain.count) {
		const char *context = context_name(perf_word(chain, i));

		if (context)
			field_string(f, "context", context);
		else
			field_hex(f, "ip", perf_word(chain, i));
	}
}

static void add_counter_times(struct fields *f, const struct perf_counters *counters)
{
	if (counters->format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		field_number(f, "enabled_ns", counters->time_enabled);
	if (counters->format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		field_number(f, "running_ns", counters->time_running);
}

static void add_counter(struct fields *f, uint64_t format, struct perf_counter counter)
{
	field_hex(f, "value", counter.value);
	if (format & PERF_FORMAT_ID)
		field_number(f, "id", counter.id);
	if (format & PERF_FORMAT_LOST)
		field_number(f, "lost", counter.lost);
}

static void add_counters(struct fields *f, const struct perf_counters *counters)
{
	add_counter_times(f, counters);
	fields_for_each(f, "counters", i, counters->count)
		add_counter(f, counters->format, perf_counter_at(counters, i));
}

static void add_branches(struct fields *f, const struct perf_branch_stack *stack)
{
	fields_for_each(f, "branches", i, stack->count) {
		struct perf_branch branch = perf_branch_at(stack, i);

		field_hex(f, "from", branch.from);
		field_hex(f, "to", branch.to);
		field_number(f, "cycles", branch.cycles);
		if (branch.type)
			field_number(f, "type", branch.type);
		if (branch.speculation)
			field_number(f, "speculation", branch.speculation);
		field_flag(f, "predicted", branch.predicted);
		field_flag(f, "mispredicted", branch.mispredicted);
		field_flag(f, "in_transaction", branch.in_transaction);
		field_flag(f, "aborted", branch.aborted);
	}
}

static void add_registers(struct fields *f, const char *key, const struct perf_regs *regs)
{
	uint64_t mask = regs->mask;

	fields_for_each(f, key, i, regs->values.count) {
		field_signed(f, "number", __builtin_ffsll((long long)mask) - 1);
		field_hex(f, "value", perf_word(regs->values, i));
		mask &= mask - 1;
	}
}

static void add_scalars(struct fields *f, const struct perf_sample *sample)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		uint64_t value;

		if (!(sample->present & words[i].bits))
			continue;
		memcpy(&value, (const char *)sample + words[i].offset, sizeof(value));
		if (words[i].in_hex)
			field_hex(f, words[i].key, value);
		else
			field_number(f, words[i].key, value);
	}
	if (sample->present & PERF_SAMPLE_WEIGHT_STRUCT) {
		field_number(f, "weight2", sample->weight2);
		field_number(f, "weight3", sample->weight3);
	}
	if (sample->branches.has_hw_index)
		field_signed(f, "hw_index", (int64_t)sample->branches.hw_index);
	if (sample->present & PERF_SAMPLE_STACK_USER)
		field_number(f, "user_stack_size", sample->user_stack.size);
	if (sample->present & PERF_SAMPLE_AUX)
		field_number(f, "aux_size", sample->aux.size);
	if (sample->present & PERF_SAMPLE_RAW)
		field_bytes(f, "raw", sample->raw);
}

bool dump_add_sample(struct fields *f, const struct perf_record *record)
{
	struct perf_sample sample;

	if (!perf_sample_parse(record, &sample))
		return false;
	add_scalars(f, &sample);
	field_flag(f, "exact_ip", record->misc & PERF_MISC_EXACT_IP);
	if (sample.present & PERF_SAMPLE_READ)
		add_counters(f, &sample.counters);
	if (sample.present & PERF_SAMPLE_CALLCHAIN)
		add_callchain(f, sample.callchain);
	if (sample.present & PERF_SAMPLE_BRANCH_STACK)
		add_branches(f, &sample.branches);
	if (sample.present & PERF_SAMPLE_REGS_USER)
		add_registers(f, "user_regs", &sample.user_regs);
	if (sample.present & PERF_SAMPLE_REGS_INTR)
		add_registers(f, "interrupt_regs", &sample.interrupt_regs);
	return true;
}

bool dump_add_read(struct fields *f, const struct read_totals *totals,
		   const struct perf_record *record)
{
	struct perf_read read;

	if (!perf_read_parse(record, &read))
		return false;
	field_signed(f, "pid", read.pid);
	field_signed(f, "tid", read.tid);
	add_counter_times(f, &read.counters);
	fields_for_each(f, "counters", i, read.counters.count) {
		struct perf_counter counter = perf_counter_at(&read.counters, i);
		struct sample_counter total = read_totals_get(totals, record, &read, i);

		counter.value = total.value;
		add_counter(f, read.counters.format, counter);
		if (total.repair) {
			field_hex(f, "raw", total.raw);
			field_string(f, "repair", counter_repair_name(total.repair));
		}
	}
	return true;
}

bool dump_add_deferred_callchain(struct fields *f, const struct perf_record *record)
{
	struct perf_deferred_callchain deferred;

	if (!perf_deferred_callchain_parse(record, &deferred))
		return false;
	field_hex(f, "cookie", deferred.cookie);
	add_callchain(f, deferred.callchain);
	return true;
}
