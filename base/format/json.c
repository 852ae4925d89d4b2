#include "base/format/json.h"

#include <math.h>

#include "base/format/human.h"
#include "base/utf8.h"

static void begin(struct json *json, const char *key, char bracket)
{
	json_key(json, key);
	text_add_char(json->text, bracket);
	json->depth++;
	json->needs_comma = false;
}

static void end(struct json *json, char bracket)
{
	text_add_char(json->text, bracket);
	json->needs_comma = --json->depth > 0;
	if (!json->depth)
		text_add_char(json->text, '\n');
}

void json_begin_object(struct json *json, const char *key)
{
	begin(json, key, '{');
}

struct json json_begin_result(struct text *text, const char *schema, const char *file)
{
	struct json json = json_into(text);

	json_begin_object(&json, NULL);
	json_string(&json, "schema", schema);
	json_string(&json, "file", file);
	return json;
}

void json_end_object(struct json *json)
{
	end(json, '}');
}

void json_begin_array(struct json *json, const char *key)
{
	begin(json, key, '[');
}

void json_end_array(struct json *json)
{
	end(json, ']');
}

/* Adds the character that `string` starts with, and returns how many bytes it took. */
static size_t add_special(struct text *text, const char *string)
{
	uint32_t character;
	size_t length = utf8_decode(string, strnlen(string, 4), &character);

	if (!length) {
		text_add(text, "\\ufffd");
		return 1;
	}
	if (character == '"' || character == '\\') {
		text_add_char(text, '\\');
		text_add_char(text, *string);
	} else if (character < 0xa0) {
		/* JSON allows DEL and the C1 controls, but a terminal would obey them. */
		text_add(text, "\\u");
		text_add_hex(text, character, 4, '0');
	} else {
		text_add_bytes(text, string, length);
	}
	return length;
}

static bool is_plain(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void json_string(struct json *json, const char *key, const char *value)
{
	if (!value) {
		json_null(json, key);
		return;
	}
	json_key(json, key);
	text_add_char(json->text, '"');
	while (*value) {
		size_t plain = 0;

		while (is_plain(value[plain]))
			plain++;
		text_add_bytes(json->text, value, plain);
		value += plain ? plain : add_special(json->text, value);
	}
	text_add_char(json->text, '"');
}

void json_optional_string(struct json *json, const char *key, const char *value)
{
	if (value)
		json_string(json, key, value);
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	text_add_decimal(json->text, value, 0, ' ');
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	json_key(json, key);
	text_add_signed(json->text, value);
}

void json_optional_id(struct json *json, const char *key, int32_t id)
{
	if (id >= 0)
		json_signed(json, key, id);
}

void json_double(struct json *json, const char *key, double value, int decimals)
{
	if (!isfinite(value)) {
		json_null(json, key);
		return;
	}
	json_key(json, key);
	text_printf(json->text, "%.*f", decimals, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_key(json, key);
	text_add(json->text, value ? "true" : "false");
}

void json_flag(struct json *json, const char *key, bool is_set)
{
	if (is_set)
		json_bool(json, key, true);
}

void json_null(struct json *json, const char *key)
{
	json_key(json, key);
	text_add(json->text, "null");
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	json_key(json, key);
	text_add(json->text, "\"0x");
	text_add_hex(json->text, value, 0, ' ');
	text_add_char(json->text, '"');
}

void json_hex_bytes(struct json *json, const char *key, struct bytes bytes)
{
	json_key(json, key);
	text_add_char(json->text, '"');
	human_add_hex_bytes(json->text, bytes);
	text_add_char(json->text, '"');
}

void json_time(struct json *json, const char *key, uint64_t nanoseconds)
{
	json_key(json, key);
	text_add_char(json->text, '"');
	human_add_time(json->text, nanoseconds);
	text_add_char(json->text, '"');
}
