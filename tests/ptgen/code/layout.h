/*
 * Where the files of a process lie. qemu packs a program into a few megabytes, the same each
 * time, which would make IP compression too good and all processes look alike. So the files move
 * to where Linux would put them with address randomisation.
 */
#pragma once

#include "tests/ptgen/code/jitdump.h"
#include "tests/ptgen/plugin/log_format.h"
#include "tests/ptgen/support/random.h"

struct layout {
	VECTOR(struct mapping) mappings; /* numbered like the maps of the log */
	const char *program_name;
	uint64_t lowest_library;
	struct jitdump *jitdump;    /* NULL until there is generated code */
	const struct layout *model; /* if set, the files that it has go where it has them */
};

struct layout *layout_create(struct random *random, const struct layout *model);
/* A copy that has the first `mappings` only. */
struct layout *layout_fork(const struct layout *parent, size_t mappings);

/* These three place the next map, which is maps[layout->mappings.count]. Only files move. */
void layout_place_anonymous(struct layout *layout, const struct log_map *map);
void layout_place_function(struct layout *layout, const struct log_map *map, const uint8_t *code,
			   struct binaries *binaries, int pid);
void layout_place_file(struct layout *layout, const struct log_map *maps,
		       const struct binary *binary, struct random *random);

/* The function at `address` in the newest mapping there, or NULL. */
const char *layout_function_at(const struct layout *layout, uint64_t address);
/* Where the first file that has the symbol has it, or 0. */
uint64_t layout_symbol_address(const struct layout *layout, const char *name);
