/*
 * Each process from its fork or exec on, with the evidence by which its perf map or jitdump is
 * judged: when it lived, and where it had code.
 */
#pragma once

#include "decoder/machine/mapped_files.h"

struct jit_process;

DEFINE_U64_MAP(jit_process_map, struct jit_process *);

/* Set the first three in a zeroed one. Functions fail only if memory ran out. */
struct jit_processes {
	const struct perf_file *file; /* or NULL */
	const struct wall_clock *clock;
	struct image_store *store;

	VECTOR(struct change) changes;
	struct jit_process_map by_pid;	 /* the latest */
	struct jit_process_map by_start; /* the first that generated code from an address on */
	VECTOR(struct jit_process *) all;
	struct arena arena;
};

void jit_processes_deinit(struct jit_processes *processes);

/* These two take changes in the order of their times. The first ignores maps. */
bool jit_processes_follow(struct jit_processes *processes, const struct change *change);
struct jit_process *jit_processes_add_map(struct jit_processes *processes,
					  const struct change *change, bool is_anonymous);

/* The rest come after the last change. */

/*
 * A forked child may go on generating code in memory that it inherited, and name it in a map of its
 * own. This comes first, and lists a CHANGE_OWN_GENERATED for each such child in `changes`.
 */
bool jit_processes_find_children(struct jit_processes *processes);
/* Its extents live as long as `processes`. */
struct evidence jit_process_evidence(const struct jit_processes *processes,
				     struct jit_process *process);
/* The image of the code that it generated in memory called `name`. */
struct image *jit_process_image(struct jit_processes *processes, struct jit_process *process,
				const char *name);
