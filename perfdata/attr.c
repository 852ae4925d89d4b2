#include "perfdata/load.h"

#define FLAG(bit, member)                               \
	{                                               \
		bit, offsetof(struct perf_attr, member) \
	}

static const struct {
	unsigned bit;
	size_t member;
} flags[] = {
	FLAG(0, disabled),
	FLAG(1, inherit),
	FLAG(2, pinned),
	FLAG(3, exclusive),
	FLAG(4, exclude_user),
	FLAG(5, exclude_kernel),
	FLAG(6, exclude_hv),
	FLAG(7, exclude_idle),
	FLAG(8, mmap),
	FLAG(9, comm),
	FLAG(10, freq),
	FLAG(11, inherit_stat),
	FLAG(12, enable_on_exec),
	FLAG(13, task),
	FLAG(14, watermark),
	FLAG(17, mmap_data),
	FLAG(18, sample_id_all),
	FLAG(19, exclude_host),
	FLAG(20, exclude_guest),
	FLAG(21, exclude_callchain_kernel),
	FLAG(22, exclude_callchain_user),
	FLAG(23, mmap2),
	FLAG(24, comm_exec),
	FLAG(25, use_clockid),
	FLAG(26, context_switch),
	FLAG(27, write_backward),
	FLAG(28, namespaces),
	FLAG(29, ksymbol),
	FLAG(30, bpf_event),
	FLAG(31, aux_output),
	FLAG(32, cgroup),
	FLAG(33, text_poke),
	FLAG(34, build_id),
	FLAG(35, inherit_thread),
	FLAG(36, remove_on_exec),
	FLAG(37, sigtrap),
	FLAG(38, defer_callchain),
	FLAG(39, defer_output),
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
