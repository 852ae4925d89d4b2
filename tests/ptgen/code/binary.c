#include "tests/ptgen/code/binary.h"

#include <elf.h>

#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"

static uint64_t page_start(uint64_t address)
{
	return address & -(uint64_t)PAGE_BYTES;
}

static uint64_t page_end(uint64_t address)
{
	return page_start(address + PAGE_BYTES - 1);
}

static void read_build_id(struct binary *binary, struct bytes segment)
{
	struct cursor notes = cursor_little_endian(segment);

	while (cursor_left(&notes)) {
		uint32_t name_size = cursor_u32(&notes);
		uint32_t size = cursor_u32(&notes);
		uint32_t type = cursor_u32(&notes);

		cursor_skip(&notes, name_size + -name_size % 4);

		struct bytes contents = cursor_bytes(&notes, size);

		cursor_skip(&notes, -size % 4);
		if (type == NT_GNU_BUILD_ID && name_size == sizeof("GNU") && size <= 20)
			binary->build_id = contents;
	}
}

static void read_segment(struct binary *binary, const Elf64_Phdr *segment)
{
	if (segment->p_type == PT_INTERP)
		binary->has_interpreter = true;
	if (segment->p_type == PT_NOTE)
		read_build_id(binary, (struct bytes){ binary->bytes.data + segment->p_offset,
						      segment->p_filesz });
	if (segment->p_type != PT_LOAD)
		return;
	binary->span = page_end(segment->p_vaddr + segment->p_memsz);
	if (!(segment->p_flags & PF_X))
		return;

	uint64_t offset = page_start(segment->p_offset), address = page_start(segment->p_vaddr);
	uint64_t size = page_end(segment->p_offset + segment->p_filesz) - offset;

	if (!binary->text_size) {
		binary->text_offset = offset;
		binary->text_address = address;
		binary->text_size = size;
	} else if (!binary->added_size && binary->has_fixed_address &&
		   address - offset == binary->text_address - binary->text_offset) {
		binary->added_offset = offset;
		binary->added_size = size;
	} else {
		fatal("%s has more executable segments than are supported", binary->name);
	}
}

static void read_binary(struct binary *binary, const char *path)
{
	binary->bytes = file_read(path);

	const Elf64_Ehdr *header = (const void *)binary->bytes.data;

	if (binary->bytes.size < sizeof(*header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_machine != EM_X86_64)
		fatal("%s is not an x86-64 ELF file", path);
	binary->is_elf = true;
	binary->has_fixed_address = header->e_type == ET_EXEC;

	const Elf64_Phdr *segments = (const void *)(binary->bytes.data + header->e_phoff);

	for (unsigned i = 0; i < header->e_phnum; i++)
		read_segment(binary, &segments[i]);
}

static const char *below_root(const char *root, const char *path)
{
	size_t length = root ? strlen(root) : 0;

	return length && !strncmp(path, root, length) && path[length] == '/' ? path + length : path;
}

struct binary *binaries_add(struct binaries *binaries, const char *name)
{
	struct binary *binary = NEW(struct binary);

	binary->name = name;
	binary->symfs_path = format_string("symfs%s", name);
	binary->index = binaries->count;
	ALLOCATED(vector_push(binaries, binary));
	return binary;
}

struct binary *binaries_open(struct binaries *binaries, const char *path)
{
	const char *name = below_root(binaries->root, path);

	vector_for_each(known, binaries)
		if (!strcmp((*known)->name, name))
			return *known;

	struct binary *binary = binaries_add(binaries, name);

	read_binary(binary, path);
	return binary;
}

struct bytes binary_section(const struct binary *binary, const char *name)
{
	const uint8_t *file = binary->bytes.data;
	const Elf64_Ehdr *header = (const void *)file;
	const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
	const char *names = (const char *)file + sections[header->e_shstrndx].sh_offset;

	for (unsigned i = 0; i < header->e_shnum; i++)
		if (!strcmp(names + sections[i].sh_name, name))
			return (struct bytes){ file + sections[i].sh_offset, sections[i].sh_size };
	return (struct bytes){ 0 };
}

struct symbols {
	const Elf64_Sym *items;
	size_t count;
	const char *names;
};

static struct symbols symbols_of(const struct binary *binary)
{
	if (!binary->is_elf)
		return (struct symbols){ 0 };

	bool stripped = !binary_section(binary, ".symtab").size;
	struct bytes table = binary_section(binary, stripped ? ".dynsym" : ".symtab");
	struct bytes names = binary_section(binary, stripped ? ".dynstr" : ".strtab");

	return (struct symbols){ (const void *)table.data, table.size / sizeof(Elf64_Sym),
				 (const char *)names.data };
}

uint64_t binary_symbol_address(const struct binary *binary, const char *name)
{
	struct symbols symbols = symbols_of(binary);

	vector_for_each(symbol, &symbols)
		if (!strcmp(symbols.names + symbol->st_name, name))
			return symbol->st_value;
	return 0;
}

const char *binary_function_at(const struct binary *binary, uint64_t address)
{
	struct symbols symbols = symbols_of(binary);

	vector_for_each(symbol, &symbols)
		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    address - symbol->st_value < symbol->st_size)
			return symbols.names + symbol->st_name;
	return NULL;
}
