/* What objdump cannot vouch for. The encodings follow Intel's manual and its APX specification. */
#include "arch/x86/insn.h"

#include "tests/unit/support/hex.h"
#include "tests/unit/support/test.h"

static const struct sample {
	const char *hex;
	enum x86_insn_kind kind;
	int32_t displacement;
	enum x86_mode mode;
} samples[] = {
	/* Intel ignores the operand-size prefix on near branches in 64-bit mode. */
	{ "66 e8 01 00 01 00", X86_INSN_CALL, 0x10001 },
	{ "66 e9 fe ff ff ff", X86_INSN_JUMP, -2 },
	{ "66 0f 84 00 00 00 80", X86_INSN_CONDITIONAL, INT32_MIN },
	{ "66 e9 fe ff", X86_INSN_JUMP, -2, X86_MODE_32 },
	{ "66 e9 00 00 01 00", X86_INSN_JUMP, 0x10000, X86_MODE_16 },
	{ "c7 f8 10 00 00 00" }, /* xbegin */
	{ "c6 f8 01" },		 /* xabort */
	{ "f2 0f 01 ca", X86_INSN_IRET },
	{ "f3 0f 01 ca", X86_INSN_IRET },
	{ "48 66 b8 01 00" }, /* a REX before another prefix does not count */
	{ "66 48 b8 01 02 03 04 05 06 07 08" },
	{ "0f 22 18", X86_INSN_MOV_CR3 }, /* its mod field is ignored */
	{ "0f 20 05" },
	{ "44 0f 22 d8" }, /* cr11 */
	{ "66 66 66 66 66 66 2e 0f 1f 84 00 00 00 00 00" },
	/* REX2 */
	{ "d5 10 50" },				/* push %r16 */
	{ "d5 18 b8 01 02 03 04 05 06 07 08" }, /* movabs $..., %r16 */
	{ "66 d5 10 81 c0 01 02" },		/* add $..., %r16w */
	{ "d5 58 8b 44 24 08" },		/* mov 8(%r20), %r16 */
	{ "d5 10 f7 c0 01 02 03 04" },		/* test $..., %r16d */
	{ "d5 10 8f 08" },			/* never XOP */
	{ "d5 d8 af c1" },			/* imul %r17, %r16 */
	{ "d5 90 ba e0 03" },			/* bt $3, %r16d */
	{ "d5 10 ff d0", X86_INSN_CALL_INDIRECT },
	{ "d5 10 ff 20", X86_INSN_JUMP_INDIRECT },
	{ "d5 00 a1 01 02 03 04 05 06 07 08", X86_INSN_JUMP_INDIRECT }, /* jmpabs */
	{ "f3 d5 98 ae e0", X86_INSN_PTWRITE },
	{ "d5 90 22 d8", X86_INSN_MOV_CR3 },
	{ "d5 0a", .mode = X86_MODE_32 }, /* aad */
	/* EVEX map 4 */
	{ "62 f4 7c 18 01 d8" },	     /* add %ebx, %eax, %eax */
	{ "62 f4 7c 18 83 c0 01" },	     /* add $1, ... */
	{ "62 f4 7c 18 81 c0 01 02 03 04" }, /* the same with 32 bits, */
	{ "62 f4 7d 18 81 c0 01 02" },	     /* with 16, */
	{ "62 f4 fd 18 81 c0 01 02 03 04" }, /* and with W overriding the prefix */
	{ "62 f4 7c 18 24 d8 01" },	     /* shld $1, ... */
	{ "62 f4 04 04 f6 c0 01" },	     /* ctestz $1, %al */
	{ "62 f4 7c 18 f7 d0" },	     /* not */
	{ "62 f4 64 18 ff f0" },	     /* push2 */
	/* Map 7 */
	{ "c4 e7 7b f8 c0 01 02 03 04" },    /* urdmsr */
	{ "62 f7 7f 08 f8 c0 01 02 03 04" }, /* the same in EVEX */
};

/* From a block of exactly that size, so that a sanitizer sees any read past it. */
static enum x86_decode_result decode_exactly(const uint8_t *code, size_t size, enum x86_mode mode,
					     struct x86_insn *insn)
{
	uint8_t *copy = malloc(MAX(size, 1));

	memcpy(copy, code, size);

	enum x86_decode_result result = x86_insn_decode(copy, size, mode, insn);

	free(copy);
	return result;
}

static void decodes_hand_encoded_instructions(void **state)
{
	for (const struct sample *s = samples; s < samples + ARRAY_SIZE(samples); s++) {
		uint8_t storage[32] = { 0 };
		size_t length = bytes_from_hex(s->hex, storage).size;
		struct x86_insn insn;

		if (x86_insn_decode(storage, sizeof(storage), s->mode, &insn) != X86_DECODED ||
		    insn.length != length || insn.kind != s->kind ||
		    insn.displacement != s->displacement)
			fail_msg("%s is decoded wrongly", s->hex);
		for (size_t size = 0; size < length; size++)
			if (decode_exactly(storage, size, s->mode, &insn) != X86_TRUNCATED)
				fail_msg("%s cut to %zu bytes is not truncated", s->hex, size);
	}
}

static void knows_what_can_wait(void **state)
{
	static const char *const by_wait[][12] = {
		/* NOP, MOVSB, REP RET, MONITOR, MFENCE, UMONITOR, CLWB, POPCNT */
		[X86_NO_WAIT] = { "90", "a4", "f3 c3", "0f 01 c8", "0f ae f0", "f3 0f ae f0",
				  "66 0f ae 30", "f3 0f b8 c0" },
		[X86_BUSY_WAIT] = { "f3 90", "f3 48 a5", "66 f3 ab", "f2 ae", "ec", "e6 80",
				    "f3 6d" },
		[X86_SLEEP] = { "f4", "0f 01 c9", "0f 01 fb", "f2 0f ae f0", "66 0f ae f1" },
	};

	for (enum x86_wait wait = 0; wait < ARRAY_SIZE(by_wait); wait++) {
		for (const char *const *hex = by_wait[wait]; *hex; hex++) {
			uint8_t storage[32];
			size_t size = bytes_from_hex(*hex, storage).size;
			struct x86_insn insn;

			if (decode_exactly(storage, size, X86_MODE_64, &insn) != X86_DECODED ||
			    insn.wait != wait)
				fail_msg("%s is decoded wrongly", *hex);
		}
	}
}

static void refuses_what_is_no_instruction(void **state)
{
	static const char *const invalid[] = {
		"06",
		"9a",
		"ce",
		"ea",
		"82 c0 01", /* gone in 64-bit mode */
		"0f 04",
		"ff f8",
		"c4 e0 78 00 c0",
		"8f eb 78 00 c0",
		"d5 00 74 00",
		"d5 00 e8",
		"d5 80 84",
		"d5 00 66 90",
		"d5 00 0f 05",
		"d5 08 a1",
		"66 66 66 66 66 66 66 2e 0f 1f 84 00 00 00 00 00",
		"66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66 66",
	};

	for (size_t i = 0; i < ARRAY_SIZE(invalid); i++) {
		uint8_t storage[32] = { 0 };
		struct x86_insn insn;

		bytes_from_hex(invalid[i], storage);
		if (x86_insn_decode(storage, sizeof(storage), X86_MODE_64, &insn) != X86_INVALID)
			fail_msg("%s is accepted", invalid[i]);
	}
}

static void any_instruction_cut_short_is_truncated(void **state)
{
	static const uint8_t escapes[] = { 0x0f, 0x62, 0x66, 0x67, 0x8f, 0xc4, 0xc5, 0xd5, 0xf3 };
	unsigned seed = 1, decoded = 0;

	for (unsigned round = 0; round < 30000; round++) {
		enum x86_mode mode = round % 3;
		struct x86_insn whole, cut;
		uint8_t code[24];

		for (size_t i = 0; i < sizeof(code); i++)
			code[i] = rand_r(&seed) % 3 ? rand_r(&seed)
						    : escapes[rand_r(&seed) % sizeof(escapes)];
		if (decode_exactly(code, sizeof(code), mode, &whole) != X86_DECODED)
			continue;
		decoded++;
		for (size_t size = 0; size < whole.length; size++)
			assert_int_equal(decode_exactly(code, size, mode, &cut), X86_TRUNCATED);
		assert_int_equal(decode_exactly(code, whole.length, mode, &cut), X86_DECODED);
		assert_int_equal(cut.length, whole.length);
		assert_int_equal(cut.kind, whole.kind);
	}
	assert_true(decoded > 20000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(decodes_hand_encoded_instructions),
		cmocka_unit_test(knows_what_can_wait),
		cmocka_unit_test(refuses_what_is_no_instruction),
		cmocka_unit_test(any_instruction_cut_short_is_truncated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
