/*
 * PLT stubs have no symbols. Each is named by the relocation of the GOT slot that it jumps through.
 */
#include <inttypes.h>

#include "base/map.h"
#include "decoder/image/elf/symbols.h"

/* Machines whose stubs follow a header in the order of .rela.plt. x86 stubs are decoded. */
static const struct plt_layout {
	unsigned machine, header_size, stub_size;
} plt_layouts[] = {
	{ EM_AARCH64, 32, 16 }, { EM_ARM, 20, 12 },   { EM_RISCV, 32, 16 },
	{ EM_S390, 32, 32 },	{ EM_SPARC, 48, 12 }, { EM_SPARCV9, 128, 32 },
};

static const char *const x86_stub_sections[] = { ".plt", ".plt.sec", ".plt.bnd", ".plt.got",
						 ".iplt" };

struct relocations {
	Elf_Data *entries;
	bool have_addends;
	struct elf_symbol_table symbols;
};

DEFINE_U64_MAP(slot_names, const char *);
DEFINE_U64_MAP(resolvers, struct symbol);

struct plt_reader {
	const struct elf_file *file;
	struct arena *names;
	struct resolvers resolvers; /* by offset */
	struct slot_names slots;    /* by address */
	struct relocations lazy;    /* .rela.plt */
	uint64_t got, got_plt;	    /* addresses */
};

static struct relocations relocations_of(const struct elf_file *file, struct elf_section section)
{
	struct elf_section symbols = elf_section_at(file, section.header.sh_link);

	if (section.header.sh_type != SHT_RELA && section.header.sh_type != SHT_REL)
		return (struct relocations){ 0 };
	return (struct relocations){ elf_getdata(section.handle, NULL),
				     section.header.sh_type == SHT_RELA,
				     elf_symbol_table_of(file, &symbols) };
}

/* The section called .rela or .rel and then `suffix`. */
#define RELOCATIONS_NAMED(file, suffix) relocations_named(file, ".rela" suffix, ".rel" suffix)

static struct relocations relocations_named(const struct elf_file *file, const char *rela,
					    const char *rel)
{
	struct elf_section section = elf_section_named(file, rela);

	return relocations_of(file, section.handle ? section : elf_section_named(file, rel));
}

static bool relocation_at(const struct relocations *table, size_t index, GElf_Rela *out)
{
	GElf_Rel plain;

	if (!table->entries || index > INT32_MAX)
		return false;
	if (table->have_addends)
		return gelf_getrela(table->entries, (int)index, out);
	if (!gelf_getrel(table->entries, (int)index, &plain))
		return false;
	*out = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static const char *target_name(const struct relocations *table, const GElf_Rela *relocation)
{
	GElf_Sym entry;

	return elf_symbol_at(&table->symbols, GELF_R_SYM(relocation->r_info), &entry);
}

static bool add_stub(struct symbols *out, uint64_t offset, uint64_t size, const char *name)
{
	return vector_push(out, (struct symbol){ offset, add_saturating(offset, size), name,
						 SYMBOL_PLT, BINDING_LOCAL, true });
}

static const struct plt_layout *known_layout(const struct elf_file *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(plt_layouts); i++)
		if (plt_layouts[i].machine == file->header.e_machine)
			return &plt_layouts[i];
	return NULL;
}

bool elf_assume_plt(const struct elf_file *file, struct symbols *out)
{
	struct relocations lazy = RELOCATIONS_NAMED(file, ".plt");
	struct elf_section plt = elf_section_named(file, ".plt");
	const struct plt_layout *layout = known_layout(file);
	uint64_t size = layout ? layout->stub_size : plt.header.sh_entsize;
	uint64_t first = plt.header.sh_offset + (layout ? layout->header_size : size);
	GElf_Rela relocation;

	if (!plt.handle || !elf_section_of_type(file, SHT_DYNSYM).handle)
		return true;
	for (size_t i = 0; relocation_at(&lazy, i, &relocation); i++)
		if (!add_stub(out, first + i * size, size, target_name(&lazy, &relocation)))
			return false;
	return true;
}

/* Callers write memcpy and not __new_memcpy, even if it is weak; and strchr, not the weak index. */
static bool is_better_target(const struct symbol *later, const struct symbol *earlier)
{
	int order = COMPARE(strspn(later->name, "_"), strspn(earlier->name, "_"));

	if (order || later->binding != earlier->binding)
		return order ? order < 0 : later->binding > earlier->binding;
	return symbol_is_better_alias(later, earlier);
}

static bool add_resolver(struct plt_reader *reader, const struct symbol *symbol)
{
	struct symbol *best = resolvers_insert(&reader->resolvers, symbol->start);

	if (best && (!best->name || is_better_target(symbol, best)))
		*best = *symbol;
	return best;
}

static bool index_resolvers(struct plt_reader *reader, const struct symbols *symbols)
{
	vector_for_each(symbol, symbols)
		if (symbol->kind == SYMBOL_RESOLVER && !add_resolver(reader, symbol))
			return false;
	return true;
}

/* The IFUNC that an IRELATIVE relocation calls or, as objdump has it, that function's address. */
static const char *resolver_name(struct plt_reader *reader, const GElf_Rela *relocation)
{
	uint64_t address = (uint64_t)relocation->r_addend, offset;
	const struct symbol *resolver = NULL;

	if (reader->file->header.e_machine == EM_386) {
		struct cursor slot = cursor_little_endian(
			elf_bytes_at_address(reader->file, relocation->r_offset));

		address = cursor_u32(&slot);
	}
	if (elf_address_to_offset(reader->file, address, &offset))
		resolver = resolvers_find(&reader->resolvers, offset);
	if (!resolver)
		return arena_printf(reader->names, "*ABS*+0x%" PRIx64, address);
	return arena_printf(reader->names, "%.*s", (int)strcspn(resolver->name, "@"),
			    resolver->name);
}

static bool name_slots(struct plt_reader *reader, const struct relocations *table)
{
	uint64_t irelative =
		reader->file->header.e_machine == EM_386 ? R_386_IRELATIVE : R_X86_64_IRELATIVE;
	GElf_Rela relocation;

	for (size_t i = 0; relocation_at(table, i, &relocation); i++) {
		uint64_t type = GELF_R_TYPE(relocation.r_info);

		/* i386 has the same numbers for the first two. */
		if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != irelative)
			continue;

		const char **name = slot_names_insert(&reader->slots, relocation.r_offset);

		if (!name)
			return false;
		*name = type == irelative ? resolver_name(reader, &relocation)
					  : target_name(table, &relocation);
		if (!*name)
			return false;
	}
	return true;
}

static bool take_opcode(struct cursor *c, const char *opcode)
{
	size_t size = strlen(opcode);

	if (cursor_left(c) < size || memcmp(c->at, opcode, size) != 0)
		return false;
	cursor_skip(c, size);
	return true;
}

/* 32-bit position-independent code has .got.plt in ebx; or .got, with mold or without the other. */
static uint32_t slot_from_ebx(const struct plt_reader *reader, uint32_t displacement)
{
	uint32_t slot = (uint32_t)reader->got_plt + displacement;

	return slot_names_find(&reader->slots, slot) ? slot : (uint32_t)reader->got + displacement;
}

/* The GOT slot of the stub in `c`, which ends at address `end`. 0 if it is no stub. */
static uint64_t decode_stub(const struct plt_reader *reader, struct cursor c, uint64_t end)
{
	bool is_i386 = reader->file->header.e_machine == EM_386;
	GElf_Rela relocation;

	take_opcode(&c, is_i386 ? "\xf3\x0f\x1e\xfb" : "\xf3\x0f\x1e\xfa"); /* endbr */
	/* mold begins with mov $index, %ecx or %r11d, and lld's retpolines with push %eax. */
	if (take_opcode(&c, is_i386 ? "\xb9" : "\x41\xbb"))
		cursor_skip(&c, 4);
	take_opcode(&c, is_i386 ? "\x50" : "");
	take_opcode(&c, "\xf2"); /* bnd */
	/* jmp *slot, or the load of a retpoline: mov slot, %eax or %r11 */
	if (take_opcode(&c, "\xff\x25") || take_opcode(&c, is_i386 ? "\xa1" : "\x4c\x8b\x1d")) {
		uint32_t operand = cursor_u32(&c);

		return is_i386 ? operand : end - cursor_left(&c) + (uint64_t)(int32_t)operand;
	}
	/* The same two with slot(%ebx). */
	if (is_i386 && (take_opcode(&c, "\xff\xa3") || take_opcode(&c, "\x8b\x83")))
		return slot_from_ebx(reader, cursor_u32(&c));
	if (take_opcode(&c, "\x68") && /* push $relocation: the lazy half of a stub in .plt.sec */
	    relocation_at(&reader->lazy, cursor_u32(&c) / (is_i386 ? sizeof(Elf32_Rel) : 1),
			  &relocation))
		return relocation.r_offset;
	return 0;
}

/*
 * Empties the symbols among the stubs, such as mold's "puts$plt". If the address of an IFUNC is
 * taken, lld moves its symbol to its stub, which nothing else then names.
 */
static bool empty_symbols(struct plt_reader *reader, struct symbols *symbols, uint64_t start,
			  uint64_t size)
{
	vector_for_each(symbol, symbols) {
		if (symbol->start - start >= size)
			continue;
		if (symbol->kind == SYMBOL_FUNCTION && !strchr(symbol->name, '$') &&
		    !add_resolver(reader, symbol))
			return false;
		*symbol = (struct symbol){ symbol->start, symbol->start, .kind = SYMBOL_UNNAMED };
	}
	return true;
}

static const char *name_of_stub(const struct plt_reader *reader, uint64_t offset, uint64_t slot)
{
	const struct symbol *moved = resolvers_find(&reader->resolvers, offset);
	const char **target = slot_names_find(&reader->slots, slot);

	return moved ? moved->name : target ? *target : "*unknown*";
}

/* A stub reaches to the next, and what lies before the first is the header. */
static bool read_x86_stubs(struct plt_reader *reader, const char *name, struct symbols *out)
{
	struct elf_section section = elf_section_named(reader->file, name);
	struct cursor c = elf_section_cursor(reader->file, &section);
	/* sh_entsize is often 0 or wrong. A short stub is a jump and a two-byte nop. */
	struct cursor after_jump = cursor_window(c, 6, 2);
	size_t step = take_opcode(&after_jump, "\x66\x90") ? 8 : 16, size = cursor_left(&c);
	uint64_t first = section.header.sh_offset, start = 0;
	const char *stub = PLT_HEADER_NAME;

	if (!size)
		return true;
	if (!empty_symbols(reader, out, first, size))
		return false;
	for (uint64_t at = 0; cursor_left(&c) >= step; at += step) {
		uint64_t slot = decode_stub(reader, cursor_split(&c, step),
					    section.header.sh_addr + at + step);

		if (!slot)
			continue;
		if (at && !add_stub(out, first + start, at - start, stub))
			return false;
		start = at;
		stub = name_of_stub(reader, first + at, slot);
	}
	return add_stub(out, first + start, size - start, stub);
}

bool elf_read_plt(const struct elf_file *file, struct arena *names, struct symbols *out)
{
	if (file->header.e_machine != EM_X86_64 && file->header.e_machine != EM_386)
		return !known_layout(file) || elf_assume_plt(file, out);

	struct relocations eager = RELOCATIONS_NAMED(file, ".dyn");
	struct plt_reader reader = {
		.file = file,
		.names = names,
		.lazy = RELOCATIONS_NAMED(file, ".plt"),
		.got = elf_section_named(file, ".got").header.sh_addr,
		.got_plt = elf_section_named(file, ".got.plt").header.sh_addr,
	};
	bool ok = index_resolvers(&reader, out) && name_slots(&reader, &reader.lazy) &&
		  name_slots(&reader, &eager);

	for (size_t i = 0; ok && i < ARRAY_SIZE(x86_stub_sections); i++)
		ok = read_x86_stubs(&reader, x86_stub_sections[i], out);
	resolvers_deinit(&reader.resolvers);
	slot_names_deinit(&reader.slots);
	return ok;
}
