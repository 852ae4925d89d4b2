/*
 * The records of a jitdump that describe its code: source lines and unwinding rules. Most commands
 * need neither, so they are indexed apart from the loads. All of it points into the dump.
 */
#pragma once

#include "decoder/image/dwarf/source.h"
#include "decoder/image/elf/file.h"

struct jit_function {
	uint64_t start, end; /* offsets */
	uint64_t address;    /* at which it was first loaded */
	struct bytes lines, eh_frame;
};

/* A zeroed one is empty. */
struct jit_index {
	VECTOR(struct jit_function) functions; /* those with such records, by offset */
	uint16_t machine;
	bool swapped;
	uint64_t line_bias;   /* by which the addresses of lines are too high */
	size_t damaged_lines; /* how many functions have a line record that is of no use */
};

/* False if memory ran out. */
bool jit_index_init(struct jit_index *index, struct bytes dump);
void jit_index_deinit(struct jit_index *index);

/* Appends the rows of all functions, by offset. */
bool jit_index_add_rows(const struct jit_index *index, struct source_rows *out);
/* Makes an ELF file of the rules for `offset`, which lies at `address` in it, if there are any. */
bool jit_index_open_rules(const struct jit_index *index, uint64_t offset, struct elf_file *file,
			  uint64_t *address);
