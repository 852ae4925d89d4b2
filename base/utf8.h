/* UTF-8, read strictly: no overlong forms, no surrogates, nothing above U+10FFFF. */
#pragma once

#include "base/compiler.h"

/* The length of the character that starts `size` > 0 bytes, or 0 if they start none. */
static inline size_t utf8_decode(const void *bytes, size_t size, uint32_t *character)
{
	static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *at = bytes;

	*character = at[0];
	if (at[0] < 0x80)
		return 1;

	size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
	uint32_t value = at[0] & (0x7fu >> length);

	if (at[0] < 0xc0 || at[0] >= 0xf8 || length > size)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (at[i] & 0x3f);
	}
	if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*character = value;
	return length;
}
