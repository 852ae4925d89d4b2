#include <inttypes.h>

#include "base/cleanup.h"
#include "base/huge_pages.h"
#include "base/limits.h"
#include "decoder/image/image_private.h"
#include "decoder/image/symbols/go_table.h"
#include "decoder/image/symbols/suffix.h"

/* The file whose symbol table is the fullest. */
static const struct elf_file *symbol_file(const struct contents *contents)
{
	return elf_section_of_type(&contents->debug, SHT_SYMTAB).handle ? &contents->debug
									: &contents->elf;
}

static size_t section_size(const struct elf_file *file, const char *name)
{
	struct elf_section section = elf_section_named(file, name);

	return elf_section_cursor(file, &section).left;
}

/* An estimate, to spare the list from growing. .eh_frame_hdr has 8 bytes for each range. */
static size_t expected_symbols(const struct contents *contents)
{
	size_t tables = section_size(symbol_file(contents), ".symtab") +
			section_size(&contents->elf, ".dynsym");

	return tables / sizeof(Elf64_Sym) + section_size(&contents->elf, ".eh_frame_hdr") / 8;
}

static bool read_elf_symbols(struct image *image)
{
	const struct contents *contents = &image->contents;
	const struct elf_file *file = &contents->elf;
	struct symbols *out = &image->symbols;
	size_t expected = expected_symbols(contents);

	if (!vector_reserve_huge(out, expected) ||
	    !elf_read_symbols(symbol_file(contents), SHT_SYMTAB, contents->placement, out))
		return false;
	if (!out->count) {
		/* MiniDebugInfo holds what the dynamic symbols lack. */
		if (elf_file_init_embedded(&image->embedded, file) &&
		    !elf_read_symbols(&image->embedded, SHT_SYMTAB, contents->placement, out))
			return false;
		if (!elf_read_symbols(file, SHT_DYNSYM, contents->placement, out))
			return false;
	}
	return !contents->placement.file ||
	       (go_read_symbols(file, out) && elf_read_plt(file, &image->strings, out) &&
		elf_read_frame_ranges(file, out));
}

static bool build_functions(struct image *image)
{
	bool ok =
		image->contents.listed.count || !image->contents.elf.elf || read_elf_symbols(image);

	return function_table_init(&image->functions, image, image_symbols(image), TABLE_OF_CODE) &&
	       ok;
}

const struct function *image_function_at(struct image *image, uint64_t offset)
{
	image_need(image, PART_FUNCTIONS, build_functions);

	const struct function *function = function_table_find(&image->functions, offset);

	return function ? function : &image->everything;
}

const struct function *image_functions(struct image *image, size_t *count)
{
	const struct function *first = image_function_at(image, 0);

	*count = MAX(image->functions.functions.count, 1);
	return first;
}

static bool can_be_contradicted(struct image *image)
{
	const struct image_origin *origin = &image->contents.origin;

	return image_kind(image) == IMAGE_ELF && image_is_unverified(image) &&
	       !origin->is_very_file && !origin->mismatch && !image_shortage(image)->error_number;
}

void image_set_contradicted(struct image *image, bool is_contradicted)
{
	struct image_origin *origin = &image->contents.origin;

	if (is_contradicted ? !can_be_contradicted(image) : origin->mismatch != MISMATCH_TRACE)
		return;
	origin->mismatch = is_contradicted ? MISMATCH_TRACE : MISMATCH_NONE;
	vector_for_each(function, &image->functions.functions)
		function->is_uncertain = is_contradicted && function->linkage_name;
}

static bool build_names(struct image *image)
{
	vector_for_each(symbol, image_symbols(image)) {
		/* Any number of symbols can share one endless name. */
		if (!symbol->name || symbol->kind == SYMBOL_VARIABLE ||
		    symbol->kind == SYMBOL_PLT ||
		    strnlen(symbol->name, LONGEST_SHOWN_NAME + 1) > LONGEST_SHOWN_NAME)
			continue;

		const struct symbol **known = symbol_names_insert(&image->names, symbol->name);

		if (!known)
			return false;
		if (!*known ||
		    ((*known)->binding != BINDING_GLOBAL && symbol->binding == BINDING_GLOBAL))
			*known = symbol;
	}
	return true;
}

const struct function *image_find_function(struct image *image, const char *name)
{
	image_need(image, PART_FUNCTIONS, build_functions);
	image_need(image, PART_NAMES, build_names);

	const struct symbol **found = symbol_names_find(&image->names, name);
	const struct function *function = found ? image_function_at(image, (*found)->start) : NULL;

	return function && function->kind == FUNCTION_SYMBOL ? function : NULL;
}

static bool build_variables(struct image *image)
{
	return function_table_init(&image->variables, image, image_symbols(image),
				   TABLE_OF_VARIABLES);
}

const struct function *image_variable_at(struct image *image, uint64_t offset)
{
	image_need(image, PART_FUNCTIONS, build_functions);
	image_need(image, PART_VARIABLES, build_variables);

	const struct function *variable = function_table_find(&image->variables, offset);

	return variable && variable->kind == FUNCTION_SYMBOL ? variable : NULL;
}

static bool add_perf_elf_symbols(struct image *image, struct symbols *batch)
{
	static const uint32_t tables[] = { SHT_SYMTAB, SHT_DYNSYM };
	const struct contents *contents = &image->contents;
	struct perf_table *table = &image->perf_symbols;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		if (!elf_read_symbols(symbol_file(contents), tables[i], contents->placement,
				      batch) ||
		    (tables[i] == SHT_SYMTAB && !go_read_symbols(&contents->elf, batch)) ||
		    !perf_table_add(table, image, batch))
			return false;
		if (batch->count)
			perf_table_settle(table);
		batch->count = 0;
	}
	return !table->tree.root ||
	       (elf_assume_plt(&contents->elf, batch) && perf_table_add(table, image, batch));
}

static bool build_perf_symbols(struct image *image)
{
	struct symbols batch = { 0 };
	bool ok = image->spec.kind == IMAGE_ANONYMOUS
			  ? perf_table_add(&image->perf_symbols, image, &image->contents.listed)
			  : add_perf_elf_symbols(image, &batch);

	vector_deinit(&batch);
	return ok;
}

static struct perf_answer find_perf_symbol(struct image *image, uint64_t offset)
{
	/* Other lists of symbols do not overlap, so there is one answer. */
	if (image_contents(image)->listed.count && image->spec.kind != IMAGE_ANONYMOUS) {
		const struct function *function = image_function_at(image, offset);

		if (function->kind != FUNCTION_SYMBOL)
			function = image_variable_at(image, offset);
		return (struct perf_answer){ function, offset, offset };
	}
	image_need(image, PART_PERF_SYMBOLS, build_perf_symbols);
	return perf_table_find(&image->perf_symbols, offset);
}

const struct function *image_perf_symbol_at(struct image *image, uint64_t offset)
{
	return find_perf_symbol(image, offset).function;
}

const struct function *image_recall_perf_symbol(struct image *image, uint64_t offset,
						struct perf_symbol_memo *memo)
{
	enum { BYTES_PER_ENTRY = 512 };
	__auto_type entry = &memo->entries[offset / BYTES_PER_ENTRY % ARRAY_SIZE(memo->entries)];

	if (entry->image != image || offset < entry->answer.first || offset > entry->answer.last) {
		entry->image = image;
		entry->answer = find_perf_symbol(image, offset);
	}
	return entry->answer.function;
}

/* In generated code and in Go, "main.cold" is a name like any other. Parts are local. */
static bool can_have_suffix(const struct function *function)
{
	struct image *image = function->image;

	return image_kind(image) != IMAGE_ANONYMOUS && image_kind(image) != IMAGE_JITDUMP &&
	       !(function->is_global && image_find_function(image, "runtime.main"));
}

const char *function_clone_suffix(const struct function *function)
{
	const char *name = function->kind == FUNCTION_SYMBOL ? function->linkage_name : "";
	const char *suffix = name + suffix_stem_length(name);

	return *suffix && can_have_suffix(function) ? suffix : "";
}

const char *function_part_suffix(const struct function *function)
{
	const char *suffix =
		function->kind == FUNCTION_SYMBOL ? suffix_find_part(function->linkage_name) : NULL;

	return suffix && can_have_suffix(function) ? suffix : NULL;
}

/* What demangling drops, but a reader needs to tell two functions apart. */
static const char *suffix_of(const struct function *function)
{
	const char *part = function->is_perfs ? NULL : function_part_suffix(function);

	if (function->kind == FUNCTION_PLT)
		return strcmp(function->linkage_name, PLT_HEADER_NAME) == 0 ? "" : "@plt";
	return part ? part : "";
}

static bool has_linkage_name(const struct function *function)
{
	return function->kind == FUNCTION_SYMBOL || function->kind == FUNCTION_INLINED;
}

/* NULL if memory ran out. */
static const char *make_name(const struct function *function, bool is_uncertain)
{
	const char *name = function->linkage_name;
	AUTO_FREE char *plain = name ? symbol_demangle(name) : NULL;
	const char *mark = is_uncertain ? UNCERTAIN_MARK : "";
	struct image *image = function->image;

	if (has_linkage_name(function) && !plain && !*mark)
		return name;

	/* This may take the lock itself. */
	const char *suffix = plain || function->kind == FUNCTION_PLT ? suffix_of(function) : "";

	pthread_mutex_lock(&image->lock);
	if (function->kind == FUNCTION_UNNAMED)
		name = arena_printf(&image->strings, "0x%" PRIx64, function->entry);
	else
		name = arena_printf(&image->strings, "%s%s%s", plain ? plain : name, suffix, mark);
	pthread_mutex_unlock(&image->lock);
	return name;
}

const char *function_name_when(const struct function *function, bool is_uncertain)
{
	/* The name is a cache in a function that is otherwise constant. */
	_Atomic(const char *) *cache = &((struct function *)function)->names[is_uncertain];
	const char *known = atomic_load_explicit(cache, memory_order_acquire);

	if (known)
		return known;
	if (function->kind == FUNCTION_UNKNOWN)
		return "[unknown]";

	int outer = shortage_watch();
	const char *name = make_name(function, is_uncertain);

	if (shortage_end_watch(image_shortage(function->image), outer) || !name)
		return "[unknown]";
	return atomic_compare_exchange_strong(cache, &known, name) ? name : known;
}

const char *function_name(const struct function *function)
{
	return function_name_when(function, function->is_uncertain);
}

const char *function_linkage_name(const struct function *function)
{
	return has_linkage_name(function) ? function->linkage_name : function_name(function);
}
