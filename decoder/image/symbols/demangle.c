/*
 * A mangled name refers back to its own parts, so a few hundred bytes can stand for gigabytes of
 * text. libiberty cannot be told to stop, but it allocates only on the stack while it calls back.
 */
#include "decoder/image/symbols/symbol.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"
#include "base/string.h"
#include "decoder/image/symbols/name_syntax.h"

struct demangling {
	jmp_buf too_long;
	int options;
	size_t length;
	char text[LONGEST_SHOWN_NAME + 1];
};

enum outcome { DEMANGLED, NOT_MANGLED, TOO_LONG };

typedef int demangler(const char *name, int options, demangle_callbackref add, void *context);

static void add_piece(const char *piece, size_t length, void *context)
{
	struct demangling *demangling = context;

	if (length > LONGEST_SHOWN_NAME - demangling->length)
		longjmp(demangling->too_long, 1);
	memcpy(demangling->text + demangling->length, piece, length);
	demangling->length += length;
}

static enum outcome run(demangler *print, const char *name, struct demangling *demangling)
{
	demangling->length = 0;
	if (setjmp(demangling->too_long))
		return TOO_LONG;
	return print(name, demangling->options, add_piece, demangling) ? DEMANGLED : NOT_MANGLED;
}

/*
 * Before it prints a pack expansion, libiberty searches all of it without a call back. So this
 * tries the name with a qualifier or an operator in the place of each, which prints as it goes.
 */
static bool has_endless_pack(const char *name, struct demangling *demangling)
{
	static const char *const stand_ins[][2] = { { "Dp", "rK" },
						    { "sp", "ps" },
						    { "sZ", "ps" } };
	char *trial = strdup(name);
	bool has_pack = false;

	for (size_t i = 0; trial && i < ARRAY_SIZE(stand_ins); i++)
		for (char *at = trial; (at = strstr(at, stand_ins[i][0])); has_pack = true)
			memcpy(at, stand_ins[i][1], 2);

	bool is_endless =
		has_pack && run(cplus_demangle_v3_callback, trial, demangling) == TOO_LONG;

	free(trial);
	return is_endless;
}

static bool demangle(const char *name, struct demangling *demangling)
{
	/* Rust's older names are valid C++ names too. */
	return run(rust_demangle_callback, name, demangling) == DEMANGLED ||
	       (!has_endless_pack(name, demangling) &&
		run(cplus_demangle_v3_callback, name, demangling) == DEMANGLED);
}

char *symbol_demangle(const char *name)
{
	struct demangling demangling;
	char *cut;

	demangling.options = DMGL_NO_OPTS;
	if (name[0] == '_' && demangle(name, &demangling))
		return strndup(demangling.text, demangling.length);
	if (strnlen(name, LONGEST_SHOWN_NAME + 1) <= LONGEST_SHOWN_NAME)
		return NULL;
	return asprintf(&cut, "%.*s...", LONGEST_SHOWN_NAME, name) < 0 ? NULL : cut;
}

char *symbol_parameters(const char *name)
{
	if (!starts_with(name, "_Z") || symbol_find_hash(name))
		return NULL;

	char *stem = strndup(name, strcspn(name, ".@"));
	struct demangling demangling;

	demangling.options = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;

	bool is_demangled = stem && demangle(stem, &demangling);

	free(stem);
	if (!is_demangled)
		return NULL;

	char *end = demangling.text + demangling.length;

	*end = '\0';

	const char *parameters = name_find_parameters(demangling.text, end);

	return parameters < end ? strdup(parameters) : NULL;
}

const char *symbol_find_hash(const char *name)
{
	for (const char *at = name; starts_with(name, "_ZN") && (at = strstr(at, "17h"));) {
		at += strlen("17h");
		if (strspn(at, "0123456789abcdef") == RUST_HASH_DIGITS &&
		    at[RUST_HASH_DIGITS] == 'E' && strchr(".@", at[RUST_HASH_DIGITS + 1]))
			return at;
	}
	return NULL;
}
