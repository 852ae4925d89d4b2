/* The code of the stand-in kernel. It has no log: a block is disassembled when first reached. */
#pragma once

#include "tests/ptgen/code/block.h"

/* It ends after a branch or before a hook. */
struct kernel_block {
	struct block code;
	uint64_t hook, hook_argument; /* of its first instruction: see kernel_hooks.h */
};

struct kernel {
	struct mapping text;
	struct kernel_block *blocks; /* by offset in the text */
	size_t disassembler;
};

struct kernel *kernel_create(struct binaries *binaries, const char *path);

const struct kernel_block *kernel_block_at(struct kernel *kernel, uint64_t address);
uint64_t kernel_symbol(const struct kernel *kernel, const char *name);
uint64_t kernel_word_at(const struct kernel *kernel, uint64_t address);
