#include "decoder/image/dwarf/source_md5.h"

#include "decoder/image/dwarf/debug_info.h"

/* From libiberty, which does not install its header. */
void *md5_buffer(const char *text, size_t size, void *sum);

static void find_line_tables(struct image *image, void *tables)
{
	if (debug_info_dwarf(image))
		*(Elf_Data **)tables = elf_getdata(
			elf_section_named(&image->debug_info->file, ".debug_line").handle, NULL);
}

/* libdw skips the sums. They lie in the line tables as they are, and cannot match by chance. */
bool image_has_md5_of_source(struct image *image, struct bytes text)
{
	Elf_Data *tables = NULL;
	uint32_t sum[4];

	md5_buffer((const char *)text.data, text.size, sum);
	return debug_info_use(image, find_line_tables, &tables) && tables && tables->d_buf &&
	       memmem(tables->d_buf, tables->d_size, sum, sizeof(sum));
}
