/* Reads a perf_event_attr of any size and either byte order. */
#include "perfdata/load.h"

#define MEMBER(name) offsetof(struct perf_attr, name)

static const struct {
	unsigned bit;
	size_t member;
} flags[] = {
	{ 0, MEMBER(disabled) },
	{ 1, MEMBER(inherit) },
	{ 2, MEMBER(pinned) },
	{ 3, MEMBER(exclusive) },
	{ 4, MEMBER(exclude_user) },
	{ 5, MEMBER(exclude_kernel) },
	{ 6, MEMBER(exclude_hv) },
	{ 7, MEMBER(exclude_idle) },
	{ 8, MEMBER(mmap) },
	{ 9, MEMBER(comm) },
	{ 10, MEMBER(freq) },
	{ 11, MEMBER(inherit_stat) },
	{ 12, MEMBER(enable_on_exec) },
	{ 13, MEMBER(task) },
	{ 14, MEMBER(watermark) },
	{ 17, MEMBER(mmap_data) },
	{ 18, MEMBER(sample_id_all) },
	{ 19, MEMBER(exclude_host) },
	{ 20, MEMBER(exclude_guest) },
	{ 21, MEMBER(exclude_callchain_kernel) },
	{ 22, MEMBER(exclude_callchain_user) },
	{ 23, MEMBER(mmap2) },
	{ 24, MEMBER(comm_exec) },
	{ 25, MEMBER(use_clockid) },
	{ 26, MEMBER(context_switch) },
	{ 27, MEMBER(write_backward) },
	{ 28, MEMBER(namespaces) },
	{ 29, MEMBER(ksymbol) },
	{ 30, MEMBER(bpf_event) },
	{ 31, MEMBER(aux_output) },
	{ 32, MEMBER(cgroup) },
	{ 33, MEMBER(text_poke) },
	{ 34, MEMBER(build_id) },
	{ 35, MEMBER(inherit_thread) },
	{ 36, MEMBER(remove_on_exec) },
	{ 37, MEMBER(sigtrap) },
	{ 38, MEMBER(defer_callchain) },
	{ 39, MEMBER(defer_output) },
};

enum { PRECISE_IP_BIT = 15 };

/* Big-endian compilers lay bit-fields out from the top, but keep the bits of each in order. */
static uint64_t flags_from_big_endian(uint64_t word)
{
	uint64_t mirrored = 0;

	for (unsigned bit = 0; bit < 64; bit++)
		mirrored |= (word >> (63 - bit) & 1) << bit;
	return (mirrored & ~(UINT64_C(3) << PRECISE_IP_BIT)) |
	       bits_of(word, 63 - PRECISE_IP_BIT, 62 - PRECISE_IP_BIT) << PRECISE_IP_BIT;
}

static void take_flags(struct cursor *c, struct perf_attr *attr)
{
	attr->flags = cursor_u64(c);
	if (c->swapped != HOST_IS_BIG_ENDIAN)
		attr->flags = flags_from_big_endian(attr->flags);
	attr->precise_ip = (uint8_t)bits_of(attr->flags, PRECISE_IP_BIT + 1, PRECISE_IP_BIT);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		*(bool *)((char *)attr + flags[i].member) = attr->flags & BIT(flags[i].bit);
}

uint32_t perf_attr_size(struct cursor c)
{
	cursor_skip(&c, sizeof(uint32_t));

	uint32_t size = cursor_u32(&c);

	return size ? size : PERF_ATTR_FIRST_SIZE;
}

/* The cursor gives zeros past its end, which is just what an older attr needs. */
struct perf_attr perf_attr_parse(struct cursor c)
{
	struct perf_attr attr = { 0 };

	attr.type = cursor_u32(&c);
	attr.size = cursor_u32(&c);
	attr.config = cursor_u64(&c);
	attr.sample_period = cursor_u64(&c);
	attr.sample_type = cursor_u64(&c);
	attr.read_format = cursor_u64(&c);
	take_flags(&c, &attr);
	attr.wakeup_events = cursor_u32(&c);
	attr.bp_type = cursor_u32(&c);
	attr.config1 = cursor_u64(&c);
	attr.config2 = cursor_u64(&c);
	attr.branch_sample_type = cursor_u64(&c);
	attr.sample_regs_user = cursor_u64(&c);
	attr.sample_stack_user = cursor_u32(&c);
	attr.clockid = (int32_t)cursor_u32(&c);
	attr.sample_regs_intr = cursor_u64(&c);
	attr.aux_watermark = cursor_u32(&c);
	attr.sample_max_stack = cursor_u16(&c);
	cursor_skip(&c, sizeof(uint16_t));
	attr.aux_sample_size = cursor_u32(&c);
	attr.aux_action = cursor_u32(&c);
	attr.sig_data = cursor_u64(&c);
	attr.config3 = cursor_u64(&c);
	attr.config4 = cursor_u64(&c);
	return attr;
}
