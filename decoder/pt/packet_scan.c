#include "decoder/pt/packet_scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "decoder/pt/packet.h"

enum { WINDOW = 64, LONGEST_PACKET = 9 };

/* A bit for each byte of a window, saying what it would be if a packet started there. */
struct classes {
	uint64_t not_pad;
	uint64_t other; /* neither PAD nor a short TNT */
};

/* Gathers the lowest bits of the eight bytes. */
static uint64_t gather(uint64_t word)
{
	return (word & 0x0101010101010101) * 0x0102040810204080 >> 56;
}

static uint64_t gather_nonzero(uint64_t word)
{
	const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;

	return gather((((word & low_bits) + low_bits) | word) >> 7);
}

static ALWAYS_INLINE struct classes classify_portably(const uint8_t *window)
{
	struct classes classes = { 0 };

	for (unsigned i = 0; i < WINDOW; i += 8) {
		uint64_t word = load_little_endian(window + i);
		uint64_t extended = gather_nonzero(word ^ 0x0202020202020202) ^ 0xff;

		classes.not_pad |= gather_nonzero(word) << i;
		classes.other |= (gather(word) | extended) << i;
	}
	return classes;
}

static ALWAYS_INLINE struct classes classify(const uint8_t *window)
{
#ifdef __SSE2__
	uint64_t pad = 0, other = 0;

	for (unsigned i = 0; i < WINDOW; i += 16) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)(window + i));
		__m128i is_odd = _mm_slli_epi16(bytes, 7);
		__m128i is_extended = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(OPCODE_EXTENDED));

		pad |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) << i;
		other |= (uint64_t)_mm_movemask_epi8(_mm_or_si128(is_odd, is_extended)) << i;
	}
	return (struct classes){ ~pad, other };
#else
	return classify_portably(window);
#endif
}

#define IP_SIZES(opcode)                                                                   \
	[opcode] = 1, [0x20 | (opcode)] = 3, [0x40 | (opcode)] = 5, [0x60 | (opcode)] = 7, \
	[0x80 | (opcode)] = 7, [0xc0 | (opcode)] = 9

/* The size of a packet that is neither PAD nor a short TNT, or 0 if it is rare or invalid. */
static ALWAYS_INLINE unsigned size_of(const uint8_t *packet)
{
	static const uint8_t sizes[256] = {
		IP_SIZES(OPCODE_TIP), IP_SIZES(OPCODE_TIP_PGE), IP_SIZES(OPCODE_TIP_PGD),
		IP_SIZES(OPCODE_FUP), [OPCODE_MTC] = 2,
	};

	if (likely(sizes[packet[0]]) || !opcode_is_cyc(packet[0]))
		return sizes[packet[0]];

	/* Bit 2 of the first byte, and bit 0 of each later one, says that another follows. */
	uint64_t ends = ~load_little_endian(packet) & 0x0101010101010104;

	return ends ? (unsigned)__builtin_ctzll(ends) / 8 + 1 : 0;
}

static ALWAYS_INLINE size_t scan(struct bytes bytes, uint16_t *starts, bool portably)
{
	size_t count = 0;

	for (size_t at = 0, next; at < SCAN_MAX_BYTES && at + WINDOW + LONGEST_PACKET <= bytes.size;
	     at = next) {
		const uint8_t *window = bytes.data + at;
		struct classes classes = portably ? classify_portably(window) : classify(window);
		uint64_t packets = classes.not_pad;

		next = at + WINDOW;
		for (uint64_t others = classes.other; others;) {
			unsigned start = (unsigned)__builtin_ctzll(others);
			unsigned size = size_of(window + start);

			if (unlikely(!size)) {
				packets &= UINT64_MAX >> (63 - start);
				next = SCAN_MAX_BYTES;
				break;
			}
			packets &= ~((BIT(size) - 2) << start);
			others &= UINT64_MAX << size << start;
			next = MAX(next, at + start + size);
		}
		for (; packets; packets &= packets - 1)
			starts[count++] = (uint16_t)(at + (size_t)__builtin_ctzll(packets));
	}
	return count;
}

size_t packet_scan(struct bytes bytes, uint16_t starts[SCAN_MAX_PACKETS])
{
	return scan(bytes, starts, false);
}

size_t packet_scan_portably(struct bytes bytes, uint16_t starts[SCAN_MAX_PACKETS])
{
	return scan(bytes, starts, true);
}
