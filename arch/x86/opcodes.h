/* The opcode maps behind insn.c, after appendix A of Intel's manual, volume 2. */
#pragma once

#include <stdint.h>

/* The immediate that ends an instruction. Those of a fixed size are that size. */
enum x86_immediate {
	X86_IMM_NONE = 0,
	X86_IMM_8 = 1,
	X86_IMM_16 = 2,
	X86_IMM_24 = 3,
	X86_IMM_32 = 4,
	X86_IMM_64 = 8,
	X86_IMM_16_32,	  /* by operand size */
	X86_IMM_16_32_64, /* by operand size */
	X86_IMM_BRANCH,	  /* by operand size outside 64-bit mode */
	X86_IMM_ADDRESS,  /* by address size */
	X86_IMM_FAR,	  /* a selector, and an offset by operand size */
};

/* An opcode's form says what follows it: an x86_immediate together with these flags. */
enum x86_form {
	X86_FORM_IMMEDIATE = 0x0f,
	X86_FORM_MODRM = 0x10,
	X86_FORM_NOT_64 = 0x20,
	X86_FORM_INVALID = 0x80,
	/* Not instructions by themselves either. */
	X86_FORM_PREFIX = X86_FORM_INVALID | 1,
	X86_FORM_SPECIAL = X86_FORM_INVALID | 2, /* an escape, or the bytes around it decide */
};

extern const uint8_t x86_one_byte_forms[256], x86_two_byte_forms[256];
/* enum x86_insn_kind */
extern const uint8_t x86_one_byte_kinds[256], x86_two_byte_kinds[256];
/* enum x86_wait, without a repeat prefix and with one */
extern const uint8_t x86_one_byte_waits[2][256];
