/*
 * The length of an x86 instruction and its effect on control flow: all that following a trace
 * needs. Covers legacy, VEX, EVEX, XOP and REX2 encodings. Pure, so any thread may call it.
 */
#pragma once

#include "base/compiler.h"

enum { X86_MAX_INSN_LENGTH = 15 };

enum x86_mode { X86_MODE_64, X86_MODE_32, X86_MODE_16 };

enum x86_insn_kind {
	X86_INSN_PLAIN,
	/* Not branches, but packets can refer to them. */
	X86_INSN_PTWRITE,
	X86_INSN_MOV_CR3,
	/* Branches whose target is in the instruction. */
	X86_INSN_JUMP,
	X86_INSN_CALL,
	X86_INSN_CONDITIONAL, /* Jcc, JrCXZ, LOOP */
	/* Branches whose target only a trace can give. */
	X86_INSN_RETURN,
	X86_INSN_JUMP_INDIRECT, /* JMPABS too */
	X86_INSN_CALL_INDIRECT,
	X86_INSN_FAR_JUMP,
	X86_INSN_FAR_CALL,
	X86_INSN_FAR_RETURN,
	X86_INSN_SYSCALL,   /* SYSENTER too */
	X86_INSN_SYSRET,    /* SYSEXIT too */
	X86_INSN_INTERRUPT, /* INT n, INT1, INT3, INTO */
	X86_INSN_IRET,	    /* UIRET, ERETS, ERETU too */
	X86_INSN_VM_ENTRY,  /* VMLAUNCH, VMRESUME */
	X86_INSN_VM_CALL,
};

/* Whether one instruction can take as long as thousands of others. */
enum x86_wait {
	X86_NO_WAIT,
	X86_BUSY_WAIT, /* PAUSE, a string instruction with REP, IN, OUT */
	X86_SLEEP,     /* HLT, MWAIT, MWAITX, UMWAIT, TPAUSE */
};

struct x86_insn {
	uint8_t length;
	uint8_t kind; /* enum x86_insn_kind */
	uint8_t wait; /* enum x86_wait */
	/* For a direct branch, the distance from the end of the instruction to the target. */
	int32_t displacement;
};

enum x86_decode_result {
	X86_DECODED,
	X86_TRUNCATED, /* the instruction goes on past `size` */
	X86_INVALID,   /* no instruction in this mode, or longer than 15 bytes */
};

/* Decodes the instruction at the start of `code`, reading at most `size` bytes. */
enum x86_decode_result x86_insn_decode(const uint8_t *code, size_t size, enum x86_mode mode,
				       struct x86_insn *insn);
