#include "decoder/analysis/info/packet_list.h"

#include <stdlib.h>

static bool starts_with_psb(struct bytes bytes)
{
	bytes.size = MIN(bytes.size, 2 * (size_t)PSB_SIZE);
	return bytes.size && packet_find_psb(bytes) == 0;
}

bool packet_list_init(struct packet_list *list, struct packet_carry *carry, struct stream_part part,
		      struct error *err)
{
	size_t carried = carry->size;

	*list = (struct packet_list){ .carry = carry, .rest = part };
	if (!carried)
		return true;
	list->joined = malloc(carried + part.bytes.size);
	if (!list->joined)
		return error_no_memory(err);
	memcpy(list->joined, carry->bytes, carried);
	if (part.bytes.size)
		memcpy(list->joined + carried, part.bytes.data, part.bytes.size);
	list->rest.bytes = (struct bytes){ list->joined, carried + part.bytes.size };
	list->rest.offset -= carried;
	/* Offsets stay contiguous when a full buffer loses trace, but tracing restarts at a PSB. */
	if (carry->in_sync && starts_with_psb(part.bytes))
		list->stranded = carried;
	carry->size = 0;
	return true;
}

void packet_list_deinit(struct packet_list *list)
{
	free(list->joined);
}

static bool deliver(struct packet_list *list, enum listed_kind kind, size_t size,
		    struct listed_packet *item)
{
	item->kind = kind;
	item->offset = list->rest.offset;
	item->bytes = (struct bytes){ list->rest.bytes.data, size };
	list->rest.offset += size;
	list->rest.bytes.data += size;
	list->rest.bytes.size -= size;
	return true;
}

static bool end_part(struct packet_list *list)
{
	struct bytes *rest = &list->rest.bytes;

	if (!list->rest.is_continued) {
		*list->carry = (struct packet_carry){ 0 };
	} else if (rest->size) {
		memcpy(list->carry->bytes, rest->data, rest->size);
		list->carry->size = (uint8_t)rest->size;
		rest->size = 0;
	}
	return false;
}

/* How many bytes, at least `least`, are known to lie before the next PSB. */
static size_t seek_psb(struct packet_list *list, size_t least)
{
	struct bytes ahead = { list->rest.bytes.data + least, list->rest.bytes.size - least };
	size_t undecided = list->rest.is_continued ? sizeof(list->carry->bytes) : 0;
	size_t found = packet_find_psb(ahead);

	/* Near the end a PSB may be incomplete, or be the start of a longer run of its pattern. */
	list->carry->in_sync = found + undecided < ahead.size;
	return least + MIN(found, ahead.size - MIN(undecided, ahead.size));
}

static bool deliver_packet(struct packet_list *list, struct listed_packet *item)
{
	const struct packet *packet = &item->packet;
	struct packet_carry *carry = list->carry;
	struct bytes rest = list->rest.bytes;
	size_t size = packet->size;

	switch (packet->type) {
	case PACKET_PAD:
		while (size < rest.size && rest.data[size] == OPCODE_PAD)
			size++;
		break;
	case PACKET_PSB:
		carry->last_ip = 0;
		break;
	case PACKET_TIP:
	case PACKET_TIP_PGE:
	case PACKET_TIP_PGD:
	case PACKET_FUP:
		carry->last_ip = packet_expand_ip(packet->ip_form, packet->payload, carry->last_ip);
		item->ip = carry->last_ip;
		break;
	default:
		break;
	}
	return deliver(list, LISTED_PACKET, size, item);
}

bool packet_list_next(struct packet_list *list, struct listed_packet *item)
{
	if (!list->rest.bytes.size)
		return end_part(list);
	if (unlikely(list->stranded)) {
		deliver(list, LISTED_CUT_SHORT, list->stranded, item);
		list->stranded = 0;
		return true;
	}
	if (unlikely(!list->carry->in_sync)) {
		size_t skipped = seek_psb(list, 0);

		if (skipped)
			return deliver(list, LISTED_SKIPPED, skipped, item);
		if (!list->carry->in_sync)
			return end_part(list);
	}

	enum packet_result result =
		packet_decode(list->rest.bytes, &list->carry->context, &item->packet);

	if (likely(result == PACKET_OK))
		return deliver_packet(list, item);
	if (result == PACKET_INVALID)
		return deliver(list, LISTED_INVALID, seek_psb(list, 1), item);
	if (list->rest.is_continued)
		return end_part(list);
	return deliver(list, LISTED_CUT_SHORT, list->rest.bytes.size, item);
}
