/* Bytes written as in a listing. */
#pragma once

#include <stdlib.h>

#include "base/cursor.h"

/* "0f 05" as bytes, in `storage`, which is large enough. */
static inline struct bytes bytes_from_hex(const char *hex, uint8_t *storage)
{
	size_t size = 0;

	for (char *rest = (char *)hex; *rest;)
		storage[size++] = strtoul(rest, &rest, 16);
	return (struct bytes){ storage, size };
}
