#include "decoder/flow/block_cache.h"

#include "base/map.h"

void block_cache_set_view(struct block_cache *block_cache, struct code_view *view,
			  struct code_view_key key, enum x86_mode mode)
{
	struct block_cache_table *cache = block_cache->cache;
	struct block_cache_view *known =
		&cache->views[(hash_bytes(&key, sizeof(key)) + mode) % BLOCK_CACHE_VIEWS];

	if (!known->id || known->mode != mode || memcmp(&known->key, &key, sizeof(key)) != 0)
		*known = (struct block_cache_view){ key, mode, ++cache->last_view_id };
	block_cache->view = view;
	block_cache->mode = mode;
	block_cache->view_id = known->id;
}

static enum block_result find_place(struct block_cache *block_cache, uint64_t address,
				    struct code_place *place)
{
	*place = (struct code_place){ 0 };
	switch (block_cache->view->find(block_cache->view, address, place)) {
	case CODE_FOUND:
		return BLOCK_FOUND;
	case CODE_MISSING:
		return BLOCK_NO_BYTES;
	default:
		return BLOCK_NO_MEMORY;
	}
}

/* Gathers an instruction that starts in one region and ends in another. */
static enum block_result stitch(struct block_cache *block_cache, uint64_t address,
				struct block_key key, uint32_t *block)
{
	uint8_t code[X86_MAX_INSN_LENGTH];
	struct code_place place;
	size_t size = 0;

	while (size < sizeof(code) &&
	       find_place(block_cache, address + size, &place) == BLOCK_FOUND) {
		uint64_t offset = address + size - place.bias;
		size_t wanted = MIN(sizeof(code) - size, place.region->end - offset);
		size_t got = place.region->read(place.region, offset, code + size, wanted);

		if (!got)
			break;
		size += got;
	}
	return block_graph_get_stitched(block_cache->graph, key, code, size, block);
}

enum block_result block_cache_search(struct block_cache *block_cache, uint64_t address,
				     struct block_address *where)
{
	struct code_place place;
	enum block_result result = find_place(block_cache, address, &place);

	if (result != BLOCK_FOUND)
		return result;

	struct block_key key = { place.region, address - place.bias, block_cache->mode };

	where->bias = place.bias;
	result = block_graph_get(block_cache->graph, key, &where->block);
	if (result == BLOCK_STRADDLES)
		result = stitch(block_cache, address, key, &where->block);
	if (result == BLOCK_FOUND && !place.presumed &&
	    !block_cache_is_watched(block_cache, address))
		*block_cache_entry_of(block_cache, address) =
			(struct block_cache_entry){ address, block_cache->view_id, where->bias,
						    where->block };
	return result;
}
