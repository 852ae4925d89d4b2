#include "decoder/format/dump/fields.h"

#include "base/format/human.h"
#include "decoder/format/display.h"

void field_signed(struct fields *f, const char *key, int64_t value)
{
	field_key(f, key);
	text_add_signed(f->text, value);
}

void field_time(struct fields *f, const char *key, uint64_t nanoseconds)
{
	field_key(f, key);
	field_quote(f);
	human_add_time(f->text, nanoseconds);
	field_quote(f);
}

void field_flag(struct fields *f, const char *key, bool value)
{
	if (f->as_json) {
		json_bool(&f->json, key, value);
	} else if (value) {
		text_add_char(f->text, ' ');
		text_add(f->text, key);
	}
}

void field_string(struct fields *f, const char *key, const char *value)
{
	if (f->as_json || !value) {
		json_optional_string(&f->json, key, value);
		return;
	}

	const char *quote = !*value || strchr(value, ' ') ? "\"" : "";

	field_key(f, key);
	text_add(f->text, quote);
	display_add(f->text, value);
	text_add(f->text, quote);
}

void field_bytes(struct fields *f, const char *key, struct bytes bytes)
{
	field_key(f, key);
	field_quote(f);
	human_add_hex_bytes(f->text, bytes);
	field_quote(f);
}

void fields_begin_list(struct fields *f, const char *key)
{
	if (f->as_json)
		json_begin_array(&f->json, key);
}

void fields_begin_item(struct fields *f, const char *key, size_t index)
{
	if (f->as_json) {
		json_begin_object(&f->json, NULL);
		return;
	}
	text_add(f->text, "\n    ");
	text_add(f->text, key);
	text_add_char(f->text, '[');
	text_add_decimal(f->text, index, 0, ' ');
	text_add_char(f->text, ']');
}

void fields_end_item(struct fields *f)
{
	if (f->as_json)
		json_end_object(&f->json);
}

void fields_end_list(struct fields *f)
{
	if (f->as_json)
		json_end_array(&f->json);
}
