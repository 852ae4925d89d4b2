#include "decoder/format/report/saved/json_tree.h"

struct json_value *json_member(const struct json_value *object, const char *key)
{
	if (!json_is(object, JSON_OBJECT))
		return NULL;
	json_for_each(member, object)
		if (strcmp(member->key, key) == 0)
			return member;
	return NULL;
}

const char *json_string_at(const struct json_value *object, const char *key)
{
	const struct json_value *member = json_member(object, key);

	return json_is(member, JSON_STRING) ? member->text : NULL;
}

uint64_t json_count_at(const struct json_value *object, const char *key)
{
	const struct json_value *member = json_member(object, key);

	return json_is(member, JSON_COUNT) ? member->count : 0;
}

bool json_is_true_at(const struct json_value *object, const char *key)
{
	const struct json_value *member = json_member(object, key);

	return json_is(member, JSON_BOOL) && member->count;
}

static int compare_contents(const struct json_value *a, const struct json_value *b)
{
	for (a = a->first, b = b->first; a && b; a = a->next, b = b->next) {
		int order = a->key ? strcmp(a->key, b->key) : 0;

		if (order || (order = json_compare(a, b)))
			return order;
	}
	return COMPARE(a != NULL, b != NULL);
}

int json_compare(const struct json_value *a, const struct json_value *b)
{
	enum json_kind left = a ? a->kind : JSON_NULL, right = b ? b->kind : JSON_NULL;

	if (!a || !b || left != right || left == JSON_NULL)
		return COMPARE(left, right);
	if (left == JSON_BOOL || left == JSON_COUNT)
		return COMPARE(a->count, b->count);
	if (left == JSON_NUMBER || left == JSON_STRING)
		return strcmp(a->text, b->text);
	return compare_contents(a, b);
}

void json_remove_member(struct json_value *object, const char *key)
{
	const struct json_value *member = json_member(object, key);

	if (!member)
		return;

	struct json_value **link = &object->first;

	while (*link != member)
		link = &(*link)->next;
	*link = member->next;
}

static bool is_plain_word(const char *key)
{
	return !key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

void json_write(struct json *json, const char *key, const struct json_value *value)
{
	switch (value->kind) {
	case JSON_NULL:
		json_null(json, key);
		break;
	case JSON_BOOL:
		json_bool(json, key, value->count);
		break;
	case JSON_COUNT:
		json_unsigned(json, key, value->count);
		break;
	case JSON_NUMBER:
		json_key(json, key);
		text_add(json->text, value->text);
		break;
	case JSON_STRING:
		json_string(json, key, value->text);
		break;
	case JSON_ARRAY:
		json_begin_array(json, key);
		json_for_each(item, value)
			json_write(json, NULL, item);
		json_end_array(json);
		break;
	case JSON_OBJECT:
		json_begin_object(json, key);
		json_for_each(member, value)
			if (is_plain_word(member->key))
				json_write(json, member->key, member);
		json_end_object(json);
	}
}
