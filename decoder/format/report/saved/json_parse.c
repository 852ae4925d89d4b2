/* The reader of JSON, by RFC 8259. */
#include <ctype.h>
#include <errno.h>

#include "base/cleanup.h"
#include "decoder/format/report/saved/json_tree.h"

enum { BYTE_ORDER_MARK = 0xfeff, REPLACEMENT_CHARACTER = 0xfffd, END_OF_TEXT = -1 };

static const char utf8_mark[] = "\xef\xbb\xbf";

struct parser {
	const char *start, *at, *end;
	struct arena *arena;
	struct text scratch;
	struct error *err;
};

static bool fail(const struct parser *parser, const char *what)
{
	const char *line_start = parser->start;
	size_t line = 1;

	for (const char *c = parser->start; c < parser->at; c++)
		if (*c == '\n') {
			line++;
			line_start = c + 1;
		}
	return error_set(parser->err, ERROR_BAD_INPUT, "line %zu, column %zu: %s", line,
			 (size_t)(parser->at - line_start) + 1,
			 parser->at < parser->end ? what : "the JSON is cut short");
}

static int peek(const struct parser *parser)
{
	return parser->at < parser->end ? (unsigned char)*parser->at : END_OF_TEXT;
}

static bool take(struct parser *parser, const char *word)
{
	size_t length = strlen(word);

	if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
		return false;
	parser->at += length;
	return true;
}

static bool is_space(int c)
{
	return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static void skip_space(struct parser *parser)
{
	while (is_space(peek(parser)))
		parser->at++;
}

static bool take_punctuation(struct parser *parser, const char *mark)
{
	skip_space(parser);
	return take(parser, mark);
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
	return unit - first < 0x400;
}

static void add_character(struct text *text, uint32_t character)
{
	unsigned tail =
		(unsigned)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };

	text_add_char(text, (char)(leads[tail] | character >> 6 * tail));
	while (tail--)
		text_add_char(text, (char)(0x80 | (character >> 6 * tail & 0x3f)));
}

/* Adds the character that starts with `unit`, and returns whether it took `next` too. */
static bool add_utf16(struct text *text, uint32_t unit, uint32_t next)
{
	if (is_surrogate(unit, 0xd800) && is_surrogate(next, 0xdc00)) {
		add_character(text, 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff)));
		return true;
	}
	if (!unit || is_surrogate(unit, 0xd800) || is_surrogate(unit, 0xdc00))
		unit = REPLACEMENT_CHARACTER;
	add_character(text, unit);
	return false;
}

static bool take_unit(struct parser *parser, uint32_t *unit)
{
	char digits[5] = "";

	if (!take(parser, "\\u"))
		return false;
	for (size_t i = 0; i < 4; i++) {
		if (!isxdigit(peek(parser)))
			return false;
		digits[i] = *parser->at++;
	}
	*unit = (uint32_t)strtoul(digits, NULL, 16);
	return true;
}

static bool parse_escape(struct parser *parser)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	uint32_t unit, next = 0;

	for (size_t i = 0; letters[i]; i++)
		if (take(parser, (char[]){ '\\', letters[i], '\0' })) {
			text_add_char(&parser->scratch, meanings[i]);
			return true;
		}
	if (!take_unit(parser, &unit))
		return fail(parser, "this is no escape that JSON knows");

	const char *after_first = parser->at;

	take_unit(parser, &next);
	if (!add_utf16(&parser->scratch, unit, next))
		parser->at = after_first;
	return true;
}

static bool parse_string(struct parser *parser, const char **string)
{
	if (!take_punctuation(parser, "\""))
		return fail(parser, "expected a string in double quotes");
	text_clear(&parser->scratch);
	for (int c; (c = peek(parser)) != '"';) {
		if (c < ' ')
			return fail(parser, "a string lacks its closing quote");
		if (c != '\\')
			text_add_char(&parser->scratch, *parser->at++);
		else if (!parse_escape(parser))
			return false;
	}
	parser->at++;
	*string = arena_strdup(parser->arena, text_string(&parser->scratch));
	return (*string && !parser->scratch.failed) || error_no_memory(parser->err);
}

static bool take_digits(struct parser *parser)
{
	const char *start = parser->at;

	while (isdigit(peek(parser)))
		parser->at++;
	return parser->at > start;
}

static bool take_number(struct parser *parser)
{
	take(parser, "-");
	if (!(take(parser, "0") || take_digits(parser)) ||
	    (take(parser, ".") && !take_digits(parser)))
		return false;
	if (!take(parser, "e") && !take(parser, "E"))
		return true;
	if (!take(parser, "+"))
		take(parser, "-");
	return take_digits(parser);
}

/* jq writes large counts as 1e+17, and others write 5.0. */
static bool read_count(const char *spelling, uint64_t *count)
{
	char *end;

	errno = 0;
	*count = strtoull(spelling, &end, 10);
	if (!*end)
		return *spelling != '-' && !errno;

	double real = strtod(spelling, NULL);

	if (!(real >= 0 && real < 0x1p64))
		return false;
	*count = (uint64_t)real;
	return (double)*count == real;
}

static bool parse_number(struct parser *parser, struct json_value *value)
{
	const char *start = parser->at;

	if (!take_number(parser)) {
		if (islower(peek(parser)) && (size_t)(parser->end - start) < strlen("false"))
			parser->at = parser->end;
		return fail(parser, "expected a JSON value");
	}

	const char *spelling = arena_strndup(parser->arena, start, (size_t)(parser->at - start));

	if (!spelling)
		return error_no_memory(parser->err);
	value->kind = read_count(spelling, &value->count) ? JSON_COUNT : JSON_NUMBER;
	if (value->kind == JSON_NUMBER)
		value->text = spelling;
	return true;
}

static bool parse_key(struct parser *parser, const struct json_value *object, const char **key)
{
	if (!parse_string(parser, key))
		return false;
	if (json_member(object, *key))
		return fail(parser, "the object has this key twice");
	return take_punctuation(parser, ":") || fail(parser, "expected ':'");
}

static struct json_value *parse_value(struct parser *parser, unsigned depth);

static bool parse_contents(struct parser *parser, struct json_value *container, unsigned depth)
{
	bool has_keys = container->kind == JSON_OBJECT;
	const char *closer = has_keys ? "}" : "]";
	struct json_value **link = &container->first;
	size_t count = 0;

	if (depth == JSON_MOST_DEPTH)
		return fail(parser, "the nesting is too deep for a report");
	if (take_punctuation(parser, closer))
		return true;
	do {
		const char *key = NULL;

		if (has_keys && count++ == JSON_MOST_MEMBERS)
			return fail(parser, "the object has too many members for a report");
		if ((has_keys && !parse_key(parser, container, &key)) ||
		    !(*link = parse_value(parser, depth + 1)))
			return false;
		(*link)->key = key;
		link = &(*link)->next;
	} while (take_punctuation(parser, ","));
	return take(parser, closer) ||
	       fail(parser, has_keys ? "expected ',' or '}'" : "expected ',' or ']'");
}

static bool parse_into(struct parser *parser, struct json_value *value, unsigned depth)
{
	skip_space(parser);
	if (peek(parser) == '{' || peek(parser) == '[') {
		value->kind = *parser->at++ == '{' ? JSON_OBJECT : JSON_ARRAY;
		return parse_contents(parser, value, depth);
	}
	if (peek(parser) == '"') {
		value->kind = JSON_STRING;
		return parse_string(parser, &value->text);
	}
	if ((value->count = take(parser, "true")) || take(parser, "false")) {
		value->kind = JSON_BOOL;
		return true;
	}
	return take(parser, "null") || parse_number(parser, value);
}

static struct json_value *parse_value(struct parser *parser, unsigned depth)
{
	struct json_value *value = ARENA_NEW(parser->arena, struct json_value);

	if (!value)
		error_format_no_memory(parser->err);
	return value && parse_into(parser, value, depth) ? value : NULL;
}

/* Each of several files that were put together may have begun with a mark. */
static bool parse_sequence(struct parser *parser, struct json_value **link)
{
	for (;; link = &(*link)->next) {
		take_punctuation(parser, utf8_mark);
		skip_space(parser);
		if (peek(parser) == END_OF_TEXT)
			return true;
		if (!(*link = parse_value(parser, 0)))
			return false;
	}
}

static uint32_t unit_at(struct bytes text, size_t at, bool big_endian)
{
	if (at + 2 > text.size)
		return 0;
	return (uint32_t)text.data[at + !big_endian] << 8 | text.data[at + big_endian];
}

static bool is_utf16(struct bytes text, bool *big_endian)
{
	*big_endian = unit_at(text, 0, true) == BYTE_ORDER_MARK;
	return unit_at(text, 0, *big_endian) == BYTE_ORDER_MARK;
}

struct json_value *json_parse(struct bytes text, struct arena *arena, struct error *err)
{
	AUTO(text_deinit) struct text converted = { 0 };
	struct json_value *all = ARENA_NEW(arena, struct json_value);
	bool big_endian;

	if (is_utf16(text, &big_endian)) {
		for (size_t at = 0; at < text.size; at += 2)
			if (add_utf16(&converted, unit_at(text, at, big_endian),
				      unit_at(text, at + 2, big_endian)))
				at += 2;
		text = text_bytes(&converted);
	}
	if (!all || converted.failed) {
		error_format_no_memory(err);
		return NULL;
	}

	const char *start = text.size ? (const char *)text.data : "";
	struct parser parser = { start, start, start + text.size, arena, .err = err };
	bool succeeded = parse_sequence(&parser, &all->first);

	all->kind = JSON_ARRAY;
	text_deinit(&parser.scratch);
	return succeeded ? all : NULL;
}

bool json_is_likely(struct bytes start)
{
	const char *text = start.size ? (const char *)start.data : "";
	struct parser parser = { text, text, text + start.size };
	bool big_endian;

	take(&parser, utf8_mark);
	return take_punctuation(&parser, "{") || take(&parser, "[") || is_utf16(start, &big_endian);
}
