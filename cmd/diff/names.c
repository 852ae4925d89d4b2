#include "cmd/diff/names.h"

#include <string.h>

#include "base/map.h"

#define DIGITS "0123456789"

static bool is_numbered(const char *name, const char *prefix, const char *suffix)
{
	size_t length = strlen(prefix);

	return strncmp(name, prefix, length) == 0 &&
	       strcmp(name + length + strspn(name + length, DIGITS), suffix) == 0;
}

const char *stable_binary_name(struct arena *strings, const char *dso)
{
	const char *name = basename(dso), *version = strstr(name, ".so.");

	if (is_numbered(name, "jit-", ".dump") || string_equal(dso, "//anon"))
		return "[JIT]";
	if (!version)
		return name;
	return arena_strndup(strings, name, (size_t)(version - name) + strlen(".so"));
}

/* What gcc, LLVM and BOLT append, after a dot, to a copy or a part of a function. */
static bool is_clone_word(const char *word, size_t length)
{
	static const char *const words[] = {
		"constprop",  "isra",	 "part", "cold",    "clone",	   "lto_priv",
		"localalias", "_omp_fn", "llvm", "__uniq",  "specialized", "argprom",
		"__part",     "eh",	 "warm", "argelim", "retelim",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strlen(words[i]) == length && memcmp(word, words[i], length) == 0)
			return true;
	return length && strspn(word, DIGITS) >= length;
}

static size_t length_without_hash(const char *symbol, size_t length)
{
	enum { MARK = sizeof("::h") - 1, HASH = 16 };

	if (length <= MARK + HASH)
		return length;

	const char *mark = symbol + length - HASH - MARK;

	return memcmp(mark, "::h", MARK) == 0 && strspn(mark + MARK, DIGITS "abcdef") >= HASH
		       ? length - HASH - MARK
		       : length;
}

const char *stable_function_name(struct arena *strings, const char *symbol)
{
	size_t length = strlen(symbol);

	for (const char *dot; (dot = memrchr(symbol, '.', length)) && dot > symbol &&
			      is_clone_word(dot + 1, (size_t)(symbol + length - dot - 1));)
		length = (size_t)(dot - symbol);
	length = length_without_hash(symbol, length);
	return symbol[length] ? arena_strndup(strings, symbol, length) : symbol;
}

const char *unqualified_name(struct arena *strings, const char *name)
{
	const char *start = name;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += (*at == '<') - (*at == '>');
		if (!depth && at[0] == ':' && at[1] == ':')
			start = at + 2;
	}
	return arena_strndup(strings, start, strcspn(start, "<[@"));
}
