/* An event's attributes, with the names and in the order of perf's header. */
#include <inttypes.h>

#include "decoder/format/script/records.h"

struct named_bit {
	uint64_t bit;
	const char *name;
};

#define SAMPLE(name)                      \
	{                                 \
		PERF_SAMPLE_##name, #name \
	}
#define FORMAT(name)                      \
	{                                 \
		PERF_FORMAT_##name, #name \
	}
#define BRANCH(name)                             \
	{                                        \
		PERF_SAMPLE_BRANCH_##name, #name \
	}

static const struct named_bit sample_types[] = {
	SAMPLE(IP),
	SAMPLE(TID),
	SAMPLE(TIME),
	SAMPLE(ADDR),
	SAMPLE(READ),
	SAMPLE(CALLCHAIN),
	SAMPLE(ID),
	SAMPLE(CPU),
	SAMPLE(PERIOD),
	SAMPLE(STREAM_ID),
	SAMPLE(RAW),
	SAMPLE(BRANCH_STACK),
	SAMPLE(REGS_USER),
	SAMPLE(STACK_USER),
	SAMPLE(IDENTIFIER),
	SAMPLE(REGS_INTR),
	SAMPLE(DATA_SRC),
	SAMPLE(WEIGHT),
	SAMPLE(PHYS_ADDR),
	SAMPLE(AUX),
	SAMPLE(CGROUP),
	SAMPLE(DATA_PAGE_SIZE),
	SAMPLE(CODE_PAGE_SIZE),
	SAMPLE(WEIGHT_STRUCT),
	{ 0 },
};

static const struct named_bit read_formats[] = {
	FORMAT(TOTAL_TIME_ENABLED),
	FORMAT(TOTAL_TIME_RUNNING),
	FORMAT(ID),
	FORMAT(GROUP),
	FORMAT(LOST),
	{ 0 },
};

static const struct named_bit branch_types[] = {
	BRANCH(USER),	   BRANCH(KERNEL),     BRANCH(HV),	  BRANCH(ANY),
	BRANCH(ANY_CALL),  BRANCH(ANY_RETURN), BRANCH(IND_CALL),  BRANCH(ABORT_TX),
	BRANCH(IN_TX),	   BRANCH(NO_TX),      BRANCH(COND),	  BRANCH(CALL_STACK),
	BRANCH(IND_JUMP),  BRANCH(CALL),       BRANCH(NO_FLAGS),  BRANCH(NO_CYCLES),
	BRANCH(TYPE_SAVE), BRANCH(HW_INDEX),   BRANCH(PRIV_SAVE), { 0 },
};

/* By their places in perf_attr.flags. NULL is the upper bit of the one before. */
static const char *const flag_names[] = {
	"disabled",
	"inherit",
	"pinned",
	"exclusive",
	"exclude_user",
	"exclude_kernel",
	"exclude_hv",
	"exclude_idle",
	"mmap",
	"comm",
	"freq",
	"inherit_stat",
	"enable_on_exec",
	"task",
	"watermark",
	"precise_ip",
	NULL,
	"mmap_data",
	"sample_id_all",
	"exclude_host",
	"exclude_guest",
	"exclude_callchain_kernel",
	"exclude_callchain_user",
	"mmap2",
	"comm_exec",
	"use_clockid",
	"context_switch",
	"write_backward",
	"namespaces",
	"ksymbol",
	"bpf_event",
	"aux_output",
	"cgroup",
	"text_poke",
	"build_id",
	"inherit_thread",
	"remove_on_exec",
	"sigtrap",
};

static void add_number(struct text *text, const char *name, uint64_t value)
{
	if (value)
		text_printf(text, ", %s = %" PRIu64, name, value);
}

static void add_hex(struct text *text, const char *name, uint64_t value)
{
	if (value)
		text_printf(text, ", %s = %#" PRIx64, name, value);
}

static void add_bits(struct text *text, const char *name, uint64_t value,
		     const struct named_bit *row)
{
	const char *separator = "";

	if (value)
		text_printf(text, ", %s = ", name);
	for (; row->name; row++) {
		if (value & row->bit) {
			text_printf(text, "%s%s", separator, row->name);
			separator = "|";
		}
	}
}

static void add_flags(struct text *text, uint64_t flags)
{
	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++) {
		bool is_wide = i + 1 < ARRAY_SIZE(flag_names) && !flag_names[i + 1];

		if (flag_names[i])
			add_number(text, flag_names[i], flags >> i & (is_wide ? 3 : 1));
	}
}

void print_attributes(const struct perf_attr *attr, struct text *text)
{
	add_number(text, "type", attr->type);
	add_number(text, "size", attr->size);
	add_hex(text, "config", attr->config);
	add_number(text, "{ sample_period, sample_freq }", attr->sample_period);
	add_bits(text, "sample_type", attr->sample_type, sample_types);
	add_bits(text, "read_format", attr->read_format, read_formats);
	add_flags(text, attr->flags);
	add_number(text, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	add_number(text, "bp_type", attr->bp_type);
	add_hex(text, "{ bp_addr, config1 }", attr->config1);
	add_hex(text, "{ bp_len, config2 }", attr->config2);
	add_bits(text, "branch_sample_type", attr->branch_sample_type, branch_types);
	add_hex(text, "sample_regs_user", attr->sample_regs_user);
	add_number(text, "sample_stack_user", attr->sample_stack_user);
	if (attr->clockid)
		text_printf(text, ", clockid = %d", attr->clockid);
	add_hex(text, "sample_regs_intr", attr->sample_regs_intr);
	add_number(text, "aux_watermark", attr->aux_watermark);
	add_number(text, "sample_max_stack", attr->sample_max_stack);
	add_number(text, "aux_sample_size", attr->aux_sample_size);
	add_number(text, "sig_data", attr->sig_data);
}
