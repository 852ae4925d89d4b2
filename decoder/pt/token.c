/*
 * The scan takes a window of 64 bytes at a time, with a bit for each byte in a few masks. Logic on
 * those finds where all packets start at once. Each kind is then written out by a loop of its own,
 * so that no branch depends on their order.
 */
#include "decoder/pt/token.h"

#include "decoder/pt/token_window.h"

enum { LONGEST_PACKET = 9, OPCODE_OF_OVF = 0xf3 /* after OPCODE_EXTENDED */ };

/* Windows overlap, so that each holds the whole of every packet that starts in its own bytes. */
enum { STRIDE = SCAN_WINDOW - LONGEST_PACKET + 1 };
#define OWN_BYTES (BIT(STRIDE) - 1)

struct scan {
	struct tokens *tokens;
	const uint8_t *window;
	const uint8_t *end; /* of the segment */
	uint64_t ip;
	uint64_t overhang; /* the bytes of the window that belong to a packet before it */
	bool is_after_tnt;
};

/* All bits, if none is set. */
static ALWAYS_INLINE uint64_t below_lowest_bit(uint64_t mask)
{
	return ~mask & (mask - 1);
}

/* The bytes whose lowest `count` bits are those of `value`. */
static ALWAYS_INLINE uint64_t ending_in(const struct bit_planes *bytes, unsigned value,
					unsigned count)
{
	uint64_t matches = UINT64_MAX;

#pragma GCC unroll 8
	for (unsigned i = count; i--;)
		matches &= value >> i & 1 ? bytes->bits[i] : ~bytes->bits[i];
	return matches;
}

static ALWAYS_INLINE uint64_t equal_to(const struct bit_planes *bytes, unsigned value)
{
	return ending_in(bytes, value, 8);
}

/* The bytes that look like an MTC or a TIP, by how long its payload is at least. */
struct openers {
	uint64_t with_1, with_2, with_4, with_6, with_8;
};

static ALWAYS_INLINE struct openers find_openers(const struct bit_planes *bytes, uint64_t mtcs)
{
	struct openers openers;

	openers.with_8 = equal_to(bytes, OPCODE_TIP | IP_FULL << 5);
	openers.with_6 = openers.with_8 | equal_to(bytes, OPCODE_TIP | IP_SIGNED_48 << 5) |
			 equal_to(bytes, OPCODE_TIP | IP_LOW_48 << 5);
	openers.with_4 = openers.with_6 | equal_to(bytes, OPCODE_TIP | IP_LOW_32 << 5);
	openers.with_2 = openers.with_4 | equal_to(bytes, OPCODE_TIP | IP_LOW_16 << 5);
	openers.with_1 = openers.with_2 | mtcs;
	return openers;
}

static ALWAYS_INLINE uint64_t payloads_of(const struct openers *openers, uint64_t starts)
{
	uint64_t pairs = (starts & openers->with_2) << 1 | (starts & openers->with_4) << 3 |
			 (starts & openers->with_6) << 5 | (starts & openers->with_8) << 7;

	return starts << 1 | pairs | pairs << 1;
}

/*
 * A byte of payload can look like an opener itself. The first candidate is real, and each round
 * settles the next one at least. Two rounds nearly always settle all.
 */
static ALWAYS_INLINE uint64_t find_payloads(const struct openers *openers, uint64_t candidates)
{
	uint64_t before = payloads_of(openers, candidates);
	uint64_t payloads = payloads_of(openers, candidates & ~before);

	do {
		before = payloads;
		payloads = payloads_of(openers, candidates & ~before);
	} while (unlikely(payloads != before));
	return payloads;
}

/* The CYCs of one byte or two. SKD007 can put an OVF in the place of the second. */
static ALWAYS_INLINE uint64_t find_short_cycs(const struct bit_planes *bytes)
{
	uint64_t ovfs = equal_to(bytes, OPCODE_EXTENDED) & equal_to(bytes, OPCODE_OF_OVF) >> 1;

	return ending_in(bytes, 3, 2) & ~(bytes->bits[2] & (bytes->bits[0] | ovfs) >> 1);
}

/* Where the packets in a window start. */
struct starts {
	uint64_t tnts, pads, tips, timings; /* before the first of the others */
	uint64_t others;		    /* the packets that a scan stops at */
	uint64_t overhang;		    /* for the next window */
};

static ALWAYS_INLINE struct starts find_starts(const struct scan *scan,
					       const struct bit_planes *bytes)
{
	/* Damage can make a packet seem to run into the PSB at the end. */
	ptrdiff_t room = scan->end - scan->window - LONGEST_PACKET;
	uint64_t allowed =
		likely(room >= SCAN_WINDOW) ? OWN_BYTES : OWN_BYTES & (BIT(MAX(room, 0)) - 1);
	uint64_t mtcs = equal_to(bytes, OPCODE_MTC) & allowed;
	struct openers openers = find_openers(bytes, mtcs);
	uint64_t visible = ~scan->overhang &
			   ~find_payloads(&openers, openers.with_1 & allowed & ~scan->overhang);
	uint64_t cycs = find_short_cycs(bytes) & visible & allowed;

	visible &= ~((cycs & bytes->bits[2]) << 1);

	uint64_t pads = equal_to(bytes, OPCODE_PAD), tips = openers.with_2 & allowed;
	uint64_t tnts = ~(bytes->bits[0] | pads | equal_to(bytes, OPCODE_EXTENDED));
	uint64_t others = visible & OWN_BYTES & ~(tnts | pads | tips | mtcs | cycs);
	uint64_t taken = visible & OWN_BYTES & below_lowest_bit(others);

	return (struct starts){
		.tnts = tnts & taken,
		.pads = pads & taken,
		.tips = tips & taken,
		.timings = (mtcs | cycs) & taken,
		.others = others,
		.overhang = ~visible >> STRIDE,
	};
}

static ALWAYS_INLINE uint16_t cycles_of_timing(const uint8_t *packet)
{
	unsigned high_bits = packet[1] >> 1 & -(unsigned)cyc_is_long(packet[0]);

	return (uint16_t)(*packet == OPCODE_MTC ? NO_CYCLES : high_bits << 5 | packet[0] >> 3);
}

/* The index of the first token that starts at `position` in the window or after it. */
static ALWAYS_INLINE size_t token_at(size_t first, uint64_t token_starts, unsigned position)
{
	return first + (size_t)__builtin_popcountll(token_starts & (BIT(position) - 1));
}

/* Returns the TIPs from the first that leads to address 0, which are left out. */
static ALWAYS_INLINE uint64_t add_tips(struct scan *scan, uint64_t tips, uint64_t token_starts)
{
	struct tokens *tokens = scan->tokens;
	struct scanned_tip *tip = &tokens->tips[tokens->tip_count];
	size_t first = tokens->count, offset = (size_t)(scan->window - tokens->bytes);

	for (; tips; tips &= tips - 1) {
		unsigned start = (unsigned)__builtin_ctzll(tips);
		size_t token = token_at(first, token_starts, start + 1) - 1;

		if (unlikely(!(scan->ip = packet_read_ip(scan->window + start, scan->ip))))
			break;
		tokens->items[token] |= TOKEN_HAS_TIP;
		*tip++ = (struct scanned_tip){ scan->ip, (uint32_t)token,
					       (uint32_t)(offset + start) };
	}
	tokens->tip_count = (size_t)(tip - tokens->tips);
	return tips;
}

static ALWAYS_INLINE void add_timings(struct scan *scan, uint64_t timings, uint64_t token_starts)
{
	struct tokens *tokens = scan->tokens;
	struct scanned_timing *timing = &tokens->timings[tokens->timing_count];
	size_t first = tokens->count, offset = (size_t)(scan->window - tokens->bytes);

	for (; timings; timings &= timings - 1) {
		unsigned start = (unsigned)__builtin_ctzll(timings);

		*timing++ = (struct scanned_timing){
			.start = (uint16_t)(offset + start),
			.next_token = (uint16_t)token_at(first, token_starts, start),
			.cycles = cycles_of_timing(scan->window + start),
		};
	}
	tokens->timing_count = (size_t)(timing - tokens->timings);
}

/* False if it has met a packet that is no token. */
static ALWAYS_INLINE bool scan_window(struct scan *scan, struct window_reader reader)
{
	struct tokens *tokens = scan->tokens;
	struct bit_planes bytes = reader.slice(scan->window);
	struct starts starts = find_starts(scan, &bytes);
	/* A carry runs from each TNT through the padding after it. */
	uint64_t after_tnts =
		((starts.tnts << 1 | scan->is_after_tnt) + starts.pads) & ~starts.pads;
	uint64_t token_starts = starts.tnts | (starts.tips & ~after_tnts);

	reader.pack_even_bytes(&tokens->items[tokens->count], scan->window, token_starts);

	uint64_t refused = add_tips(scan, starts.tips, token_starts);
	uint64_t accepted = below_lowest_bit(refused);

	add_timings(scan, starts.timings & accepted, token_starts);
	tokens->count += (size_t)__builtin_popcountll(token_starts & accepted);
	scan->is_after_tnt = after_tnts & ~OWN_BYTES;
	scan->overhang = starts.overhang;
	scan->window += STRIDE;
	return !(starts.others | refused);
}

static ALWAYS_INLINE void scan_all(struct tokens *tokens, const struct packet_stream *packets,
				   const uint8_t *readable_end, struct window_reader reader)
{
	struct scan scan = { tokens, packets->at, packets->end, packets->last_ip };

	tokens->bytes = packets->at;
	tokens->count = tokens->tip_count = tokens->timing_count = 0;
	while (scan.window - tokens->bytes < SCAN_MAX_BYTES &&
	       readable_end - scan.window >= SCAN_WINDOW && scan_window(&scan, reader))
		continue;
	tokens->items[tokens->count] = 0;
}

void tokens_scan_portably(struct tokens *tokens, const struct packet_stream *packets,
			  const uint8_t *readable_end)
{
	scan_all(tokens, packets, readable_end,
		 (struct window_reader){ slice_portably, pack_portably });
}

#ifdef __x86_64__
static FOR_AVX2 void scan_with_avx2(struct tokens *tokens, const struct packet_stream *packets,
				    const uint8_t *readable_end)
{
	scan_all(tokens, packets, readable_end,
		 (struct window_reader){ slice_with_avx2, pack_with_avx2 });
}
#endif

void tokens_scan(struct tokens *tokens, const struct packet_stream *packets,
		 const uint8_t *readable_end)
{
#ifdef __x86_64__
	if (cpu_has_avx2()) {
		scan_with_avx2(tokens, packets, readable_end);
		return;
	}
#endif
	tokens_scan_portably(tokens, packets, readable_end);
}
