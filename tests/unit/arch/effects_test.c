#include "arch/x86/effects.h"

#include "tests/unit/support/test.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, NONE = X86_NO_REGISTER };

#define EFFECTS(code) \
	x86_effects_of((struct bytes){ (const uint8_t *)(code), sizeof(code) - 1 }, X86_MODE_64)

static void assert_writes(struct x86_effects effects, int target, int source, int64_t constant)
{
	assert_true(effects.is_known);
	assert_int_equal(effects.target, target);
	assert_int_equal(effects.source, source);
	assert_int_equal(effects.has_constant ? (int64_t)effects.constant : -1, constant);
}

/* The bytes are those of GNU as. */
static void follows_values_through_registers(void **state)
{
	assert_writes(EFFECTS("\x41\xb9\xca\0\0\0"), R9, NONE, 202);	 /* mov $202, %r9d */
	assert_writes(EFFECTS("\x48\xc7\xc0\x0f\0\0\0"), RAX, NONE, 15); /* mov $15, %rax */
	assert_writes(EFFECTS("\x44\x89\xc8"), RAX, R9, -1);		 /* mov %r9d, %eax */
	assert_writes(EFFECTS("\x31\xc0"), RAX, NONE, 0);		 /* xor %eax, %eax */
	assert_writes(EFFECTS("\x31\xc8"), RAX, NONE, -1);		 /* xor %ecx, %eax */
	assert_writes(EFFECTS("\x8b\x07"), RAX, NONE, -1);		 /* mov (%rdi), %eax */
	assert_writes(EFFECTS("\x66\xb8\x01\0"), RAX, NONE, -1);	 /* mov $1, %ax */
	assert_writes(EFFECTS("\x88\xcc"), RAX, NONE, -1);		 /* mov %cl, %ah */
	assert_writes(EFFECTS("\x5b"), RBX, NONE, -1);			 /* pop %rbx */
	assert_writes(EFFECTS("\x39\xc8"), NONE, NONE, -1);		 /* cmp %ecx, %eax */
	assert_false(EFFECTS("\xf7\xe1").is_known);			 /* mul %ecx */
	assert_false(EFFECTS("\x41\x90").is_known);			 /* xchg %eax, %r8d */
	assert_false(EFFECTS("").is_known);
}

static void tells_what_can_fault(void **state)
{
	assert_false(EFFECTS("\x48\x8d\x47\x08").may_fault);	/* lea 8(%rdi), %rax */
	assert_false(EFFECTS("\x8b\x05\0\0\0\0").may_fault);	/* mov 0(%rip), %eax */
	assert_true(EFFECTS("\x89\x05\0\0\0\0").may_fault);	/* mov %eax, 0(%rip) */
	assert_true(EFFECTS("\x8b\x04\x25\0\0\0\0").may_fault); /* mov 0, %eax */
	assert_false(EFFECTS("\x8b\x04\x25\0\0\0\0").uses_stack);
	assert_true(EFFECTS("\x0f\x29\x04\x24").uses_stack);  /* movaps %xmm0, (%rsp) */
	assert_false(EFFECTS("\x41\x89\x04\x24").uses_stack); /* mov %eax, (%r12) */
	assert_true(EFFECTS("\xff\x17").uses_stack);	      /* call *(%rdi) */
	assert_true(EFFECTS("\x0f\x0b").always_faults);	      /* ud2 */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(follows_values_through_registers),
		cmocka_unit_test(tells_what_can_fault),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
