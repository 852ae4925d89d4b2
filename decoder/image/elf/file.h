/*
 * An open ELF file of any class, byte order and machine, with no descriptor behind it. A zeroed one
 * is closed. Its members and the conversions suit any thread; the rest calls libelf, one at a time.
 */
#pragma once

#include <gelf.h>

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/vector.h"
#include "decoder/image/hex_id.h"

/* A PT_LOAD. */
struct elf_segment {
	uint64_t offset, address, file_size, memory_size;
	bool is_executable;
};

struct elf_file {
	Elf *elf;
	GElf_Ehdr header;
	struct bytes bytes;
	struct hex_id id;
	VECTOR(struct elf_segment) segments;
	void *owned_bytes;
	struct mapped_file owned_mapping;
	VECTOR(void *) unpacked_sections;
};

struct elf_section {
	Elf_Scn *handle; /* NULL if there is no such section; the rest is then empty */
	GElf_Shdr header;
	const char *name;
};

/* A descriptor, or -1. It refuses anything but a regular file without opening it. */
int open_regular_file(const char *path, struct error *err);

/* Messages do not name the file. Compressed kernel modules are unpacked. */
bool elf_file_init(struct elf_file *file, const char *path, struct error *err);
/* Takes over `bytes`, which came from malloc(), even if it fails. */
bool elf_file_init_memory(struct elf_file *file, void *bytes, size_t size, struct error *err);
/* The same for a mapping, which must be writable. */
bool elf_file_init_mapping(struct elf_file *file, struct mapped_file mapping, struct error *err);
/* Opens the MiniDebugInfo inside `outer`. False if it has none that can be read. */
bool elf_file_init_embedded(struct elf_file *file, const struct elf_file *outer);
/* Makes a file of one section, with a copy of `bytes`, for libdw. False if memory ran out. */
bool elf_file_init_section(struct elf_file *file, uint16_t machine, const char *name,
			   uint64_t address, struct bytes bytes);
void elf_file_deinit(struct elf_file *file);

static inline bool elf_file_is_64_bit(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64;
}

/* Over `bytes`, in the file's byte order. */
static inline struct cursor elf_cursor(const struct elf_file *file, struct bytes bytes)
{
	return cursor_over(bytes,
			   (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN);
}

/* False, with the reason, for a file that is cut short or holds debug information alone. */
bool elf_file_holds_code(const struct elf_file *file, struct error *err);

bool elf_offset_to_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_address_to_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);
/* The bytes from `address` to the end of its segment, or none. */
struct bytes elf_bytes_at_address(const struct elf_file *file, uint64_t address);

size_t elf_section_count(const struct elf_file *file);
struct elf_section elf_section_at(const struct elf_file *file, size_t index);
struct elf_section elf_section_named(const struct elf_file *file, const char *name);
struct elf_section elf_section_of_type(const struct elf_file *file, uint32_t type);
/* Over the section's bytes in the file's byte order; empty if they are not all there. */
struct cursor elf_section_cursor(const struct elf_file *file, const struct elf_section *section);
