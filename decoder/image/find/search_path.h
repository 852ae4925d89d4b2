/* The search options, and an index of the files that --binary names. Any thread may use them. */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/vector.h"
#include "decoder/image/find/debuginfod.h"
#include "decoder/image/find/manifest.h"
#include "decoder/image/shortage.h"
#include "decoder/image/store.h"

struct paths {
	VECTOR_OF(const char *);
};

struct offered_file {
	const char *path;
	const char *build_id; /* "" if it has none or is not ELF */
	uint64_t inode;
};

struct offered_files {
	VECTOR_OF(struct offered_file);
	const struct offered_file **by_id, **by_name, **by_inode; /* each sorted, stably */
};

/* The index in each of those of the first file that does not come before the key. */
size_t offered_files_by_id(const struct offered_files *files, const char *build_id);
size_t offered_files_by_name(const struct offered_files *files, const char *name);
size_t offered_files_by_inode(const struct offered_files *files, uint64_t inode);

struct search_path {
	struct paths symfs, binaries, caches;
	const char *vmlinux, *kallsyms;
	bool has_default_cache;	    /* it is the last of `caches` */
	struct debuginfod *servers; /* or NULL */
	struct shortage *shortage;  /* its own, or the parent's */
	struct shortage own_shortage;

	const struct container *archive; /* that the recording is in, whose members have paths */
	/* The same if it is a bundle. Nothing of this machine is then used, unless named. */
	const struct container *bundle;
	struct manifest manifest;
	struct search_path *parent; /* owns the options' strings, the servers and the index */

	pthread_mutex_t lock; /* for the rest */
	struct arena strings;
	struct offered_files offered;
	bool is_indexed;
};

/* Both need search_path_deinit() even if they fail. An archive with no manifest is no bundle. */
bool search_path_init(struct search_path *search_path, const struct image_search *search,
		      struct error *err);
bool search_path_init_for_bundle(struct search_path *search_path, struct search_path *parent,
				 const struct container *bundle, struct bytes manifest,
				 struct error *err);
void search_path_deinit(struct search_path *search_path);

/* The files under `binaries`, in the order of the options and then by name. NULL without memory. */
const struct offered_files *search_path_offered(struct search_path *search_path);

/* What follows the last slash. */
const char *path_base_name(const char *path);
