#include "arch/x86/opcodes.h"

#include "arch/x86/insn.h"

/* Short names for the grids, with the manual's letters for sizes. */
enum {
	NO = X86_IMM_NONE,
	Ib = X86_IMM_8,
	Iw = X86_IMM_16,
	Iwb = X86_IMM_24,
	Iz = X86_IMM_16_32,
	Iv = X86_IMM_16_32_64,
	Jz = X86_IMM_BRANCH,
	Ov = X86_IMM_ADDRESS,
	M = X86_FORM_MODRM,
	MIb = M | Ib,
	MIz = M | Iz,
	Reg = Ib, /* a ModRM byte that never refers to memory */
	/* Legacy instructions, which 64-bit mode dropped. */
	L = X86_FORM_NOT_64,
	LIb = L | Ib,
	LMb = L | MIb,
	LAp = L | X86_IMM_FAR,
	PRE = X86_FORM_PREFIX,
	SPE = X86_FORM_SPECIAL,
	BAD = X86_FORM_INVALID,
};

/* clang-format off */
const uint8_t x86_one_byte_forms[256] = {
/*	 0    1    2    3    4    5    6    7    8    9    a    b    c    d    e    f */
/* 0 */	M,   M,   M,   M,   Ib,  Iz,  L,   L,   M,   M,   M,   M,   Ib,  Iz,  L,   SPE,
/* 1 */	M,   M,   M,   M,   Ib,  Iz,  L,   L,   M,   M,   M,   M,   Ib,  Iz,  L,   L,
/* 2 */	M,   M,   M,   M,   Ib,  Iz,  PRE, L,   M,   M,   M,   M,   Ib,  Iz,  PRE, L,
/* 3 */	M,   M,   M,   M,   Ib,  Iz,  PRE, L,   M,   M,   M,   M,   Ib,  Iz,  PRE, L,
/* 4 */	NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,
/* 5 */	NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,
/* 6 */	L,   L,   SPE, M,   PRE, PRE, PRE, PRE, Iz,  MIz, Ib,  MIb, NO,  NO,  NO,  NO,
/* 7 */	Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,
/* 8 */	MIb, MIz, LMb, MIb, M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   SPE,
/* 9 */	NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,  LAp, NO,  NO,  NO,  NO,  NO,
/* a */	Ov,  Ov,  Ov,  Ov,  NO,  NO,  NO,  NO,  Ib,  Iz,  NO,  NO,  NO,  NO,  NO,  NO,
/* b */	Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Iv,  Iv,  Iv,  Iv,  Iv,  Iv,  Iv,  Iv,
/* c */	MIb, MIb, Iw,  NO,  SPE, SPE, MIb, MIz, Iwb, NO,  Iw,  NO,  NO,  Ib,  L,   NO,
/* d */	M,   M,   M,   M,   LIb, SPE, L,   NO,  M,   M,   M,   M,   M,   M,   M,   M,
/* e */	Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Ib,  Jz,  Jz,  LAp, Ib,  NO,  NO,  NO,  NO,
/* f */	PRE, NO,  PRE, PRE, NO,  NO,  SPE, SPE, NO,  NO,  NO,  NO,  NO,  NO,  M,   SPE,
};

/* After 0f. 3DNow! (0f 0f) keeps its opcode where an immediate would be. */
const uint8_t x86_two_byte_forms[256] = {
/*	 0    1    2    3    4    5    6    7    8    9    a    b    c    d    e    f */
/* 0 */	M,   SPE, M,   M,   BAD, NO,  NO,  NO,  NO,  NO,  BAD, NO,  BAD, M,   NO,  MIb,
/* 1 */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* 2 */	Reg, Reg, SPE, Reg, BAD, BAD, BAD, BAD, M,   M,   M,   M,   M,   M,   M,   M,
/* 3 */	NO,  NO,  NO,  NO,  NO,  NO,  BAD, NO,  SPE, BAD, SPE, BAD, BAD, BAD, BAD, BAD,
/* 4 */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* 5 */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* 6 */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* 7 */	MIb, MIb, MIb, MIb, M,   M,   M,   NO,  SPE, M,   BAD, BAD, M,   M,   M,   M,
/* 8 */	Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,  Jz,
/* 9 */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* a */	NO,  NO,  NO,  M,   MIb, M,   M,   M,   NO,  NO,  NO,  M,   MIb, M,   SPE, M,
/* b */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   MIb, M,   M,   M,   M,   M,
/* c */	M,   M,   MIb, M,   MIb, MIb, MIb, M,   NO,  NO,  NO,  NO,  NO,  NO,  NO,  NO,
/* d */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* e */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
/* f */	M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,   M,
};
/* clang-format on */

const uint8_t x86_one_byte_kinds[256] = {
	[0x70 ... 0x7f] = X86_INSN_CONDITIONAL,
	[0x9a] = X86_INSN_FAR_CALL,
	[0xc2 ... 0xc3] = X86_INSN_RETURN,
	[0xca ... 0xcb] = X86_INSN_FAR_RETURN,
	[0xcc ... 0xce] = X86_INSN_INTERRUPT,
	[0xcf] = X86_INSN_IRET,
	[0xe0 ... 0xe3] = X86_INSN_CONDITIONAL,
	[0xe8] = X86_INSN_CALL,
	[0xe9] = X86_INSN_JUMP,
	[0xea] = X86_INSN_FAR_JUMP,
	[0xeb] = X86_INSN_JUMP,
	[0xf1] = X86_INSN_INTERRUPT,
};

const uint8_t x86_two_byte_kinds[256] = {
	[0x05] = X86_INSN_SYSCALL,
	[0x07] = X86_INSN_SYSRET,
	[0x34] = X86_INSN_SYSCALL,
	[0x35] = X86_INSN_SYSRET,
	[0x80 ... 0x8f] = X86_INSN_CONDITIONAL,
};

const uint8_t x86_one_byte_waits[2][256] = {
	{
		[0x6c ... 0x6f] = X86_BUSY_WAIT,
		[0xe4 ... 0xe7] = X86_BUSY_WAIT,
		[0xec ... 0xef] = X86_BUSY_WAIT,
		[0xf4] = X86_SLEEP,
	},
	{
		[0x6c ... 0x6f] = X86_BUSY_WAIT,
		[0x90] = X86_BUSY_WAIT,
		[0xa4 ... 0xa7] = X86_BUSY_WAIT,
		[0xaa ... 0xaf] = X86_BUSY_WAIT,
	},
};
