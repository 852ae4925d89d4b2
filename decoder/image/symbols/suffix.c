#include "decoder/image/symbols/suffix.h"

#include <ctype.h>
#include <string.h>

#include "base/compiler.h"
#include "base/string.h"

/* A dot precedes each. A dot and a number may follow any, and do follow those that are numbered. */
static const struct suffix {
	const char *word;
	bool is_part, is_numbered;
} suffixes[] = {
	/* gcc */
	{ "cold", .is_part = true },
	{ "clone", .is_numbered = true },
	{ "constprop" },
	{ "isra" },
	{ "localalias" },
	{ "lto_priv" },
	{ "part", .is_numbered = true },
	{ "_omp_fn" },
	/* LLVM */
	{ "eh", .is_part = true },
	{ "__part", .is_part = true },
	{ "argelim" },
	{ "argprom" },
	{ "llvm", .is_numbered = true },
	{ "retelim" },
	{ "specialized", .is_numbered = true },
	{ "__uniq" },
	/* BOLT; "org" is what it leaves at a function's old address */
	{ "org", .is_part = true, .is_numbered = true },
	{ "warm", .is_part = true },
};

static bool begins_number(const char *dot)
{
	return dot[0] == '.' && isdigit((unsigned char)dot[1]);
}

static const struct suffix *suffix_at(const char *dot)
{
	const char *word = dot + 1;
	size_t length = strcspn(word, ".");

	for (const struct suffix *each = suffixes; each < suffixes + ARRAY_SIZE(suffixes); each++)
		if (strncmp(word, each->word, length) == 0 && !each->word[length])
			return !each->is_numbered || begins_number(word + length) ? each : NULL;
	return NULL;
}

const char *suffix_find_part(const char *name)
{
	for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
		const struct suffix *suffix = suffix_at(dot);

		if (!suffix || !suffix->is_part)
			continue;

		const char *next = dot + 1 + strlen(suffix->word);

		/* BOLT may split a cold part again. */
		if (!*next || begins_number(next) || strcmp(suffix->word, "cold") == 0)
			return dot;
	}
	return NULL;
}

size_t suffix_stem_length(const char *name)
{
	const char *end = name + strlen(name);

	for (const char *dot; (dot = memrchr(name, '.', (size_t)(end - name))) && dot > name;
	     end = dot)
		if (!suffix_at(dot) &&
		    !(begins_number(dot) && dot + 1 + strspn(dot + 1, "0123456789") == end))
			break;
	return (size_t)(end - name);
}

bool suffix_is_surely_go(const char *name)
{
	return starts_with(name, "runtime.") || strstr(name, ".(") ||
	       (strchr(name, '/') && !strstr(name, "operator/"));
}
