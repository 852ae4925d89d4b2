#include "decoder/pt/packet.h"

#include "decoder/pt/errata.h"
#include "decoder/pt/token.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/test.h"

#define BYTES(literal) ((struct bytes){ (const uint8_t *)(literal), sizeof(literal) - 1 })
#define PAIRS_4 "\x02\x82\x02\x82\x02\x82\x02\x82"
#define PSB PAIRS_4 PAIRS_4

static struct packet decoded(struct bytes bytes, struct packet_context *context)
{
	struct packet packet;

	assert_int_equal(packet_decode(bytes, context, &packet), PACKET_OK);
	return packet;
}

static void addresses_are_expanded_by_their_form(void **state)
{
	const uint64_t last = 0xffffffff81234567;

	assert_int_equal(packet_expand_ip(IP_SUPPRESSED, 0, last), last);
	assert_int_equal(packet_expand_ip(IP_LOW_16, 0x89ab, last), 0xffffffff812389ab);
	assert_int_equal(packet_expand_ip(IP_LOW_32, 0x1000, last), 0xffffffff00001000);
	assert_int_equal(packet_expand_ip(IP_SIGNED_48, 0x7f0000001000, last), 0x7f0000001000);
	assert_int_equal(packet_expand_ip(IP_SIGNED_48, 0x800000001000, 0), 0xffff800000001000);
	assert_int_equal(packet_expand_ip(IP_LOW_48, 0x7f0000001000, last), 0xffff7f0000001000);
	assert_int_equal(packet_expand_ip(IP_FULL, 0x0123456789abcdef, last), 0x0123456789abcdef);
}

static void one_byte_is_an_item_inside_a_block_and_a_tnt_outside(void **state)
{
	struct packet_context context = { 0 };

	decoded(BYTES("\x02\x63\x04"), &context);

	struct packet item = decoded(BYTES("\x0c\x01\x02\x03\x04\x05\x06\x07\x08"), &context);

	assert_int_equal(item.type, PACKET_BIP);
	assert_int_equal(item.id, 1);
	assert_int_equal(item.payload, 0x0807060504030201);
	decoded(BYTES("\x02\x33"), &context);

	struct packet tnt = decoded(BYTES("\x0c"), &context);

	assert_int_equal(tnt.type, PACKET_TNT);
	assert_int_equal(tnt.bit_count, 2);
	assert_int_equal(tnt.payload, 2);
}

static void every_prefix_of_a_packet_is_cut_short(void **state)
{
	const struct bytes packets[] = {
		BYTES(PSB),
		BYTES("\xcd\x01\x02\x03\x04\x05\x06\x07\x08"),
		BYTES("\x02\xa3\x01\x02\x03\x04\x05\x06"),
		BYTES("\x02\xc3\x88\x01\x02\x03\x04\x05\x06\x07\x08"),
		BYTES("\x07\x01\x03\x02"),
		BYTES("\xd9\x40\x01\x02\x03"),
	};
	struct packet_context context = { 0 };
	struct packet packet;

	for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
		assert_int_equal(decoded(packets[i], &context).size, packets[i].size);
		for (struct bytes cut = packets[i]; cut.size--;)
			assert_int_equal(packet_decode(cut, &context, &packet), PACKET_CUT_SHORT);
	}
}

static void a_psb_is_the_end_of_its_run_at_any_alignment(void **state)
{
	for (size_t lead = 0; lead < 20; lead++) {
		uint8_t bytes[64] = { 0 };

		memcpy(bytes + lead, "\x02\x82" PSB, 2 + PSB_SIZE);
		assert_int_equal(packet_find_psb((struct bytes){ bytes, sizeof(bytes) }), lead + 2);
		assert_int_equal(packet_find_psb((struct bytes){ bytes, lead + 18 }), lead + 2);
		assert_int_equal(packet_find_psb((struct bytes){ bytes, lead + 15 }), lead + 15);
	}
}

/* Mostly packets that a scan knows, so that it gets some way. */
static void fill_with_packets(uint8_t *bytes, size_t size, uint64_t *seed)
{
	static const uint8_t opcodes[] = { 0,	 0,    0,    0x04, 0xfe, 0x2d, 0x4d,
					   0x6d, 0x8d, 0xcd, 0xa6, 0x59, 0x0b, 0x17 };
	/* A TIP to 0, one with no address, a FUP, and a CYC that an OVF cuts. */
	static const uint8_t oddities[][7] = { { 0x6d }, { 0x0d }, { 0x3d }, { 0x17, 0x02, 0xf3 } };
	struct packet_context context = { 0 };
	struct packet packet;

	/* Payloads that look like packets are the hard part. */
	for (size_t i = 0; i < size; i++)
		bytes[i] = random_below(seed, 2) ? opcodes[random_below(seed, ARRAY_SIZE(opcodes))]
						 : random_below(seed, 256);
	for (size_t at = 0; at + 8 < size; at += MAX(packet.size, 1)) {
		unsigned dice = random_below(seed, 1000);

		bytes[at] = opcodes[random_below(seed, ARRAY_SIZE(opcodes))];
		if (bytes[at] == 0x17 && dice > 20)
			bytes[at + 1] &= 0x0e;
		if (dice < ARRAY_SIZE(oddities)) {
			memcpy(bytes + at, oddities[dice], sizeof(*oddities));
			at += sizeof(*oddities);
		}
		packet_decode((struct bytes){ bytes + at, size - at }, &context, &packet);
	}
}

static void assert_timing_matches(const struct tokens *tokens, const struct scanned_timing *timing,
				  struct packet_stream *packets)
{
	struct packet packet;

	assert_int_equal(packet_stream_next(packets, &packet), PACKET_OK);
	assert_ptr_equal(tokens->bytes + timing->start, packets->packet_start);
	assert_int_equal(packet.type, scanned_timing_is_mtc(timing) ? PACKET_MTC : PACKET_CYC);
	assert_true(packet.type == PACKET_MTC || packet.payload == timing->cycles);
}

/* Takes the packets of each token from the general decoder. Returns where that leaves it. */
static const uint8_t *assert_tokens_match(const struct tokens *tokens, struct packet_stream packets)
{
	const struct scanned_tip *tip = tokens->tips;
	const struct scanned_timing *timing = tokens->timings;
	struct packet packet;

	for (size_t i = 0; i <= tokens->count; i++) {
		uint8_t token = tokens->items[i];

		while (timing < tokens->timings + tokens->timing_count && timing->next_token == i)
			assert_timing_matches(tokens, timing++, &packets);
		assert_int_equal(!token, i == tokens->count);
		if (token > TOKEN_HAS_TIP) {
			assert_int_equal(packet_stream_next(&packets, &packet), PACKET_OK);
			assert_int_equal(packet.type, PACKET_TNT);
			assert_int_equal(token >> 1, BIT(packet.bit_count) | packet.payload);
		}
		if (token & TOKEN_HAS_TIP) {
			assert_int_equal(packet_stream_next(&packets, &packet), PACKET_OK);
			assert_int_equal(packet.type, PACKET_TIP);
			assert_int_not_equal(tip->ip, 0);
			assert_int_equal(tip->ip, packet.payload);
			assert_ptr_equal(tokens->bytes + tip->start, packets.packet_start);
			assert_int_equal(tip++->token, i);
		}
	}
	assert_int_equal(tip - tokens->tips, tokens->tip_count);
	assert_int_equal(timing - tokens->timings, tokens->timing_count);
	return packets.at;
}

static void both_scans_find_the_packets_that_decoding_finds(void **state)
{
	struct tokens tokens, portable;
	uint8_t bytes[3000];
	size_t total = 0;

	for (uint64_t round = 0, seed = 1; round < 2000; round++) {
		size_t size = random_below(&seed, sizeof(bytes) / 2);
		struct packet_stream packets = { bytes, bytes + size, .last_ip = 0x7f0012345678,
						 .errata = ERRATUM_SKD007 };

		fill_with_packets(bytes, sizeof(bytes), &seed);
		memcpy(bytes + size, PSB, PSB_SIZE);
		tokens_scan(&tokens, &packets, bytes + sizeof(bytes));
		tokens_scan_portably(&portable, &packets, bytes + sizeof(bytes));
		assert_ptr_equal(assert_tokens_match(&tokens, packets),
				 assert_tokens_match(&portable, packets));
		total += tokens.count;
	}
	assert_true(total > 50000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_expanded_by_their_form),
		cmocka_unit_test(one_byte_is_an_item_inside_a_block_and_a_tnt_outside),
		cmocka_unit_test(every_prefix_of_a_packet_is_cut_short),
		cmocka_unit_test(a_psb_is_the_end_of_its_run_at_any_alignment),
		cmocka_unit_test(both_scans_find_the_packets_that_decoding_finds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
