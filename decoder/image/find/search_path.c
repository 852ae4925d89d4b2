#include "decoder/image/find/search_path.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file_tree.h"
#include "decoder/image/find/files.h"

const char *path_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

/* Accepts NULL. */
static bool take_path(struct search_path *search_path, const char *path, const char **copy)
{
	return !path || (*copy = arena_strdup(&search_path->strings, path));
}

static bool take_paths(struct search_path *search_path, const char *const *paths, size_t count,
		       struct paths *copies)
{
	if (!vector_extend_to(copies, count))
		return false;
	for (size_t i = 0; i < count; i++)
		if (!take_path(search_path, paths[i], &copies->items[i]))
			return false;
	return true;
}

static bool add_cache(struct search_path *search_path, const char *folder, const char *suffix)
{
	const char *path = arena_printf(&search_path->strings, "%s%s", folder, suffix);

	return path && vector_push(&search_path->caches, path);
}

static bool find_caches(struct search_path *search_path, const char *option)
{
	const char *home = getenv("HOME");

	vector_for_each(root, &search_path->symfs)
		if (!add_cache(search_path, *root, "/.debug"))
			return false;
	if (option)
		return !*option || add_cache(search_path, option, "");
	search_path->has_default_cache = home;
	return !home || add_cache(search_path, home, "/.debug");
}

bool search_path_init(struct search_path *search_path, const struct image_search *search,
		      struct error *err)
{
	*search_path = (struct search_path){ .shortage = &search_path->own_shortage,
					     .own_shortage.notify = search->on_shortage,
					     .lock = PTHREAD_MUTEX_INITIALIZER };
	if (!take_paths(search_path, search->symfs, search->symfs_count, &search_path->symfs) ||
	    !take_paths(search_path, search->binaries, search->binary_count,
			&search_path->binaries) ||
	    !take_path(search_path, search->vmlinux, &search_path->vmlinux) ||
	    !take_path(search_path, search->kallsyms, &search_path->kallsyms) ||
	    !find_caches(search_path, search->buildid_dir))
		return error_no_memory(err);
	return !search->debuginfod || (search_path->servers = debuginfod_create(err));
}

static bool borrow_paths(struct paths *copies, const struct paths *paths, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!vector_push(copies, paths->items[i]))
			return false;
	return true;
}

bool search_path_init_for_bundle(struct search_path *search_path, struct search_path *parent,
				 const struct container *bundle, struct bytes manifest,
				 struct error *err)
{
	*search_path = (struct search_path){
		.vmlinux = parent->vmlinux,
		.kallsyms = parent->kallsyms,
		.servers = parent->servers,
		.shortage = parent->shortage,
		.archive = bundle,
		.bundle = manifest.size ? bundle : NULL,
		.parent = parent,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (!borrow_paths(&search_path->symfs, &parent->symfs, parent->symfs.count) ||
	    !borrow_paths(&search_path->caches, &parent->caches,
			  parent->caches.count -
				  (search_path->bundle && parent->has_default_cache)))
		return error_no_memory(err);
	return !search_path->bundle ||
	       manifest_init(&search_path->manifest, manifest, &bundle->index, err);
}

void search_path_deinit(struct search_path *search_path)
{
	if (!search_path->parent)
		debuginfod_destroy(search_path->servers);
	manifest_deinit(&search_path->manifest);
	vector_deinit(&search_path->symfs);
	vector_deinit(&search_path->binaries);
	vector_deinit(&search_path->caches);
	vector_deinit(&search_path->offered);
	arena_deinit(&search_path->strings);
	pthread_mutex_destroy(&search_path->lock);
}

static bool offer(struct search_path *search_path, const char *path)
{
	struct offered_file offered = { arena_strdup(&search_path->strings, path), "" };
	struct elf_file file;
	struct error ignored;
	struct stat status;

	if (!offered.path)
		return false;
	if (stat(path, &status) == 0)
		offered.inode = status.st_ino;
	if (files_open_elf(search_path, path, &file, &ignored)) {
		offered.build_id = arena_strdup(&search_path->strings, file.id.digits);
		elf_file_deinit(&file);
	}
	return offered.build_id && vector_push(&search_path->offered, offered);
}

/* Links to files count; links to folders are not followed. */
static bool offer_if_file(void *context, const char *path, mode_t mode, int error_number)
{
	struct search_path *search_path = context;

	errno = error_number;
	return (!(S_ISREG(mode) || S_ISLNK(mode)) || offer(search_path, path)) &&
	       !shortage_check(search_path->shortage);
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

static const struct offered_file **sorted(struct search_path *search_path,
					  int (*compare)(const void *, const void *))
{
	const struct offered_files *files = &search_path->offered;
	const struct offered_file **index =
		arena_alloc(&search_path->strings, files->count + 1, sizeof(*index));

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

const struct offered_files *search_path_offered(struct search_path *search_path)
{
	bool ok = true;

	if (search_path->parent)
		return search_path_offered(search_path->parent);
	pthread_mutex_lock(&search_path->lock);
	if (!search_path->is_indexed && !shortage_check(search_path->shortage)) {
		search_path->offered.count = 0;
		vector_for_each(root, &search_path->binaries)
			ok = ok && file_tree_walk(*root, true, offer_if_file, search_path);
		ok = ok && (search_path->offered.by_id = sorted(search_path, by_id)) &&
		     (search_path->offered.by_name = sorted(search_path, by_name)) &&
		     (search_path->offered.by_inode = sorted(search_path, by_inode));
		search_path->is_indexed = ok;
	}
	ok = search_path->is_indexed;
	pthread_mutex_unlock(&search_path->lock);
	return ok ? &search_path->offered : NULL;
}
