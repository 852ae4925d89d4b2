#include "base/map.h"
#include "base/string.h"
#include "decoder/image/image_private.h"

/* Paths of maps that have no file behind them, by their beginnings. */
static const char *const anonymous_prefixes[] = {
	"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "[",
};

static int compare_strings(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

static int compare_bytes(struct bytes a, struct bytes b)
{
	int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;

	return order ? order : COMPARE(a.size, b.size);
}

static int compare_specs(const struct image_spec *a, const struct image_spec *b)
{
	int orders[] = {
		strcmp(a->path, b->path),
		compare_bytes(a->build_id, b->build_id),
		COMPARE(a->kind, b->kind),
		COMPARE(a->pid, b->pid),
		COMPARE(a->sole_user, b->sole_user),
		COMPARE(a->start, b->start),
		COMPARE(a->size, b->size),
		COMPARE(a->pgoff, b->pgoff),
		compare_strings(a->kcore_dir, b->kcore_dir),
		compare_strings(a->release, b->release),
		compare_strings(a->symbol, b->symbol),
		compare_bytes(a->code, b->code),
		evidence_compare(&a->evidence, &b->evidence),
		COMPARE(a->parent ? a->parent->number + 1 : 0,
			b->parent ? b->parent->number + 1 : 0),
		a->kernel && b->kernel ? compare_specs(&a->kernel->spec, &b->kernel->spec)
				       : COMPARE(!b->kernel, !a->kernel),
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i])
			return orders[i];
	return 0;
}

static bool specs_equal(const struct image_spec *a, const struct image_spec *b)
{
	return compare_specs(a, b) == 0;
}

static uint64_t hash_spec(const struct image_spec *spec)
{
	uint64_t parts[] = {
		hash_string(spec->path),
		hash_string(spec->symbol ? spec->symbol : ""),
		spec->build_id.size ? hash_bytes(spec->build_id.data, spec->build_id.size) : 0,
		spec->code.size ? hash_bytes(spec->code.data, spec->code.size) : 0,
		spec->start,
		spec->size,
		spec->pgoff,
		spec->pid | (uint64_t)spec->evidence.variant << 32,
	};

	return hash_bytes(parts, sizeof(parts));
}

uint64_t image_digest(const struct image *image)
{
	return hash_spec(&image->spec);
}

DEFINE_MAP(image_map, const struct image_spec *, struct image *, hash_spec, specs_equal);

struct image_store {
	struct search_path search_path;
	struct image_store
		*lender;	/* if there is one, it has the search path and owns the images */
	uint32_t traced_number; /* of a borrower whose recording has a trace, from 1 */
	_Atomic uint32_t traced_count;
	pthread_mutex_t lock; /* for the rest */
	struct image_map images;
	uint32_t created, closed; /* how many images, and how many stores that borrowed them */
};

static struct image_store *create_empty(struct error *err)
{
	struct image_store *store = malloc(sizeof(*store));

	if (store)
		*store = (struct image_store){ .lock = PTHREAD_MUTEX_INITIALIZER };
	else
		error_format_no_memory(err);
	return store;
}

struct image_store *image_store_create(const struct image_search *search, struct error *err)
{
	struct image_store *store = create_empty(err);

	elf_version(EV_CURRENT);
	if (store && search_path_init(&store->search_path, search, err))
		return store;
	image_store_destroy(store);
	return NULL;
}

struct image_store *image_store_create_for_recording(struct image_store *parent, bool is_traced,
						     struct error *err)
{
	struct image_store *store = create_empty(err);

	if (!store)
		return NULL;
	store->lender = parent;
	store->traced_number = is_traced ? ++parent->traced_count : 0;
	return store;
}

struct image_store *image_store_create_for_bundle(struct image_store *parent,
						  const struct container *bundle,
						  struct bytes manifest, struct error *err)
{
	struct image_store *store = create_empty(err);

	if (store && search_path_init_for_bundle(&store->search_path, &parent->search_path, bundle,
						 manifest, err))
		return store;
	image_store_destroy(store);
	return NULL;
}

/* Libraries come again and again, but each build of a program is soon done with. */
static void drop_unused(struct image_store *store)
{
	enum { RECORDINGS_REMEMBERED = 4 };
	struct image_map_entry *entries = store->images.entries.items;
	size_t count = store->images.entries.count;

	/* The map keeps its memory, so those that stay move forward without an allocation. */
	image_map_clear(&store->images);
	for (size_t i = 0; i < count; i++) {
		struct image *image = entries[i].value;

		if (image->users || store->closed - image->last_used < RECORDINGS_REMEMBERED)
			*image_map_insert(&store->images, &image->spec) = image;
		else
			image_destroy(image);
	}
}

static void give_back(struct image_store *lender, const struct image_map *borrowed)
{
	pthread_mutex_lock(&lender->lock);
	lender->closed++;
	map_for_each(entry, borrowed) {
		entry->value->users--;
		entry->value->last_used = lender->closed;
	}
	if (lender->images.entries.count > borrowed->entries.count)
		drop_unused(lender);
	pthread_mutex_unlock(&lender->lock);
}

void image_store_destroy(struct image_store *store)
{
	if (!store)
		return;
	if (store->lender) {
		give_back(store->lender, &store->images);
	} else {
		map_for_each(entry, &store->images)
			image_destroy(entry->value);
		search_path_deinit(&store->search_path);
	}
	image_map_deinit(&store->images);
	pthread_mutex_destroy(&store->lock);
	free(store);
}

const struct search_path *image_store_search_path(const struct image_store *store)
{
	return store->lender ? &store->lender->search_path : &store->search_path;
}

bool image_store_check(const struct image_store *store, struct error *err)
{
	int number = image_store_search_path(store)->shortage->error_number;

	if (!number)
		return true;
	errno = number;
	return number == ENOMEM ? error_no_memory(err) : error_errno(err, "cannot open a binary");
}

void image_store_recover(struct image_store *store)
{
	map_for_each(entry, &store->images)
		image_recover(entry->value);
	image_store_search_path(store)->shortage->error_number = 0;
}

bool image_store_offers_kernel(const struct image_store *store)
{
	const struct search_path *search_path = image_store_search_path(store);

	vector_for_each(entry, &search_path->manifest.entries)
		if (starts_with(entry->name, "[kernel."))
			return true;
	return search_path->vmlinux || search_path->kallsyms;
}

bool image_store_lists_without_id(const struct image_store *store, const char *path,
				  uint32_t variant)
{
	const struct manifest_entry *entry = manifest_find_variant(
		&image_store_search_path(store)->manifest, ROLE_BINARY, "", path, variant);

	return entry && entry->is_judged;
}

size_t path_undeleted_length(const char *path)
{
	static const char deleted[] = " (deleted)";
	size_t length = strlen(path), stem = length - MIN(length, strlen(deleted));

	return strcmp(path + stem, deleted) == 0 ? stem : length;
}

enum image_kind image_kind_of_path(const char *path, bool kernel_mode)
{
	const char *base = path_base_name(path), *suffix = strrchr(base, '.');

	if (kernel_mode)
		return starts_with(path, "[kernel.") || starts_with(path, "[guest.kernel") ||
				       (*path != '[' && !strstr(base, ".ko"))
			       ? IMAGE_KERNEL
			       : IMAGE_MODULE;
	if (starts_with(path, "[vdso"))
		return IMAGE_VDSO;
	for (size_t i = 0; i < ARRAY_SIZE(anonymous_prefixes); i++)
		if (!*path || starts_with(path, anonymous_prefixes[i]))
			return IMAGE_ANONYMOUS;
	if (starts_with(base, "jit-") && suffix && starts_with(suffix, ".dump") &&
	    path_undeleted_length(suffix) == strlen(".dump"))
		return IMAGE_JITDUMP;
	return IMAGE_ELF;
}

/* Only what matters to its kind, so that a library is one image wherever it is mapped. */
static struct image_spec essence(const struct image_spec *spec)
{
	struct image_spec key = { .kind = spec->kind,
				  .path = spec->path ? spec->path : "",
				  .evidence = spec->evidence };

	switch (spec->kind) {
	case IMAGE_KERNEL:
		key.kcore_dir = spec->kcore_dir;
		key.release = spec->release;
		key.size = spec->size;
		key.pgoff = spec->pgoff;
		break;
	case IMAGE_MODULE:
		key.kernel = spec->kernel;
		key.start = spec->start;
		key.size = spec->size;
		key.pgoff = spec->pgoff;
		break;
	case IMAGE_BYTES:
		key.size = spec->size;
		key.symbol = spec->symbol;
		key.code = spec->code;
		break;
	case IMAGE_ANONYMOUS:
		key.pid = spec->pid;
		key.parent = spec->parent;
		return key;
	case IMAGE_JITDUMP:
	case IMAGE_RAW_FILE:
		return key;
	case IMAGE_VDSO:
	case IMAGE_ELF:
		break;
	}
	key.build_id = recorded_id_trim(spec->build_id);
	return key;
}

static struct image *get_image(struct image_store *store, const struct image_spec *key, bool lends);

static struct image *add_image(struct image_store *store, const struct image_spec *key)
{
	/* Room comes first, as an image that has been borrowed must be given back. */
	if (!vector_reserve(&store->images.entries, 1) ||
	    !map_index_reserve(&store->images.index, store->images.entries.count))
		return NULL;

	struct image *image = store->lender
				      ? get_image(store->lender, key, true)
				      : image_create(key, &store->search_path, store->created++);

	return image ? *image_map_insert(&store->images, &image->spec) = image : NULL;
}

static struct image *get_image(struct image_store *store, const struct image_spec *key, bool lends)
{
	pthread_mutex_lock(&store->lock);

	struct image **known = image_map_find(&store->images, key);
	struct image *image = known ? *known : add_image(store, key);

	if (image && lends)
		image->users++;
	pthread_mutex_unlock(&store->lock);
	return image;
}

struct image *image_store_get(struct image_store *store, const struct image_spec *spec)
{
	struct image_spec key = essence(spec);

	if (key.kind == IMAGE_ELF && !key.build_id.size)
		key.sole_user = store->traced_number;
	return get_image(store, &key, false);
}

static int compare_images(const void *a, const void *b)
{
	return compare_specs(&(*(struct image *const *)a)->spec,
			     &(*(struct image *const *)b)->spec);
}

struct image **image_store_list(struct image_store *store, size_t *count)
{
	pthread_mutex_lock(&store->lock);

	struct image **list = calloc(store->images.entries.count + 1, sizeof(*list));

	*count = list ? store->images.entries.count : 0;
	for (size_t i = 0; i < *count; i++)
		list[i] = store->images.entries.items[i].value;
	pthread_mutex_unlock(&store->lock);
	if (list)
		qsort(list, *count, sizeof(*list), compare_images);
	return list;
}
