#include "decoder/image/symbols/aliases.h"

#include "base/limits.h"
#include "base/string.h"
#include "decoder/image/image_private.h"

static bool build_order(struct image *image)
{
	return (image->symbol_order = symbols_order(image_symbols(image)));
}

struct aliases function_aliases(const struct function *function)
{
	struct image *image = function->image;

	if (function->kind != FUNCTION_SYMBOL)
		return (struct aliases){ 0 };
	image_function_at(image, 0); /* which reads the symbols */
	image_need(image, PART_SYMBOL_ORDER, build_order);

	const struct symbol *all = image_symbols(image)->items;
	const uint32_t *order = image->symbol_order;
	size_t count = image_symbols(image)->count;

	if (!order)
		return (struct aliases){ 0 };
	return (struct aliases){
		all, order + PARTITION_POINT(i, count, all[order[i]].start < function->entry),
		order + count, function->entry
	};
}

const struct symbol *aliases_next(struct aliases *aliases)
{
	while (aliases->next != aliases->end) {
		const struct symbol *symbol = &aliases->symbols[*aliases->next++];

		if (symbol->start != aliases->start)
			break;
		/* Generated code at one address is no alias, but what was there at another time. */
		if (symbol->name && symbol->kind <= SYMBOL_LABEL &&
		    strnlen(symbol->name, LONGEST_SHOWN_NAME) < LONGEST_SHOWN_NAME)
			return symbol;
	}
	return NULL;
}

size_t variant_stem_length(const char *name)
{
	static const char *const variants[] = { "_sse", "_ssse", "_avx", "_evex", "_erms", "_fma" };

	if (!starts_with(name, "__") || !name[2])
		return 0;
	for (const char *at = name + 2; (at = strchr(at + 1, '_'));)
		for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
			if (starts_with(at, variants[i]))
				return (size_t)(at - name) - 2;
	return 0;
}
