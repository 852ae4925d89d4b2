#include "decoder/queue/regions.h"

#include <pthread.h>

#include "base/arena.h"
#include "base/map.h"
#include "decoder/image/symbols/role.h"

struct region {
	struct code_region code;
	const struct mapping *mapping; /* the first of those that it stands for */
	uint32_t version;
};

struct region_key {
	const struct image *image;
	uint64_t offset, size, version;
};

static uint64_t hash_key(struct region_key key)
{
	return hash_bytes(&key, sizeof(key));
}

static bool same_key(struct region_key a, struct region_key b)
{
	return a.image == b.image && a.offset == b.offset && a.size == b.size &&
	       a.version == b.version;
}

DEFINE_MAP(region_map, struct region_key, struct region *, hash_key, same_key);

struct regions {
	pthread_mutex_t lock;
	struct region_map known;
	struct arena storage;
};

struct regions *regions_create(void)
{
	struct regions *regions = calloc(1, sizeof(*regions));

	if (regions)
		pthread_mutex_init(&regions->lock, NULL);
	return regions;
}

void regions_destroy(struct regions *regions)
{
	if (!regions)
		return;
	pthread_mutex_destroy(&regions->lock);
	region_map_deinit(&regions->known);
	arena_deinit(&regions->storage);
	free(regions);
}

static const struct region *region_of(const struct code_region *code)
{
	return CONTAINER_OF(code, const struct region, code);
}

static struct image *region_image(const struct code_region *region)
{
	return region_of(region)->mapping->image;
}

static size_t read_code(const struct code_region *code, uint64_t offset, uint8_t *out, size_t size)
{
	const struct region *region = region_of(code);

	return mapping_read_code(region->mapping, offset, region->version, out, size);
}

static const struct function *function_at(const struct code_region *code, uint64_t offset,
					  uint64_t *start, uint64_t *end)
{
	const struct function *function = image_function_at(region_image(code), offset);

	*start = function->start;
	*end = function->end;
	return function;
}

static bool is_stub(const struct function *function)
{
	return role_is_stub(function_role(function));
}

const struct code_region *regions_get(struct regions *regions, const struct mapping *mapping,
				      uint32_t version)
{
	struct region_key key = { mapping->image, mapping->pgoff, mapping->end - mapping->start,
				  version };

	pthread_mutex_lock(&regions->lock);

	struct region **slot = region_map_insert(&regions->known, key);
	struct region *region = slot ? *slot : NULL;

	if (slot && !region && (region = *slot = ARENA_NEW(&regions->storage, struct region)))
		*region = (struct region){
			.code = {
				.start = key.offset,
				.end = add_saturating(key.offset, key.size),
				.salt = (uint32_t)hash_u64(regions->known.entries.count),
				.read = read_code,
				.function_at = function_at,
				.is_stub = is_stub,
			},
			.mapping = mapping,
			.version = version,
		};
	pthread_mutex_unlock(&regions->lock);
	return region ? &region->code : NULL;
}
