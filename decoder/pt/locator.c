#include "decoder/pt/locator.h"

#include "base/map.h"

void locator_set_view(struct locator *locator, struct code_view *view, struct code_view_key key,
		      enum x86_mode mode)
{
	struct locator_cache *cache = locator->cache;
	struct locator_view *known =
		&cache->views[(hash_bytes(&key, sizeof(key)) + mode) % LOCATOR_VIEWS];

	if (!known->id || known->mode != mode || memcmp(&known->key, &key, sizeof(key)) != 0)
		*known = (struct locator_view){ key, mode, ++cache->last_view_id };
	locator->view = view;
	locator->mode = mode;
	locator->view_id = known->id;
}

static enum block_result find_place(struct locator *locator, uint64_t address,
				    struct code_place *place)
{
	*place = (struct code_place){ 0 };
	switch (locator->view->find(locator->view, address, place)) {
	case CODE_FOUND:
		return BLOCK_FOUND;
	case CODE_MISSING:
		return BLOCK_NO_BYTES;
	default:
		return BLOCK_NO_MEMORY;
	}
}

/* Gathers an instruction that starts in one region and ends in another. */
static enum block_result stitch(struct locator *locator, uint64_t address, struct block_key key,
				uint32_t *block)
{
	uint8_t code[X86_MAX_INSN_LENGTH];
	struct code_place place;
	size_t size = 0;

	while (size < sizeof(code) && find_place(locator, address + size, &place) == BLOCK_FOUND) {
		uint64_t offset = address + size - place.bias;
		size_t wanted = MIN(sizeof(code) - size, place.region->end - offset);
		size_t got = place.region->read(place.region, offset, code + size, wanted);

		if (!got)
			break;
		size += got;
	}
	return block_graph_get_stitched(locator->graph, key, code, size, block);
}

enum block_result locator_search(struct locator *locator, uint64_t address, struct spot *spot)
{
	struct code_place place;
	enum block_result result = find_place(locator, address, &place);

	if (result != BLOCK_FOUND)
		return result;

	struct block_key key = { place.region, address - place.bias, locator->mode };

	spot->bias = place.bias;
	result = block_graph_get(locator->graph, key, &spot->block);
	if (result == BLOCK_STRADDLES)
		result = stitch(locator, address, key, &spot->block);
	if (result == BLOCK_FOUND && !place.presumed && !locator_is_watched(locator, address))
		*locator_slot_of(locator, address) =
			(struct locator_slot){ address, locator->view_id, spot->bias, spot->block };
	return result;
}
