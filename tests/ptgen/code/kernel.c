#include "tests/ptgen/code/kernel.h"

#include <capstone/capstone.h>
#include <inttypes.h>

#include "tests/ptgen/support/fatal.h"

struct kernel *kernel_create(struct binaries *binaries, const char *path)
{
	struct kernel *kernel = NEW(struct kernel);
	struct binary *binary = binaries_open(binaries, path);

	binary->name = "[kernel.kallsyms]";
	binary->symfs_path = "symfs/vmlinux";
	binary->is_kernel = true;
	kernel->text = mapping_of_text(binary, 0);
	kernel->blocks = allocate_zeroed(binary->text_size, sizeof(*kernel->blocks));
	if (cs_open(CS_ARCH_X86, CS_MODE_64, &kernel->disassembler))
		fatal("cannot start capstone");
	return kernel;
}

uint64_t kernel_symbol(const struct kernel *kernel, const char *name)
{
	uint64_t address = binary_symbol_address(kernel->text.binary, name);

	if (!address)
		fatal("the kernel has no symbol %s", name);
	return address;
}

/* vmlinux.lds keeps text and data at one distance from their file offsets. */
static const uint8_t *bytes_at(const struct kernel *kernel, uint64_t address)
{
	const struct binary *binary = kernel->text.binary;

	return binary->bytes.data + binary->text_offset + (address - kernel->text.start);
}

uint64_t kernel_word_at(const struct kernel *kernel, uint64_t address)
{
	uint64_t word;

	memcpy(&word, bytes_at(kernel, address), sizeof(word));
	return word;
}

static uint64_t hook_at(const struct kernel *kernel, uint64_t address, uint64_t *argument)
{
	struct cursor hooks =
		cursor_little_endian(binary_section(kernel->text.binary, ".ptgen_hooks"));

	while (cursor_left(&hooks)) {
		uint64_t place = cursor_u64(&hooks);
		uint64_t kind = cursor_u64(&hooks);

		*argument = cursor_u64(&hooks);
		if (place == address)
			return kind;
	}
	return 0;
}

static uint8_t length_at(const struct kernel *kernel, uint64_t address)
{
	cs_insn *insn;

	if (!cs_disasm(kernel->disassembler, bytes_at(kernel, address), 15, address, 1, &insn))
		fatal("cannot disassemble the kernel at %" PRIx64, address);

	uint8_t length = insn->size;

	cs_free(insn, 1);
	return length;
}

const struct kernel_block *kernel_block_at(struct kernel *kernel, uint64_t address)
{
	uint64_t offset = address - kernel->text.start, unused;
	struct kernel_block *block = &kernel->blocks[offset];
	VECTOR(uint8_t) lengths = { 0 };
	enum branch_kind branch;

	if (block->code.binary)
		return block;
	block->hook = hook_at(kernel, address, &block->hook_argument);
	do {
		branch = branch_kind_of(bytes_at(kernel, address));
		ALLOCATED(vector_push(&lengths, length_at(kernel, address)));
		address += *vector_last(&lengths);
	} while (branch == NO_BRANCH && !hook_at(kernel, address, &unused));
	block_init(&block->code, &kernel->text, offset,
		   (struct bytes){ lengths.items, lengths.count });
	return block;
}
