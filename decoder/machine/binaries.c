#include "decoder/machine/binaries.h"

/* The kernel is listed under the path of its vmlinux if the recorder found one. */
static const char *listed_name(const struct perf_build_id_entry *entry)
{
	const char *slash = strrchr(entry->path, '/');

	if (entry->cpumode == PERF_CPUMODE_KERNEL && strstr(slash ? slash : entry->path, "vmlinux"))
		return KERNEL_NAME;
	return entry->path;
}

bool binaries_init(struct binaries *binaries, struct image_store *store,
		   const struct perf_features *features)
{
	*binaries = (struct binaries){ .store = store };
	for (size_t i = 0; features && i < features->build_ids.count; i++) {
		const struct perf_build_id_entry *entry = &features->build_ids.items[i];

		if (entry->cpumode == PERF_CPUMODE_GUEST_KERNEL ||
		    entry->cpumode == PERF_CPUMODE_GUEST_USER)
			continue;

		const struct perf_build_id **id =
			build_id_table_insert(&binaries->build_ids, listed_name(entry));

		if (!id)
			return false;
		*id = &entry->id;
	}
	return true;
}

void binaries_deinit(struct binaries *binaries)
{
	build_id_table_deinit(&binaries->build_ids);
}

struct bytes binaries_build_id(const struct binaries *binaries, const struct map_change *map,
			       const char *path)
{
	const struct perf_build_id *const *id =
		map->build_id ? &map->build_id : build_id_table_find(&binaries->build_ids, path);

	return id ? (struct bytes){ (*id)->bytes, (*id)->size } : (struct bytes){ NULL, 0 };
}

struct mapping mapping_of_change(const struct change *change)
{
	return (struct mapping){
		.start = change->map.start,
		.end = add_saturating(change->map.start, change->map.size),
		.pgoff = change->map.pgoff,
		.image = change->map.image,
		.name = change->name,
		.born = change->time,
		.executable = change->executable,
	};
}

/* Every vdso is mapped as "[vdso]", but one that 32-bit pointers can reach is another image. */
static const char *vdso_name(const struct binaries *binaries, const struct change *change)
{
	static const char *const narrow_names[] = { "[vdso32]", "[vdsox32]" };

	for (size_t i = 0; i < ARRAY_SIZE(narrow_names) && change->map.start <= UINT32_MAX; i++)
		if (build_id_table_find(&binaries->build_ids, narrow_names[i]))
			return narrow_names[i];
	return change->name;
}

struct mapping binaries_user_mapping(const struct binaries *binaries, const struct change *change)
{
	struct mapping mapping = mapping_of_change(change);

	if (mapping.image)
		return mapping;

	struct image_spec spec = {
		.kind = image_kind_of_path(change->name, false),
		.path = change->name,
	};

	if (spec.kind == IMAGE_VDSO) {
		spec.path = vdso_name(binaries, change);
		mapping.pgoff = 0; /* some kernels report its address here */
	} else if (spec.kind == IMAGE_ANONYMOUS) {
		/* A perf map names only code, so all processes can share one image for data. */
		spec.pid = change->executable ? (uint32_t)change->task.pid : 0;
		mapping.pgoff = mapping.start;
	}
	spec.build_id = binaries_build_id(binaries, &change->map, spec.path);
	mapping.image = image_store_get(binaries->store, &spec);
	return mapping;
}
