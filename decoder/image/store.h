/*
 * The store hands out one image for each binary that recordings mention, and knows where to look
 * for its file. Recordings that say the same of a binary can share its image.
 *
 * Any thread may call these functions, except to create and destroy the store.
 */
#pragma once

#include "base/container.h"
#include "decoder/image/find/evidence.h"

/* Where to look. Any member may be left zero. The store copies the strings. */
struct image_search {
	const char *const *symfs; /* roots under which recorded paths are tried, in order */
	size_t symfs_count;
	const char *const *binaries; /* files, and folders that are searched to any depth */
	size_t binary_count;
	const char *buildid_dir; /* perf's cache: NULL for ~/.debug, "" for none */
	const char *vmlinux;
	const char *kallsyms;
	bool debuginfod; /* last, ask the servers in $DEBUGINFOD_URLS */
	/* Is told the errno at once, on any thread, if memory or file descriptors run out. */
	void (*on_shortage)(int error_number);
};

/* What a recording says of a binary. Equal specs give the same image. The store copies it all. */
struct image_spec {
	enum image_kind kind;
	const char *path;      /* as recorded: "/bin/ls", "[vdso]", "[kernel.kallsyms]_text" */
	struct bytes build_id; /* none if it was not recorded; it may be padded with zeros */

	/* IMAGE_MODULE: the recorded map. IMAGE_KERNEL: `size` counts from `pgoff`. IMAGE_BYTES:
	 * `size`. */
	uint64_t start, size, pgoff;
	const char *kcore_dir; /* IMAGE_KERNEL: the recording's folder of that name, or NULL */
	const char *release;   /* IMAGE_KERNEL: as uname -r gave it, or NULL */
	struct image *kernel;  /* IMAGE_MODULE: the kernel that loaded it, or NULL */
	uint32_t pid;	       /* IMAGE_ANONYMOUS: whose perf-PID.map gives the names */
	struct image *parent;  /* IMAGE_ANONYMOUS: what names the code that it inherited, or NULL */
	const char *symbol;    /* IMAGE_BYTES: the name of its one function, or NULL */
	struct bytes code;     /* IMAGE_BYTES: none if only the name is known */
	struct evidence evidence;
	uint32_t sole_user; /* the store's own */
};

struct image_store;

/* Fails if a symfs, binary, vmlinux or kallsyms that `search` names does not exist. */
struct image_store *image_store_create(const struct image_search *search, struct error *err);
/*
 * A store for one recording, which borrows its images from `parent`. That must outlive it, and lets
 * go of the images that the latest few recordings have not used. A trace can speak against a
 * file that has no build-id in the recording, so with `is_traced` such images are not shared.
 */
struct image_store *image_store_create_for_recording(struct image_store *parent, bool is_traced,
						     struct error *err);
/*
 * A store for the recording in one bundle, which must outlive it, as must `parent`. It looks in the
 * bundle, then where the parent's options say, and nowhere else.
 */
struct image_store *image_store_create_for_bundle(struct image_store *parent,
						  const struct container *bundle,
						  struct bytes manifest, struct error *err);
/* Ends all images, and everything that they handed out. */
void image_store_destroy(struct image_store *store);

/*
 * Fails if memory or file descriptors have run out while any image was read, in this store or in
 * one of the same parent. What images have answered since then must be discarded.
 */
bool image_store_check(const struct image_store *store, struct error *err);
/*
 * After that, drops what its images have built since, so that it is built again when needed. What
 * they handed out earlier stays. Nothing else may be using the store or its parent.
 */
void image_store_recover(struct image_store *store);

/* Whether a kernel was given by an option, or was when the bundle was made. */
bool image_store_offers_kernel(const struct image_store *store);
/* Whether a bundle was made by a machine that knew of no build-id for the file. */
bool image_store_lists_without_id(const struct image_store *store, const char *path,
				  uint32_t variant);
/* For this folder alone. */
const struct search_path *image_store_search_path(const struct image_store *store);

/* Without the " (deleted)" that the kernel adds to the path of an unlinked file. */
size_t path_undeleted_length(const char *path);

static inline bool path_is_deleted(const char *path)
{
	return path[path_undeleted_length(path)];
}

/* The kind that the path of a recorded map implies. */
enum image_kind image_kind_of_path(const char *path, bool kernel_mode);

/* Of what the recording says of an image. It is the same in every process. */
uint64_t image_digest(const struct image *image);

/* Touches no file. NULL only if memory ran out. */
struct image *image_store_get(struct image_store *store, const struct image_spec *spec);

/*
 * All images so far, sorted by name and build-id, in an array that the caller frees. NULL if memory
 * ran out.
 */
struct image **image_store_list(struct image_store *store, size_t *count);
