#include "decoder/image/dwarf/debug_sections.h"

#include <zstd.h>

enum {
	COMPRESSED_BY_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	/* Only a small section, of abbreviations for instance, shrinks more than this. */
	MAX_RATIO = 1024,
	SMALL_SECTION = 64 << 20,
};

/* libelf learnt this in 0.189, and even then only if it was built with zstd. */
static bool unpack_zstd(struct elf_file *file, struct elf_section *section, uint64_t size)
{
	Elf_Data *raw = elf_rawdata(section->handle, NULL);
	Elf_Data *data = elf_getdata(section->handle, NULL);

	if (!raw || !data || (size > SMALL_SECTION && size / MAX_RATIO > raw->d_size))
		return false;

	struct cursor packed = cursor_over((struct bytes){ raw->d_buf, raw->d_size }, false);
	void *bytes = malloc(size + 1);

	if (!bytes || !vector_push(&file->unpacked_sections, bytes)) {
		free(bytes);
		return false;
	}
	cursor_skip(&packed, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
	if (ZSTD_decompress(bytes, size, packed.at, packed.left) != size)
		return false;
	/* Which of the two libdw reads depends on its version. */
	*raw = *data = (Elf_Data){ bytes, ELF_T_BYTE, EV_CURRENT, size, .d_align = 1 };
	section->header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	return gelf_update_shdr(section->handle, &section->header);
}

/* `room` is for all sections of the file together, since any number can share their bytes. */
static bool unpack(struct elf_file *file, struct elf_section *section, uint64_t *room)
{
	GElf_Chdr header;

	if (!(section->header.sh_flags & SHF_COMPRESSED) || section->header.sh_type == SHT_NOBITS)
		return true;
	if (!gelf_getchdr(section->handle, &header) || header.ch_size > *room)
		return false;
	*room -= header.ch_size;
	if (header.ch_type == COMPRESSED_BY_ZSTD)
		return unpack_zstd(file, section, header.ch_size);
	return elf_compress(section->handle, 0, 0) > 0;
}

/* What follows ".debug_" or ".zdebug_", or "". */
static const char *plain_name(const struct elf_section *section)
{
	const char *name = section->name;

	return strncmp(name, ".debug_", 7) == 0	   ? name + 7
	       : strncmp(name, ".zdebug_", 8) == 0 ? name + 8
						   : "";
}

/* Locations and macros are large, and say nothing of lines, functions or frames. */
static bool is_needed(const struct elf_section *section, enum debug_part part)
{
	const char *name = plain_name(section);
	bool is_split = strstr(name, ".dwo") || strstr(name, "u_index");

	/* No real split file has such a link, which libdw would follow anywhere on this machine. */
	if (strcmp(section->name, ".gnu_debugaltlink") == 0)
		return part == DEBUG_MAIN;
	if (part == DEBUG_SPLIT)
		return is_split;
	return *name && !is_split && strncmp(name, "loc", 3) != 0 && strncmp(name, "mac", 3) != 0;
}

bool debug_sections_prepare(struct elf_file *file, enum debug_part part)
{
	uint64_t room = SMALL_SECTION + (uint64_t)file->bytes.size * MAX_RATIO;
	bool ok = true, has_units = false;

	for (size_t i = elf_section_count(file); i-- > 1;) {
		struct elf_section section = elf_section_at(file, i);
		/* gcc gives each type unit such a section, before the real one. libdw reads one. */
		bool is_units = strcmp(plain_name(&section), "info.dwo") == 0;

		if (is_needed(&section, part) && !(is_units && has_units)) {
			has_units |= is_units;
			ok &= unpack(file, &section, &room);
		} else {
			section.header.sh_name = 0;
			gelf_update_shdr(section.handle, &section.header);
		}
	}
	return ok;
}

struct elf_section debug_section_named(const struct elf_file *file, const char *name)
{
	for (size_t i = 1, count = elf_section_count(file); i < count; i++) {
		struct elf_section section = elf_section_at(file, i);

		if (strcmp(plain_name(&section), name) == 0)
			return section;
	}
	return (struct elf_section){ .name = "" };
}

struct cursor debug_section_cursor(const struct elf_file *file, const char *name)
{
	Elf_Data *data = elf_rawdata(debug_section_named(file, name).handle, NULL);
	struct bytes bytes = { 0 };

	if (data && data->d_buf)
		bytes = (struct bytes){ data->d_buf, data->d_size };
	return elf_cursor(file, bytes);
}
