#include "decoder/image/dwarf/cfi.h"

#include "base/cleanup.h"
#include "decoder/image/dwarf/debug_info.h"

static bool with_elf_frame(struct image *image, uint64_t offset, frame_user *use, void *context)
{
	struct debug_info *info = image->debug_info;
	AUTO_FREE Dwarf_Frame *frame = NULL;
	uint64_t address;

	if (!image_offset_to_address(image, offset, &address))
		return false;
	if (!info->has_tried_eh_frame) {
		info->has_tried_eh_frame = true;
		pthread_mutex_lock(&image->lock);
		info->eh_frame = dwarf_getcfi_elf(image->contents.elf.elf);
		pthread_mutex_unlock(&image->lock);
	}
	return (dwarf_cfi_addrframe(info->eh_frame, address, &frame) == 0 ||
		dwarf_cfi_addrframe(dwarf_getcfi(debug_info_dwarf(image)), address, &frame) == 0) &&
	       use(frame, context);
}

/* Each function has an .eh_frame of its own, too small to be worth keeping open. */
static bool with_jit_frame(struct image *image, uint64_t offset, frame_user *use, void *context)
{
	AUTO(elf_file_deinit) struct elf_file file = { 0 };
	AUTO_FREE Dwarf_Frame *frame = NULL;
	uint64_t address;

	if (!jit_index_open_rules(debug_info_jit(image), offset, &file, &address))
		return false;

	Dwarf_CFI *rules = dwarf_getcfi_elf(file.elf);
	bool result = dwarf_cfi_addrframe(rules, address, &frame) == 0 && use(frame, context);

	dwarf_cfi_end(rules);
	return result;
}

struct request {
	uint64_t offset;
	frame_user *use;
	void *context;
	bool result;
};

static void find_frame(struct image *image, void *context)
{
	struct request *request = context;

	request->result = (image_kind(image) == IMAGE_JITDUMP ? with_jit_frame : with_elf_frame)(
		image, request->offset, request->use, request->context);
}

bool image_with_frame(struct image *image, uint64_t offset, frame_user *use, void *context)
{
	struct request request = { offset, use, context };

	return debug_info_use(image, find_frame, &request) && request.result;
}
