/* Numbers of seven bits to the byte, lowest first, as DWARF and Go write them. */
#pragma once

#include "base/cursor.h"

/* One of more than ten bytes is an overrun. */
static inline uint64_t cursor_uleb128(struct cursor *c)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(c);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	cursor_fail(c);
	return 0;
}
