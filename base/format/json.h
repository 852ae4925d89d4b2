/*
 * Writes JSON into a text as it goes, one line for each outermost value.
 *
 *	struct json json = json_into(&out->text);
 *
 *	json_begin_object(&json, NULL);
 *	json_hex(&json, "ip", ip);
 *	json_end_object(&json);
 *
 * `key` is NULL outside objects. It is the program's own word, and is not escaped.
 */
#pragma once

#include "base/cursor.h"
#include "base/text.h"

struct json {
	struct text *text;
	unsigned depth;
	bool needs_comma;
};

static inline struct json json_into(struct text *text)
{
	return (struct json){ .text = text };
}

/* Begins a value that the caller adds to the text itself. */
static inline void json_key(struct json *json, const char *key)
{
	if (json->needs_comma)
		text_add_char(json->text, ',');
	json->needs_comma = true;
	if (key) {
		text_add_char(json->text, '"');
		text_add(json->text, key);
		text_add(json->text, "\":");
	}
}

/* Begins the object of a command's result, with its "schema" and the "file" that it is about. */
struct json json_begin_result(struct text *text, const char *schema, const char *file);

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* Any bytes: those that are not UTF-8 become U+FFFD. NULL gives null. */
void json_string(struct json *json, const char *key, const char *value);
/* Likewise, but NULL gives nothing at all. */
void json_optional_string(struct json *json, const char *key, const char *value);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
/* A CPU, process or thread; nothing at all if it is negative, which means not known. */
void json_optional_id(struct json *json, const char *key, int32_t id);
/* With so many decimals; null if it is not finite. */
void json_double(struct json *json, const char *key, double value, int decimals);
void json_bool(struct json *json, const char *key, bool value);
/* true, or else nothing at all. */
void json_flag(struct json *json, const char *key, bool is_set);
void json_null(struct json *json, const char *key);
/* "0x1f": addresses, masks and raw counters, which readers would round as numbers. */
void json_hex(struct json *json, const char *key, uint64_t value);
/* "5f1c09": two digits for each byte. */
void json_hex_bytes(struct json *json, const char *key, struct bytes bytes);
/* "12.000001000": a point in time. */
void json_time(struct json *json, const char *key, uint64_t nanoseconds);
