/* What the kernel wrote over the code of one mapping, which the pieces of that mapping share. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

struct code_version {
	uint64_t since;
	uint32_t version;
};

struct patched_byte {
	uint64_t offset;
	uint32_t version;
	uint8_t before, after;
	bool before_is_known;
};

/* A zeroed one is ready for use. */
struct patches {
	VECTOR(struct code_version) versions;
	VECTOR(struct patched_byte) bytes;
};

struct patch {
	uint64_t time;
	uint32_t version; /* higher than any before it, and not 0 */
	uint64_t offset;
	struct bytes before, after; /* `before` may be shorter */
};

/* False if memory ran out. */
bool patches_add(struct patches *patches, const struct patch *patch);
/* Makes them ready for mapping_read_code(). */
void patches_seal(struct patches *patches);
void patches_deinit(struct patches *patches);
