/*
 * Function bounds from .eh_frame, which strip leaves in. libdw parses the records but keeps the
 * ranges to itself, so their pointers are decoded here (LSB Core, "Exception Frames").
 */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/map.h"
#include "decoder/image/elf_symbols.h"

DEFINE_U64_MAP(cie_encodings, uint8_t);

/* The value of a pointer before its base is added. Encodings that no linker uses here fail. */
static uint64_t read_encoded(struct cursor *c, uint8_t encoding, bool is_64_bit)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return is_64_bit ? cursor_u64(c) : cursor_u32(c);
	case DW_EH_PE_udata4:
		return cursor_u32(c);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)cursor_u32(c);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_u64(c);
	default:
		cursor_fail(c);
		return 0;
	}
}

/* How the FDEs of `cie` encode their ranges. */
static uint8_t range_encoding(const Dwarf_CIE *cie, bool is_64_bit)
{
	struct bytes data = { cie->augmentation_data, cie->augmentation_data_size };
	struct cursor c = cursor_over(data, false);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'L')
			cursor_u8(&c);
		else if (*letter == 'P')
			read_encoded(&c, cursor_u8(&c), is_64_bit);
		else if (*letter == 'R')
			return cursor_left(&c) ? cursor_u8(&c) : DW_EH_PE_omit;
	}
	return DW_EH_PE_absptr;
}

/* `c` is at the range of an FDE, which lies at address `here`. */
static bool add_range(const struct elf_file *file, struct cursor c, uint64_t here, uint8_t encoding,
		      struct symbols *out)
{
	bool is_64_bit = elf_file_is_64_bit(file);
	uint64_t address = read_encoded(&c, encoding, is_64_bit);
	uint64_t size = read_encoded(&c, encoding, is_64_bit);
	struct symbol range = { .kind = SYMBOL_UNNAMED, .has_size = true };

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		address = is_64_bit ? address + here : (uint32_t)(address + here);
	else if (encoding & 0xf0)
		return true;
	if (cursor_overran(&c) || !size || !elf_address_to_offset(file, address, &range.start))
		return true;
	range.end = add_saturating(range.start, size);
	return vector_push(out, range);
}

bool elf_read_frame_ranges(const struct elf_file *file, struct symbols *out)
{
	struct elf_section section = elf_section_named(file, ".eh_frame");
	struct cursor whole = elf_section_cursor(file, &section);
	Elf_Data data = { .d_buf = (void *)whole.at, .d_size = whole.left };
	struct cie_encodings encodings = { 0 };
	Dwarf_CFI_Entry entry;
	bool ok = true;

	for (Dwarf_Off at = 0, next; ok && at < data.d_size; at = next) {
		if (dwarf_next_cfi(file->header.e_ident, &data, true, at, &next, &entry) != 0)
			break;
		if (dwarf_cfi_cie_p(&entry)) {
			uint8_t *encoding = cie_encodings_insert(&encodings, at);

			ok = encoding;
			if (ok)
				*encoding = range_encoding(&entry.cie, elf_file_is_64_bit(file));
			continue;
		}

		const uint8_t *encoding = cie_encodings_find(&encodings, entry.fde.CIE_pointer);
		uint64_t into = (uint64_t)(entry.fde.start - whole.at);
		uint64_t size = (uint64_t)(entry.fde.end - entry.fde.start);

		if (encoding)
			ok = add_range(file, cursor_window(whole, into, size),
				       section.header.sh_addr + into, *encoding, out);
	}
	cie_encodings_deinit(&encodings);
	return ok;
}
