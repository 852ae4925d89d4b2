#include "decoder/image/kernel/kallsyms.h"

#include "base/huge_pages.h"
#include "decoder/image/find/files.h"

enum { PAGE = 4096, SHORT_LINE = 32 };

static const struct {
	char letter;
	uint8_t kind, binding;
} symbol_types[] = {
	{ 't', SYMBOL_FUNCTION, BINDING_LOCAL }, { 'T', SYMBOL_FUNCTION, BINDING_GLOBAL },
	{ 'w', SYMBOL_FUNCTION, BINDING_LOCAL }, { 'W', SYMBOL_FUNCTION, BINDING_WEAK },
	{ 'd', SYMBOL_VARIABLE, BINDING_LOCAL }, { 'D', SYMBOL_VARIABLE, BINDING_GLOBAL },
	{ 'b', SYMBOL_VARIABLE, BINDING_LOCAL }, { 'B', SYMBOL_VARIABLE, BINDING_GLOBAL },
	{ 'r', SYMBOL_VARIABLE, BINDING_LOCAL }, { 'R', SYMBOL_VARIABLE, BINDING_GLOBAL },
};

enum line_kind { LINE_SYMBOL, LINE_OF_NO_USE, LINE_BAD };

/* Ends a word of the text in place, once the line has been split. */
static const char *terminate(struct bytes word)
{
	if (!word.size)
		return "";
	((uint8_t *)word.data)[word.size] = 0;
	return (const char *)word.data;
}

/* "ffffffffc0a01000 t name [module]" */
static enum line_kind parse_line(struct bytes line, struct symbol *symbol, const char **module)
{
	struct bytes address = line_take_word(&line), type = line_take_word(&line);
	struct bytes name = line_take_word(&line), owner = line_take_word(&line);

	if (!word_to_hex(address, &symbol->start) || type.size != 1 || !name.size)
		return LINE_BAD;
	if (!symbol->start || name.data[0] == '$')
		return LINE_OF_NO_USE;
	for (size_t i = 0; i < ARRAY_SIZE(symbol_types); i++) {
		if (symbol_types[i].letter != (char)type.data[0])
			continue;
		symbol->kind = symbol_types[i].kind;
		symbol->binding = symbol_types[i].binding;
		symbol->name = terminate(name);
		*module = terminate(owner);
		return LINE_SYMBOL;
	}
	return LINE_OF_NO_USE;
}

/* No symbol has a size, but none reaches much beyond the last that has the same owner. */
static void bound_run(struct symbol *symbols, size_t count)
{
	uint64_t last = 0;

	for (size_t i = 0; i < count; i++)
		last = MAX(last, symbols[i].start);
	for (size_t i = 0; i < count; i++)
		symbols[i].end = add_saturating(last, 2 * PAGE - 1) / PAGE * PAGE;
}

static bool explain_lack(const struct kallsyms *kallsyms, struct error *err)
{
	const struct bad_lines *bad = &kallsyms->bad_lines;

	if (!kallsyms->text.length)
		return error_set(err, ERROR_BAD_INPUT, "is empty");
	if (bad->count)
		return error_set(err, ERROR_BAD_INPUT, "line %zu: expected " KALLSYMS_LINE "; %s",
				 bad->first, bad->advice);
	return error_set(err, ERROR_BAD_INPUT,
			 "has no addresses; kernel.kptr_restrict hides them from all but root");
}

static bool parse(struct kallsyms *kallsyms, struct error *err)
{
	struct text *text = &kallsyms->text;
	struct lines lines =
		lines_over((struct bytes){ (const uint8_t *)text->data, text->length });
	struct bytes line;

	if (!vector_reserve_huge(&kallsyms->symbols, text->length / SHORT_LINE + 1))
		return error_no_memory(err);
	while (lines_next(&lines, &line)) {
		struct symbol symbol = { 0 };
		struct kallsyms_run run = { .first = kallsyms->symbols.count };
		enum line_kind kind = parse_line(line, &symbol, &run.module);

		if (kind == LINE_BAD)
			bad_lines_note(&kallsyms->bad_lines, &lines, line);
		if (kind != LINE_SYMBOL)
			continue;
		if ((!run.first || strcmp(vector_last(&kallsyms->runs)->module, run.module) != 0) &&
		    !vector_push(&kallsyms->runs, run))
			return error_no_memory(err);
		if (!vector_push(&kallsyms->symbols, symbol))
			return error_no_memory(err);
		vector_last(&kallsyms->runs)->count++;
	}
	vector_for_each(run, &kallsyms->runs)
		bound_run(kallsyms->symbols.items + run->first, run->count);
	return kallsyms->symbols.count || explain_lack(kallsyms, err);
}

bool kallsyms_init(struct kallsyms *kallsyms, const struct search_path *search_path,
		   const char *path, struct error *err)
{
	*kallsyms = (struct kallsyms){ 0 };
	if (files_read(search_path, path, &kallsyms->text, err) && parse(kallsyms, err))
		return true;
	kallsyms_deinit(kallsyms);
	return false;
}

void kallsyms_deinit(struct kallsyms *kallsyms)
{
	text_deinit(&kallsyms->text);
	vector_deinit(&kallsyms->symbols);
	vector_deinit(&kallsyms->runs);
}

bool kallsyms_find(const struct kallsyms *kallsyms, const char *name, uint64_t *address)
{
	vector_for_each(symbol, &kallsyms->symbols) {
		if (strcmp(symbol->name, name) == 0) {
			*address = symbol->start;
			return true;
		}
	}
	return false;
}

bool kallsyms_select(const struct kallsyms *kallsyms, const char *module, uint64_t bias,
		     struct symbols *out)
{
	vector_for_each(run, &kallsyms->runs) {
		if (module && strcmp(run->module, module) != 0)
			continue;
		if (!out->items && !vector_reserve_huge(out, run->count))
			return false;
		for (size_t i = 0; i < run->count; i++) {
			struct symbol symbol = kallsyms->symbols.items[run->first + i];

			symbol.end = add_saturating(symbol.start + bias, symbol.end - symbol.start);
			symbol.start += bias;
			if (!vector_push(out, symbol))
				return false;
		}
	}
	return true;
}
