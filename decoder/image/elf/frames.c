/*
 * Function bounds and exception tables from .eh_frame, which strip leaves in. libdw parses the
 * records but keeps the ranges to itself, so their pointers are decoded here (LSB Core, "Exception
 * Frames").
 */
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/leb128.h"
#include "base/map.h"
#include "decoder/image/elf/symbols.h"

/* How the FDEs of a CIE encode their pointers. */
struct encodings {
	uint8_t range, table;
};

DEFINE_U64_MAP(cie_encodings, struct encodings);

/* What an FDE describes. */
struct frame_range {
	uint64_t start, end; /* offsets */
	uint64_t table;	     /* the address of its exception table, or 0 */
};

typedef bool range_taker(void *context, struct frame_range range);

/* The value of a pointer before its base is added. Encodings that no linker uses here fail. */
static uint64_t read_encoded(struct cursor *c, uint8_t encoding, bool is_64_bit)
{
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		return is_64_bit ? cursor_u64(c) : cursor_u32(c);
	case DW_EH_PE_uleb128:
		return cursor_uleb128(c);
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

/* `c` lies at address `here`. */
static uint64_t read_pointer(struct cursor *c, uint64_t here, uint8_t encoding, bool is_64_bit)
{
	uint64_t address = read_encoded(c, encoding, is_64_bit);

	if ((encoding & 0xf0) == DW_EH_PE_pcrel && address)
		return is_64_bit ? address + here : (uint32_t)(address + here);
	if (encoding & 0xf0)
		cursor_fail(c);
	return address;
}

static struct encodings encodings_of(const Dwarf_CIE *cie, bool is_64_bit)
{
	struct bytes data = { cie->augmentation_data, cie->augmentation_data_size };
	struct cursor c = cursor_over(data, false);
	struct encodings encodings = { DW_EH_PE_absptr, DW_EH_PE_omit };

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'L')
			encodings.table = cursor_left(&c) ? cursor_u8(&c) : DW_EH_PE_omit;
		else if (*letter == 'P')
			read_encoded(&c, cursor_u8(&c), is_64_bit);
		else if (*letter == 'R')
			encodings.range = cursor_left(&c) ? cursor_u8(&c) : DW_EH_PE_omit;
	}
	return encodings;
}

/* `c` is at the range of an FDE, which lies at address `here`. */
static bool read_range(const struct elf_file *file, struct cursor c, uint64_t here,
		       struct encodings encodings, struct frame_range *range)
{
	bool is_64_bit = elf_file_is_64_bit(file);
	uint64_t end = here + cursor_left(&c);
	uint64_t address = read_pointer(&c, here, encodings.range, is_64_bit);
	uint64_t size = read_encoded(&c, encodings.range, is_64_bit);

	if (cursor_overran(&c) || !size || !elf_address_to_offset(file, address, &range->start))
		return false;
	range->end = add_saturating(range->start, size);
	range->table = 0;
	if (encodings.table != DW_EH_PE_omit && cursor_uleb128(&c)) {
		address = read_pointer(&c, end - cursor_left(&c), encodings.table, is_64_bit);
		range->table = cursor_overran(&c) ? 0 : address;
	}
	return true;
}

static bool for_each_range(const struct elf_file *file, range_taker *take, void *context)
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
			struct encodings *encoding = cie_encodings_insert(&encodings, at);

			ok = encoding;
			if (ok)
				*encoding = encodings_of(&entry.cie, elf_file_is_64_bit(file));
			continue;
		}

		const struct encodings *encoding =
			cie_encodings_find(&encodings, entry.fde.CIE_pointer);
		uint64_t into = (uint64_t)(entry.fde.start - whole.at);
		uint64_t size = (uint64_t)(entry.fde.end - entry.fde.start);
		struct frame_range range;

		if (encoding && read_range(file, cursor_window(whole, into, size),
					   section.header.sh_addr + into, *encoding, &range))
			ok = take(context, range);
	}
	cie_encodings_deinit(&encodings);
	return ok;
}

static bool add_symbol(void *symbols, struct frame_range range)
{
	struct symbol symbol = {
		.start = range.start, .end = range.end, .kind = SYMBOL_UNNAMED, .has_size = true
	};

	return vector_push((struct symbols *)symbols, symbol);
}

bool elf_read_frame_ranges(const struct elf_file *file, struct symbols *out)
{
	return for_each_range(file, add_symbol, out);
}

static bool add_table(void *tables, struct frame_range range)
{
	return !range.table ||
	       vector_push((struct exception_tables *)tables,
			   (struct exception_table){ range.start, range.end, range.table });
}

static int by_start(const void *left, const void *right)
{
	const struct exception_table *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

bool elf_read_exception_tables(const struct elf_file *file, struct exception_tables *out)
{
	bool succeeded = for_each_range(file, add_table, out);

	vector_sort_unless_sorted(out, by_start);
	return succeeded;
}

/* The format is that of the Itanium C++ ABI's personality routines, which C and Rust share. */
bool elf_find_landing_pad(const struct elf_file *file, const struct exception_table *table,
			  uint64_t offset, uint64_t *pad)
{
	struct cursor c = cursor_little_endian(elf_bytes_at_address(file, table->address));
	bool is_64_bit = elf_file_is_64_bit(file);
	/* If a function is split into parts, its pads count from an address of their own. */
	uint8_t base_encoding = cursor_u8(&c);
	bool has_base = base_encoding != DW_EH_PE_omit;
	uint64_t base = has_base ? read_pointer(&c, table->address + 1, base_encoding, is_64_bit)
				 : table->start;

	if (cursor_u8(&c) != DW_EH_PE_omit) /* where the types are */
		cursor_uleb128(&c);

	uint8_t encoding = cursor_u8(&c);
	struct cursor sites = cursor_split(&c, cursor_uleb128(&c));

	*pad = 0;
	for (uint64_t end = 0; cursor_left(&sites) && end <= offset;) {
		uint64_t start = table->start + read_encoded(&sites, encoding, is_64_bit);

		end = start + read_encoded(&sites, encoding, is_64_bit);

		uint64_t landing = read_encoded(&sites, encoding, is_64_bit);

		cursor_uleb128(&sites); /* the action */
		if (start <= offset && offset < end && landing)
			*pad = base + landing;
	}
	return !cursor_overran(&sites) &&
	       (!has_base || !*pad || elf_address_to_offset(file, *pad, pad));
}
