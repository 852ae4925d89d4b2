#include "decoder/machine/mapped_files.h"

#include "base/cleanup.h"
#include "decoder/image/find/trust.h"

/* More builds than this under one path are not looked for. */
enum { MOST_LISTED_IDS = 64 };

struct recorded_path {
	struct text ids; /* the different ones in the table, RECORDED_ID_SIZE bytes each */
	const struct perf_build_id *last_id;
	struct recorded_file *last_loaded;
	uint32_t file_count; /* of those whose maps have no build-id */
};

struct recorded_file {
	struct file_key key;
	struct recorded_path *path;
	uint32_t variant;
	struct file_identity identity;
	struct extent_list code;
	uint64_t first_load, second_load, last_load;
	struct image *image;
};

static int compare_extents(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end) ?:
		COMPARE(b->is_whole, a->is_whole) ?: COMPARE(b->is_generated, a->is_generated);
}

void extent_list_settle(struct extent_list *list)
{
	size_t kept = 0;

	vector_sort_unless_sorted(list, compare_extents);
	vector_for_each(extent, list)
		if (!kept || extent->start != list->items[kept - 1].start ||
		    extent->end != list->items[kept - 1].end)
			list->items[kept++] = *extent;
	list->count = kept;
}

static struct bytes bytes_of_id(const struct perf_build_id *id)
{
	return id ? (struct bytes){ id->bytes, id->size } : (struct bytes){ 0 };
}

uint64_t file_key_hash(struct file_key key)
{
	return hash_combine((uintptr_t)key.path,
			    key.build_id ? hash_bytes(key.build_id->bytes, RECORDED_ID_SIZE)
					 : key.inode);
}

bool file_keys_equal(struct file_key a, struct file_key b)
{
	return a.path == b.path && a.inode == b.inode && !a.build_id == !b.build_id &&
	       (!a.build_id || memcmp(a.build_id->bytes, b.build_id->bytes, RECORDED_ID_SIZE) == 0);
}

void mapped_files_deinit(struct mapped_files *files)
{
	map_for_each(entry, &files->paths)
		if (entry->value)
			text_deinit(&entry->value->ids);
	vector_for_each(file, &files->all)
		vector_deinit(&(*file)->code);
	path_map_deinit(&files->paths);
	file_map_deinit(&files->latest);
	vector_deinit(&files->all);
	arena_deinit(&files->arena);
}

static struct recorded_path *get_path(struct mapped_files *files, const char *name)
{
	struct recorded_path **path = path_map_insert(&files->paths, name);

	if (path && !*path)
		*path = ARENA_NEW(&files->arena, struct recorded_path);
	return path ? *path : NULL;
}

static size_t id_count(const struct recorded_path *path)
{
	return path->ids.length / RECORDED_ID_SIZE;
}

bool mapped_files_list_id(struct mapped_files *files, const char *name,
			  const struct perf_build_id *id)
{
	struct recorded_path *path = get_path(files, name);

	if (!path)
		return false;
	if (!recorded_id_trim(bytes_of_id(id)).size)
		return true;
	path->last_id = id;
	for (size_t i = 0; i < id_count(path); i++)
		if (memcmp(path->ids.data + i * RECORDED_ID_SIZE, id->bytes, RECORDED_ID_SIZE) == 0)
			return true;
	if (id_count(path) < MOST_LISTED_IDS)
		text_add_bytes(&path->ids, id->bytes, RECORDED_ID_SIZE);
	return !path->ids.failed;
}

struct bytes mapped_files_listed_id(const struct mapped_files *files, const char *name)
{
	struct recorded_path *const *path = path_map_find(&files->paths, name);

	return bytes_of_id(path ? (*path)->last_id : NULL);
}

/* Devices are left out: on overlayfs, /proc and the kernel's records give different ones. */
static struct recorded_file *get_file(struct mapped_files *files, const struct change *change)
{
	const struct map_source *source = change->map.source;
	struct file_identity identity = source ? source->identity : (struct file_identity){ 0 };
	struct file_key key = { change->name, identity.inode, map_change_build_id(&change->map) };
	struct recorded_file **slot = file_map_insert(&files->latest, key),
			     *file = slot ? *slot : NULL;

	if (file && (!identity.generation || !file->identity.generation ||
		     identity.generation == file->identity.generation)) {
		file->identity.generation |= identity.generation;
		return file;
	}

	struct recorded_path *path = slot ? get_path(files, change->name) : NULL;

	/* An MMAP record has no inode, so it may be of any file with the path. */
	if (path && path->last_loaded && !key.build_id &&
	    (!identity.inode || !path->last_loaded->identity.inode))
		return *slot = path->last_loaded;
	if (!path || !(file = ARENA_NEW(&files->arena, struct recorded_file)) ||
	    !vector_push(&files->all, file))
		return NULL;
	*file = (struct recorded_file){ key, path, key.build_id ? 0 : path->file_count++, identity,
					.first_load = change->time };
	return *slot = file;
}

struct recorded_file *mapped_files_add(struct mapped_files *files, const struct change *change)
{
	const struct map_change *map = &change->map;
	struct extent extent = { map->pgoff, add_saturating(map->pgoff, map->size),
				 .is_whole = map->source && map->source->is_from_kernel };
	struct recorded_file *file = get_file(files, change);

	if (!file)
		return NULL;
	if (!file->key.build_id)
		file->path->last_loaded = file;
	file->last_load = change->time;
	if (!change->executable)
		return file;
	if (file->code.count && extent.start == file->code.items[0].start && !file->second_load &&
	    change->time > file->first_load)
		file->second_load = change->time;
	if (file->code.count && compare_extents(vector_last(&file->code), &extent) == 0)
		return file;
	return vector_push(&file->code, extent) ? file : NULL;
}

static bool have_same_code(struct recorded_file *a, struct recorded_file *b)
{
	extent_list_settle(&a->code);
	extent_list_settle(&b->code);
	for (size_t i = 0; i < MIN(a->code.count, b->code.count); i++)
		if (a->code.items[i].start != b->code.items[i].start ||
		    a->code.items[i].end != b->code.items[i].end)
			return false;
	return a->code.count == b->code.count;
}

static bool weigh_present_file(const struct recorded_file *file, const struct wall_clock *clock,
			       struct evidence *evidence)
{
	AUTO_FREE char *path = strndup(file->key.path, path_undeleted_length(file->key.path));
	struct file_loads loads = {
		file->identity,
		file->key.build_id,
		wall_clock_at(clock, file->first_load),
		file->second_load ? file->second_load - MAX(file->first_load, clock->first) : 0,
		clock->start,
		clock->end,
	};

	evidence->is_on_this_machine = true;
	evidence->mapped = file->identity;
	if (path)
		trust_weigh_present_file(path, &loads, evidence);
	return path;
}

/* Whether another file took its path, as opposed to having it in another container. */
static bool was_replaced(const struct recorded_file *file, const struct image_store *store)
{
	const struct recorded_path *path = file->path;
	const struct recorded_file *last = path->last_loaded;

	if (path_is_deleted(file->key.path) && !path->last_id)
		return true;
	/* Only the machine that recorded can see that of the last one, and its bundle remembers. */
	if (file == last)
		return id_count(path) == 1 &&
		       image_store_lists_without_id(store, file->key.path, file->variant);
	return id_count(path) <= 1 && file->identity.device == last->identity.device &&
	       file->last_load < last->last_load;
}

/* The table's id is that of the last file to have the path. */
static void take_listed_id(const struct recorded_file *file, struct image_spec *spec)
{
	const struct recorded_path *path = file->path;
	struct evidence *evidence = &spec->evidence;

	if (id_count(path) > 1)
		evidence->was_replaced = false;
	if (!path->last_id)
		evidence->is_one_of_several = path->file_count > 1;
	else if (evidence->was_replaced)
		evidence->is_one_of_several = path->file_count > 2;
	else
		evidence->is_one_of_several = id_count(path) > 1 || file != path->last_loaded;
	if (evidence->was_replaced || evidence->is_one_of_several)
		evidence->listed_ids =
			(struct bytes){ (const uint8_t *)path->ids.data, path->ids.length };
	else
		spec->build_id = bytes_of_id(path->last_id);
}

struct image *recorded_file_image(struct recorded_file *file, const struct wall_clock *clock,
				  struct image_store *store)
{
	struct recorded_file *last = file->path->last_loaded;

	if (file->image)
		return file->image;
	/* Containers often have the same library, and one build-id stands for them all. */
	if (!file->key.build_id && file != last && id_count(file->path) == 1 &&
	    !was_replaced(file, store) && have_same_code(file, last))
		return file->image = recorded_file_image(last, clock, store);
	extent_list_settle(&file->code);

	struct image_spec spec = {
		.kind = IMAGE_ELF,
		.path = file->key.path,
		.build_id = bytes_of_id(file->key.build_id),
		.evidence = { .code = { file->code.items, file->code.count },
			      .variant = file->variant },
	};

	spec.evidence.was_replaced = !file->key.build_id && was_replaced(file, store);
	if (clock->is_this_machine && file->code.count &&
	    !weigh_present_file(file, clock, &spec.evidence))
		return NULL;
	if (!file->key.build_id)
		take_listed_id(file, &spec);
	return file->image = image_store_get(store, &spec);
}
