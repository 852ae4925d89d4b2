#include "decoder/samples/name_matcher.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/cleanup.h"
#include "base/string.h"
#include "decoder/image/shortage.h"
#include "decoder/image/symbols/aliases.h"
#include "decoder/image/symbols/name_syntax.h"
#include "decoder/image/symbols/suffix.h"

enum { KEPT_VERDICTS = 1 << 16, MOST_NEEDLES = 32 };

struct wanted_name {
	struct name_pattern pattern;
	const char *needle;	  /* a linkage name that lacks it need not be demangled */
	struct wanted_name *next; /* with the same key, or the next glob */
	bool is_exact_somewhere;
	atomic_bool has_selected;
};

DEFINE_STRING_MAP(wanted_map, struct wanted_name *);
DEFINE_U64_MAP(image_set, bool);

struct name_matcher {
	struct searched_binaries binaries;
	const struct function *meant;
	struct arena storage;
	struct wanted_name *names, *globs;
	size_t count;
	struct wanted_map by_text, by_key;

	pthread_mutex_t lock; /* of the next, and of `is_exact_somewhere` until that is set */
	bool has_searched;
	/* The address of a function, plus one if it is selected. */
	_Atomic uintptr_t verdicts[KEPT_VERDICTS];
};

/* The longest word of the key, unless a mangled name may have a code in its place. */
static const char *needle_of(const char *key, struct arena *arena)
{
	static const char coded[] = "std allocator basic_string basic_istream basic_ostream "
				    "basic_iostream operator lambda closure anonymous namespace";
	const char *end = strchr(key, '\0'), *longest = key;
	size_t length = 0;

	for (const char *at = key, *next; at < end; at = next) {
		next = name_skip_token(at, end);
		if ((*at & 0x80) || starts_with(at, "operator") ||
		    !(is_identifier_char(*at) || strchr("*?~", *at)))
			return "";
		if (is_identifier_char(*at) && (size_t)(next - at) > length)
			longest = at, length = (size_t)(next - at);
	}
	return memmem(coded, sizeof(coded), longest, length)
		       ? ""
		       : arena_strndup(arena, longest, length);
}

static bool add_wanted(struct name_matcher *matcher, struct wanted_name *wanted, const char *text)
{
	struct wanted_name **same = wanted_map_insert(&matcher->by_text, text), **first;

	if (!same || !name_pattern_init(&wanted->pattern, text, &matcher->storage))
		return false;
	*same = wanted;
	first = wanted->pattern.glob
			? &matcher->globs
			: wanted_map_insert(&matcher->by_key, wanted->pattern.parts.key);
	if (!first)
		return false;
	wanted->next = *first;
	*first = wanted;
	return (wanted->needle = needle_of(wanted->pattern.parts.key, &matcher->storage));
}

struct name_matcher *name_matcher_create(const struct name_set *names,
					 struct searched_binaries binaries)
{
	struct name_matcher *matcher = calloc(1, sizeof(*matcher));

	if (!matcher)
		return NULL;
	matcher->binaries = binaries;
	matcher->meant = names->meant;
	matcher->count = names->names.entries.count;
	matcher->names =
		arena_alloc(&matcher->storage, matcher->count + 1, sizeof(*matcher->names));
	pthread_mutex_init(&matcher->lock, NULL);

	bool ok = matcher->names;

	for (size_t i = 0; ok && i < matcher->count; i++)
		ok = add_wanted(matcher, &matcher->names[i], names->names.entries.items[i].key);
	if (ok)
		return matcher;
	name_matcher_destroy(matcher);
	return NULL;
}

void name_matcher_destroy(struct name_matcher *matcher)
{
	if (!matcher)
		return;
	pthread_mutex_destroy(&matcher->lock);
	wanted_map_deinit(&matcher->by_text);
	wanted_map_deinit(&matcher->by_key);
	arena_deinit(&matcher->storage);
	free(matcher);
}

/* All the names that fit one function. */
struct fitting {
	struct name_matcher *matcher;
	VECTOR(struct fit {
		struct wanted_name *wanted;
		enum name_fit fit;
	}) fits;
	struct arena scratch;
	bool failed;
};

static void fitting_deinit(struct fitting *fitting)
{
	vector_deinit(&fitting->fits);
	arena_deinit(&fitting->scratch);
}

static const char *prefix_of(struct fitting *fitting, const char *string, size_t length)
{
	const char *prefix = arena_strndup(&fitting->scratch, string, length);

	fitting->failed |= !prefix;
	return prefix ?: "";
}

static void try_text(struct fitting *fitting, const char *text)
{
	struct wanted_name **same = wanted_map_find(&fitting->matcher->by_text, text);

	fitting->failed |= same && !vector_push(&fitting->fits, (struct fit){ *same, FIT_EXACT });
}

static void try_patterns(struct fitting *fitting, struct wanted_name *first,
			 const struct name_parts *name)
{
	for (struct wanted_name *wanted = first; wanted; wanted = wanted->next) {
		struct fit fit = { wanted };

		fitting->failed |=
			!name_pattern_fit(&wanted->pattern, name, &fitting->scratch, &fit.fit) ||
			(fit.fit && !vector_push(&fitting->fits, fit));
	}
}

static void try_name(struct fitting *fitting, const char *name, const char *linkage_name,
		     const char *suffix)
{
	struct name_parts parts;

	if (!name_parts_init(&parts, name, linkage_name, suffix, &fitting->scratch)) {
		fitting->failed = true;
		return;
	}

	struct wanted_name **first = wanted_map_find(&fitting->matcher->by_key, parts.key);

	try_patterns(fitting, first ? *first : NULL, &parts);
	try_patterns(fitting, fitting->matcher->globs, &parts);
}

static bool may_fit(const struct name_matcher *matcher, const char *linkage_name)
{
	for (size_t i = 0; i < matcher->count; i++)
		if (i == MOST_NEEDLES || strstr(linkage_name, matcher->names[i].needle))
			return true;
	return false;
}

static void try_symbol(struct fitting *fitting, const char *symbol, bool can_have_suffix)
{
	const char *unversioned = prefix_of(fitting, symbol, strcspn(symbol, "@"));
	size_t length = can_have_suffix ? suffix_stem_length(unversioned) : strlen(unversioned);
	const char *stem = prefix_of(fitting, symbol, length);
	AUTO_FREE char *plain = symbol_demangle(stem);

	try_text(fitting, symbol);
	try_text(fitting, unversioned);
	try_text(fitting, stem);
	try_name(fitting, plain ?: without_internal_prefix(stem), stem, unversioned + strlen(stem));
	if (variant_stem_length(stem))
		try_name(fitting, prefix_of(fitting, stem + 2, variant_stem_length(stem)), "", "");
}

static void try_function(struct fitting *fitting, const struct function *function)
{
	const char *own = function->linkage_name ?: function_name(function);
	struct aliases aliases = function_aliases(function);

	if (may_fit(fitting->matcher, own)) {
		const char *name = function_name_when(function, false);

		try_text(fitting, name);
		if (function->kind == FUNCTION_PLT)
			try_name(fitting, prefix_of(fitting, name, strcspn(name, "@")), own,
				 PLT_SUFFIX);
		else if (function->linkage_name)
			try_symbol(fitting, own, *function_clone_suffix(function));
		else
			try_name(fitting, name, "", "");
	}
	for (const struct symbol *alias; (alias = aliases_next(&aliases));)
		if (alias->name != own && may_fit(fitting->matcher, alias->name))
			try_symbol(fitting, alias->name, *function_clone_suffix(function));
}

static void try_reported(struct fitting *fitting, struct reported_function function)
{
	const char *mark = strstr(function.name, UNCERTAIN_MARK);
	const char *name = mark ? prefix_of(fitting, function.name, (size_t)(mark - function.name))
				: function.name;
	const char *stub = strstr(name, PLT_SUFFIX);

	try_text(fitting, name);
	if (stub) {
		try_name(fitting, prefix_of(fitting, name, (size_t)(stub - name)), "", PLT_SUFFIX);
		return;
	}
	try_symbol(fitting, function.linkage_name ?: name, !suffix_is_surely_go(name));
	if (function.label && !function.linkage_name)
		try_symbol(fitting, function.label, !suffix_is_surely_go(name));
}

static void note_exact_fits(struct fitting *fitting)
{
	vector_for_each(fit, &fitting->fits)
		fit->wanted->is_exact_somewhere |= fit->fit == FIT_EXACT;
}

/* Its debug file has an "insert" and an "init", which must not hide a program's methods. */
static bool is_private_to_libc(const struct function *function)
{
	struct aliases aliases = function_aliases(function);

	for (const struct symbol *alias; (alias = aliases_next(&aliases));)
		if (alias->binding != BINDING_LOCAL)
			return false;
	return starts_with(image_short_name(function->image), "libc.so") ||
	       starts_with(image_short_name(function->image), "libm.so");
}

static void learn_function(void *context, const struct function *function)
{
	struct fitting *fitting = context;

	fitting->fits.count = 0;
	arena_reset(&fitting->scratch);
	try_function(fitting, function);
	if (fitting->fits.count && !is_private_to_libc(function))
		note_exact_fits(fitting);
}

bool name_matcher_learn(struct name_matcher *matcher, struct reported_function function)
{
	AUTO(fitting_deinit) struct fitting fitting = { matcher };

	try_reported(&fitting, function);
	note_exact_fits(&fitting);
	return !fitting.failed;
}

static bool is_searched(const struct searched_binaries *binaries, const struct image *image)
{
	return (binaries->includes_kernel ||
		(image_kind(image) != IMAGE_KERNEL && image_kind(image) != IMAGE_MODULE)) &&
	       (!binaries->filter || filter_passes_image(binaries->filter, image));
}

bool name_matcher_visit_all(struct name_matcher *matcher,
			    void (*visit)(void *context, const struct function *function),
			    void *context)
{
	AUTO(image_set_deinit) struct image_set visited = { 0 };
	size_t count = 0;
	const struct mapping *const *mappings =
		matcher->binaries.machine ? machine_mappings(matcher->binaries.machine, &count)
					  : NULL;

	for (size_t i = 0; i < count; i++) {
		struct image *image = mappings[i]->image;
		size_t function_count;

		if (!mappings[i]->executable || image_set_find(&visited, (uintptr_t)image) ||
		    !is_searched(&matcher->binaries, image))
			continue;
		if (!image_set_insert(&visited, (uintptr_t)image))
			return false;

		const struct function *functions = image_functions(image, &function_count);

		for (size_t j = 0; j < function_count; j++)
			if (functions[j].linkage_name)
				visit(context, &functions[j]);
	}
	return true;
}

/* This reads the symbols of every binary, so it waits until a name fits something loosely. */
static bool search_binaries(struct name_matcher *matcher)
{
	AUTO(fitting_deinit) struct fitting fitting = { matcher };

	pthread_mutex_lock(&matcher->lock);
	if (!matcher->has_searched)
		fitting.failed |= !name_matcher_visit_all(matcher, learn_function, &fitting);
	matcher->has_searched = true;
	pthread_mutex_unlock(&matcher->lock);
	return !fitting.failed;
}

static bool judge(struct fitting *fitting)
{
	bool is_selected = false;

	vector_for_each(fit, &fitting->fits) {
		if (fit->fit == FIT_LOOSE)
			fitting->failed |= !search_binaries(fitting->matcher);
		if (fit->fit == FIT_LOOSE && fit->wanted->is_exact_somewhere)
			continue;
		fit->wanted->has_selected = true;
		is_selected = true;
	}
	return is_selected;
}

bool name_matcher_selects(struct name_matcher *matcher, const struct function *function)
{
	uintptr_t address = (uintptr_t)function;
	_Atomic uintptr_t *kept = &matcher->verdicts[address / sizeof(*function) % KEPT_VERDICTS];
	uintptr_t verdict = atomic_load_explicit(kept, memory_order_relaxed) - address;

	if (verdict <= 1)
		return verdict;

	if (matcher->meant && function == matcher->meant)
		matcher->names->has_selected = true;
	if (matcher->meant)
		return function == matcher->meant;

	AUTO(fitting_deinit) struct fitting fitting = { matcher };
	int outer = shortage_watch(); /* demangling tells of a failure only by errno */

	try_function(&fitting, function);
	verdict = judge(&fitting);
	if (fitting.failed || errno == ENOMEM)
		image_note_no_memory(function->image);
	errno = outer;
	atomic_store_explicit(kept, address + verdict, memory_order_relaxed);
	return verdict;
}

bool name_matcher_selects_reported(struct name_matcher *matcher, struct reported_function function,
				   bool *is_selected)
{
	AUTO(fitting_deinit) struct fitting fitting = { matcher };

	try_reported(&fitting, function);
	*is_selected = judge(&fitting);
	return !fitting.failed;
}

bool name_matcher_has_selected(const struct name_matcher *matcher, size_t index)
{
	return matcher->names[index].has_selected;
}

bool name_matcher_has_used_all(const struct name_matcher *matcher)
{
	for (size_t i = 0; matcher && i < matcher->count; i++)
		if (!matcher->names[i].has_selected)
			return false;
	return true;
}

enum name_fit name_matcher_fit(struct name_matcher *matcher, const struct function *function)
{
	AUTO(fitting_deinit) struct fitting fitting = { matcher };
	enum name_fit best = FIT_NONE;

	try_function(&fitting, function);
	vector_for_each(fit, &fitting.fits)
		best = MAX(best, fit->fit);
	if (fitting.failed)
		image_note_no_memory(function->image);
	return best;
}
