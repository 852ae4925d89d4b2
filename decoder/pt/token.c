#include "decoder/pt/token.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* This byte is left to the next window, so that a bit scan always has a bit to stop at. */
#define LAST_OF_WINDOW BIT(SCAN_WINDOW - 1)

/* A bit for each byte of a window, saying what it would be if a packet started there. */
struct classes {
	uint64_t pad;
	uint64_t not_tnt;
};

/* Gathers the lowest bits of the eight bytes. */
static uint64_t gather(uint64_t word)
{
	return (word & 0x0101010101010101) * 0x0102040810204080 >> 56;
}

static uint64_t gather_zero(uint64_t word)
{
	const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;

	return gather(~(((word & low_bits) + low_bits) | word) >> 7);
}

static ALWAYS_INLINE struct classes classify_portably(const uint8_t *window)
{
	struct classes classes = { 0 };

	for (unsigned i = 0; i < SCAN_WINDOW; i += 8) {
		uint64_t word = load_little_endian(window + i);

		classes.pad |= gather_zero(word) << i;
		classes.not_tnt |= (gather(word) | gather_zero(word & 0xfdfdfdfdfdfdfdfd)) << i;
	}
	return classes;
}

static ALWAYS_INLINE struct classes classify(const uint8_t *window)
{
#ifdef __SSE2__
	struct classes classes = { 0 };

#pragma GCC unroll 4
	for (unsigned i = 0; i < SCAN_WINDOW; i += 16) {
		__m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)(window + i));
		__m128i is_pad = _mm_cmpeq_epi8(bytes, _mm_setzero_si128());
		__m128i is_extended = _mm_cmpeq_epi8(bytes, _mm_set1_epi8(OPCODE_EXTENDED));
		__m128i is_odd = _mm_slli_epi16(bytes, 7);
		__m128i not_tnt = _mm_or_si128(_mm_or_si128(is_pad, is_odd), is_extended);

		classes.pad |= (uint64_t)(unsigned)_mm_movemask_epi8(is_pad) << i;
		classes.not_tnt |= (uint64_t)(unsigned)_mm_movemask_epi8(not_tnt) << i;
	}
	return classes;
#else
	return classify_portably(window);
#endif
}

/* The size of an MTC or a CYC. 0 for any other packet, and for a CYC that may be spoilt. */
static ALWAYS_INLINE unsigned size_of_timing(const uint8_t *packet)
{
	enum { OVF_BYTES = 0xf302 };
	uint64_t word = load_little_endian(packet);
	/* Bit 2 of the first byte, and bit 0 of each later one, says that another follows. */
	uint64_t ends = ~word & 0x01010104;

	if (*packet == OPCODE_MTC)
		return 2;
	if (!opcode_is_cyc(*packet) || !ends || (uint16_t)(word >> 8) == OVF_BYTES)
		return 0;
	return (unsigned)__builtin_ctzll(ends) / 8 + 1;
}

struct scan {
	const uint8_t *at, *end;
	uint64_t ip;
	uint8_t *token;
	bool is_after_tnt;
	struct scanned_tip *tip;
	const uint8_t **timing;
};

/* Copies the bytes of a window that `tnts` picks, which are nearly always one short run or none. */
static ALWAYS_INLINE void add_tnts(struct scan *scan, uint64_t tnts)
{
	enum { HALF = SCAN_WINDOW / 2 };

	scan->is_after_tnt |= tnts != 0;
	do {
		uint64_t past_run = tnts + (tnts & -tnts);
		size_t first = (size_t)__builtin_ctzll(tnts | LAST_OF_WINDOW);
		size_t count = (size_t)__builtin_ctzll(past_run | LAST_OF_WINDOW) - first;

		memcpy(scan->token, scan->at + first, HALF);
		if (unlikely(count > HALF))
			memcpy(scan->token + HALF, scan->at + first + HALF, HALF);
		scan->token += count;
		tnts &= past_run;
	} while (unlikely(tnts));
}

/* Whether a TNT comes right before a TIP cannot be predicted, so this has no branch on it. */
static ALWAYS_INLINE void add_tip(struct scan *scan, const uint8_t *end)
{
	*scan->token = 0;
	scan->token -= scan->is_after_tnt;
	*scan->token++ |= TOKEN_HAS_TIP;
	*scan->tip++ = (struct scanned_tip){ scan->ip, end, scan->token };
}

#define TIP(form) (OPCODE_TIP | (form) << 5)

/* Returns the size of a packet that is neither PAD nor a short TNT, or 0 if it is no token. */
static ALWAYS_INLINE unsigned add_other(struct scan *scan, const uint8_t *packet)
{
	static const uint8_t tip_sizes[256] = {
		[TIP(IP_LOW_16)] = 3, [TIP(IP_LOW_32)] = 5, [TIP(IP_SIGNED_48)] = 7,
		[TIP(IP_LOW_48)] = 7, [TIP(IP_FULL)] = 9,
	};
	unsigned size = tip_sizes[*packet];

	/* Damage can make a packet seem to run into the PSB at the end. */
	if (likely(size)) {
		scan->ip = packet_read_ip(packet, scan->ip);
		if (unlikely(!scan->ip || packet + size > scan->end))
			return 0;
		add_tip(scan, packet + size);
	} else {
		size = size_of_timing(packet);
		if (!size || packet + size > scan->end)
			return 0;
		*scan->token++ = TOKEN_TIMING;
		*scan->timing++ = packet;
	}
	scan->is_after_tnt = false;
	return size;
}

/* False if it has met a packet that is no token. */
static ALWAYS_INLINE bool scan_window(struct scan *scan, struct classes classes)
{
	uint64_t tnts = ~classes.not_tnt & ~LAST_OF_WINDOW;
	uint64_t others = classes.not_tnt & ~classes.pad & ~LAST_OF_WINDOW;
	unsigned end = 0;

	while (others) {
		unsigned start = (unsigned)__builtin_ctzll(others), size;

		add_tnts(scan, tnts & (others ^ (others - 1)));
		if (!(size = add_other(scan, scan->at + start)))
			return false;
		end = start + size;
		tnts &= (others | -others) << size;
		others &= (others | -others) << size;
	}
	add_tnts(scan, tnts);
	scan->at += MAX(end, SCAN_WINDOW - 1);
	return true;
}

static ALWAYS_INLINE void scan_all(struct tokens *tokens, const struct packet_stream *packets,
				   const uint8_t *readable_end, bool portably)
{
	struct scan scan = { packets->at, packets->end, packets->last_ip, tokens->items,
			     false,	  tokens->tips, tokens->timings };

	while (scan.at - packets->at < SCAN_MAX_BYTES &&
	       readable_end - scan.at >= 2 * SCAN_WINDOW &&
	       scan_window(&scan, portably ? classify_portably(scan.at) : classify(scan.at)))
		continue;
	*scan.token = 0;
	tokens->end = scan.token;
	tokens->tip_count = (size_t)(scan.tip - tokens->tips);
}

void tokens_scan(struct tokens *tokens, const struct packet_stream *packets,
		 const uint8_t *readable_end)
{
	scan_all(tokens, packets, readable_end, false);
}

void tokens_scan_portably(struct tokens *tokens, const struct packet_stream *packets,
			  const uint8_t *readable_end)
{
	scan_all(tokens, packets, readable_end, true);
}
