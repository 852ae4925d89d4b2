#include "tests/ptvm/plugin/block.h"

#include <string.h>

#include "tests/ptgen/support/fatal.h"
#include "tests/ptvm/plugin/guest.h"
#include "tests/ptvm/request.h"

#define IDT 0xfffffe0000000000 /* where Linux keeps it */

/* An instruction matches if its first three bytes after the prefixes, masked, are the opcode. */
static const struct {
	uint32_t opcode, mask;
	enum system_kind kind;
} encodings[] = {
	{ 0xca0000, 0xfe0000, FAR_TRANSFER }, /* RETF */
	{ 0xcf0000, 0xff0000, FAR_TRANSFER }, /* IRET */
	{ 0xff1800, 0xff3800, FAR_TRANSFER }, /* CALLF */
	{ 0xff2800, 0xff3800, FAR_TRANSFER }, /* JMPF */
	{ 0x0f0500, 0xfffd00, FAR_TRANSFER }, /* SYSCALL, SYSRET */
	{ 0x0f3400, 0xfffe00, FAR_TRANSFER }, /* SYSENTER, SYSEXIT */
	{ 0xcc0000, 0xfe0000, SOFTWARE_INTERRUPT },
	{ 0x0f2218, 0xffff38, MOVE_TO_CR3 },
	{ 0xf40000, 0xff0000, HALT },
};

void handlers_read(struct handlers *handlers)
{
	struct {
		uint16_t low, selector, flags, middle;
		uint64_t high;
	} gates[ARRAY_SIZE(handlers->of_vector)];

	guest_read(IDT, gates, sizeof(gates));
	for (size_t i = 0; i < ARRAY_SIZE(gates); i++)
		handlers->of_vector[i] =
			gates[i].low | (uint64_t)gates[i].middle << 16 | gates[i].high << 32;
}

int handlers_find(const struct handlers *handlers, uint64_t address)
{
	int vector = ARRAY_SIZE(handlers->of_vector) - 1;

	while (vector >= 0 && handlers->of_vector[vector] != address)
		vector--;
	return vector;
}

static enum system_kind system_kind_of(const uint8_t *code)
{
	code = skip_prefixes(code);

	uint32_t start = code[0] << 16 | code[1] << 8 | code[2];

	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		if ((start & encodings[i].mask) == encodings[i].opcode)
			return encodings[i].kind;
	return ORDINARY;
}

static struct instruction describe(const struct qemu_insn *insn)
{
	/* The zeros end an INC or DEC of 32-bit code, which looks like a prefix. */
	uint8_t code[32] = { 0 };
	size_t length = qemu_plugin_insn_size(insn);

	memcpy(code, qemu_plugin_insn_data(insn), length);

	enum branch_kind branch = branch_kind_of(code);

	return (struct instruction){ length, branch, system_kind_of(code),
				     branch == DIRECT_CALL && !branch_displacement(code, length) };
}

bool block_is_request(const struct qemu_block *code)
{
	static const struct __attribute__((packed)) {
		uint8_t nopl[3];
		uint32_t magic;
	} request = { { 0x0f, 0x1f, 0x80 }, PTVM_MAGIC };
	const struct qemu_insn *first = qemu_plugin_tb_get_insn(code, 0);

	return qemu_plugin_insn_size(first) == sizeof(request) &&
	       memcmp(qemu_plugin_insn_data(first), &request, sizeof(request)) == 0;
}

struct block *block_create(const struct qemu_block *code, const struct handlers *handlers)
{
	size_t count = qemu_plugin_tb_n_insns(code);
	uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(code, 0));
	struct block *block =
		allocate_zeroed(1, sizeof(*block) + count * sizeof(*block->instructions));

	*block = (struct block){ start, count, handlers_find(handlers, start),
				 block_is_request(code) };
	for (size_t i = 0; i < count; i++)
		block->instructions[i] = describe(qemu_plugin_tb_get_insn(code, i));
	return block;
}
