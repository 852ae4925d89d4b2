/*
 * To demangle all names of a large binary takes longer than to decode a short trace. But overloads
 * begin alike when mangled, so only the functions that begin as the wanted one does are demangled.
 */
#include "decoder/image/symbols/label.h"

#include <ctype.h>

#include "base/cleanup.h"
#include "base/string.h"
#include "decoder/image/image_private.h"
#include "decoder/image/symbols/aliases.h"
#include "decoder/image/symbols/name_syntax.h"

enum { SHOWN_HASH_DIGITS = 4 };

/* The functions of an image that have one name. */
struct namesakes {
	const struct function *first;
	bool are_several, are_overloads;
};

DEFINE_STRING_MAP(namesake_map, struct namesakes);
DEFINE_U64_MAP(chain_map, uint32_t);
DEFINE_U64_MAP(known_labels, const char *);

struct label_table {
	/* Functions that are not yet among the namesakes, by prefix_hash(). Indexes count from 1.
	 */
	struct chain_map chains;
	uint32_t *next;
	struct namesake_map namesakes;
	struct known_labels labels;
	VECTOR(const struct function *) named; /* by offset, once one without a symbol needs them */
	bool has_named;
};

void label_table_destroy(struct label_table *table)
{
	if (!table)
		return;
	chain_map_deinit(&table->chains);
	free(table->next);
	namesake_map_deinit(&table->namesakes);
	known_labels_deinit(&table->labels);
	vector_deinit(&table->named);
	free(table);
}

static bool build_table(struct image *image)
{
	return (image->labels = calloc(1, sizeof(*image->labels)));
}

static bool is_mangled(const struct function *function)
{
	return function->linkage_name && starts_with(function->linkage_name, "_Z");
}

/* Of the identifiers that a mangled name begins with, which all its overloads share. */
static uint64_t prefix_hash(const char *name)
{
	const char *at = name + strspn(name, "_Z"), *end = symbol_find_hash(name);
	bool is_nested = *at == 'N';
	uint64_t hash = 0;

	end = end ? end - strlen("17h") : strchr(name, '\0');
	do {
		size_t length = 0;

		at += strspn(at, "NKVROLSt");
		while (at < end && isdigit((unsigned char)*at))
			length = length * 10 + (size_t)(*at++ - '0');
		if (!length || at > end || length > (size_t)(end - at))
			break;
		hash = hash_combine(hash, hash_bytes(at, length));
		at += length;
	} while (is_nested);
	return hash;
}

static bool chain_functions(struct label_table *table, const struct function *all, size_t count)
{
	if (!(table->next = calloc(count, sizeof(*table->next))))
		return false;
	for (uint32_t i = 0; i < count; i++) {
		if (!is_mangled(&all[i]) || all[i].start != all[i].entry)
			continue;

		uint32_t *first =
			chain_map_insert(&table->chains, prefix_hash(all[i].linkage_name));

		if (!first)
			return false;
		table->next[i] = *first;
		*first = i + 1;
	}
	return true;
}

static bool have_same_parameters(const struct function *a, const struct function *b)
{
	AUTO_FREE char *of_a = symbol_parameters(a->linkage_name);
	AUTO_FREE char *of_b = symbol_parameters(b->linkage_name);

	return string_equal(of_a ?: "", of_b ?: "");
}

static bool add_namesake(struct label_table *table, const struct function *function)
{
	struct namesakes *known =
		namesake_map_insert(&table->namesakes, function_name_when(function, false));

	if (!known)
		return false;
	if (known->first) {
		known->are_several = true;
		known->are_overloads =
			known->are_overloads || !have_same_parameters(known->first, function);
	}
	known->first = function;
	return true;
}

static bool find_namesakes(struct label_table *table, const struct function *function,
			   struct namesakes *found)
{
	size_t count;
	const struct function *all = image_functions(function->image, &count);

	if (!table->next && !chain_functions(table, all, count))
		return false;
	for (uint32_t *first = chain_map_find(&table->chains, prefix_hash(function->linkage_name));
	     first && *first; *first = table->next[*first - 1])
		if (!add_namesake(table, &all[*first - 1]))
			return false;

	const struct namesakes *known =
		namesake_map_find(&table->namesakes, function_name_when(function, false));

	*found = known ? *known : (struct namesakes){ 0 };
	/* An inlined function is not among them. */
	if (known && !found->are_overloads && known->first != function)
		found->are_overloads = !have_same_parameters(known->first, function);
	return true;
}

static void add_mangled(struct text *label, const struct function *function)
{
	AUTO_FREE char *name = symbol_demangle(function->linkage_name);
	AUTO_FREE char *parameters = NULL;
	const char *hash = symbol_find_hash(function->linkage_name);
	struct namesakes namesakes = { 0 };

	label->failed |= !find_namesakes(function->image->labels, function, &namesakes);
	if (!name) {
		text_add(label, function_name_when(function, false));
		return;
	}
	name_add_tidied(label, name);
	if (namesakes.are_overloads && (parameters = symbol_parameters(function->linkage_name)))
		name_add_tidied(label, parameters);
	if (function->kind == FUNCTION_PLT)
		text_add(label, "@plt");
	else if (namesakes.are_several && hash)
		text_printf(label, "#%.*s", SHOWN_HASH_DIGITS, hash);
	if (namesakes.are_several && !hash)
		text_add(label, function_clone_suffix(function));
	else
		text_add(label, function_part_suffix(function) ?: "");
}

/* Whether people are likelier to know `a` than `b`, as "free" than "cfree" or "__libc_free". */
static bool is_plainer(const struct symbol *a, const struct symbol *b)
{
	return (COMPARE(starts_with(a->name, INTERNAL_PREFIX), starts_with(b->name, INTERNAL_PREFIX)) ?:
		COMPARE(strspn(a->name, "_"), strspn(b->name, "_")) ?:
		COMPARE(b->binding == BINDING_GLOBAL, a->binding == BINDING_GLOBAL) ?:
		COMPARE(strcspn(a->name, "@"), strcspn(b->name, "@")) ?:
		strcmp(a->name, b->name)) < 0;
}

static void add_plainest_alias(struct text *label, const struct function *function)
{
	struct aliases aliases = function_aliases(function);
	const struct symbol *best = NULL;

	for (const struct symbol *alias; (alias = aliases_next(&aliases));)
		if (alias->kind != SYMBOL_LABEL && !starts_with(alias->name, "_Z") &&
		    !starts_with(alias->name, "_R") && (!best || is_plainer(alias, best)))
			best = alias;

	const char *name = best ? without_internal_prefix(best->name) : "";

	if (strcspn(name, "@"))
		text_add_bytes(label, name, strcspn(name, "@"));
	else
		text_add(label, function_name_when(function, false));
}

static void add_name(struct text *label, const struct function *function)
{
	const char *name = function_name_when(function, false);

	if (is_mangled(function))
		add_mangled(label, function);
	else if (image_kind(function->image) == IMAGE_ELF && name == function->linkage_name &&
		 !variant_stem_length(name))
		add_plainest_alias(label, function);
	else
		text_add(label, name);
}

static bool list_named(struct label_table *table, struct image *image)
{
	size_t count;
	const struct function *all = image_functions(image, &count);

	for (size_t i = 0; !table->has_named && i < count; i++)
		if (all[i].kind == FUNCTION_SYMBOL && !vector_push(&table->named, &all[i]))
			return false;
	return table->has_named = true;
}

static void add_neighbour(struct text *label, const struct function *function)
{
	struct label_table *table = function->image->labels;

	label->failed |= !list_named(table, function->image);

	size_t before = PARTITION_POINT(i, table->named.count,
					table->named.items[i]->start < function->start);

	if (!before)
		return;
	text_add(label, " (after ");
	add_name(label, table->named.items[before - 1]);
	text_add_char(label, ')');
}

/* NULL if memory ran out. */
static const char *make_label(const struct function *function, bool is_uncertain)
{
	AUTO(text_deinit) struct text text = { 0 };
	struct image *image = function->image;
	const char *label = function_name_when(function, is_uncertain);

	add_name(&text, function);
	if (function->kind == FUNCTION_UNNAMED)
		add_neighbour(&text, function);
	else if (is_uncertain)
		text_add(&text, UNCERTAIN_MARK);
	if (!string_equal(text_string(&text), label)) {
		pthread_mutex_lock(&image->lock);
		label = arena_strdup(&image->strings, text_string(&text));
		pthread_mutex_unlock(&image->lock);
	}
	return text.failed ? NULL : label;
}

const char *function_label_when(const struct function *function, bool is_uncertain)
{
	if (function->kind == FUNCTION_UNKNOWN)
		return "[unknown]";

	struct image *image = function->image;

	image_need(image, PART_LABELS, build_table);
	pthread_mutex_lock(&image->label_lock);

	int outer = shortage_watch();
	const char **known = image->labels ? known_labels_insert(&image->labels->labels,
								 (uintptr_t)function + is_uncertain)
					   : NULL;

	if (known && !*known)
		*known = make_label(function, is_uncertain);

	const char *label = known ? *known : NULL;

	if (!label)
		errno = ENOMEM;
	image->is_suspect[PART_LABELS] |= shortage_end_watch(image_shortage(image), outer);
	pthread_mutex_unlock(&image->label_lock);
	return label ?: "[unknown]";
}

const char *function_label(const struct function *function)
{
	return function ? function_label_when(function, function->is_uncertain) : "[unknown]";
}
