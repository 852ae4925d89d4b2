/*
 * What the commonest integer instructions do to general registers and to memory: enough to follow a
 * constant into a system call, and to tell which cannot fault. Pure, so any thread may call it.
 */
#pragma once

#include "arch/x86/insn.h"
#include "base/cursor.h"

enum { X86_NO_REGISTER = -1, X86_RAX = 0 };

/* All is false, or no register, for an instruction that it does not know. */
struct x86_effects {
	bool is_known;
	/* The one register besides the stack pointer of which it writes any part. */
	int8_t target;
	int8_t source;	   /* the low 32 bits of the target become those of this register */
	bool has_constant; /* or they become `constant` */
	uint32_t constant;
	bool may_fault;	 /* on memory other than a variable of its binary that it only reads */
	bool uses_stack; /* by a push or a call, or through the stack or frame pointer */
	bool always_faults;
};

/* `code` is one whole instruction. */
struct x86_effects x86_effects_of(struct bytes code, enum x86_mode mode);
