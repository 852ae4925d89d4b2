#include "tests/ptgen/code/layout.h"

#include "tests/ptgen/support/fatal.h"

#define PROGRAM_BASE 0x555555554000
#define LIBRARY_TOP 0x7ffff7ff0000

static uint64_t random_shift(struct random *random)
{
	return random_below(random, 1 << 28) << 12;
}

struct layout *layout_create(struct random *random, const struct layout *model)
{
	struct layout *layout = NEW(struct layout);

	layout->lowest_library = LIBRARY_TOP - random_shift(random);
	layout->model = model;
	return layout;
}

struct layout *layout_fork(const struct layout *parent, size_t mappings)
{
	struct layout *layout = NEW(struct layout);

	layout->program_name = parent->program_name;
	layout->lowest_library = parent->lowest_library;
	for (size_t i = 0; i < mappings; i++)
		ALLOCATED(vector_push(&layout->mappings, parent->mappings.items[i]));
	return layout;
}

static bool was_replaced(const struct layout *layout, const struct mapping *old)
{
	vector_for_each(later, &layout->mappings)
		if (later > old && mapping_bias(later) == mapping_bias(old))
			return true;
	return false;
}

/* Like Linux, and unlike qemu, this fills the hole that an unloaded library has left. */
static uint64_t place_library(struct layout *layout, const struct log_map *maps, uint64_t span)
{
	for (size_t i = 0; i < layout->mappings.count; i++) {
		const struct mapping *old = &layout->mappings.items[i];

		if (maps[i].maps_when_removed &&
		    maps[i].maps_when_removed <= layout->mappings.count &&
		    span <= old->binary->span && !was_replaced(layout, old))
			return mapping_bias(old);
	}
	return layout->lowest_library -= span;
}

void layout_place_anonymous(struct layout *layout, const struct log_map *map)
{
	static const struct binary no_file = { .name = "//anon" };

	/* For anonymous memory, Linux gives the address as the offset. */
	ALLOCATED(vector_push(&layout->mappings, (struct mapping){ &no_file, map->start, map->start,
								   map->end - map->start }));
}

void layout_place_function(struct layout *layout, const struct log_map *map, const uint8_t *code,
			   struct binaries *binaries, int pid)
{
	struct bytes function = { code + map->offset, map->end - map->start };

	if (!layout->jitdump)
		layout->jitdump =
			jitdump_create(binaries, pid, layout->lowest_library -= PAGE_BYTES);
	ALLOCATED(vector_push(&layout->mappings,
			      jitdump_add(layout->jitdump, map->path, map->start, function)));
}

void layout_place_file(struct layout *layout, const struct log_map *maps,
		       const struct binary *binary, struct random *random)
{
	bool is_program = maps[layout->mappings.count].kind == LOG_FILE_OF_EXEC &&
			  (binary->has_fixed_address || binary->has_interpreter);
	struct mapping mapping = mapping_of_text(binary, 0);

	if (!binary->has_fixed_address)
		mapping.start += is_program ? PROGRAM_BASE + random_shift(random)
					    : place_library(layout, maps, binary->span);
	if (is_program || !layout->program_name)
		layout->program_name = strrchr(binary->name, '/') + 1;
	if (layout->model)
		vector_for_each(other, &layout->model->mappings)
			if (other->binary == binary && !binary->added_size)
				mapping.start = other->start;
	if (binary->added_size && maps[layout->mappings.count].offset >= binary->added_offset)
		mapping = (struct mapping){ binary, maps[layout->mappings.count].start,
					    binary->added_offset, binary->added_size };
	ALLOCATED(vector_push(&layout->mappings, mapping));
}

const char *layout_function_at(const struct layout *layout, uint64_t address)
{
	for (size_t i = layout->mappings.count; i--;) {
		const struct mapping *mapping = &layout->mappings.items[i];

		if (address - mapping->start < mapping->size)
			return binary_function_at(mapping->binary, address - mapping_bias(mapping));
	}
	return NULL;
}

uint64_t layout_symbol_address(const struct layout *layout, const char *name)
{
	vector_for_each(mapping, &layout->mappings) {
		uint64_t address = binary_symbol_address(mapping->binary, name);

		if (address)
			return address + mapping_bias(mapping);
	}
	return 0;
}
