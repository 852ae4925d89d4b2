#include "tests/ptgen/plugin/code_table.h"

#include <inttypes.h>
#include <stdio.h>

#include "tests/ptgen/support/fatal.h"

uint32_t code_table_add_map(struct code_table *table, const struct log_map *map)
{
	ALLOCATED(vector_push(&table->maps, *map));
	return table->maps.count - 1;
}

uint32_t code_table_add_function(struct code_table *table, const char *name, uint64_t address,
				 struct bytes code)
{
	struct log_map map = { address, address + code.size, table->generated_code.count,
			       LOG_GENERATED_FUNCTION };

	snprintf(map.path, sizeof(map.path), "%s", name);
	for (size_t i = 0; i < code.size; i++)
		ALLOCATED(vector_push(&table->generated_code, code.data[i]));
	return code_table_add_map(table, &map);
}

void code_table_unmap(struct code_table *table, uint64_t start, uint64_t end)
{
	vector_for_each(map, &table->maps)
		if (map->start >= start && map->start < end && !map->maps_when_removed)
			map->maps_when_removed = table->maps.count;
}

/* For a mapping that no mmap call made: qemu's own loader did, so the host knows it. */
static uint32_t add_map_made_by_exec(struct code_table *table, uint64_t address,
				     uint64_t host_address)
{
	FILE *host_maps = fopen("/proc/self/maps", "r");
	char line[1024];

	while (host_maps && fgets(line, sizeof(line), host_maps)) {
		struct log_map map = { .kind = LOG_FILE_OF_EXEC };

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %*s %479[^\n]",
			   &map.start, &map.end, &map.offset, map.path) != 4 ||
		    map.path[0] != '/' || host_address < map.start || host_address >= map.end)
			continue;
		fclose(host_maps);
		map.start += address - host_address;
		map.end += address - host_address;
		return code_table_add_map(table, &map);
	}
	fatal("the program runs code at %" PRIx64 ", which is neither in a file nor named",
	      address);
}

static uint32_t find_map(struct code_table *table, const struct qemu_insn *insn)
{
	uint64_t address = qemu_plugin_insn_vaddr(insn);

	for (uint32_t i = table->maps.count; i--;) {
		const struct log_map *map = &table->maps.items[i];

		if (address >= map->start && address < map->end && !map->maps_when_removed &&
		    map->kind != LOG_ANONYMOUS_MEMORY)
			return i;
	}
	return add_map_made_by_exec(table, address, (uintptr_t)qemu_plugin_insn_haddr(insn));
}

uint32_t code_table_add_block(struct code_table *table, const struct qemu_block *block)
{
	const struct qemu_insn *first = qemu_plugin_tb_get_insn(block, 0);
	struct log_block entry = {
		.first_length = table->lengths.count,
		.map = find_map(table, first),
		.instructions = qemu_plugin_tb_n_insns(block),
	};
	const struct log_map *map = &table->maps.items[entry.map];

	entry.offset = qemu_plugin_insn_vaddr(first) - map->start + map->offset;
	for (uint32_t i = 0; i < entry.instructions; i++)
		ALLOCATED(vector_push(&table->lengths,
				      qemu_plugin_insn_size(qemu_plugin_tb_get_insn(block, i))));
	ALLOCATED(vector_push(&table->blocks, entry));
	return table->blocks.count - 1;
}
