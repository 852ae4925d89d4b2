/*
 * What an ELF file says of its functions. Each reader appends to `out` and is false only if memory
 * ran out; it skips what is damaged. The names stay in the file.
 */
#pragma once

#include "base/arena.h"
#include "decoder/image/elf/file.h"
#include "decoder/image/symbols/symbol.h"

/* How addresses become offsets: through the segments of a file or, with none, by adding `bias`. */
struct placement {
	const struct elf_file *file;
	uint64_t bias;
};

static inline bool placement_to_offset(struct placement placement, uint64_t address,
				       uint64_t *offset)
{
	if (placement.file)
		return elf_address_to_offset(placement.file, address, offset);
	*offset = address + placement.bias;
	return true;
}

/* A symbol table and its strings. */
struct elf_symbol_table {
	Elf_Data *entries;
	size_t count;
	struct bytes strings; /* up to their last terminator */
};

struct elf_symbol_table elf_symbol_table_of(const struct elf_file *file,
					    const struct elf_section *section);
/* The name of an entry, which is "" if it has none or does not exist. */
const char *elf_symbol_at(const struct elf_symbol_table *table, size_t index, GElf_Sym *entry);

/*
 * The table of `type`, SHT_SYMTAB or SHT_DYNSYM, in its own order. The symbols of a kernel module
 * get the offsets at which the kernel lays out its code.
 */
bool elf_read_symbols(const struct elf_file *file, uint32_t type, struct placement placement,
		      struct symbols *out);
bool elf_find_symbol(const struct elf_file *file, const char *name, uint64_t *address);

/* The PLT stubs. The resolvers already in `out` name those that go through an IFUNC. */
bool elf_read_plt(const struct elf_file *file, struct arena *names, struct symbols *out);
/* The stubs that perf 6.1 assumes: one in .plt for each entry of .rela.plt, in the same order. */
bool elf_assume_plt(const struct elf_file *file, struct symbols *out);

/* The ranges that .eh_frame describes. */
bool elf_read_frame_ranges(const struct elf_file *file, struct symbols *out);

/* Where the exceptions go that pass through the code from offset `start` to `end`. */
struct exception_table {
	uint64_t start, end;
	uint64_t address;
};

struct exception_tables {
	VECTOR_OF(struct exception_table); /* by start */
};

bool elf_read_exception_tables(const struct elf_file *file, struct exception_tables *out);
/* As image_landing_pad(). */
bool elf_find_landing_pad(const struct elf_file *file, const struct exception_table *table,
			  uint64_t offset, uint64_t *pad);
