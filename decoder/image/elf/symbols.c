#include "decoder/image/elf/symbols.h"

#include "base/cleanup.h"

/* What a symbol needs to know of its section. */
struct home {
	uint64_t base; /* to add to its value */
	uint64_t end;
	bool is_loaded, is_code, takes_labels;
};

struct elf_symbol_table elf_symbol_table_of(const struct elf_file *file,
					    const struct elf_section *section)
{
	struct elf_symbol_table table = { 0 };

	if (section->header.sh_type != SHT_SYMTAB && section->header.sh_type != SHT_DYNSYM)
		return table;

	struct elf_section strings = elf_section_at(file, section->header.sh_link);
	struct cursor c = elf_section_cursor(file, &strings);

	table.strings = cursor_bytes(&c, cursor_left(&c));
	while (table.strings.size && table.strings.data[table.strings.size - 1])
		table.strings.size--;
	table.entries = elf_getdata(section->handle, NULL);
	if (table.entries)
		table.count =
			table.entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
	return table;
}

const char *elf_symbol_at(const struct elf_symbol_table *table, size_t index, GElf_Sym *entry)
{
	if (index >= table->count || !gelf_getsym(table->entries, (int)index, entry) ||
	    entry->st_name >= table->strings.size)
		*entry = (GElf_Sym){ 0 };
	return entry->st_name ? (const char *)table->strings.data + entry->st_name : "";
}

/* The kernel puts a module's code first, section by section, but for what it frees after init. */
static void place_in_module(const struct elf_section *section, uint64_t *used, struct home *home)
{
	uint64_t alignment = MAX(section->header.sh_addralign, 1);

	home->is_loaded &= home->is_code && strncmp(section->name, ".init", 5) != 0;
	if (!home->is_loaded)
		return;
	home->base = (*used + alignment - 1) / alignment * alignment;
	home->end = *used = home->base + section->header.sh_size;
}

static struct home *read_homes(const struct elf_file *file, size_t count)
{
	struct home *homes = calloc(count + 1, sizeof(*homes));
	uint64_t module_size = 0;

	for (size_t i = 1; homes && i < count; i++) {
		struct elf_section section = elf_section_at(file, i);

		homes[i] = (struct home){
			.end = section.header.sh_addr + section.header.sh_size,
			.is_loaded = section.header.sh_flags & SHF_ALLOC,
			.is_code = section.header.sh_flags & SHF_EXECINSTR,
			.takes_labels =
				strstr(section.name, "text") || strstr(section.name, "data"),
		};
		if (file->header.e_type == ET_REL)
			place_in_module(&section, &module_size, &homes[i]);
	}
	return homes;
}

/* Arm and RISC-V mark where code and data begin with "$x", "$d" and the like. */
static bool is_mapping_symbol(const struct elf_file *file, const char *name)
{
	unsigned machine = file->header.e_machine;

	return (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV) && *name == '$';
}

/* False for the kinds of symbol that perf leaves out. */
static bool classify(const GElf_Sym *entry, const struct home *home, struct symbol *symbol)
{
	unsigned visibility = GELF_ST_VISIBILITY(entry->st_other);
	unsigned binding = GELF_ST_BIND(entry->st_info);

	symbol->binding = binding == STB_GLOBAL ? BINDING_GLOBAL
			  : binding == STB_WEAK ? BINDING_WEAK
						: BINDING_LOCAL;
	switch (GELF_ST_TYPE(entry->st_info)) {
	case STT_FUNC:
		symbol->kind = SYMBOL_FUNCTION;
		return true;
	case STT_GNU_IFUNC:
		symbol->kind = SYMBOL_RESOLVER;
		return true;
	case STT_OBJECT:
		symbol->kind = home->is_code ? SYMBOL_FUNCTION : SYMBOL_VARIABLE;
		return true;
	case STT_NOTYPE:
		symbol->kind = home->is_code ? SYMBOL_LABEL : SYMBOL_VARIABLE;
		return home->takes_labels && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
	default:
		return false;
	}
}

static bool place(const GElf_Sym *entry, const struct home *home, struct placement placement,
		  struct symbol *symbol)
{
	uint64_t address = home->base + entry->st_value;
	uint64_t room = home->end - MIN(address, home->end);

	if (!placement_to_offset(placement, address, &symbol->start)) {
		/* A label such as _end lies just past its segment. */
		if (!placement_to_offset(placement, address - 1, &symbol->start))
			return false;
		symbol->start++;
	}
	symbol->has_size = entry->st_size;
	symbol->end = add_saturating(symbol->start, entry->st_size ? entry->st_size : room);
	return true;
}

bool elf_read_symbols(const struct elf_file *file, uint32_t type, struct placement placement,
		      struct symbols *out)
{
	struct elf_section section = elf_section_of_type(file, type);
	struct elf_symbol_table table = elf_symbol_table_of(file, &section);
	size_t home_count = MIN(elf_section_count(file), SHN_LORESERVE);
	AUTO_FREE struct home *homes = read_homes(file, home_count);

	if (!homes || !vector_reserve(out, table.count))
		return false;
	for (size_t i = 0; i < table.count; i++) {
		GElf_Sym entry;
		struct symbol symbol = { .name = elf_symbol_at(&table, i, &entry) };
		const struct home *home = &homes[entry.st_shndx < home_count ? entry.st_shndx : 0];

		if (!entry.st_name || !home->is_loaded || is_mapping_symbol(file, symbol.name) ||
		    !classify(&entry, home, &symbol))
			continue;
		if (file->header.e_machine == EM_ARM && symbol.kind == SYMBOL_FUNCTION)
			entry.st_value &= ~BIT(0); /* marks Thumb code */
		if (place(&entry, home, placement, &symbol))
			out->items[out->count++] = symbol;
	}
	return true;
}

bool elf_find_symbol(const struct elf_file *file, const char *name, uint64_t *address)
{
	struct elf_section section = elf_section_of_type(file, SHT_SYMTAB);
	struct elf_symbol_table table = elf_symbol_table_of(file, &section);

	for (size_t i = 0; i < table.count; i++) {
		GElf_Sym entry;

		if (strcmp(elf_symbol_at(&table, i, &entry), name) == 0 &&
		    entry.st_shndx != SHN_UNDEF) {
			*address = entry.st_value;
			return true;
		}
	}
	return false;
}
