#include "decoder/machine/binaries.h"

#include <sys/utsname.h>

#include "base/cleanup.h"
#include "decoder/image/kernel/running_kernel.h"
#include "decoder/machine/jit_processes.h"

/* The kernel is listed under the path of its vmlinux if the recorder found one. */
static const char *listed_name(const struct perf_build_id_entry *entry)
{
	const char *slash = strrchr(entry->path, '/');

	if (entry->cpumode == PERF_CPUMODE_KERNEL && strstr(slash ? slash : entry->path, "vmlinux"))
		return KERNEL_NAME;
	return entry->path;
}

static bool list_build_ids(struct mapped_files *files, const struct perf_features *features)
{
	vector_for_each(entry, &features->build_ids)
		if (entry->cpumode != PERF_CPUMODE_GUEST_KERNEL &&
		    entry->cpumode != PERF_CPUMODE_GUEST_USER &&
		    !mapped_files_list_id(files, listed_name(entry), &entry->id))
			return false;
	return true;
}

void binaries_deinit(struct binaries *binaries)
{
	mapped_files_deinit(&binaries->files);
}

struct bytes binaries_build_id(const struct binaries *binaries, const struct map_change *map,
			       const char *path)
{
	const struct perf_build_id *id = map_change_build_id(map);

	return id ? (struct bytes){ id->bytes, id->size }
		  : mapped_files_listed_id(&binaries->files, path);
}

bool binaries_kernel_is_running(const struct binaries *binaries, struct bytes build_id)
{
	const char *release = binaries->file ? binaries->file->features.os_release : NULL;
	struct utsname host;

	if (build_id.size)
		return running_kernel_has_id(hex_id_of(build_id).digits);
	return binaries->clock.is_this_machine && release && uname(&host) == 0 &&
	       string_equal(host.release, release);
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

/* What the first pass over the journal learns of a map, for the second. */
struct noted_map {
	struct change *change;
	enum image_kind kind;
	struct jit_process *process;
	struct recorded_file *file; /* of IMAGE_ELF */
};

/* Each reads the file again, and at most one can be the process that wrote it. */
enum { MOST_DUMPS_OF_PATH = 64 };

struct dumps_of_path {
	uint32_t count;
	struct jit_process *last_process;
	struct image *last;
};

DEFINE_U64_MAP(dumps_by_path, struct dumps_of_path);

struct image_finder {
	struct binaries *binaries;
	struct jit_processes processes;
	VECTOR(struct noted_map) maps;
	struct dumps_by_path dumps;
	struct bytes kernel_id;
	struct image *vdsos[2]; /* by whether 32-bit pointers reach it; those without own ids */
};

static void image_finder_deinit(struct image_finder *finder)
{
	jit_processes_deinit(&finder->processes);
	vector_deinit(&finder->maps);
	dumps_by_path_deinit(&finder->dumps);
}

/*
 * A compiler may map one unnamed file twice, to write and to run it. A loader maps its file
 * privately, and its code mostly from some way in.
 */
static bool is_generated_in_file(const struct binaries *binaries, const struct change *change)
{
	const struct map_change *map = &change->map;
	const char *path = change->name;
	bool is_shared = map->source && map->source->is_shared;
	bool is_in_memory = strncmp(path, "/memfd:", strlen("/memfd:")) == 0;

	if (is_shared ? !is_in_memory && !(change->executable &&
					   (path_is_deleted(path) ||
					    strncmp(path, "/dev/", strlen("/dev/")) == 0))
		      : !is_in_memory || map->pgoff)
		return false;
	return !binaries_build_id(binaries, map, path).size;
}

static bool note_change(struct image_finder *finder, struct change *change)
{
	struct binaries *binaries = finder->binaries;

	if (change->kind == CHANGE_KERNEL_MAP && !finder->kernel_id.size && !change->map.image &&
	    image_kind_of_path(change->name, true) == IMAGE_KERNEL)
		finder->kernel_id = binaries_build_id(binaries, &change->map, KERNEL_NAME);
	if (change->kind != CHANGE_MAP)
		return jit_processes_follow(&finder->processes, change);
	if (change->map.image)
		return true;

	struct noted_map map = { change, image_kind_of_path(change->name, false) };

	if (map.kind == IMAGE_ELF && is_generated_in_file(binaries, change))
		map.kind = IMAGE_ANONYMOUS;
	if (map.kind == IMAGE_ELF && !(map.file = mapped_files_add(&binaries->files, change)))
		return false;
	/* [vsyscall] and [uprobes] are the kernel's, and at the same place in every process. */
	map.process = jit_processes_add_map(&finder->processes, change,
					    map.kind == IMAGE_ANONYMOUS &&
						    !string_equal(change->name, "[vsyscall]") &&
						    !string_equal(change->name, "[uprobes]"));
	return map.process && vector_push(&finder->maps, map);
}

/* Every vdso is mapped as "[vdso]", but one that 32-bit pointers can reach is another image. */
static struct image *vdso_image(struct image_finder *finder, const struct change *change)
{
	static const char *const narrow_names[] = { "[vdso32]", "[vdsox32]" };
	const struct binaries *binaries = finder->binaries;
	struct image_spec spec = { .kind = IMAGE_VDSO, .path = change->name };
	bool is_narrow = change->map.start <= UINT32_MAX;
	bool is_usual = string_equal(spec.path, "[vdso]") && !map_change_build_id(&change->map);

	if (is_usual && finder->vdsos[is_narrow])
		return finder->vdsos[is_narrow];
	for (size_t i = ARRAY_SIZE(narrow_names); is_narrow && i--;)
		if (mapped_files_listed_id(&binaries->files, narrow_names[i]).size)
			spec.path = narrow_names[i];
	spec.build_id = binaries_build_id(binaries, &change->map, spec.path);
	spec.evidence.is_running = !spec.build_id.size && is_narrow == (sizeof(void *) == 4) &&
				   binaries_kernel_is_running(binaries, finder->kernel_id);

	struct image *image = image_store_get(binaries->store, &spec);

	if (is_usual)
		finder->vdsos[is_narrow] = image;
	return image;
}

/* A perf map names only code, so all processes can share one image for data. */
static struct image *anonymous_image(struct image_finder *finder, const struct noted_map *map)
{
	const char *name = map->change->name;

	if (map->change->executable)
		return jit_process_image(&finder->processes, map->process, name);
	return image_store_get(finder->binaries->store,
			       &(struct image_spec){ IMAGE_ANONYMOUS, name });
}

/* A process maps its own dump. Its forked children only inherit the map, which /proc then lists. */
static struct image *jitdump_image(struct image_finder *finder, const struct noted_map *map)
{
	const struct binaries *binaries = finder->binaries;
	const struct map_source *source = map->change->map.source;
	struct dumps_of_path *dumps =
		dumps_by_path_insert(&finder->dumps, (uintptr_t)map->change->name);
	struct image_spec spec = { .kind = IMAGE_JITDUMP, .path = map->change->name };

	if (!dumps)
		return NULL;
	if (dumps->last &&
	    (dumps->count == MOST_DUMPS_OF_PATH || dumps->last_process == map->process || !source ||
	     !source->is_from_kernel))
		return dumps->last;
	spec.evidence = jit_process_evidence(&finder->processes, map->process);
	spec.evidence.variant = dumps->count++;
	dumps->last_process = map->process;
	return dumps->last = image_store_get(binaries->store, &spec);
}

static bool find_image(struct image_finder *finder, const struct noted_map *noted)
{
	struct binaries *binaries = finder->binaries;
	struct map_change *map = &noted->change->map;

	if (noted->kind == IMAGE_VDSO) {
		map->image = vdso_image(finder, noted->change);
		map->pgoff = 0; /* some kernels report its address here */
	} else if (noted->kind == IMAGE_ANONYMOUS) {
		map->image = anonymous_image(finder, noted);
		map->pgoff = map->start;
	} else if (noted->kind == IMAGE_JITDUMP) {
		map->image = jitdump_image(finder, noted);
	} else {
		map->image = recorded_file_image(noted->file, &binaries->clock, binaries->store);
	}
	return map->image;
}

bool binaries_init(struct binaries *binaries, struct image_store *store,
		   const struct perf_file *file, struct journal *journal)
{
	AUTO(image_finder_deinit)
	struct image_finder finder = { binaries, { file, &binaries->clock, store } };

	*binaries = (struct binaries){ store, file };
	if (file) {
		binaries->clock =
			wall_clock_of(file, journal->first_time,
				      MAX(journal->last_time, file->features.last_sample_time));
		if (!list_build_ids(&binaries->files, &file->features))
			return false;
	}
	finder.kernel_id = mapped_files_listed_id(&binaries->files, KERNEL_NAME);
	vector_for_each(change, &journal->changes)
		if (!note_change(&finder, change))
			return false;
	if (!jit_processes_find_children(&finder.processes))
		return false;
	vector_for_each(map, &finder.maps)
		if (!find_image(&finder, map))
			return false;
	vector_for_each(change, &finder.processes.changes)
		if (!journal_add(journal, *change))
			return false;
	return true;
}
