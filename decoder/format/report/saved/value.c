#include "decoder/format/report/saved/value.h"

#include <math.h>

/* jq writes large counts as 1e+17, and others write 5.0. */
static bool is_count(double number)
{
	return number >= 0 && number < 0x1p64 && number == floor(number);
}

enum json_kind json_kind_of(const struct json_object *value)
{
	switch (json_object_get_type(value)) {
	case json_type_boolean:
		return JSON_BOOL;
	case json_type_int:
		return json_object_get_int64(value) >= 0 ? JSON_COUNT : JSON_NUMBER;
	case json_type_double:
		return is_count(json_object_get_double(value)) ? JSON_COUNT : JSON_NUMBER;
	case json_type_string:
		return JSON_STRING;
	case json_type_array:
		return JSON_ARRAY;
	case json_type_object:
		return JSON_OBJECT;
	default:
		return JSON_NULL;
	}
}

const char *json_text(const struct json_object *value)
{
	/* It changes only a value that is no string. */
	return json_is(value, JSON_STRING) ? json_object_get_string((struct json_object *)value)
					   : NULL;
}

uint64_t json_count(const struct json_object *value)
{
	return json_is(value, JSON_COUNT) ? json_object_get_uint64(value) : 0;
}

size_t json_item_count(const struct json_object *array)
{
	return json_is(array, JSON_ARRAY) ? json_object_array_length(array) : 0;
}

struct json_object *json_item(const struct json_object *array, size_t index)
{
	return json_is(array, JSON_ARRAY) ? json_object_array_get_idx(array, index) : NULL;
}

struct json_object *json_member(const struct json_object *object, const char *key)
{
	return json_object_object_get(object, key);
}

bool json_is_true_at(const struct json_object *object, const char *key)
{
	const struct json_object *member = json_member(object, key);

	return json_is(member, JSON_BOOL) && json_object_get_boolean(member);
}

struct lh_entry *json_first_member(const struct json_object *object)
{
	return json_is(object, JSON_OBJECT) ? lh_table_head(json_object_get_object(object)) : NULL;
}

static int compare_items(const struct json_object *a, const struct json_object *b)
{
	int order = 0;

	for (size_t i = 0; !order && i < MIN(json_item_count(a), json_item_count(b)); i++)
		order = json_compare(json_item(a, i), json_item(b, i));
	return order ?: COMPARE(json_item_count(a), json_item_count(b));
}

static int compare_members(const struct lh_entry *a, const struct lh_entry *b)
{
	int order = 0;

	for (; !order && a && b; a = lh_entry_next(a), b = lh_entry_next(b))
		order = strcmp(json_member_key(a), json_member_key(b))
				?: json_compare(json_member_value(a), json_member_value(b));
	return order ?: COMPARE(a != NULL, b != NULL);
}

int json_compare(const struct json_object *a, const struct json_object *b)
{
	enum json_kind kind = json_kind_of(a), other = json_kind_of(b);

	if (kind != other || kind == JSON_NULL)
		return COMPARE(kind, other);
	if (kind == JSON_BOOL || kind == JSON_COUNT)
		return COMPARE(json_object_get_uint64(a), json_object_get_uint64(b));
	if (kind == JSON_NUMBER)
		return COMPARE(json_object_get_double(a), json_object_get_double(b));
	if (kind == JSON_STRING)
		return strcmp(json_text(a), json_text(b));
	return kind == JSON_ARRAY ? compare_items(a, b)
				  : compare_members(json_first_member(a), json_first_member(b));
}

struct json_object *json_new_decimal(const char *spelling)
{
	return json_object_new_double_s(NAN, spelling);
}

static bool is_plain_word(const char *key)
{
	return !key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

void json_write(struct json *json, const char *key, struct json_object *value)
{
	enum json_kind kind = json_kind_of(value);

	if (kind == JSON_OBJECT) {
		json_begin_object(json, key);
		json_for_each_member(member, value)
			if (is_plain_word(json_member_key(member)))
				json_write(json, json_member_key(member),
					   json_member_value(member));
		json_end_object(json);
	} else if (kind == JSON_ARRAY) {
		json_begin_array(json, key);
		json_for_each(item, value)
			json_write(json, NULL, item);
		json_end_array(json);
	} else if (kind == JSON_STRING) {
		json_string(json, key, json_text(value));
	} else if (kind == JSON_BOOL) {
		json_bool(json, key, json_object_get_boolean(value));
	} else if (kind == JSON_COUNT) {
		json_unsigned(json, key, json_count(value));
	} else if (json_object_is_type(value, json_type_int)) {
		json_signed(json, key, json_object_get_int64(value));
	} else if (json_object_get_userdata(value)) {
		/* The number as it was spelled, unless it was NaN or Infinity, which JSON lacks. */
		json_key(json, key);
		text_add(json->text, json_object_get_userdata(value));
	} else {
		json_null(json, key);
	}
}
