/*
 * Instructions as AT&T text, for people to read. It never decides how long an instruction is or
 * where it leads: insn.h does. Any thread may create a disassembler, which is then its own.
 */
#pragma once

#include "arch/x86/insn.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

struct x86_disassembler;

struct x86_disassembler *x86_disassembler_create(struct error *err);
/* Accepts NULL. */
void x86_disassembler_destroy(struct x86_disassembler *disassembler);

/*
 * Adds the one instruction that is all of `code`, such as "callq 0x401020". If it has no name for
 * that, it adds the bytes instead, as ".byte 0x62, 0xf4, ...", and is false.
 */
bool x86_disassemble(struct x86_disassembler *disassembler, struct bytes code, uint64_t address,
		     enum x86_mode mode, struct text *out);
