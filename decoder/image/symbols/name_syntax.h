/*
 * The shape of a demangled name of C++, Rust or Go: its brackets, operators and scopes. Any text
 * may be given. A range runs from `at` up to `end`, within a terminated string.
 */
#pragma once

#include "base/text.h"

/* Scopes further out than these, and brackets that lie deeper, are not looked at. */
enum { MOST_SCOPES = 16, DEEPEST_ARGUMENTS = 16 };

struct span {
	const char *at, *end;
};

static inline struct span span_of(const char *string)
{
	return (struct span){ string, strchr(string, '\0') };
}

static inline size_t span_length(struct span span)
{
	return (size_t)(span.end - span.at);
}

static inline bool span_equal(struct span a, struct span b)
{
	return span_length(a) == span_length(b) && memcmp(a.at, b.at, span_length(a)) == 0;
}

static inline bool span_is(struct span span, const char *string)
{
	return span_equal(span, span_of(string));
}

static inline bool is_identifier_char(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       c == '_' || c == '$' || (c & 0x80);
}

/* What follows a word, an operator's name such as "operator<<", "->", or else one character. */
const char *name_skip_token(const char *at, const char *end);
/* The same, but a bracket is passed with all that it holds: all the rest if it is never closed. */
const char *name_skip_item(const char *at, const char *end);
/* The first `separator` that lies in no brackets, or `end`. */
const char *name_find(const char *at, const char *end, const char *separator);
/* Where a list of parameters begins that only the likes of "const" follow, or `end`. */
const char *name_find_parameters(const char *at, const char *end);

/* Takes what comes before the next `separator` that lies in no brackets. */
struct span name_take_until(struct span *rest, const char *separator);
/* What the brackets hold that `span` begins with; `at` is NULL if there are none. */
struct span name_inside(struct span span);

/* The scopes of a name and the name itself, the innermost first. */
struct name_path {
	struct span parts[MOST_SCOPES];
	size_t count;
};

struct name_path name_path(struct span name);
/* One of those parts without its arguments. Of Go's "(*Server)" that is "Server". */
struct span name_base(struct span part);

/* A part such as Rust's "<Type as Trait>", "<impl Trait for Type>" or "<Type>". */
struct implementation {
	struct span type, trait;
};

struct implementation name_implementation(struct span part);

/*
 * Adds a C++ name as its source would spell it: "std::string" and "std::vector<int>", with no ABI
 * tags, no inline namespaces of the standard library, and no default allocators.
 */
void name_add_tidied(struct text *text, const char *name);
