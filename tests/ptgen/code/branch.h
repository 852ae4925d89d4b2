/* Tells x86-64 branches apart. Where an instruction ends is known from qemu or capstone. */
#pragma once

#include "base/compiler.h"

enum branch_kind {
	NO_BRANCH,
	CONDITIONAL,
	DIRECT_JUMP,
	DIRECT_CALL,
	INDIRECT_JUMP,
	INDIRECT_CALL,
	RETURN,
	SYSTEM_CALL,
	KERNEL_RETURN, /* SYSRET and IRET */
};

const uint8_t *skip_prefixes(const uint8_t *code);
enum branch_kind branch_kind_of(const uint8_t *code);
/* How far a direct branch goes from its own end. */
int32_t branch_displacement(const uint8_t *code, size_t length);
bool is_rep_string(const uint8_t *code, size_t length);

static inline bool branch_is_direct(enum branch_kind kind)
{
	return kind == CONDITIONAL || kind == DIRECT_JUMP || kind == DIRECT_CALL;
}

static inline bool branch_is_indirect(enum branch_kind kind)
{
	return kind != NO_BRANCH && !branch_is_direct(kind);
}

static inline bool branch_is_call(enum branch_kind kind)
{
	return kind == DIRECT_CALL || kind == INDIRECT_CALL;
}

static inline bool branch_touches_stack(enum branch_kind kind)
{
	return branch_is_call(kind) || kind == RETURN;
}
