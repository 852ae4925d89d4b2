#include "decoder/analysis/diff/names.h"

#include <string.h>

#include "base/map.h"
#include "base/string.h"
#include "decoder/image/symbols/suffix.h"

#define DIGITS "0123456789"

static bool is_numbered(const char *name, const char *prefix, const char *suffix)
{
	size_t length = strlen(prefix);

	return starts_with(name, prefix) &&
	       strcmp(name + length + strspn(name + length, DIGITS), suffix) == 0;
}

static bool is_generated(const char *dso)
{
	return is_numbered(basename(dso), "jit-", ".dump") || string_equal(dso, "//anon");
}

const char *stable_binary_name(struct arena *strings, const char *dso)
{
	const char *name = basename(dso), *version = strstr(name, ".so.");

	if (is_generated(dso))
		return "[JIT]";
	if (!version)
		return name;
	return arena_strndup(strings, name, (size_t)(version - name) + strlen(".so"));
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

const char *stable_function_name(struct arena *strings, const char *dso, const char *symbol)
{
	if (is_generated(dso) || suffix_is_surely_go(symbol))
		return symbol;

	size_t length = length_without_hash(symbol, suffix_stem_length(symbol));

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
