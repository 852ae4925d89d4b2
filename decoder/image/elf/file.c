#include "decoder/image/elf/file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"

enum {
	/* Real MiniDebugInfo shrinks to about a tenth, and real files have a few dozen segments. */
	MAX_XZ_RATIO = 256,
	MAX_XZ_MEMORY = 256 << 20,
	MAX_SEGMENTS = 4096,
	LARGEST_COPIED_FILE = 32 << 10,
};

int open_regular_file(const char *path, struct error *err)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		errno = EINVAL;
		error_format(err, ERROR_SYSTEM, "is not a regular file");
		return -1;
	}

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		error_format_errno(err, "cannot open");
	return fd;
}

static bool read_segments(struct elf_file *file, struct error *err)
{
	size_t count;

	if (elf_getphdrnum(file->elf, &count) != 0 || count > MAX_SEGMENTS)
		return error_set(err, ERROR_BAD_INPUT, "has damaged program headers");
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(file->elf, (int)i, &header))
			return error_set(err, ERROR_BAD_INPUT, "has damaged program headers");

		struct elf_segment segment = { header.p_offset, header.p_vaddr, header.p_filesz,
					       MAX(header.p_memsz, header.p_filesz),
					       header.p_flags & PF_X };

		if (header.p_type == PT_LOAD && !vector_push(&file->segments, segment))
			return error_no_memory(err);
	}
	return true;
}

static bool read_headers(struct elf_file *file, struct error *err)
{
	const void *id;

	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return error_set(err, ERROR_BAD_INPUT, "is not an ELF file");
	file->bytes.data = (const uint8_t *)elf_rawfile(file->elf, &file->bytes.size);
	if (!file->bytes.data)
		return error_set(err, ERROR_NO_MEMORY, "cannot be mapped into memory");

	ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);

	if (id_size > 0)
		file->id = hex_id_of((struct bytes){ id, (size_t)id_size });
	return read_segments(file, err);
}

static bool finish_opening(struct elf_file *file, struct error *err)
{
	if (read_headers(file, err))
		return true;
	elf_file_deinit(file);
	return false;
}

/*
 * A process can have only some 65,000 mappings, and `perf inject --jit` makes more files than that.
 */
static Elf_Cmd way_to_read(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_size <= LARGEST_COPIED_FILE ? ELF_C_READ
										: ELF_C_READ_MMAP;
}

bool elf_file_init(struct elf_file *file, const char *path, struct error *err)
{
	AUTO_CLOSE int fd = open_regular_file(path, err);

	*file = (struct elf_file){ 0 };
	if (fd < 0)
		return false;
	file->elf =
		strstr(path, ".ko.") ? dwelf_elf_begin(fd) : elf_begin(fd, way_to_read(fd), NULL);
	if (!finish_opening(file, err))
		return false;
	elf_cntl(file->elf, ELF_C_FDDONE);
	return true;
}

bool elf_file_init_memory(struct elf_file *file, void *bytes, size_t size, struct error *err)
{
	*file = (struct elf_file){ .elf = elf_memory(bytes, size), .owned_bytes = bytes };
	return finish_opening(file, err);
}

bool elf_file_init_mapping(struct elf_file *file, struct mapped_file mapping, struct error *err)
{
	*file = (struct elf_file){ .elf = elf_memory((char *)mapping.bytes.data,
						     mapping.bytes.size),
				   .owned_mapping = mapping };
	return finish_opening(file, err);
}

bool elf_file_init_embedded(struct elf_file *file, const struct elf_file *outer)
{
	struct elf_section section = elf_section_named(outer, ".gnu_debugdata");
	struct cursor packed = elf_section_cursor(outer, &section);
	lzma_ret result = LZMA_BUF_ERROR;
	struct error ignored;

	for (size_t ratio = 16; packed.left && result == LZMA_BUF_ERROR && ratio <= MAX_XZ_RATIO;
	     ratio *= 4) {
		uint8_t *bytes = malloc(packed.left * ratio);
		uint64_t memory = MAX_XZ_MEMORY;
		size_t read = 0, size = 0;

		if (!bytes)
			return false;
		result = lzma_stream_buffer_decode(&memory, 0, NULL, packed.at, &read, packed.left,
						   bytes, &size, packed.left * ratio);
		if (result == LZMA_OK)
			return elf_file_init_memory(file, bytes, size, &ignored);
		free(bytes);
	}
	return false;
}

bool elf_file_init_section(struct elf_file *file, uint16_t machine, const char *name,
			   uint64_t address, struct bytes bytes)
{
	struct layout {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		char names[32];
	};
	struct layout head = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
				     HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
			.e_machine = machine,
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct layout, sections),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = ARRAY_SIZE(head.sections),
			.e_shstrndx = 1,
		},
		.sections[1] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct layout, names),
				 .sh_size = sizeof(head.names) },
		.sections[2] = { .sh_name = 1,
				 .sh_type = SHT_PROGBITS,
				 .sh_addr = address,
				 .sh_offset = sizeof(head),
				 .sh_size = bytes.size },
	};
	uint8_t *whole = malloc(sizeof(head) + bytes.size);
	struct error ignored;

	if (!whole)
		return false;
	snprintf(head.names + 1, sizeof(head.names) - 1, "%s", name);
	memcpy(mempcpy(whole, &head, sizeof(head)), bytes.data, bytes.size);
	return elf_file_init_memory(file, whole, sizeof(head) + bytes.size, &ignored);
}

void elf_file_deinit(struct elf_file *file)
{
	elf_end(file->elf);
	vector_for_each(bytes, &file->unpacked_sections)
		free(*bytes);
	vector_deinit(&file->unpacked_sections);
	free(file->owned_bytes);
	mapped_file_deinit(&file->owned_mapping);
	vector_deinit(&file->segments);
	*file = (struct elf_file){ 0 };
}

bool elf_file_holds_code(const struct elf_file *file, struct error *err)
{
	struct elf_section text = elf_section_named(file, ".text");

	if (text.header.sh_type == SHT_NOBITS)
		return error_set(err, ERROR_BAD_INPUT, "holds debug information but no code");
	vector_for_each(segment, &file->segments)
		if (segment->file_size &&
		    add_saturating(segment->offset, segment->file_size) > file->bytes.size)
			return error_set(err, ERROR_BAD_INPUT, "is cut short");
	return true;
}

bool elf_offset_to_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	const struct elf_segment *found = NULL;

	/* The offsets that .bss would have can be the real ones of a later segment. */
	vector_for_each(segment, &file->segments) {
		uint64_t into = offset - segment->offset;

		if (into < segment->file_size || (!found && into < segment->memory_size))
			found = segment;
	}
	if (found)
		*address = offset - found->offset + found->address;
	return found;
}

static const struct elf_segment *segment_at_address(const struct elf_file *file, uint64_t address)
{
	vector_for_each(segment, &file->segments)
		if (address - segment->address < segment->memory_size)
			return segment;
	return NULL;
}

bool elf_address_to_offset(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
	const struct elf_segment *segment = segment_at_address(file, address);

	if (segment)
		*offset = address - segment->address + segment->offset;
	return segment;
}

static struct cursor file_window(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	return cursor_window(elf_cursor(file, file->bytes), offset, size);
}

struct bytes elf_bytes_at_address(const struct elf_file *file, uint64_t address)
{
	const struct elf_segment *segment = segment_at_address(file, address);

	if (!segment)
		return (struct bytes){ 0 };

	struct cursor c = file_window(file, segment->offset, segment->file_size);

	cursor_skip(&c, address - segment->address);
	return cursor_bytes(&c, cursor_left(&c));
}

size_t elf_section_count(const struct elf_file *file)
{
	size_t count;

	return file->elf && elf_getshdrnum(file->elf, &count) == 0 ? count : 0;
}

struct elf_section elf_section_at(const struct elf_file *file, size_t index)
{
	struct elf_section section = { .handle = elf_getscn(file->elf, index) };
	size_t names;

	if (!section.handle || !gelf_getshdr(section.handle, &section.header))
		return (struct elf_section){ .name = "" };
	if (elf_getshdrstrndx(file->elf, &names) == 0)
		section.name = elf_strptr(file->elf, names, section.header.sh_name);
	if (!section.name)
		section.name = "";
	return section;
}

/* The first section with `name`, or with `type` if there is no name. */
static struct elf_section find_section(const struct elf_file *file, const char *name, uint32_t type)
{
	for (size_t i = 1, count = elf_section_count(file); i < count; i++) {
		struct elf_section section = elf_section_at(file, i);

		if (name ? strcmp(section.name, name) == 0 : section.header.sh_type == type)
			return section;
	}
	return (struct elf_section){ .name = "" };
}

struct elf_section elf_section_named(const struct elf_file *file, const char *name)
{
	return find_section(file, name, SHT_NULL);
}

struct elf_section elf_section_of_type(const struct elf_file *file, uint32_t type)
{
	return find_section(file, NULL, type);
}

struct cursor elf_section_cursor(const struct elf_file *file, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;

	return file_window(file, header->sh_offset,
			   header->sh_type == SHT_NOBITS ? 0 : header->sh_size);
}
