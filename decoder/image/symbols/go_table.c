/* The layouts are those of pcHeader, moduledata and _func in Go's package runtime. */
#include "decoder/image/symbols/go_table.h"

#include "base/cleanup.h"
#include "base/leb128.h"

#define GO_1_16 0xfffffffa
#define GO_1_18 0xfffffff0
#define GO_1_20 0xfffffff1

enum {
	/* The module's words: the header, the names that follow it, and where its code begins. */
	MODULE_HEADER = 0,
	MODULE_NAMES = 1,
	MODULE_TEXT = 22,
	LONGEST_HEADER = 256,
};

struct go_function {
	uint64_t start, end; /* offsets */
	const char *name;
	uint32_t file_program, line_program, unit;
};

static size_t word_size(const struct go_table *table)
{
	return elf_file_is_64_bit(table->file) ? 8 : 4;
}

static struct cursor cursor_at(const struct go_table *table, uint64_t address)
{
	return elf_cursor(table->file, elf_bytes_at_address(table->file, address));
}

static struct cursor skipping(struct cursor c, uint64_t size)
{
	cursor_skip(&c, size);
	return c;
}

/* Where a position-independent file has a pointer, lld and mold may leave zeros. */
static bool read_relocations(struct go_table *table)
{
	struct elf_section section = elf_section_named(table->file, ".rela.dyn");
	struct cursor c = elf_section_cursor(table->file, &section);

	while (cursor_left(&c)) {
		uint64_t *value = relocation_map_insert(&table->relocations,
							cursor_word(&c, word_size(table)));

		if (!value)
			return false;
		cursor_word(&c, word_size(table)); /* the type */
		*value = cursor_word(&c, word_size(table));
	}
	return true;
}

/* Word number `index` from `address`. */
static uint64_t pointer_at(const struct go_table *table, uint64_t address, uint64_t index)
{
	address += index * word_size(table);

	const uint64_t *relocated = relocation_map_find(&table->relocations, address);
	struct cursor c = cursor_at(table, address);

	return relocated ? *relocated : cursor_word(&c, word_size(table));
}

static size_t field_size(const struct go_table *table)
{
	return table->has_addresses ? word_size(table) : 4;
}

/* Cuts off what follows the last string, so that no string needs measuring. */
static void keep_whole_strings(struct cursor *c)
{
	const uint8_t *last = cursor_left(c) ? memrchr(c->at, 0, cursor_left(c)) : NULL;

	*c = cursor_split(c, last ? (size_t)(last - c->at) + 1 : 0);
}

/* False unless there is a module at this address. */
static bool read_module(struct go_table *table, uint64_t module)
{
	uint64_t header = pointer_at(table, module, MODULE_HEADER);
	uint64_t names = pointer_at(table, module, MODULE_NAMES) - header;

	if (!names || names > LONGEST_HEADER)
		return false;

	struct cursor whole = cursor_at(table, header), c = whole;
	uint32_t magic = cursor_u32(&c);

	if ((magic != GO_1_16 && magic != GO_1_18 && magic != GO_1_20) || cursor_u16(&c))
		return false;
	table->has_addresses = magic == GO_1_16;
	table->instruction_unit = cursor_u8(&c);
	cursor_skip(&c, 1); /* the size of a word */

	uint64_t count = cursor_word(&c, word_size(table));

	/* The number of files, and `text`, which Go 1.26 no longer fills in. */
	cursor_skip(&c, (table->has_addresses ? 1 : 2) * word_size(table));
	if (cursor_word(&c, word_size(table)) != names)
		return false;
	table->names = skipping(whole, names);
	table->units = skipping(whole, cursor_word(&c, word_size(table)));
	table->files = skipping(whole, cursor_word(&c, word_size(table)));
	table->programs = skipping(whole, cursor_word(&c, word_size(table)));

	uint64_t functions = cursor_word(&c, word_size(table));

	table->functions = skipping(whole, functions);
	table->functions_address = header + functions;
	table->text = pointer_at(table, module, MODULE_TEXT);
	/* Two fields for each function, and one more for the end of the last. */
	if (count >= cursor_left(&table->functions) / (2 * field_size(table)))
		return false;
	table->count = count;
	keep_whole_strings(&table->names);
	keep_whole_strings(&table->files);
	return true;
}

/*
 * An external linker may merge the table into another section, and puts C code before Go's. The
 * module says where both are. It has had a section to itself since Go 1.26.
 */
bool go_table_init(struct go_table *table, const struct elf_file *file)
{
	struct elf_section section = elf_section_named(file, ".go.module");

	*table = (struct go_table){ file };
	if (!section.handle)
		section = elf_section_named(file, ".noptrdata");
	if (section.handle && !read_relocations(table))
		return false;
	for (size_t at = 0, size = elf_section_cursor(file, &section).left;
	     at < size && !read_module(table, section.header.sh_addr + at);)
		at += word_size(table);
	return true;
}

void go_table_deinit(struct go_table *table)
{
	relocation_map_deinit(&table->relocations);
}

/* Where function `index` begins, and so where the one before it ends. */
static uint64_t address_of(const struct go_table *table, size_t index)
{
	if (table->has_addresses)
		return pointer_at(table, table->functions_address, 2 * index);

	struct cursor c = skipping(table->functions, 2 * index * field_size(table));

	return table->text + cursor_u32(&c);
}

static const char *string_at(struct cursor strings, uint32_t offset)
{
	cursor_skip(&strings, offset);
	return cursor_left(&strings) ? (const char *)strings.at : "";
}

static bool read_function(const struct go_table *table, size_t index, struct go_function *function)
{
	uint64_t start = address_of(table, index), end = address_of(table, index + 1);
	struct cursor c = skipping(table->functions, (2 * index + 1) * field_size(table));

	c = skipping(table->functions, cursor_word(&c, field_size(table)));
	cursor_skip(&c, field_size(table)); /* its start again */
	function->name = string_at(table->names, cursor_u32(&c));
	cursor_skip(&c, 12); /* about arguments, deferred calls and the stack pointer */
	function->file_program = cursor_u32(&c);
	function->line_program = cursor_u32(&c);
	cursor_skip(&c, 4); /* how many other programs it has */
	function->unit = cursor_u32(&c);
	if (cursor_overran(&c) || !*function->name || start >= end ||
	    end - start > elf_bytes_at_address(table->file, start).size ||
	    !elf_address_to_offset(table->file, start, &function->start))
		return false;
	function->end = function->start + (end - start);
	return true;
}

static bool has_go_symbols(const struct symbols *symbols)
{
	vector_for_each(symbol, symbols)
		if (symbol->name && strcmp(symbol->name, "runtime.main") == 0)
			return true;
	return false;
}

bool go_read_symbols(const struct elf_file *file, struct symbols *out)
{
	AUTO(go_table_deinit) struct go_table table = { 0 };
	struct go_function function;

	if (!elf_section_named(file, ".noptrdata").handle || has_go_symbols(out))
		return true;
	if (!go_table_init(&table, file) || !vector_reserve(out, table.count))
		return false;
	for (size_t i = 0; i < table.count; i++)
		if (read_function(&table, i, &function))
			out->items[out->count++] =
				(struct symbol){ function.start,  function.end,	  function.name,
						 SYMBOL_FUNCTION, BINDING_GLOBAL, true };
	return true;
}

/* Gives a value to each stretch of a function, as pairs of a change of value and a length. */
struct program {
	struct cursor c;
	uint32_t value;
	uint64_t end; /* of the stretch that has it */
};

static struct program program_at(const struct go_table *table, uint32_t offset, uint64_t start)
{
	return (struct program){ skipping(table->programs, offset ? offset : UINT64_MAX),
				 UINT32_MAX, start };
}

/* Runs on to the stretch that holds `offset`. False if the program ends before. */
static bool run_to(const struct go_table *table, struct program *program, uint64_t offset)
{
	while (program->end <= offset) {
		uint32_t change = (uint32_t)cursor_uleb128(&program->c);
		uint64_t length = (uint32_t)cursor_uleb128(&program->c);

		length *= table->instruction_unit;
		/*
		 * Only the first pair, from -1, could have no change, and no file or line is -1.
		 * Only the last can have no length.
		 */
		if (!change || !length || cursor_overran(&program->c))
			return false;
		program->value += change & 1 ? ~(change >> 1) : change >> 1;
		program->end += length;
	}
	return true;
}

static bool add_rows(const struct go_table *table, const struct go_function *function,
		     struct source_rows *out)
{
	uint64_t at = function->start;
	struct program file = program_at(table, function->file_program, at);
	struct program line = program_at(table, function->line_program, at);

	while (at < function->end && run_to(table, &file, at) && run_to(table, &line, at)) {
		struct cursor c =
			skipping(table->units, 4 * ((uint64_t)function->unit + file.value));
		struct source_row row = { at, MIN(file.end, line.end),
					  string_at(table->files, cursor_u32(&c)), line.value,
					  true };

		at = row.end = MIN(row.end, function->end);
		if (!cursor_overran(&c) && *row.file && !vector_push(out, row))
			return false;
	}
	return true;
}

bool go_table_add_rows(const struct go_table *table, struct source_rows *out)
{
	struct go_function function;
	uint64_t done = 0;

	for (size_t i = 0; i < table->count; i++) {
		if (!read_function(table, i, &function) || function.start < done)
			continue;
		if (!add_rows(table, &function, out))
			return false;
		done = function.end;
	}
	return true;
}
