#include "decoder/image/elf/landing_pad.h"

#include "decoder/image/image_private.h"

static bool build_exceptions(struct image *image)
{
	return image_kind(image) != IMAGE_ELF || !image->contents.elf.elf ||
	       elf_read_exception_tables(&image->contents.elf, &image->exceptions);
}

bool image_landing_pad(struct image *image, uint64_t offset, uint64_t *pad)
{
	image_need(image, PART_EXCEPTIONS, build_exceptions);

	const struct exception_table *tables = image->exceptions.items;
	size_t after = PARTITION_POINT(i, image->exceptions.count, tables[i].start <= offset);

	return after && offset < tables[after - 1].end &&
	       elf_find_landing_pad(&image->contents.elf, &tables[after - 1], offset, pad);
}
