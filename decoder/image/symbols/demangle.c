/*
 * A mangled name refers back to its own parts, so a few hundred bytes can stand for gigabytes of
 * text. libiberty cannot be told to stop, but it allocates only on the stack while it calls back.
 */
#include "decoder/image/symbols/symbol.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"

struct demangling {
	jmp_buf too_long;
	size_t length;
	char text[LONGEST_SHOWN_NAME];
};

enum outcome { DEMANGLED, NOT_MANGLED, TOO_LONG };

typedef int demangler(const char *name, int options, demangle_callbackref add, void *context);

static void add_piece(const char *piece, size_t length, void *context)
{
	struct demangling *demangling = context;

	if (length > sizeof(demangling->text) - demangling->length)
		longjmp(demangling->too_long, 1);
	memcpy(demangling->text + demangling->length, piece, length);
	demangling->length += length;
}

static enum outcome run(demangler *print, const char *name, struct demangling *demangling)
{
	demangling->length = 0;
	if (setjmp(demangling->too_long))
		return TOO_LONG;
	return print(name, DMGL_NO_OPTS, add_piece, demangling) ? DEMANGLED : NOT_MANGLED;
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

	if (name[0] == '_' && demangle(name, &demangling))
		return strndup(demangling.text, demangling.length);
	if (strnlen(name, LONGEST_SHOWN_NAME + 1) <= LONGEST_SHOWN_NAME)
		return NULL;
	return asprintf(&cut, "%.*s...", LONGEST_SHOWN_NAME, name) < 0 ? NULL : cut;
}
