/*
 * Lists the packets of a PT stream that arrives in parts, accounting for every byte.
 *
 * A packet that is split between two parts is listed with the second. After bytes that are no
 * packet, the list resumes at the next PSB.
 */
#pragma once

#include "base/error.h"
#include "decoder/pt/packet.h"

/* What one part leaves to the next. A zeroed one is at the start of a stream. */
struct packet_carry {
	bool in_sync;
	struct packet_context context;
	uint64_t last_ip;
	uint8_t bytes[PSB_SIZE + 1];
	uint8_t size;
};

struct stream_part {
	struct bytes bytes;
	uint64_t offset;   /* in the stream */
	bool is_continued; /* the stream's next part starts where this one ends */
};

struct listed_packet {
	enum listed_kind {
		LISTED_PACKET,	  /* a run of PADs is one of these */
		LISTED_SKIPPED,	  /* bytes before a PSB */
		LISTED_INVALID,	  /* bytes that start no packet, and those up to the next PSB */
		LISTED_CUT_SHORT, /* the start of a packet whose rest is not there */
	} kind;
	uint64_t offset;
	struct bytes bytes;
	struct packet packet;
	uint64_t ip; /* of an IP packet: the whole address */
};

struct packet_list {
	struct packet_carry *carry;
	struct stream_part rest;
	uint8_t *joined; /* the carried bytes and the part, if any were carried */
	size_t stranded; /* how many carried bytes the part does not continue */
};

bool packet_list_init(struct packet_list *list, struct packet_carry *carry, struct stream_part part,
		      struct error *err);
void packet_list_deinit(struct packet_list *list);
/* False at the end of the part. The bytes of `item` last as long as the list. */
bool packet_list_next(struct packet_list *list, struct listed_packet *item);
