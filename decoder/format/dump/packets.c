#include "decoder/format/dump/packets.h"

#include "base/cleanup.h"
#include "decoder/format/dump/fields.h"

/* Enough for all but the rare packets. */
enum { MOST_BYTES_SHOWN = 9 };

static void add_tnt(struct fields *f, const struct packet *packet)
{
	field_key(f, "bits");
	field_quote(f);
	for (unsigned bit = packet->bit_count; bit--;)
		text_add_char(f->text, "NT"[packet->payload >> bit & 1]);
	field_quote(f);
}

static void add_exec_mode(struct fields *f, uint64_t payload)
{
	static const uint8_t bits[] = { [0] = 16, [MODE_CS_D] = 32, [MODE_CS_L] = 64 };
	unsigned segment = payload & (MODE_CS_L | MODE_CS_D);

	if (segment < ARRAY_SIZE(bits))
		field_number(f, "mode", bits[segment]);
	else
		field_flag(f, "reserved_mode", true);
	field_flag(f, "interrupts_on", payload & MODE_INTERRUPTS_ON);
}

static void add_power(struct fields *f, const struct packet *packet)
{
	uint64_t payload = packet->payload;

	if (packet->type == PACKET_MWAIT) {
		field_hex(f, "hints", bits_of(payload, 31, 0));
		field_hex(f, "extensions", bits_of(payload, 63, 32));
	} else if (packet->type == PACKET_PWRE) {
		field_number(f, "cstate", bits_of(payload, 15, 12));
		field_number(f, "sub_cstate", bits_of(payload, 11, 8));
		field_flag(f, "by_hardware", payload & BIT(7));
	} else {
		field_number(f, "last_cstate", bits_of(payload, 7, 4));
		field_number(f, "deepest_cstate", bits_of(payload, 3, 0));
		field_flag(f, "by_interrupt", payload & BIT(8));
		field_flag(f, "by_timer", payload & BIT(9));
		field_flag(f, "by_store", payload & BIT(10));
		field_flag(f, "by_hardware", payload & BIT(11));
	}
}

/* The packets of Event Trace, PEBS-via-PT, PTWRITE and the like. */
static void add_event(struct fields *f, const struct packet *packet)
{
	switch (packet->type) {
	case PACKET_BBP:
		field_number(f, "block_type", packet->payload);
		field_number(f, "item_size", packet->value_size);
		return;
	case PACKET_BIP:
	case PACKET_EVD:
		field_number(f, "id", packet->id);
		field_hex(f, "value", packet->payload);
		return;
	case PACKET_MNT:
		field_hex(f, "value", packet->payload);
		return;
	case PACKET_PTW:
		field_hex(f, "value", packet->payload);
		break;
	case PACKET_CFE:
		field_number(f, "id", packet->id);
		field_number(f, "vector", packet->payload);
		break;
	case PACKET_TRIG:
		field_hex(f, "triggers", bits_of(packet->payload, 7, 0));
		if (packet->size == 5)
			field_number(f, "instructions", packet->instructions);
		break;
	case PACKET_EXSTOP:
	case PACKET_BEP:
		break;
	default:
		return;
	}
	field_flag(f, "fup_follows", packet->fup_follows);
}

static void add_fields(struct fields *f, const struct listed_packet *item)
{
	const struct packet *packet = &item->packet;

	switch (packet->type) {
	case PACKET_PAD:
		return field_number(f, "count", item->bytes.size);
	case PACKET_TNT:
		return add_tnt(f, packet);
	case PACKET_TIP:
	case PACKET_TIP_PGE:
	case PACKET_TIP_PGD:
	case PACKET_FUP:
		if (packet->ip_form == IP_SUPPRESSED)
			return field_flag(f, "suppressed", true);
		return field_hex(f, "ip", item->ip);
	case PACKET_MODE_EXEC:
		return add_exec_mode(f, packet->payload);
	case PACKET_MODE_TSX:
		field_flag(f, "in_transaction", packet->payload & MODE_IN_TRANSACTION);
		return field_flag(f, "aborted", packet->payload & MODE_ABORTED);
	case PACKET_PIP:
		field_hex(f, "cr3", packet->payload >> 1 << 5);
		return field_flag(f, "non_root", packet->payload & PIP_NON_ROOT);
	case PACKET_VMCS:
		return field_hex(f, "address", packet->payload << 12);
	case PACKET_TSC:
		return field_hex(f, "tsc", packet->payload);
	case PACKET_TMA:
		field_hex(f, "ctc", packet->payload);
		return field_hex(f, "fast_counter", packet->fast_counter);
	case PACKET_MTC:
		return field_hex(f, "ctc", packet->payload);
	case PACKET_CYC:
		return field_number(f, "cycles", packet->payload);
	case PACKET_CBR:
		return field_number(f, "ratio", bits_of(packet->payload, 7, 0));
	case PACKET_MWAIT:
	case PACKET_PWRE:
	case PACKET_PWRX:
		return add_power(f, packet);
	default:
		return add_event(f, packet);
	}
}

static const struct {
	const char *key, *words;
} non_packets[] = {
	[LISTED_SKIPPED] = { "skipped", "skipped while looking for a PSB:" },
	[LISTED_INVALID] = { "bad_packet", "bad packet; skipped up to the next PSB:" },
	[LISTED_CUT_SHORT] = { "cut_short", "packet cut short:" },
};

#define PAIRS(h)                                                                              \
	h "0" h "1" h "2" h "3" h "4" h "5" h "6" h "7" h "8" h "9" h "a" h "b" h "c" h "d" h \
	  "e" h "f"

static char *put_hex_byte(char *at, uint8_t byte)
{
	static const char pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4")
		PAIRS("5") PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9") PAIRS("a") PAIRS("b")
			PAIRS("c") PAIRS("d") PAIRS("e") PAIRS("f");

	memcpy(at, &pairs[2 * byte], 2);
	return at + 2;
}

/* Leaves the spaces between them as they are. */
static void put_hex_bytes(char *at, struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		put_hex_byte(at + 3 * i, bytes.data[i]);
}

/* The next two are most of each line, so they write in place after one check for room. */
enum { ROOM = 64 };

static void add_offset(struct text *text, uint64_t offset)
{
	if (!text_reserve(text, ROOM))
		return;

	char *at = mempcpy(text->data + text->length, "  ", 2);

	for (unsigned shift = 56; offset >> 32 && shift >= 32; shift -= 8)
		at = put_hex_byte(at, (uint8_t)(offset >> shift));
	at = put_hex_byte(at, (uint8_t)(offset >> 24));
	at = put_hex_byte(at, (uint8_t)(offset >> 16));
	at = put_hex_byte(at, (uint8_t)(offset >> 8));
	at = put_hex_byte(at, (uint8_t)offset);
	text->length = (size_t)(at - text->data);
}

static void add_bytes(struct text *text, struct bytes bytes)
{
	size_t shown = bytes.size > MOST_BYTES_SHOWN ? MOST_BYTES_SHOWN - 1 : bytes.size;

	if (!text_reserve(text, ROOM))
		return;

	char *at = (char *)memset(text->data + text->length, ' ', ROOM) + 2;

	put_hex_bytes(at, (struct bytes){ bytes.data, shown });
	if (shown < bytes.size)
		memset(at + 3 * shown, '.', 2);
	text->length += 2 + 3 * MOST_BYTES_SHOWN + 1;
}

static void add_line_tail(struct fields *f, const struct listed_packet *item)
{
	add_bytes(f->text, item->bytes);
	if (likely(item->kind == LISTED_PACKET)) {
		text_add(f->text, packet_name(item->packet.type));
		add_fields(f, item);
	} else {
		text_add(f->text, non_packets[item->kind].words);
		field_number(f, "size", item->bytes.size);
	}
	text_add_char(f->text, '\n');
}

static bool has_address(const struct packet *packet)
{
	uint64_t types =
		BIT(PACKET_TIP) | BIT(PACKET_TIP_PGE) | BIT(PACKET_TIP_PGD) | BIT(PACKET_FUP);

	return types & BIT(packet->type) && packet->ip_form != IP_SUPPRESSED;
}

/* Keeps the tail that the text ends with, from `start`, without the digits of its address. */
static void keep_tail(struct line_tail *tail, const struct text *text, size_t start,
		      const struct packet *packet)
{
	size_t length = text->length - start;

	if (text->failed || length > sizeof(tail->text))
		return;
	while (has_address(packet) && text->data[start + length - 1] != 'x')
		length--;
	memcpy(tail->text, text->data + start, length);
	tail->length = (uint8_t)length;
}

static void reuse_tail(struct text *text, const struct line_tail *tail,
		       const struct listed_packet *item)
{
	if (!text_reserve(text, sizeof(tail->text)))
		return;

	char *at = memcpy(text->data + text->length, tail->text, sizeof(tail->text));

	text->length += tail->length;
	if (item->bytes.size == 1)
		return;
	put_hex_bytes(at + 2, item->bytes);
	text_add_hex(text, item->ip, 0, ' ');
	text_add_char(text, '\n');
}

static void add_text_line(struct fields *f, struct line_tail *tails,
			  const struct listed_packet *item)
{
	bool is_common = item->kind == LISTED_PACKET &&
			 (item->bytes.size == 1 || has_address(&item->packet));
	struct line_tail *tail = &tails[item->bytes.data[0]];

	add_offset(f->text, item->offset);
	if (is_common && tail->length)
		return reuse_tail(f->text, tail, item);

	size_t start = f->text->length;

	add_line_tail(f, item);
	if (is_common)
		keep_tail(tail, f->text, start, &item->packet);
}

static void add_json_line(struct fields *f, struct trace_source source,
			  const struct listed_packet *item)
{
	bool is_packet = item->kind == LISTED_PACKET;

	json_begin_object(&f->json, NULL);
	json_string(&f->json, "type", is_packet ? "packet" : non_packets[item->kind].key);
	if (source.queue >= 0)
		field_signed(f, "queue", source.queue);
	if (source.cpu >= 0)
		field_signed(f, "cpu", source.cpu);
	field_hex(f, "offset", item->offset);
	field_number(f, "size", item->bytes.size);
	field_bytes(f, "bytes",
		    (struct bytes){ item->bytes.data, MIN(item->bytes.size, PSB_SIZE) });
	if (is_packet) {
		json_string(&f->json, "name", packet_name(item->packet.type));
		add_fields(f, item);
	}
	json_end_object(&f->json);
}

/* A bit for each packet type that is left out. */
static uint64_t hidden_types(const struct packet_printer *printer)
{
	uint64_t timing = BIT(PACKET_TSC) | BIT(PACKET_TMA) | BIT(PACKET_MTC) | BIT(PACKET_CYC) |
			  BIT(PACKET_CBR);

	return (printer->no_pad ? BIT(PACKET_PAD) : 0) | (printer->no_timing ? timing : 0);
}

bool dump_packets(struct packet_printer *printer, struct trace_source source,
		  struct packet_carry *carry, struct stream_part part, struct error *err)
{
	AUTO(packet_list_deinit) struct packet_list list = { 0 };
	struct fields fields = fields_into(&printer->out->text, printer->as_json);
	uint64_t hidden = hidden_types(printer);
	struct listed_packet item;

	if (!packet_list_init(&list, carry, part, err))
		return false;
	while (writer_flush_if_full(printer->out) && packet_list_next(&list, &item)) {
		printer->packets += item.kind == LISTED_PACKET;
		printer->invalid += item.kind == LISTED_INVALID;
		if (item.kind == LISTED_PACKET && hidden & BIT(item.packet.type))
			continue;
		if (printer->as_json)
			add_json_line(&fields, source, &item);
		else
			add_text_line(&fields, printer->tails, &item);
	}
	return true;
}
