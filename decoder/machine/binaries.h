/* From the path in a map to its image, by way of the recording's table of build-ids. */
#pragma once

#include "decoder/image/store.h"
#include "decoder/machine/journal.h"
#include "perfdata/features.h"

#define KERNEL_NAME "[kernel.kallsyms]"

DEFINE_STRING_MAP(build_id_table, const struct perf_build_id *);

struct binaries {
	struct image_store *store;
	struct build_id_table build_ids;
};

/* `features` may be NULL, and must outlive this. False if memory ran out. */
bool binaries_init(struct binaries *binaries, struct image_store *store,
		   const struct perf_features *features);
void binaries_deinit(struct binaries *binaries);

/* The map's own build-id, or else the one that the table has under `path`, or none. */
struct bytes binaries_build_id(const struct binaries *binaries, const struct map_change *map,
			       const char *path);

/* The mapping that a change makes, with no image unless the change has one. */
struct mapping mapping_of_change(const struct change *change);
/* The same for a map in a process, with its image: that is NULL only if memory ran out. */
struct mapping binaries_user_mapping(const struct binaries *binaries, const struct change *change);
