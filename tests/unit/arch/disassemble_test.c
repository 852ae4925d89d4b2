#include "arch/x86/disassemble.h"

#include "tests/unit/support/hex.h"
#include "tests/unit/support/test.h"

static void expect(enum x86_mode mode, const char *hex, const char *expected)
{
	struct error err;
	struct x86_disassembler *disassembler = x86_disassembler_create(&err);
	struct text text = { 0 };
	uint8_t storage[16];

	assert_non_null(disassembler);

	bool named =
		x86_disassemble(disassembler, bytes_from_hex(hex, storage), 0x1000, mode, &text);

	assert_string_equal(text_string(&text), expected);
	assert_int_equal(named, expected[0] != '.');
	text_deinit(&text);
	x86_disassembler_destroy(disassembler);
}

static void spells_instructions_in_each_mode(void **state)
{
	expect(X86_MODE_64, "48 89 e5", "movq %rsp, %rbp");
	expect(X86_MODE_64, "74 10", "je 0x1012");
	expect(X86_MODE_64, "90", "nop");
	expect(X86_MODE_32, "40", "incl %eax");
	expect(X86_MODE_16, "40", "incw %ax");
}

static void names_instructions_newer_than_capstone_4(void **state)
{
	expect(X86_MODE_64, "f3 0f 1e fa", "endbr64");
	expect(X86_MODE_64, "0f 01 ef", "wrpkru");
	expect(X86_MODE_64, "f3 49 0f ae e0", "ptwriteq %r8");
	expect(X86_MODE_64, "f3 0f ae 64 24 10", "ptwritel 0x10(%rsp)");
	expect(X86_MODE_64, "f3 48 0f 1e c8", "rdsspq %rax");
	expect(X86_MODE_32, "f3 0f ae e9", "incsspd %ecx");
}

static void spells_masks_broadcasts_and_conditions(void **state)
{
	expect(X86_MODE_64, "62 f1 7c d9 58 50 01",
	       "vaddps 4(%rax){1to16}, %zmm0, %zmm2 {%k1} {z}");
	expect(X86_MODE_64, "62 f1 7c 78 58 d1", "vaddps {rz-sae}, %zmm1, %zmm0, %zmm2");
	expect(X86_MODE_64, "62 f3 7d 20 3e 07 01", "vpcmpltub (%rdi), %ymm16, %k0");
	expect(X86_MODE_64, "f2 0f c2 c1 02", "cmplesd %xmm1, %xmm0");
}

static void heeds_prefixes_as_the_processor_does(void **state)
{
	expect(X86_MODE_64, "3e ff e0", "notrack jmpq *%rax");
	expect(X86_MODE_64, "66 66 48 e8 00 00 01 00", "call 0x11008");
	expect(X86_MODE_16, "66 0f 58 25", "addpd (%di), %xmm4");
	expect(X86_MODE_16, "98", "cbw");
}

static void shows_bytes_rather_than_another_instruction(void **state)
{
	expect(X86_MODE_64, "06", ".byte 0x06");
	expect(X86_MODE_64, "90 90", ".byte 0x90, 0x90");
	expect(X86_MODE_64, "f3 0f ae 64", ".byte 0xf3, 0x0f, 0xae, 0x64");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spells_instructions_in_each_mode),
		cmocka_unit_test(names_instructions_newer_than_capstone_4),
		cmocka_unit_test(spells_masks_broadcasts_and_conditions),
		cmocka_unit_test(heeds_prefixes_as_the_processor_does),
		cmocka_unit_test(shows_bytes_rather_than_another_instruction),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
