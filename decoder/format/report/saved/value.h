/*
 * Looks into the values that json-c has read, which nobody vouches for. To json-c, null is NULL.
 * The functions accept NULL and values of any kind, so a path needs only one check.
 */
#pragma once

#include "base/format/json.h"

/* json-c has a type with the name of one of the writer's functions. */
#define json_bool json_c_bool
#include <json-c/json.h>
#undef json_bool

enum json_kind {
	JSON_NULL,
	JSON_BOOL,
	JSON_COUNT,  /* a whole number from 0 to UINT64_MAX, however it is spelled */
	JSON_NUMBER, /* any other */
	JSON_STRING,
	JSON_ARRAY,
	JSON_OBJECT,
};

enum json_kind json_kind_of(const struct json_object *value);

static inline bool json_is(const struct json_object *value, enum json_kind kind)
{
	return json_kind_of(value) == kind;
}

/* These give NULL, 0 or false if there is no such value, or if it is of another kind. */
const char *json_text(const struct json_object *value);
uint64_t json_count(const struct json_object *value);
size_t json_item_count(const struct json_object *array);
struct json_object *json_item(const struct json_object *array, size_t index);
struct json_object *json_member(const struct json_object *object, const char *key);
bool json_is_true_at(const struct json_object *object, const char *key);

/* Even if it is null. */
static inline bool json_has(const struct json_object *object, const char *key)
{
	return json_object_object_get_ex(object, key, NULL);
}

static inline const char *json_string_at(const struct json_object *object, const char *key)
{
	return json_text(json_member(object, key));
}

static inline uint64_t json_count_at(const struct json_object *object, const char *key)
{
	return json_count(json_member(object, key));
}

/* `array` is evaluated for each item. */
#define json_for_each(item, array)                                                           \
	for (size_t item##_at = 0; item##_at != SIZE_MAX; item##_at = SIZE_MAX)              \
		for (struct json_object * item;                                              \
		     item = json_item(array, item##_at), item##_at < json_item_count(array); \
		     item##_at++)

/* Members come in the order in which they were added. */
struct lh_entry *json_first_member(const struct json_object *object);

#define json_for_each_member(member, object)                              \
	for (struct lh_entry *member = json_first_member(object); member; \
	     member = lh_entry_next(member))

static inline const char *json_member_key(const struct lh_entry *member)
{
	return lh_entry_k(member);
}

static inline struct json_object *json_member_value(const struct lh_entry *member)
{
	return lh_entry_v(member);
}

/* A total order in which null comes first. */
int json_compare(const struct json_object *a, const struct json_object *b);

static inline bool json_agree_at(const struct json_object *a, const struct json_object *b,
				 const char *key)
{
	return json_compare(json_member(a, key), json_member(b, key)) == 0;
}

/* A number that is written just so, even if it is whole, such as "100.00". It is no count. */
struct json_object *json_new_decimal(const char *spelling);

/* Leaves out members whose keys are not plain words, since the writer escapes none. */
void json_write(struct json *json, const char *key, struct json_object *value);
