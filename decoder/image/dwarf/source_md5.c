#include "decoder/image/dwarf/source_md5.h"

#include "decoder/image/dwarf/debug_info.h"

/* From libiberty, which does not install its header. */
void *md5_buffer(const char *text, size_t size, void *sum);

/* libdw skips the sums. They lie in the line tables as they are, and cannot match by chance. */
bool image_has_md5_of_source(struct image *image, struct bytes text)
{
	struct debug_info *info = debug_info_lock(image);
	uint32_t sum[4];

	if (!info)
		return false;

	Elf_Scn *section = debug_info_dwarf(image)
				   ? elf_section_named(&info->file, ".debug_line").handle
				   : NULL;
	Elf_Data *tables = elf_getdata(section, NULL);

	md5_buffer((const char *)text.data, text.size, sum);

	bool found =
		tables && tables->d_buf && memmem(tables->d_buf, tables->d_size, sum, sizeof(sum));

	debug_info_unlock(image);
	return found;
}
