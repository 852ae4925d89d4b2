#include "decoder/format/report/saved/parse.h"

#include <ctype.h>
#include <iconv.h>

#include "base/cleanup.h"

enum {
	MOST_DEPTH = 64,      /* bounds the stack of whoever walks the values */
	PIECE_SIZE = 1 << 20, /* json-c takes a length as an int */
};

#define UTF8_MARK "\xef\xbb\xbf"

struct parser {
	const char *start, *at, *end;
	struct json_tokener *tokener;
};

static struct parser parser_of(struct bytes text)
{
	const char *start = text.size ? (const char *)text.data : "";

	return (struct parser){ start, start, start + text.size };
}

static bool take(struct parser *parser, const char *word)
{
	size_t length = strlen(word);

	if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
		return false;
	parser->at += length;
	return true;
}

/* Each of several files that were put together may have begun with a mark. */
static void skip_to_value(struct parser *parser)
{
	while (take(parser, " ") || take(parser, "\n") || take(parser, "\r") ||
	       take(parser, "\t") || take(parser, UTF8_MARK))
		continue;
}

static bool follows_comma(const struct parser *parser)
{
	const char *c = parser->at;

	while (c > parser->start && isspace((unsigned char)c[-1]))
		c--;
	return c > parser->start && c[-1] == ',';
}

/* json-c lets a string run on over the end of a line, and so fails somewhere after that. */
static bool find_open_string(struct parser *parser)
{
	bool is_in_string = false;

	for (const char *c = parser->start; c < parser->at; c++) {
		if (is_in_string && (unsigned char)*c < ' ') {
			parser->at = c;
			return true;
		}
		is_in_string ^= *c == '"';
		c += *c == '\\' && c + 1 < parser->at;
	}
	return false;
}

/* Moves back to the start of what is at fault. */
static const char *describe(struct parser *parser, enum json_tokener_error error)
{
	if (find_open_string(parser))
		return "a string lacks its closing quote";
	if (parser->at == parser->end)
		return "the JSON is cut short";
	switch (error) {
	case json_tokener_error_depth:
		return "the nesting is too deep for a report";
	case json_tokener_error_parse_array:
		return "expected ',' or ']'";
	case json_tokener_error_parse_object_value_sep:
		return "expected ',' or '}'";
	case json_tokener_error_parse_object_key_sep:
		return "expected ':'";
	case json_tokener_error_parse_object_key_name:
		return "expected a string in double quotes";
	case json_tokener_error_parse_number:
		return "this is no number that JSON knows";
	case json_tokener_error_parse_string:
		parser->at -= parser->at[-1] == '\\';
		return "this is no escape that JSON knows";
	default:
		if (*parser->at == '}' && follows_comma(parser))
			return "expected a string in double quotes";
		while (parser->at > parser->start && isalpha((unsigned char)parser->at[-1]))
			parser->at--;
		return "expected a JSON value";
	}
}

static bool fail(struct parser *parser, enum json_tokener_error error, struct error *err)
{
	const char *what = describe(parser, error);
	const char *line_start = parser->start;
	size_t line = 1;

	for (const char *c = parser->start; c < parser->at; c++)
		if (*c == '\n') {
			line++;
			line_start = c + 1;
		}
	return error_set(err, ERROR_BAD_INPUT, "line %zu, column %zu: %s", line,
			 (size_t)(parser->at - line_start) + 1, what);
}

static bool add_value(struct parser *parser, struct json_object *all, struct error *err)
{
	enum json_tokener_error error = json_tokener_continue;
	struct json_object *value = NULL;

	while (error == json_tokener_continue && parser->at < parser->end) {
		value = json_tokener_parse_ex(parser->tokener, parser->at,
					      (int)MIN(parser->end - parser->at, PIECE_SIZE));
		error = json_tokener_get_error(parser->tokener);
		parser->at += json_tokener_get_parse_end(parser->tokener);
	}
	/* A number or a word ends only with what follows it. */
	if (error == json_tokener_continue) {
		value = json_tokener_parse_ex(parser->tokener, " ", 1);
		error = json_tokener_get_error(parser->tokener);
	}
	if (error != json_tokener_success)
		return fail(parser, error, err);
	if (json_object_array_add(all, value) == 0)
		return true;
	json_object_put(value);
	return error_no_memory(err);
}

static const char *utf16_encoding_of(struct bytes text)
{
	struct parser parser = parser_of(text);

	return take(&parser, "\xff\xfe")   ? "UTF-16LE"
	       : take(&parser, "\xfe\xff") ? "UTF-16BE"
					   : NULL;
}

/* The result ends where the text stops being valid. */
static bool convert(struct bytes text, const char *encoding, struct text *utf8, struct error *err)
{
	size_t room = text.size / 2 * 3;

	if (!text_reserve(utf8, room))
		return error_no_memory(err);

	iconv_t converter = iconv_open("UTF-8", encoding);
	char *from = (char *)text.data, *to = utf8->data;

	if ((intptr_t)converter == -1)
		return error_errno(err, "cannot convert it from %s", encoding);
	iconv(converter, &from, &text.size, &to, &room);
	iconv_close(converter);
	utf8->length = (size_t)(to - utf8->data);
	return true;
}

/* A NUL would end a name early, and make two names the same. */
static void replace_nuls(struct text *text)
{
	for (size_t i = 0; i + strlen("\\u0000") <= text->length; i++)
		if (text->data[i] == '\\' && memcmp(&text->data[++i], "u0000", 5) == 0)
			memcpy(&text->data[i], "ufffd", 5);
}

static bool add_values(struct bytes text, struct json_tokener *tokener, struct json_object *all,
		       struct error *err)
{
	AUTO(text_deinit) struct text copy = { 0 };
	const char *encoding = utf16_encoding_of(text);

	if (encoding && !convert(text, encoding, &copy, err))
		return false;
	if (!encoding && text.size && memmem(text.data, text.size, "\\u0000", 6))
		text_add_bytes(&copy, text.data, text.size);
	if (copy.failed)
		return error_no_memory(err);
	replace_nuls(&copy);

	struct parser parser = parser_of(copy.length ? text_bytes(&copy) : text);

	parser.tokener = tokener;
	for (skip_to_value(&parser); parser.at < parser.end; skip_to_value(&parser))
		if (!add_value(&parser, all, err))
			return false;
	return true;
}

struct json_object *json_parse(struct bytes text, struct error *err)
{
	AUTO(json_put) struct json_object *all = json_object_new_array();
	struct json_tokener *tokener = all ? json_tokener_new_ex(MOST_DEPTH + 1) : NULL;

	if (!tokener) {
		error_format_no_memory(err);
		return NULL;
	}
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_ALLOW_TRAILING_CHARS);

	bool succeeded = add_values(text, tokener, all, err);

	json_tokener_free(tokener);
	return succeeded ? TAKE(all) : NULL;
}

bool json_is_likely(struct bytes start)
{
	struct parser parser = parser_of(start);

	skip_to_value(&parser);
	return take(&parser, "{") || take(&parser, "[") || utf16_encoding_of(start);
}
