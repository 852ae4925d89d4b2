#include "decoder/stacks/block_facts.h"

#include "decoder/flow/path.h"

void block_facts_deinit(struct block_facts *facts)
{
	vector_deinit(&facts->blocks);
	vector_deinit(&facts->plain);
}

/* Such a call is followed by a trap for speculation, and never returns. */
static bool is_retpoline_call(const struct block *block, const struct block_info *info)
{
	enum { LONGEST_TRAP = 16 };
	static const char *const traps[] = { "\xf3\x90", "\x0f\xae\xe8", "\xcc" };
	uint8_t code[3] = { 0 };

	if (info->function->kind == FUNCTION_PLT)
		return true;
	if (info->displacement < 0 || info->displacement > LONGEST_TRAP ||
	    !block_leads_inside(block, true))
		return false;
	info->region->read(info->region, block_next_offset(info, false), code, sizeof(code));
	for (size_t i = 0; i < ARRAY_SIZE(traps); i++)
		if (memcmp(code, traps[i], strlen(traps[i])) == 0)
			return true;
	return false;
}

/*
 * Whether the block takes a new stack pointer from memory or a register. One from rbp or rbx, or
 * one that `leave` or `lea` sets afterwards, only ends a frame.
 */
static bool loads_stack_pointer(const struct block *block, const struct block_info *info)
{
	enum { REX_W = 0x48, STORE = 0x89, LOAD = 0x8b, LEA = 0x8d, LEAVE = 0xc9 };
	enum { RBX = 3, RSP = 4, RBP = 5 };
	uint8_t code[BLOCK_MAX_INSNS * X86_MAX_INSN_LENGTH + 2];
	const uint8_t *insn = code;
	bool loads = false;

	if (block->insn_count == 1 || info->mode != X86_MODE_64 ||
	    info->region->read(info->region, info->offset, code, info->size) != info->size)
		return false;
	for (unsigned i = 0; i < block->insn_count; insn += block_insn_length(info, i++)) {
		loads &= *insn != LEAVE;
		if ((*insn & 0xf8) != REX_W || block_insn_length(info, i) < 3)
			continue;

		int reg = (insn[0] & 4) << 1 | (insn[2] >> 3 & 7);
		int other = (insn[0] & 1) << 3 | (insn[2] & 7);
		bool is_register = insn[2] >> 6 == 3;

		if (insn[1] == STORE && is_register && other == RSP)
			loads = reg != RBP && reg != RBX;
		else if ((insn[1] == LOAD || insn[1] == LEA) && reg == RSP)
			loads = insn[1] == LOAD && !(is_register && (other == RBP || other == RBX));
	}
	return loads;
}

/*
 * Whether the system call that ends a block has the number of a fork. A child that is to start on a
 * stack of its own first clears its frame pointer, as the ABI asks.
 */
static bool is_fork(const struct block_info *info)
{
	enum { REACH = 24, MOV_SIZE = 5 };
	/* mov $N, %eax, for clone, fork, vfork and clone3 */
	static const char moves[][MOV_SIZE] = { "\xb8\x38", "\xb8\x39", "\xb8\x3a",
						"\xb8\xb3\x01" };
	uint8_t before[REACH] = { 0 }, after[REACH] = { 0 };
	uint64_t end = info->offset + info->size,
		 start = MAX(end - MIN(end, REACH), info->function->start);

	info->region->read(info->region, start, before, end - MIN(start, end));
	info->region->read(info->region, end, after, sizeof(after));
	for (size_t i = 0; i < ARRAY_SIZE(moves); i++)
		if (memmem(before, sizeof(before), moves[i], MOV_SIZE))
			return !memmem(after, sizeof(after), "\x31\xed", 2);
	return false;
}

static enum branch_kind far_branch_of(enum x86_insn_kind kind)
{
	switch (kind) {
	case X86_INSN_FAR_CALL:
		return BRANCH_CALL;
	case X86_INSN_FAR_RETURN:
		return BRANCH_RETURN;
	case X86_INSN_SYSCALL:
	case X86_INSN_VM_CALL:
	case X86_INSN_INTERRUPT:
		return BRANCH_SYSCALL;
	case X86_INSN_SYSRET:
	case X86_INSN_IRET:
		return BRANCH_FAR_RETURN;
	default:
		return BRANCH_INDIRECT_JUMP;
	}
}

static uint8_t branch_of(const struct block *block, const struct block_info *info, unsigned taken)
{
	switch ((enum block_exit)block->exit) {
	case EXIT_CALL:
		return is_retpoline_call(block, info) ? BRANCH_RETPOLINE_CALL : BRANCH_CALL;
	case EXIT_INDIRECT_CALL:
		return BRANCH_CALL;
	case EXIT_RETURN:
		return BRANCH_RETURN;
	case EXIT_INDIRECT_JUMP:
		return loads_stack_pointer(block, info) ? BRANCH_STACK_JUMP : BRANCH_INDIRECT_JUMP;
	case EXIT_FAR:
		if (block->last_kind == X86_INSN_SYSCALL && is_fork(info))
			return BRANCH_FORK;
		return (uint8_t)far_branch_of(block->last_kind);
	default:
		return block_stays_in_function(block, taken) ? BRANCH_NONE : BRANCH_JUMP;
	}
}

void block_facts_work_out(struct block_facts *facts, uint32_t id)
{
	const struct block *block = &facts->graph->blocks[id];
	const struct block_info *info = &facts->graph->infos[id];
	struct code_point start = code_point_in(info->function, info->offset, 0);
	struct block_fact *fact = &facts->blocks.items[id];

	/* A coroutine library's own swapcontext, under any name. */
	if (start.is_entry && start.role == ROLE_ORDINARY && block->exit == EXIT_RETURN &&
	    loads_stack_pointer(block, info))
		start.role = ROLE_SWITCHER;
	*fact = (struct block_fact){ info->function,	info->offset, info->size,
				     block->insn_count, start.role,   start.is_entry };
	for (unsigned taken = 0; taken < 2; taken++) {
		fact->branch[taken] = branch_of(block, info, taken);
		if (fact->branch[taken] == BRANCH_NONE)
			facts->plain.items[step_make(id, taken)] = block->insn_count;
	}
}
