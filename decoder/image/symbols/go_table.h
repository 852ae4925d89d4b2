/*
 * The table of functions and lines that a Go program carries for its own stack traces, and that
 * strip therefore leaves in: "pclntab", as Go 1.16 and later write it. It points into the file.
 */
#pragma once

#include "base/map.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/image/elf/file.h"
#include "decoder/image/symbols/symbol.h"

DEFINE_U64_MAP(relocation_map, uint64_t);

/* A zeroed one has no functions. */
struct go_table {
	const struct elf_file *file;
	struct relocation_map relocations; /* from the address of a pointer to its value */
	size_t count;
	bool has_addresses; /* else its functions begin at offsets from `text` */
	uint64_t text, functions_address;
	uint8_t instruction_unit;
	struct cursor names, units, files, programs, functions;
};

/* Both call libelf, and are false only if memory ran out. The table needs its deinit even then. */
bool go_table_init(struct go_table *table, const struct elf_file *file);
/* Appends the Go functions of `file`, unless `out` has them already from its symbol table. */
bool go_read_symbols(const struct elf_file *file, struct symbols *out);
void go_table_deinit(struct go_table *table);

/* Appends the rows of all functions, by offset. */
bool go_table_add_rows(const struct go_table *table, struct source_rows *out);
