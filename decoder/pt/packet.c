#include "decoder/pt/packet.h"

/* Packets that are an opcode of one or two bytes and then a payload of a fixed size. */
struct layout {
	uint8_t type;
	uint8_t size; /* 0: no such packet */
	bool fup_follows;
};

static const struct layout plain_layouts[256] = {
	[0x00] = { PACKET_PAD, 1 },	  [0x19] = { PACKET_TSC, 8 },  [0x59] = { PACKET_MTC, 2 },
	[0x99] = { PACKET_MODE_EXEC, 2 }, [0xd9] = { PACKET_TRIG, 3 },
};

static const struct layout extended_layouts[256] = {
	[0x03] = { PACKET_CBR, 4 },	     [0x12] = { PACKET_PTW, 6 },
	[0x13] = { PACKET_CFE, 4 },	     [0x22] = { PACKET_PWRE, 4 },
	[0x23] = { PACKET_PSBEND, 2 },	     [0x32] = { PACKET_PTW, 10 },
	[0x33] = { PACKET_BEP, 2 },	     [0x43] = { PACKET_PIP, 8 },
	[0x53] = { PACKET_EVD, 11 },	     [0x62] = { PACKET_EXSTOP, 2 },
	[0x63] = { PACKET_BBP, 3 },	     [0x73] = { PACKET_TMA, 7 },
	[0x82] = { PACKET_PSB, PSB_SIZE },   [0x83] = { PACKET_STOP, 2 },
	[0x92] = { PACKET_PTW, 6, true },    [0xa2] = { PACKET_PWRX, 7 },
	[0xa3] = { PACKET_TNT, 8 },	     [0xb2] = { PACKET_PTW, 10, true },
	[0xb3] = { PACKET_BEP, 2, true },    [0xc2] = { PACKET_MWAIT, 10 },
	[0xc3] = { PACKET_MNT, 11 },	     [0xc8] = { PACKET_VMCS, 7 },
	[0xe2] = { PACKET_EXSTOP, 2, true }, [0xf3] = { PACKET_OVF, 2 },
};

static const struct {
	const char *name;
	bool keeps_block; /* it may stand between the items of a BBP block */
} types[PACKET_TYPE_COUNT] = {
	[PACKET_PAD] = { "PAD", true },
	[PACKET_TNT] = { "TNT" },
	[PACKET_TIP] = { "TIP" },
	[PACKET_TIP_PGE] = { "TIP.PGE" },
	[PACKET_TIP_PGD] = { "TIP.PGD" },
	[PACKET_FUP] = { "FUP", true },
	[PACKET_MODE_EXEC] = { "MODE.Exec" },
	[PACKET_MODE_TSX] = { "MODE.TSX" },
	[PACKET_PIP] = { "PIP" },
	[PACKET_VMCS] = { "VMCS" },
	[PACKET_TSC] = { "TSC", true },
	[PACKET_TMA] = { "TMA", true },
	[PACKET_MTC] = { "MTC", true },
	[PACKET_CYC] = { "CYC", true },
	[PACKET_CBR] = { "CBR", true },
	[PACKET_PSB] = { "PSB" },
	[PACKET_PSBEND] = { "PSBEND" },
	[PACKET_OVF] = { "OVF" },
	[PACKET_STOP] = { "TraceStop" },
	[PACKET_MNT] = { "MNT", true },
	[PACKET_PTW] = { "PTW" },
	[PACKET_MWAIT] = { "MWAIT" },
	[PACKET_PWRE] = { "PWRE", true },
	[PACKET_EXSTOP] = { "EXSTOP", true },
	[PACKET_PWRX] = { "PWRX", true },
	[PACKET_BBP] = { "BBP", true },
	[PACKET_BIP] = { "BIP", true },
	[PACKET_BEP] = { "BEP" },
	[PACKET_CFE] = { "CFE" },
	[PACKET_EVD] = { "EVD" },
	[PACKET_TRIG] = { "TRIG" },
};

static const uint8_t psb_bytes[PSB_SIZE] = {
	0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
	0x02, 0x82, 0x02, 0x82, 0x02, 0x82, 0x02, 0x82,
};

const char *packet_name(enum packet_type type)
{
	return types[type].name;
}

static uint64_t little_endian(const uint8_t *at, size_t size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | at[size];
	return value;
}

/* Completes a packet of `size` bytes, whose payload is all that follows `header_size`. */
static enum packet_result take(struct bytes bytes, size_t header_size, size_t size,
			       struct packet *packet)
{
	if (size > bytes.size)
		return PACKET_CUT_SHORT;
	packet->size = (uint8_t)size;
	packet->payload = little_endian(bytes.data + header_size, MIN(size - header_size, 8));
	return PACKET_OK;
}

/* A TNT's bits lie below its highest set bit. */
static enum packet_result remove_stop_bit(struct packet *packet)
{
	if (!packet->payload)
		return PACKET_INVALID;
	packet->bit_count = 63 - (unsigned)__builtin_clzll(packet->payload);
	packet->payload ^= BIT(packet->bit_count);
	return PACKET_OK;
}

static enum packet_result decode_cyc(struct bytes bytes, struct packet *packet)
{
	bool more = cyc_is_long(bytes.data[0]);
	size_t size = 1;

	packet->type = PACKET_CYC;
	packet->payload = bytes.data[0] >> 3;
	for (unsigned shift = 5; more; shift += 7) {
		if (shift >= 64)
			return PACKET_INVALID;
		if (size == bytes.size)
			return PACKET_CUT_SHORT;
		packet->payload |= (uint64_t)(bytes.data[size] >> 1) << shift;
		more = bytes.data[size++] & 1;
	}
	packet->size = (uint8_t)size;
	return PACKET_OK;
}

static enum packet_result decode_ip(struct bytes bytes, enum packet_type type,
				    struct packet *packet)
{
	unsigned form = bytes.data[0] >> 5;

	if (ip_form_size(form) < 0)
		return PACKET_INVALID;
	packet->type = type;
	packet->ip_form = (enum ip_form)form;
	return take(bytes, 1, 1 + (size_t)ip_form_size(form), packet);
}

/* Splits the payload of a packet that has a fixed layout into its fields. */
static enum packet_result split_fields(struct bytes bytes, struct packet *packet)
{
	uint64_t payload = packet->payload;

	switch (packet->type) {
	case PACKET_TNT:
		return remove_stop_bit(packet);
	case PACKET_PSB:
		packet->payload = 0;
		return memcmp(bytes.data, psb_bytes, PSB_SIZE) == 0 ? PACKET_OK : PACKET_INVALID;
	case PACKET_MODE_EXEC:
		packet->type = payload >> 5 ? PACKET_MODE_TSX : PACKET_MODE_EXEC;
		packet->payload = bits_of(payload, 4, 0);
		return payload >> 5 <= 1 ? PACKET_OK : PACKET_INVALID;
	case PACKET_TMA:
		packet->payload = bits_of(payload, 15, 0);
		packet->fast_counter = (unsigned)bits_of(payload, 32, 24);
		return PACKET_OK;
	case PACKET_PTW:
		packet->value_size = packet->size - 2u;
		return PACKET_OK;
	case PACKET_BBP:
		packet->payload = bits_of(payload, 4, 0);
		packet->value_size = payload & 0x80 ? 4 : 8;
		return PACKET_OK;
	case PACKET_CFE:
		packet->fup_follows = payload & 0x80;
		packet->id = payload & 0x1f;
		packet->payload = payload >> 8;
		return PACKET_OK;
	case PACKET_EVD:
		packet->id = payload & 0x3f;
		return take(bytes, 3, packet->size, packet);
	case PACKET_MNT:
		return bytes.data[2] == 0x88 ? take(bytes, 3, packet->size, packet)
					     : PACKET_INVALID;
	case PACKET_TRIG:
		if (payload & 0x40 && take(bytes, 3, 5, packet) != PACKET_OK)
			return PACKET_CUT_SHORT;
		packet->instructions = payload & 0x40 ? (unsigned)packet->payload : 0;
		packet->fup_follows = payload & 0x80;
		packet->payload = __builtin_bswap16((uint16_t)payload);
		return PACKET_OK;
	default:
		return PACKET_OK;
	}
}

static enum packet_result decode_fixed(struct bytes bytes, struct packet *packet)
{
	size_t header_size = bytes.data[0] == OPCODE_EXTENDED ? 2 : 1;

	if (header_size > bytes.size)
		return PACKET_CUT_SHORT;

	struct layout layout =
		header_size == 2 ? extended_layouts[bytes.data[1]] : plain_layouts[bytes.data[0]];

	if (!layout.size)
		return PACKET_INVALID;
	packet->type = (enum packet_type)layout.type;
	packet->fup_follows = layout.fup_follows;
	if (take(bytes, header_size, layout.size, packet) != PACKET_OK)
		return PACKET_CUT_SHORT;
	return split_fields(bytes, packet);
}

static enum packet_result decode(struct bytes bytes, unsigned item_size, struct packet *packet)
{
	uint8_t opcode = bytes.data[0];

	if (item_size && (opcode & 7) == 4) {
		packet->type = PACKET_BIP;
		packet->id = opcode >> 3;
		return take(bytes, 1, 1 + item_size, packet);
	}
	if (opcode_is_short_tnt(opcode)) {
		*packet = (struct packet){ .type = PACKET_TNT, .size = 1, .payload = opcode >> 1 };
		return remove_stop_bit(packet);
	}
	if (opcode_is_cyc(opcode))
		return decode_cyc(bytes, packet);
	switch (opcode & OPCODE_IP_MASK) {
	case OPCODE_TIP:
		return decode_ip(bytes, PACKET_TIP, packet);
	case OPCODE_TIP_PGE:
		return decode_ip(bytes, PACKET_TIP_PGE, packet);
	case OPCODE_TIP_PGD:
		return decode_ip(bytes, PACKET_TIP_PGD, packet);
	case OPCODE_FUP:
		return decode_ip(bytes, PACKET_FUP, packet);
	default:
		return decode_fixed(bytes, packet);
	}
}

enum packet_result packet_decode(struct bytes bytes, struct packet_context *context,
				 struct packet *packet)
{
	*packet = (struct packet){ 0 };

	enum packet_result result =
		bytes.size ? decode(bytes, context->item_size, packet) : PACKET_CUT_SHORT;

	if (result != PACKET_OK)
		return result;
	if (packet->type == PACKET_BBP)
		context->item_size = (uint8_t)packet->value_size;
	else if (!types[packet->type].keeps_block)
		context->item_size = 0;
	return PACKET_OK;
}

static bool has_pair_at(struct bytes bytes, size_t offset)
{
	return offset + 2 <= bytes.size && memcmp(bytes.data + offset, psb_bytes, 2) == 0;
}

size_t packet_find_psb(struct bytes bytes)
{
	uint64_t even, odd;

	memcpy(&even, psb_bytes, sizeof(even));
	memcpy(&odd, psb_bytes + 1, sizeof(odd));
	/* Wherever a PSB lies, it covers one of these words, in one of the two phases. */
	for (size_t at = 0; at + 8 <= bytes.size; at += 8) {
		uint64_t word;

		memcpy(&word, bytes.data + at, sizeof(word));
		if (likely(word != even && word != odd))
			continue;

		size_t start = at + (word == odd);
		size_t end = start;

		while (start >= 2 && has_pair_at(bytes, start - 2))
			start -= 2;
		while (has_pair_at(bytes, end))
			end += 2;
		/* The payload before a PSB can end in the same pair, so take the last 16 bytes. */
		if (end - start >= PSB_SIZE)
			return end - PSB_SIZE;
	}
	return bytes.size;
}
