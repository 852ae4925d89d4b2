/* The mappings and blocks that a process has run so far. The caller serialises its threads. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"
#include "tests/ptgen/plugin/log_format.h"
#include "tests/ptgen/plugin/qemu.h"

struct code_table {
	VECTOR(struct log_map) maps;
	VECTOR(struct log_block) blocks;
	VECTOR(uint8_t) lengths, generated_code;
	size_t inherited_maps;
};

/* These three return the number of what they add. */
uint32_t code_table_add_map(struct code_table *table, const struct log_map *map);
uint32_t code_table_add_function(struct code_table *table, const char *name, uint64_t address,
				 struct bytes code);
uint32_t code_table_add_block(struct code_table *table, const struct qemu_block *block);

void code_table_unmap(struct code_table *table, uint64_t start, uint64_t end);
