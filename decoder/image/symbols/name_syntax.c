#include "decoder/image/symbols/name_syntax.h"

#include "base/string.h"

static const char *skip_operator_symbol(const char *at)
{
	/* The longer ones first. A comma is left out, since it separates the names of a list. */
	static const char *const symbols[] = { "()", "[]", "<=>", "<<=", ">>=", "->*", "->",
					       "<<", ">>", "&&",  "||",	 "++",	"--" };
	const char *symbol = at + strspn(at, " ");

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++)
		if (starts_with(symbol, symbols[i]))
			return symbol + strlen(symbols[i]);
	if (!*symbol || !strchr("<>+-*/%^&|~!=", *symbol))
		return at;
	return symbol + 1 + (symbol[1] == '=');
}

const char *name_skip_token(const char *at, const char *end)
{
	const char *next = at;

	while (next < end && is_identifier_char(*next))
		next++;
	if (next - at == strlen("operator") && starts_with(at, "operator"))
		next = skip_operator_symbol(next);
	if (next == at)
		next += at[0] == '-' && at[1] == '>' ? 2 : 1;
	return MIN(next, end);
}

static int nesting(char c)
{
	return (c == '<' || c == '(' || c == '[' || c == '{') -
	       (c == '>' || c == ')' || c == ']' || c == '}');
}

const char *name_skip_item(const char *at, const char *end)
{
	const char *next = name_skip_token(at, end);

	for (int depth = nesting(*at); depth > 0 && next < end; next = name_skip_token(next, end))
		depth += nesting(*next);
	return next;
}

const char *name_find(const char *at, const char *end, const char *separator)
{
	while (at < end && !(*at == *separator && starts_with(at, separator)))
		at = name_skip_item(at, end);
	return at;
}

const char *name_find_parameters(const char *at, const char *end)
{
	const char *found = end;

	for (const char *start = at; at < end; at = name_skip_item(at, end))
		if (*at == '(' && at != start && at[-1] != ':' && at[-1] != '.')
			found = at;
		else if (*at == ':' || *at == '.')
			found = end;
	return found;
}

struct span name_take_until(struct span *rest, const char *separator)
{
	struct span taken = { rest->at, name_find(rest->at, rest->end, separator) };

	rest->at = MIN(taken.end + strlen(separator), rest->end);
	return taken;
}

static size_t separator_length(const char *at)
{
	/* Rust has "::" before arguments too. Go has dots, and slashes in a package's path; it
	 * appends ".abi0" to what is written in assembly. */
	if (at[0] == ':' && at[1] == ':')
		return at[2] == '<' && !starts_with(at + 2, "<impl ") ? 0 : 2;
	return (*at == '.' && strcmp(at, ".abi0") != 0) || *at == '/';
}

struct name_path name_path(struct span name)
{
	struct name_path path = { { name }, 1 };

	for (const char *at = name.at; at < name.end;) {
		size_t length = separator_length(at);

		if (!length || at + length >= name.end) {
			at = name_skip_item(at, name.end);
			continue;
		}
		path.parts[0].end = at;
		path.count = MIN(path.count + 1, MOST_SCOPES);
		memmove(path.parts + 1, path.parts, (path.count - 1) * sizeof(*path.parts));
		path.parts[0] = (struct span){ at += length, name.end };
	}
	return path;
}

struct span name_base(struct span part)
{
	if (starts_with(part.at, "(*") && span_length(part) > 3 && part.end[-1] == ')')
		part = (struct span){ part.at + 2, part.end - 1 };

	const char *at = part.at;

	while (at < part.end && (at == part.at || !(strchr("<([:.", *at) || starts_with(at, " <"))))
		at = name_skip_item(at, part.end);
	return (struct span){ part.at, at };
}

struct span name_inside(struct span span)
{
	const char *at = span.at + strspn(span.at, ": ");
	const char *end = at < span.end ? name_skip_item(at, span.end) : at;

	return end - at > 1 ? (struct span){ at + 1, end - 1 } : (struct span){ 0 };
}

struct implementation name_implementation(struct span part)
{
	struct span rest = name_inside(part);

	if (!rest.at)
		return (struct implementation){ span_of(""), span_of("") };

	bool is_impl = starts_with(rest.at, "impl ");
	struct span first;

	rest.at += is_impl ? strlen("impl ") : 0;
	first = name_take_until(&rest, is_impl ? " for " : " as ");
	return is_impl && rest.at < rest.end ? (struct implementation){ rest, first }
					     : (struct implementation){ first, rest };
}

/* What follows something that a person would not write, or `at`. */
static const char *skip_noise(const char *at, const char *end)
{
	static const char *const defaults[] = { "std::allocator<", "std::char_traits<",
						"std::default_delete<" };
	static const char *const namespaces[] = { "__cxx11::", "__1::" };

	for (size_t i = 0; *at == '_' && i < ARRAY_SIZE(namespaces); i++)
		if (starts_with(at, namespaces[i]))
			return at + strlen(namespaces[i]);
	if (*at == '[' && starts_with(at, "[abi:"))
		return name_skip_item(at, end);

	const char *next = at;

	for (size_t i = 0; *next == ',' && i < ARRAY_SIZE(defaults);)
		if (starts_with(next + 1 + (next[1] == ' '), defaults[i++])) {
			next = name_skip_item(strchr(next, '<'), end);
			i = 0;
		}
	next += *next == ' ';
	return *next == '>' ? next : at;
}

/* Replaces the "basic_string<char>" that the text ends in with "string". */
static void use_typedef(struct text *text)
{
	static const char *const names[] = { "string",	      "string_view",  "ostream",
					     "istream",	      "stringstream", "ostringstream",
					     "istringstream", "streambuf" };
	static const char prefix[] = "std::basic_", suffix[] = "<char>";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t length = strlen(prefix) + strlen(names[i]) + strlen(suffix);
		const char *at =
			text->length < length ? "" : text_string(text) + text->length - length;

		if (starts_with(at, prefix) && starts_with(at + strlen(prefix), names[i]) &&
		    starts_with(at + length - strlen(suffix), suffix)) {
			text->length -= length - strlen("std::");
			text_add(text, names[i]);
			return;
		}
	}
}

void name_add_tidied(struct text *text, const char *name)
{
	const char *end = strchr(name, '\0');

	for (const char *at = name, *next; at < end; at = next) {
		if ((next = skip_noise(at, end)) != at)
			continue;
		next = name_skip_token(at, end);
		text_add_bytes(text, at, (size_t)(next - at));
		if (*at == '>' && !text->failed)
			use_typedef(text);
	}
}
