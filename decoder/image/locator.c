#include "decoder/image/locator.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "decoder/image/files.h"

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* Copies the argument of an option, which is NULL if it was not given. */
static bool take_path(struct locator *locator, const char *option, const char *path,
		      const char **copy, struct error *err)
{
	struct stat status;

	if (!path)
		return true;
	if (stat(path, &status) != 0)
		return error_errno(err, "%s %s", option, path);
	if (strcmp(option, "--symfs") == 0 && !S_ISDIR(status.st_mode))
		return error_set(err, "--symfs %s: not a folder; pass a file with --binary", path);
	*copy = arena_strdup(&locator->strings, path);
	return *copy || error_no_memory(err);
}

static bool take_paths(struct locator *locator, const char *option, const char *const *paths,
		       size_t count, struct paths *copies, struct error *err)
{
	if (!vector_extend_to(copies, count))
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++)
		if (!take_path(locator, option, paths[i], &copies->items[i], err))
			return false;
	return true;
}

static bool add_cache(struct locator *locator, const char *folder, const char *suffix)
{
	const char *path = arena_printf(&locator->strings, "%s%s", folder, suffix);

	return path && vector_push(&locator->caches, path);
}

static bool find_caches(struct locator *locator, const char *option)
{
	const char *home = getenv("HOME");

	vector_for_each(root, &locator->symfs)
		if (!add_cache(locator, *root, "/.debug"))
			return false;
	if (option)
		return !*option || add_cache(locator, option, "");
	locator->has_default_cache = home;
	return !home || add_cache(locator, home, "/.debug");
}

bool locator_init(struct locator *locator, const struct image_search *search, struct error *err)
{
	*locator = (struct locator){ .on_failure = search->on_failure,
				     .lock = PTHREAD_MUTEX_INITIALIZER };
	return take_paths(locator, "--symfs", search->symfs, search->symfs_count, &locator->symfs,
			  err) &&
	       take_paths(locator, "--binary", search->binaries, search->binary_count,
			  &locator->binaries, err) &&
	       take_path(locator, "--vmlinux", search->vmlinux, &locator->vmlinux, err) &&
	       take_path(locator, "--kallsyms", search->kallsyms, &locator->kallsyms, err) &&
	       (find_caches(locator, search->buildid_dir) || error_no_memory(err)) &&
	       (!search->debuginfod || (locator->servers = debuginfod_create(err)) ||
		error_wrap(err, "--debuginfod"));
}

static bool borrow_paths(struct paths *copies, const struct paths *paths, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!vector_push(copies, paths->items[i]))
			return false;
	return true;
}

bool locator_init_for_bundle(struct locator *locator, struct locator *parent,
			     const struct container *bundle, struct bytes manifest,
			     struct error *err)
{
	*locator = (struct locator){
		.vmlinux = parent->vmlinux,
		.kallsyms = parent->kallsyms,
		.servers = parent->servers,
		.on_failure = parent->on_failure,
		.archive = bundle,
		.bundle = manifest.size ? bundle : NULL,
		.parent = parent,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!borrow_paths(&locator->symfs, &parent->symfs, parent->symfs.count) ||
	    !borrow_paths(&locator->caches, &parent->caches,
			  parent->caches.count - (locator->bundle && parent->has_default_cache)))
		return error_no_memory(err);
	return !locator->bundle || manifest_init(&locator->manifest, manifest, &bundle->index, err);
}

void locator_deinit(struct locator *locator)
{
	if (!locator->parent)
		debuginfod_destroy(locator->servers);
	manifest_deinit(&locator->manifest);
	vector_deinit(&locator->symfs);
	vector_deinit(&locator->binaries);
	vector_deinit(&locator->caches);
	vector_deinit(&locator->offered);
	arena_deinit(&locator->strings);
	pthread_mutex_destroy(&locator->lock);
}

bool locator_note_failure(const struct locator *locator)
{
	if (locator->on_failure)
		locator->on_failure(errno);
	return false;
}

static bool offer(struct locator *locator, const char *path)
{
	struct offered_file offered = { arena_strdup(&locator->strings, path), "" };
	struct elf_file file;
	struct error ignored;
	struct stat status;

	if (stat(path, &status) == 0)
		offered.inode = status.st_ino;
	if (files_open_elf(locator, path, &file, &ignored)) {
		offered.build_id = arena_strdup(&locator->strings, file.id.digits);
		elf_file_deinit(&file);
	}
	return offered.path && offered.build_id && vector_push(&locator->offered, offered);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links to files count; links to folders are not followed. */
static bool offer_tree(struct locator *locator, const char *root)
{
	char *roots[] = { (char *)root, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
	bool ok = true;

	if (!walk)
		return false;
	for (FTSENT *entry; ok && (entry = fts_read(walk));)
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			ok = offer(locator, entry->fts_path);
		else if (entry->fts_info == FTS_DNR)
			locator_note_failure(locator);
	fts_close(walk);
	return ok;
}

#define OFFERED(pointer) (*(const struct offered_file *const *)(pointer))

static int by_id(const void *a, const void *b)
{
	return hex_id_compare(OFFERED(a)->build_id, OFFERED(b)->build_id)
		       ?: COMPARE(OFFERED(a), OFFERED(b));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(path_base_name(OFFERED(a)->path), path_base_name(OFFERED(b)->path))
		       ?: COMPARE(OFFERED(a), OFFERED(b));
}

static int by_inode(const void *a, const void *b)
{
	return COMPARE(OFFERED(a)->inode, OFFERED(b)->inode) ?: COMPARE(OFFERED(a), OFFERED(b));
}

static const struct offered_file **sorted(struct locator *locator,
					  int (*compare)(const void *, const void *))
{
	const struct offered_files *files = &locator->offered;
	const struct offered_file **index =
		arena_alloc(&locator->strings, files->count + 1, sizeof(*index));

	for (size_t i = 0; index && i < files->count; i++)
		index[i] = &files->items[i];
	if (index)
		qsort(index, files->count, sizeof(*index), compare);
	return index;
}

size_t offered_files_by_id(const struct offered_files *files, const char *build_id)
{
	return PARTITION_POINT(i, files->count,
			       hex_id_compare(files->by_id[i]->build_id, build_id) < 0);
}

size_t offered_files_by_name(const struct offered_files *files, const char *name)
{
	return PARTITION_POINT(i, files->count,
			       strcmp(path_base_name(files->by_name[i]->path), name) < 0);
}

size_t offered_files_by_inode(const struct offered_files *files, uint64_t inode)
{
	return PARTITION_POINT(i, files->count, files->by_inode[i]->inode < inode);
}

const struct offered_files *locator_offered(struct locator *locator)
{
	bool ok = true;

	if (locator->parent)
		return locator_offered(locator->parent);
	pthread_mutex_lock(&locator->lock);
	if (!locator->is_indexed) {
		locator->offered.count = 0;
		vector_for_each(root, &locator->binaries)
			ok = ok && offer_tree(locator, *root);
		ok = ok && (locator->offered.by_id = sorted(locator, by_id)) &&
		     (locator->offered.by_name = sorted(locator, by_name)) &&
		     (locator->offered.by_inode = sorted(locator, by_inode));
		locator->is_indexed = ok;
	}
	pthread_mutex_unlock(&locator->lock);
	return ok ? &locator->offered : NULL;
}
