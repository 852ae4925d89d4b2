/*
 * Named values, written as JSON members or as " key=value". Records and packets are described once,
 * in these terms, for both formats. The functions are inline because a trace has a packet for
 * every other byte.
 */
#pragma once

#include "base/format/json.h"

struct fields {
	struct text *text;
	bool as_json;
	struct json json;
};

static inline struct fields fields_into(struct text *text, bool as_json)
{
	return (struct fields){ text, as_json, json_into(text) };
}

/* Begins a value that the caller adds to the text itself. */
static ALWAYS_INLINE void field_key(struct fields *f, const char *key)
{
	if (f->as_json) {
		json_key(&f->json, key);
		return;
	}
	text_add_char(f->text, ' ');
	text_add(f->text, key);
	text_add_char(f->text, '=');
}

/* Goes before and after a value that is a string in JSON and bare in text. */
static ALWAYS_INLINE void field_quote(struct fields *f)
{
	if (f->as_json)
		text_add_char(f->text, '"');
}

static ALWAYS_INLINE void field_number(struct fields *f, const char *key, uint64_t value)
{
	field_key(f, key);
	text_add_decimal(f->text, value, 0, ' ');
}

static ALWAYS_INLINE void field_hex(struct fields *f, const char *key, uint64_t value)
{
	field_key(f, key);
	field_quote(f);
	text_add(f->text, "0x");
	text_add_hex(f->text, value, 0, ' ');
	field_quote(f);
}

void field_signed(struct fields *f, const char *key, int64_t value);
void field_time(struct fields *f, const char *key, uint64_t nanoseconds);
/* Text shows the key alone, and only if the flag is set. */
void field_flag(struct fields *f, const char *key, bool value);
/* It may come from the recording. NULL gives nothing. */
void field_string(struct fields *f, const char *key, const char *value);
void field_bytes(struct fields *f, const char *key, struct bytes bytes);

/* A list of items that have fields of their own. In text each item has a line. */
void fields_begin_list(struct fields *f, const char *key);
void fields_begin_item(struct fields *f, const char *key, size_t index);
void fields_end_item(struct fields *f);
void fields_end_list(struct fields *f);

#define fields_for_each(f, key, index, count)                           \
	for (size_t index = (fields_begin_list(f, key), 0);             \
	     index < (count) ? (fields_begin_item(f, key, index), true) \
			     : (fields_end_list(f), false);             \
	     fields_end_item(f), index++)
