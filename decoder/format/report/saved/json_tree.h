/*
 * JSON in memory: read from untrusted text, looked into, changed and written again. The values of a
 * tree live in an arena. The functions that look accept NULL, so a path needs only one check.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "decoder/format/json/json.h"

/* These bound the stack, and the time that finding a member takes. */
enum { JSON_MOST_DEPTH = 64, JSON_MOST_MEMBERS = 256 };

enum json_kind {
	JSON_NULL,
	JSON_BOOL,
	JSON_COUNT,  /* a whole number from 0 to UINT64_MAX, however it is spelled */
	JSON_NUMBER, /* any other */
	JSON_STRING,
	JSON_ARRAY,
	JSON_OBJECT,
};

struct json_value {
	enum json_kind kind;
	const char *key; /* NULL outside objects */
	union {
		uint64_t count;		  /* also 0 or 1 for a bool */
		const char *text;	  /* a string, or a JSON_NUMBER as it was spelled */
		struct json_value *first; /* of an array's items or an object's members */
	};
	struct json_value *next;
};

/*
 * Reads any number of values, into the items of an array. It takes a byte order mark and UTF-16,
 * as Windows writes them. NULL on failure; the message gives the line and the column.
 */
struct json_value *json_parse(struct bytes text, struct arena *arena, struct error *err);
/* Whether text that starts with these bytes would start with an object or an array. */
bool json_is_likely(struct bytes start);

static inline bool json_is(const struct json_value *value, enum json_kind kind)
{
	return value && value->kind == kind;
}

static inline struct json_value *json_first(const struct json_value *value)
{
	return json_is(value, JSON_ARRAY) || json_is(value, JSON_OBJECT) ? value->first : NULL;
}

#define json_for_each(item, container) \
	for (struct json_value *item = json_first(container); item; item = item->next)

/* These give NULL, 0 or false if there is no such member, or if it is of another kind. */
struct json_value *json_member(const struct json_value *object, const char *key);
const char *json_string_at(const struct json_value *object, const char *key);
uint64_t json_count_at(const struct json_value *object, const char *key);
bool json_is_true_at(const struct json_value *object, const char *key);

/* A total order in which an absent value is like null, and comes first. */
int json_compare(const struct json_value *a, const struct json_value *b);

static inline bool json_agree_at(const struct json_value *a, const struct json_value *b,
				 const char *key)
{
	return json_compare(json_member(a, key), json_member(b, key)) == 0;
}

void json_remove_member(struct json_value *object, const char *key);

/* Leaves out members whose keys are not plain words, since the writer escapes none. */
void json_write(struct json *json, const char *key, const struct json_value *value);
