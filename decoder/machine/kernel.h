/*
 * The kernel's address space: the kernel proper, its modules, and the code that it makes and
 * rewrites as it runs. Functions fail only if memory ran out.
 */
#pragma once

#include "decoder/machine/binaries.h"
#include "decoder/machine/patches.h"
#include "perfdata/file.h"

struct kernel {
	struct address_space *space;
	struct image *image; /* NULL if the recording has no kernel */
	uint64_t lowest_address;
	uint64_t stray_pokes, presumed_thunks;

	bool has_kcore;
	uint32_t last_version;
	VECTOR(struct patches *) patches;
	struct arena arena;
};

/*
 * Maps the kernel proper, for all time, from its map in `journal`. Without one it is mapped only
 * if `assumed`, or if the file comes with a kcore. `file` may be NULL.
 */
bool kernel_init(struct kernel *kernel, struct spaces *spaces, const struct binaries *binaries,
		 const struct journal *journal, const struct perf_file *file, bool assumed);
/* Carries out a change to the kernel's space. They must come in the order of their times. */
bool kernel_apply(struct kernel *kernel, const struct binaries *binaries,
		  const struct change *change);
void kernel_seal(struct kernel *kernel);
/* Accepts a zeroed one. */
void kernel_deinit(struct kernel *kernel);
