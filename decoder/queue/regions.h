/*
 * Mappings as the PT decoder sees them: one code_region for each range and version of an image,
 * however many processes map it, and wherever. Any thread may ask.
 */
#pragma once

#include "decoder/flow/code.h"
#include "decoder/machine/mapping.h"

struct regions;

/* NULL if memory ran out. */
struct regions *regions_create(void);
/* Ends all regions. Accepts NULL. */
void regions_destroy(struct regions *regions);

/* NULL if memory ran out. Takes a lock. */
const struct code_region *regions_get(struct regions *regions, const struct mapping *mapping,
				      uint32_t version);
