#include "decoder/image/hex_id.h"

struct hex_id hex_id_of(struct bytes id)
{
	static const char digits[] = "0123456789abcdef";
	struct hex_id hex = { "" };

	for (size_t i = 0; i < MIN(id.size, sizeof(hex.digits) / 2); i++) {
		hex.digits[2 * i] = digits[id.data[i] >> 4];
		hex.digits[2 * i + 1] = digits[id.data[i] & 15];
	}
	return hex;
}

struct bytes recorded_id_trim(struct bytes id)
{
	/* None, lld's default, and MD5 or a UUID. */
	static const size_t short_sizes[] = { 0, 8, 16 };
	size_t used = id.size;

	while (used && !id.data[used - 1])
		used--;
	for (size_t i = 0; i < ARRAY_SIZE(short_sizes); i++)
		if (used <= short_sizes[i])
			return (struct bytes){ id.data, MIN(id.size, short_sizes[i]) };
	return id;
}

int hex_id_compare(const char *a, const char *b)
{
	int order = COMPARE(*a != 0, *b != 0);

	for (int i = 0; !order && i < 2 * RECORDED_ID_SIZE; i++)
		order = (*a ? *a++ : '0') - (*b ? *b++ : '0');
	return order;
}

bool hex_id_matches(const char *a, const char *b)
{
	return *a && hex_id_compare(a, b) == 0;
}
