/* The search options, and an index of the files that --binary names. Any thread may use them. */
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "base/vector.h"
#include "decoder/image/store.h"

struct paths {
	VECTOR_OF(const char *);
};

struct offered_file {
	const char *path;
	const char *build_id; /* "" if it has none or is not ELF */
};

struct offered_files {
	VECTOR_OF(struct offered_file);
};

struct locator {
	struct paths symfs, binaries, caches;
	const char *vmlinux, *kallsyms;

	pthread_mutex_t lock; /* for the rest */
	struct arena strings;
	struct offered_files offered;
	bool is_indexed;
};

/* Needs locator_deinit() even if it fails. */
bool locator_init(struct locator *locator, const struct image_search *search, struct error *err);
void locator_deinit(struct locator *locator);

/* The files under `binaries`, in the order of the options and then by name. NULL without memory. */
const struct offered_files *locator_offered(struct locator *locator);

/* What follows the last slash. */
const char *path_base_name(const char *path);
