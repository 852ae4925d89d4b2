#include "decoder/image/kernel/running_kernel.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

#include "base/cleanup.h"

bool running_kernel_has_id(const char *build_id)
{
	AUTO_CLOSE int fd = open("/sys/kernel/notes", O_RDONLY | O_CLOEXEC);
	uint8_t notes[4096];
	ssize_t length = fd < 0 ? 0 : read(fd, notes, sizeof(notes));
	struct cursor c = cursor_over((struct bytes){ notes, (size_t)MAX(length, 0) }, false);

	while (cursor_left(&c)) {
		uint64_t name_size = cursor_u32(&c), size = cursor_u32(&c);
		uint32_t type = cursor_u32(&c);
		struct bytes name = cursor_bytes(&c, (name_size + 3) / 4 * 4);
		struct bytes value = cursor_bytes(&c, size);

		cursor_skip(&c, -size % 4);
		if (type == NT_GNU_BUILD_ID && name.size == 4 && memcmp(name.data, "GNU", 4) == 0 &&
		    hex_id_matches(hex_id_of(value).digits, build_id))
			return true;
	}
	return false;
}

bool running_kernel_open_vdso(struct elf_file *file)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct error ignored;

	if (!header)
		return false;

	/* The section headers come last. */
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	void *copy = malloc(size);

	return copy && elf_file_init_memory(file, memcpy(copy, header, size), size, &ignored);
}
