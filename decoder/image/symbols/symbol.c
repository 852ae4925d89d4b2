#include "decoder/image/symbols/symbol.h"

#include "base/cleanup.h"

/* The variants C1 and C2, or D1 and D2, are most C++ aliases, and need no demangling to compare. */
static bool are_variants(const char *a, const char *b)
{
	size_t same = 0;

	while (a[same] && a[same] == b[same])
		same++;
	if (!a[same] || !b[same])
		return a[same] == b[same];
	return same > 2 && a[1] == 'Z' && strchr("CD", a[same - 1]) &&
	       strcmp(a + same + 1, b + same + 1) == 0;
}

static bool is_better_name(const char *later, const char *earlier)
{
	size_t later_underscores = strspn(later, "_"), earlier_underscores = strspn(earlier, "_");

	if (later_underscores != earlier_underscores)
		return later_underscores < earlier_underscores;
	if (strlen(later) != strlen(earlier))
		return strlen(later) > strlen(earlier);
	/* Kernels before 4.17 have such an alias for each system call. */
	return strncmp(earlier, "SyS", 3) == 0 || strncmp(earlier, "compat_SyS", 10) == 0;
}

bool symbol_is_better_alias(const struct symbol *later, const struct symbol *earlier)
{
	if (later->binding != earlier->binding)
		return later->binding > earlier->binding;
	if (are_variants(later->name, earlier->name))
		return false;

	AUTO_FREE char *later_plain = symbol_demangle(later->name);
	AUTO_FREE char *earlier_plain = symbol_demangle(earlier->name);

	return is_better_name(later_plain ? later_plain : later->name,
			      earlier_plain ? earlier_plain : earlier->name);
}

enum { RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

/* Sorts by one digit of the upper halves. */
static void sort_by_digit(const uint64_t *from, size_t count, unsigned shift, uint64_t *to)
{
	uint32_t next[RADIX + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(from[i] >> shift) % RADIX + 1]++;
	for (size_t digit = 1; digit < RADIX; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i] >> shift) % RADIX]++] = from[i];
}

/*
 * Reorders by the 32 bits of the starts from `low_bit` on. Each index travels in one word with its
 * key, so that the passes stay in the cache. `words` has room for twice the symbols.
 */
static void sort_by_half(const struct symbols *symbols, unsigned low_bit, uint64_t *words,
			 uint32_t *order)
{
	uint64_t *spare = words + symbols->count, varying = 0;

	for (size_t i = 0; i < symbols->count; i++) {
		words[i] = (symbols->items[order[i]].start >> low_bit) << 32 | order[i];
		varying |= words[i] ^ words[0];
	}
	for (unsigned shift = 32; shift < 64 && varying >> shift; shift += RADIX_BITS) {
		uint64_t *sorted = spare;

		sort_by_digit(words, symbols->count, shift, sorted);
		spare = words;
		words = sorted;
	}
	for (size_t i = 0; i < symbols->count; i++)
		order[i] = (uint32_t)words[i];
}

/* A radix sort: qsort() would be most of the time that a large binary takes to load. */
uint32_t *symbols_order(const struct symbols *symbols)
{
	uint32_t *order = calloc(symbols->count + 1, sizeof(*order));
	uint64_t *words = calloc(2 * symbols->count + 1, sizeof(*words));
	uint64_t varying = 0;

	if (!order || !words || symbols->count >= INT32_MAX) {
		free(order);
		free(words);
		return NULL;
	}
	for (uint32_t i = 0; i < symbols->count; i++) {
		order[i] = i;
		varying |= symbols->items[i].start ^ symbols->items[0].start;
	}
	for (unsigned low_bit = 0; low_bit < 64 && varying >> low_bit; low_bit += 32)
		sort_by_half(symbols, low_bit, words, order);
	free(words);
	return order;
}
