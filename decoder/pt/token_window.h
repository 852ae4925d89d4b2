/*
 * The two things that the scan does to all bytes of a window at once: in plain C, and with AVX2.
 * Only token.c includes this.
 */
#pragma once

#include "base/avx2.h"
#include "decoder/pt/token.h"

/* Bit j of item i is bit i of byte j. */
struct bit_planes {
	uint64_t bits[8];
};

struct window_reader {
	struct bit_planes (*slice)(const uint8_t *window);
	/* Copies those `picked` of the first 56 bytes, with 0 for an odd one. It may write 64. */
	void (*pack_even_bytes)(uint8_t *to, const uint8_t *window, uint64_t picked);
};

static inline struct bit_planes slice_portably(const uint8_t *window)
{
	struct bit_planes planes = { 0 };

	for (unsigned at = 0; at < SCAN_WINDOW; at += 8) {
		uint64_t word = load_little_endian(window + at);

		/* The product gathers the lowest bits of the eight bytes in its top one. */
#pragma GCC unroll 8
		for (unsigned i = 0; i < 8; i++)
			planes.bits[i] |=
				(word >> i & 0x0101010101010101) * 0x0102040810204080 >> 56 << at;
	}
	return planes;
}

static inline void pack_portably(uint8_t *to, const uint8_t *window, uint64_t picked)
{
	for (; picked; picked &= picked - 1) {
		uint8_t byte = window[__builtin_ctzll(picked)];

		*to++ = (uint8_t)(byte & ((byte & 1) - 1));
	}
}

#ifdef __x86_64__
#include <immintrin.h>

static inline FOR_AVX2 uint64_t top_bits(__m256i bytes)
{
	return (uint32_t)_mm256_movemask_epi8(bytes);
}

static inline FOR_AVX2 struct bit_planes slice_with_avx2(const uint8_t *window)
{
	__m256i low = _mm256_loadu_si256((const void *)window);
	__m256i high = _mm256_loadu_si256((const void *)(window + sizeof(low)));
	struct bit_planes planes;

#pragma GCC unroll 8
	for (unsigned i = 8; i--;
	     low = _mm256_slli_epi16(low, 1), high = _mm256_slli_epi16(high, 1))
		planes.bits[i] = top_bits(low) | top_bits(high) << sizeof(low);
	return planes;
}

/* For each set of eight bits, the positions of those that are 1, a byte each. Bit 0 adds 0. */
#define POSITION(set, i) \
	((uint64_t)((set) >> (i)&1) * (i) << 8 * __builtin_popcount((set) % (1 << (i))))
#define POSITIONS(set)                                                               \
	(POSITION(set, 1) | POSITION(set, 2) | POSITION(set, 3) | POSITION(set, 4) | \
	 POSITION(set, 5) | POSITION(set, 6) | POSITION(set, 7))
#define POSITIONS_4(from) \
	POSITIONS(from), POSITIONS((from) + 1), POSITIONS((from) + 2), POSITIONS((from) + 3)
#define POSITIONS_16(from)                                                   \
	POSITIONS_4(from), POSITIONS_4((from) + 4), POSITIONS_4((from) + 8), \
		POSITIONS_4((from) + 12)
#define POSITIONS_64(from)                                                        \
	POSITIONS_16(from), POSITIONS_16((from) + 16), POSITIONS_16((from) + 32), \
		POSITIONS_16((from) + 48)

static inline FOR_AVX2 void pack_with_avx2(uint8_t *to, const uint8_t *window, uint64_t picked)
{
	static const uint64_t positions[256] = { POSITIONS_64(0), POSITIONS_64(64),
						 POSITIONS_64(128), POSITIONS_64(192) };

#pragma GCC unroll 8
	for (unsigned i = 0; i < SCAN_WINDOW - 8; i += 8) {
		uint8_t set = (uint8_t)(picked >> i);
		__m128i bytes = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(window + i)),
						 _mm_loadl_epi64((const void *)&positions[set]));

		_mm_storel_epi64((void *)to, bytes & _mm_cmpeq_epi8(bytes & _mm_set1_epi8(1),
								    _mm_setzero_si128()));
		to += __builtin_popcount(set);
	}
}
#endif
