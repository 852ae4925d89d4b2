/* perf-PID.map: the names that a JIT compiler gave its code, without the code or times. */
#include <glob.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "decoder/image/find/files.h"
#include "decoder/image/image_private.h"

struct perf_map {
	const char *path;
	struct mapped_file file;
	struct symbols symbols; /* their names are still lines of the file */
	VECTOR(size_t) name_lengths;
	struct bad_lines bad_lines;
	bool is_cut; /* the line of its last symbol has no end */
	struct trust trust;
};

static void perf_map_deinit(struct perf_map *map)
{
	mapped_file_deinit(&map->file);
	vector_deinit(&map->symbols);
	vector_deinit(&map->name_lengths);
	*map = (struct perf_map){ 0 };
}

static bool parse(struct perf_map *map)
{
	struct bytes text = map->file.bytes, line;
	struct lines lines = lines_over(text);

	while (lines_next(&lines, &line)) {
		struct bytes whole = line;
		uint64_t start, size;

		if (!word_to_hex(line_take_word(&line), &start) ||
		    !word_to_hex(line_take_word(&line), &size)) {
			bad_lines_note(&map->bad_lines, &lines, whole);
		} else if (line.size) {
			map->is_cut = line.data + line.size == text.data + text.size;
			if (!vector_push(&map->symbols,
					 symbol_generated(start, size, (const char *)line.data)) ||
			    !vector_push(&map->name_lengths, line.size))
				return false;
		}
	}
	return true;
}

/* False if it cannot be the process's. Only the map with its pid is noted even then. */
static bool open_map(struct perf_map *map, struct search *search, const char *path,
		     bool has_its_pid)
{
	const struct evidence *process = &search->spec->evidence;
	struct candidate candidate = search_examine(search, path);
	struct generated_code code = { 0 };
	struct error err;

	if (!has_its_pid && trust_is_stale_map(process, &candidate))
		return false;
	if (!files_map(search->search_path, path, &map->file, &err)) {
		if (has_its_pid)
			search_note_failure(search, path, &err);
		return false;
	}
	search->failed |= !parse(map);
	vector_for_each(symbol, &map->symbols)
		generated_code_add(&code, process, symbol->start, 0);
	map->path = path;
	map->trust =
		search_settle(search, path, trust_perf_map(process, &candidate, code, has_its_pid));
	if (code.count && map->trust.status != IMAGE_DIFFERENT)
		return true;
	if (has_its_pid && code.count)
		search_note_trust(search, path, map->trust, "");
	else if (has_its_pid)
		search_note(search, path, IMAGE_UNREADABLE,
			    "has no line of the form START SIZE NAME");
	return false;
}

/* Puts first those of its parent's names that the child's own map does not replace. */
static bool inherit_names(struct symbols *own, const struct symbols *inherited)
{
	AUTO_FREE uint32_t *order = symbols_order(own);
	VECTOR(uint64_t) reach = { 0 }; /* of the own ones up to each, in that order */
	struct symbols all = { 0 };
	bool ok = order;

	for (size_t i = 0; ok && i < own->count; i++) {
		uint64_t end = MAX(i ? *vector_last(&reach) : 0, own->items[order[i]].end);

		ok = vector_push(&reach, end);
	}
	vector_for_each(symbol, inherited) {
		size_t before =
			PARTITION_POINT(i, reach.count, own->items[order[i]].start < symbol->end);

		if (!before || reach.items[before - 1] <= symbol->start)
			ok = ok && vector_push(&all, *symbol);
	}
	vector_for_each(symbol, own)
		ok = ok && vector_push(&all, *symbol);
	vector_deinit(&reach);
	vector_deinit(own);
	*own = all;
	return ok;
}

static void use_map(struct contents *contents, struct search *search, struct perf_map *map)
{
	for (size_t i = 0; i < map->symbols.count; i++) {
		const char **name = &map->symbols.items[i].name;

		if (!(*name = arena_strndup(search->strings, *name, map->name_lengths.items[i]))) {
			search->failed = true;
			return;
		}
	}
	if (search->spec->parent) {
		const struct contents *parent = image_contents(search->spec->parent);

		search->failed |= !inherit_names(&map->symbols, &parent->listed);
		/* Reused addresses are found again below. */
		if (!map->trust.mismatch && parent->origin.mismatch != MISMATCH_REUSED)
			map->trust.mismatch = parent->origin.mismatch;
	}
	contents->listed = map->symbols;
	map->symbols = (struct symbols){ 0 };
	search_note_trust(search, map->path, map->trust, "");
	contents_found(contents, search, map->path);
	contents_doubt_reused_addresses(
		contents, search,
		map->is_cut && !search->failed ? vector_last(&contents->listed) : NULL);
}

static void add_maps_in(struct search *search, const char *root)
{
	glob_t found;

	if (glob(search_printf(search, "%s/tmp/perf-*.map", root), 0, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++)
			search_add(search, search_printf(search, "%s", found.gl_pathv[i]));
	globfree(&found);
}

/* A process in a pid namespace names its map by a pid that the recording does not have. */
static void list_maps_of_other_pids(struct search *search)
{
	const struct offered_files *offered = search_path_offered(search->search_path);

	search->failed |= !offered;
	for (size_t i = offered ? offered_files_by_name(offered, "perf-") : 0;
	     offered && i < offered->count; i++) {
		const char *path = offered->by_name[i]->path;

		if (strncmp(path_base_name(path), "perf-", strlen("perf-")) != 0)
			break;
		if (strstr(path_base_name(path), ".map"))
			search_add(search, path);
	}
	vector_for_each(root, &search->search_path->symfs)
		add_maps_in(search, *root);
	/* /tmp keeps the maps of long ago, which only the time tells apart. */
	if (!search->search_path->symfs.count && !search->search_path->bundle &&
	    search->spec->evidence.is_on_this_machine && search->spec->evidence.born.earliest)
		add_maps_in(search, "");
}

static bool is_same_text(const struct perf_map *a, const struct perf_map *b)
{
	return a->file.bytes.size == b->file.bytes.size &&
	       memcmp(a->file.bytes.data, b->file.bytes.data, a->file.bytes.size) == 0;
}

static bool open_map_by_addresses(struct perf_map *map, struct search *search)
{
	list_maps_of_other_pids(search);
	vector_for_each(path, &search->candidates) {
		AUTO(perf_map_deinit) struct perf_map other = { 0 };

		if (strcmp(path_base_name(*path), path_base_name(search->name)) == 0 ||
		    !open_map(&other, search, *path, false))
			continue;
		if (!map->path) {
			*map = other;
			other = (struct perf_map){ 0 };
		} else if (!is_same_text(map, &other)) {
			map->trust.mismatch = MISMATCH_SEVERAL;
		}
	}
	return map->path;
}

void load_perf_map(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	AUTO(perf_map_deinit) struct perf_map map = { 0 };
	bool is_open = false;

	search_add_recorded(search, search->name, "");
	for (size_t i = 0; !is_open && i < search->candidates.count; i++) {
		perf_map_deinit(&map);
		is_open = open_map(&map, search, search->candidates.items[i], true);
		if (map.path)
			contents_note_bad_lines(contents, search, map.path, map.bad_lines,
						"START SIZE NAME");
	}
	search->candidates.count = 0;
	if (!is_open && trust_has_generated_code(&spec->evidence)) {
		perf_map_deinit(&map);
		is_open = open_map_by_addresses(&map, search);
	}
	if (is_open)
		use_map(contents, search, &map);
}
