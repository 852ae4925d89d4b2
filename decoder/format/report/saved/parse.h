/* Reads JSON with json-c, from a file as people save it. */
#pragma once

#include "base/error.h"
#include "decoder/format/report/saved/value.h"

/*
 * Reads any number of values, into the items of an array for the caller to put. It takes a byte
 * order mark and UTF-16, as Windows writes them. A NUL or a lone surrogate in a string becomes
 * U+FFFD. NULL on failure; the message gives the line and the column.
 */
struct json_object *json_parse(struct bytes text, struct error *err);
/* Whether text that starts with these bytes would start with an object or an array. */
bool json_is_likely(struct bytes start);

static inline void json_put(struct json_object **value)
{
	json_object_put(*value);
}
