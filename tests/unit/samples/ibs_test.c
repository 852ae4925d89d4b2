#include "decoder/samples/ibs.h"

#include "tests/unit/support/perf_builder.h"
#include "tests/unit/support/test.h"

static const struct x86_cpu zen2 = { X86_VENDOR_AMD, 0x17, 0x31 };
static const struct x86_cpu zen3 = { X86_VENDOR_AMD, 0x19, 0x01 };
static const struct x86_cpu zen4 = { X86_VENDOR_AMD, 0x19, 0x11 };
static const struct x86_cpu unknown;

#define OP_VALID 0x60000
#define FETCH_VALID (BIT(48) | BIT(49))
#define MISSED_LOAD 0x12c00160081
#define NO_VALUE UINT64_MAX

static bool read_words(enum ibs_unit unit, const struct x86_cpu *cpu, uint32_t capabilities,
		       const uint64_t *words, size_t count, struct ibs_registers *registers)
{
	struct wire raw = { 0 };

	wire_u32(&raw, capabilities);
	wire_numbers(&raw, 8, words, count);

	bool ok = ibs_registers_read(unit, cursor_over(wire_view(&raw), false), cpu, registers);

	vector_deinit(&raw);
	return ok;
}

#define READ(unit, cpu, capabilities, ...)                                                     \
	({                                                                                     \
		const uint64_t words_[] = { __VA_ARGS__ };                                     \
		struct ibs_registers registers_;                                               \
		assert_true(read_words(unit, &(cpu), capabilities, words_, ARRAY_SIZE(words_), \
				       &registers_));                                          \
		registers_;                                                                    \
	})

static struct ibs_registers op(struct x86_cpu cpu, uint32_t capabilities, uint64_t data2,
			       uint64_t data3)
{
	return READ(IBS_OP, cpu, capabilities, OP_VALID, 0, 0, data2, data3, 0x7000, 0x9000);
}

static uint64_t field(struct ibs_registers registers, enum ibs_field which)
{
	uint64_t value;

	return ibs_get(&registers, which, &value) ? value : NO_VALUE;
}

static uint64_t data_source(struct ibs_registers registers)
{
	return ibs_data_source(&registers);
}

static void decodes_control_and_timing(void **state)
{
	struct ibs_registers r =
		READ(IBS_OP, zen2, 0, 0x000002c30006186a, 0, 0x0000010002550001, 0, 0, 0, 0);

	assert_int_equal(field(r, IBS_PERIOD), 100000);
	assert_int_equal(field(r, IBS_COUNTS_MICRO_OPS), 0);
	assert_int_equal(field(r, IBS_COUNT), 707);
	assert_int_equal(field(r, IBS_COMPLETION_TO_RETIRE), 1);
	assert_int_equal(field(r, IBS_TAG_TO_RETIRE), 597);
	assert_int_equal(field(r, IBS_MICROCODE), 1);
	assert_int_equal(field(r, IBS_BRANCH), 0);
	assert_int_equal(field(r, IBS_TAKEN), NO_VALUE);
	assert_int_equal(field(r, IBS_LINEAR_ADDRESS), NO_VALUE);
	assert_int_equal(field(r, IBS_FETCH_LATENCY), NO_VALUE);
	assert_int_equal(data_source(r), 0x1e05080021);
}

static void a_store_ignores_the_source(void **state)
{
	struct ibs_registers r = op(zen2, 0, 0x13, 0x31960092);

	assert_int_equal(field(r, IBS_STORE), 1);
	assert_int_equal(field(r, IBS_WIDTH), 32);
	assert_int_equal(field(r, IBS_L1_MISS), 1);
	assert_int_equal(field(r, IBS_L2_MISS), 1);
	assert_int_equal(field(r, IBS_OPEN_REQUESTS), 12);
	assert_int_equal(field(r, IBS_LINEAR_ADDRESS), 0x7000);
	assert_int_equal(field(r, IBS_PHYSICAL_ADDRESS), 0x9000);
	assert_int_equal(field(r, IBS_SOURCE), NO_VALUE);
	assert_int_equal(field(r, IBS_MISS_LATENCY), NO_VALUE);
	assert_int_equal(data_source(r), 0x1e29080024);
}

static void a_load_has_a_source_by_generation(void **state)
{
	assert_int_equal(field(op(zen2, 0, 0x03, MISSED_LOAD), IBS_MISS_LATENCY), 300);
	assert_int_equal(data_source(op(zen2, 0, 0x03, MISSED_LOAD)), 0x1a29081042);
	assert_int_equal(data_source(op(zen2, 0, 0x13, MISSED_LOAD)), 0x103a29082042);
	assert_int_equal(data_source(op(zen2, 0, 0x02, MISSED_LOAD)), 0x81629808842);
	assert_int_equal(data_source(op(zen4, IBS_HAS_ZEN4_FIELDS, 0x02, MISSED_LOAD)),
			 0x83629808042);
	assert_int_equal(data_source(op(zen4, IBS_HAS_ZEN4_FIELDS, 0x40, MISSED_LOAD)),
			 0x1229080002);
}

static void the_invalid_flag_hides_the_rip_only_where_it_exists(void **state)
{
	assert_int_equal(
		field(READ(IBS_OP, zen2, IBS_HAS_RIP_CHECK, OP_VALID, 0x400, BIT(38), 0, 0, 0, 0),
		      IBS_RIP),
		NO_VALUE);
	assert_int_equal(
		field(READ(IBS_OP, zen2, 0, OP_VALID, 0x400, BIT(38), 0, 0, 0, 0), IBS_RIP), 0x400);
}

static void optional_registers_are_packed_and_checked_against_the_size(void **state)
{
	const uint64_t seven[7] = { OP_VALID }, invalid[7] = { BIT(17) };
	struct ibs_registers r =
		READ(IBS_OP, zen2, IBS_HAS_DATA4, OP_VALID, 0, BIT(37), 0, 0, 0, 0, 0x44);

	assert_int_equal(field(r, IBS_DATA4), 0x44);
	assert_int_equal(field(r, IBS_BRANCH_TARGET), NO_VALUE);
	r = READ(IBS_OP, zen2, IBS_HAS_BRANCH_TARGET, OP_VALID, 0, BIT(37), 0, 0, 0, 0, 0x44, 0x55);
	assert_int_equal(field(r, IBS_BRANCH_TARGET), 0x44);
	assert_false(r.is_short);
	r = READ(IBS_OP, zen2, IBS_HAS_BRANCH_TARGET, OP_VALID, 0, BIT(37), 0, 0, 0, 0);
	assert_int_equal(field(r, IBS_BRANCH_TARGET), NO_VALUE);
	assert_true(r.is_short);
	assert_false(read_words(IBS_OP, &zen2, 0, seven, 6, &r));
	assert_false(read_words(IBS_OP, &zen2, 0, invalid, 7, &r));
}

static void errata_1238_and_1347_spoil_fetches(void **state)
{
	const uint64_t control = FETCH_VALID | BIT(51) | BIT(52) | BIT(53);

	assert_int_equal(field(READ(IBS_FETCH, zen3, 0, control, 0, 0), IBS_PAGE_SIZE), 16 << 10);
	assert_int_equal(field(READ(IBS_FETCH, zen4, 0, control, 0, 0), IBS_PAGE_SIZE), 2 << 20);
	assert_int_equal(field(READ(IBS_FETCH, unknown, 0, control, 0, 0), IBS_PAGE_SIZE),
			 NO_VALUE);
	assert_int_equal(field(READ(IBS_FETCH, zen3, 0, control, 0, 0), IBS_L1_MISS), NO_VALUE);
	assert_int_equal(field(READ(IBS_FETCH, zen4, 0, control, 0, 0), IBS_L1_MISS), 1);
}

static void zen3_cannot_be_trusted_on_sources(void **state)
{
	const uint64_t joined = MISSED_LOAD | BIT(16), fill_buffer = 0x1829080242;

	assert_int_equal(field(op(zen2, 0, 0x03, joined), IBS_SOURCE), 3);
	assert_int_equal(data_source(op(zen3, 0, 0x03, joined)), fill_buffer);
	assert_int_equal(data_source(op(zen3, 0, 0x03, joined & ~BIT(20))), fill_buffer);
	assert_int_equal(field(op(unknown, 0, 0x03, joined), IBS_SOURCE), NO_VALUE);
	assert_int_equal(data_source(op(zen3, 0, 0x02, MISSED_LOAD)), 0x81629088842);
}

static void zen5_has_a_page_size_that_needs_the_physical_address(void **state)
{
	const uint64_t load = BIT(0) | BIT(5) | BIT(17);

	assert_int_equal(field(op(zen4, IBS_HAS_PAGE_SIZE, 0, load | BIT(18)), IBS_PAGE_SIZE),
			 1 << 30);
	assert_int_equal(field(op(zen4, IBS_HAS_PAGE_SIZE, 0, load), IBS_PAGE_SIZE), NO_VALUE);
	assert_int_equal(field(op(zen4, IBS_HAS_PAGE_SIZE, 0, load), IBS_L1_TLB_MISS), NO_VALUE);
	assert_int_equal(field(op(zen4, 0, 0, load), IBS_L1_TLB_MISS), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decodes_control_and_timing),
		cmocka_unit_test(a_store_ignores_the_source),
		cmocka_unit_test(a_load_has_a_source_by_generation),
		cmocka_unit_test(the_invalid_flag_hides_the_rip_only_where_it_exists),
		cmocka_unit_test(optional_registers_are_packed_and_checked_against_the_size),
		cmocka_unit_test(errata_1238_and_1347_spoil_fetches),
		cmocka_unit_test(zen3_cannot_be_trusted_on_sources),
		cmocka_unit_test(zen5_has_a_page_size_that_needs_the_physical_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
