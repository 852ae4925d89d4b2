#include "decoder/format/report/diff/folders.h"

#include <fnmatch.h>

#include "base/cleanup.h"

struct namesakes {
	unsigned count[SIDE_COUNT];
	struct file_pair *last[SIDE_COUNT];
};

DEFINE_STRING_MAP(namesake_map, struct namesakes);

static const char *without_endings(struct arena *strings, const char *name)
{
	char *stem = arena_strdup(strings, name);

	for (char *dot; stem && (dot = strrchr(stem, '.')) &&
			!fnmatch(".@(data|json|tar|tgz|zip|gz|zst|xz|bz2|lz4)", dot, FNM_EXTMATCH);)
		*dot = '\0';
	return stem;
}

/* The old half of a pair is left with no path. */
static bool join(struct folder_pairs *pairs, bool ignores_endings)
{
	AUTO(namesake_map_deinit) struct namesake_map names = { 0 };

	vector_for_each(pair, pairs) {
		unsigned side = pair->paths[NEW] ? NEW : OLD;

		if (!pair->paths[side] || pair->paths[!side])
			continue;

		const char *name = ignores_endings
					   ? without_endings(&pairs->files[OLD].strings, pair->name)
					   : pair->name;
		struct namesakes *found = name ? namesake_map_insert(&names, name) : NULL;

		if (!found)
			return false;
		found->count[side]++;
		found->last[side] = pair;
	}
	map_for_each(entry, &names)
		if (entry->value.count[OLD] == 1 && entry->value.count[NEW] == 1)
			entry->value.last[NEW]->paths[OLD] =
				TAKE(entry->value.last[OLD]->paths[OLD]);
	return true;
}

static int by_name(const void *left, const void *right)
{
	return strverscmp(((const struct file_pair *)left)->name,
			  ((const struct file_pair *)right)->name);
}

bool folder_pairs_init(struct folder_pairs *pairs, const char *const paths[SIDE_COUNT])
{
	size_t kept = 0;

	*pairs = (struct folder_pairs){ 0 };
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		pairs->files[side].takes_reports = true;
		if (!recording_list_add(&pairs->files[side], paths[side]))
			return false;
		if (!pairs->files[side].has_folder)
			return true;
	}
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(path, &pairs->files[side].paths) {
			const char *name = *path + strlen(paths[side]);
			struct file_pair pair = { name + (*name == '/') };

			pair.paths[side] = *path;
			/* A folder with nothing in it is listed itself. */
			if (*name && !vector_push(pairs, pair))
				return false;
		}
	if (!join(pairs, false) || !join(pairs, true))
		return false;
	vector_for_each(pair, pairs)
		if (pair->paths[OLD] || pair->paths[NEW])
			pairs->items[kept++] = *pair;
	pairs->count = kept;
	vector_sort(pairs, by_name);
	return true;
}

void folder_pairs_deinit(struct folder_pairs *pairs)
{
	vector_deinit(pairs);
	recording_list_deinit(&pairs->files[OLD]);
	recording_list_deinit(&pairs->files[NEW]);
}
