/*
 * Finds where packets start, 64 bytes at a time. Short TNTs and padding, which are most packets,
 * cost nothing each: only the others are looked at, to step over their payloads.
 */
#pragma once

#include "base/cursor.h"

enum { SCAN_MAX_BYTES = 2048, SCAN_MAX_PACKETS = SCAN_MAX_BYTES + 64 };

/*
 * Writes the offsets of the packets, other than PAD, at the start of `bytes`, and returns how many.
 * It ends with the first packet that is rare or invalid, after about SCAN_MAX_BYTES, or some way
 * before the end. The bytes must not lie in a BBP block.
 */
size_t packet_scan(struct bytes bytes, uint16_t starts[SCAN_MAX_PACKETS]);
/* The same without vector instructions, which is what other architectures get. */
size_t packet_scan_portably(struct bytes bytes, uint16_t starts[SCAN_MAX_PACKETS]);
