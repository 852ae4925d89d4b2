/* From the path in a map to its image, by way of all that the recording says of the file. */
#pragma once

#include "decoder/image/store.h"
#include "decoder/machine/mapped_files.h"

#define KERNEL_NAME "[kernel.kallsyms]"

struct binaries {
	struct image_store *store;
	const struct perf_file *file;
	struct mapped_files files;
	struct wall_clock clock;
};

/*
 * `file` may be NULL, and must outlive this. Gives every map of a process in `journal`, which must
 * be sorted, its image and the offset in that. False if memory ran out.
 */
bool binaries_init(struct binaries *binaries, struct image_store *store,
		   const struct perf_file *file, struct journal *journal);
void binaries_deinit(struct binaries *binaries);

/* The map's own build-id, or else the one that the table has under `path`, or none. */
struct bytes binaries_build_id(const struct binaries *binaries, const struct map_change *map,
			       const char *path);
/* Whether this machine runs the recorded kernel, whose build-id may be none. */
bool binaries_kernel_is_running(const struct binaries *binaries, struct bytes build_id);

/* The mapping that a change makes, with no image unless the change has one. */
struct mapping mapping_of_change(const struct change *change);
