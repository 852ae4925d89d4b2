#include "decoder/format/bundle/plan.h"

#include <ctype.h>
#include <limits.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/string.h"
#include "perfdata/bundle.h"

#define KCORE_DIR BUNDLE_RECORDING "/kcore_dir/"

/* By the path that the file was found at, so that one with several uses is packed once. */
DEFINE_MAP(member_names, const char *, const char *, hash_string, string_equal);

static bool add_member(struct bundle_plan *plan, const char *name, struct bytes bytes)
{
	return name && vector_push(&plan->members, (struct container_member){ name, bytes });
}

static bool add_parts(struct bundle_plan *plan, const struct perf_file *file)
{
	if (!file->directory)
		return add_member(plan, BUNDLE_RECORDING, file->parts.items[0].bytes);
	vector_for_each(part, &file->parts)
		if (!add_member(plan,
				arena_printf(&plan->names, BUNDLE_RECORDING "/%s",
					     part->name ? part->name : "data"),
				part->bytes))
			return false;
	return !file->kcore_dir || add_member(plan, KCORE_DIR, (struct bytes){ 0 });
}

/* A kcore_dir keeps its files, so that perf can read the recording once it is extracted. */
static const char *name_for(struct bundle_plan *plan, const char *path, const char *kcore_dir)
{
	const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;

	if (kcore_dir && starts_with(path, kcore_dir) && path + strlen(kcore_dir) == slash)
		return arena_printf(&plan->names, KCORE_DIR "%s", base);

	char *name = arena_printf(&plan->names, "files/%zu/%.*s", plan->file_count, NAME_MAX, base);

	for (char *at = name; at && *at; at++)
		if (!isalnum((uint8_t)*at) && !strchr("/.+-", *at))
			*at = '_';
	return name;
}

static bool add_files(struct bundle_plan *plan, const char *kcore_dir)
{
	AUTO(member_names_deinit) struct member_names names = { 0 };

	text_printf(&plan->manifest, BUNDLE_MAGIC " %d\n", BUNDLE_VERSION);
	vector_for_each(item, &plan->inventory.items) {
		struct manifest_entry *entry = &item->entry;

		if (!image_status_is_lack(entry->status)) {
			const char **name = member_names_insert(&names, entry->origin);

			if (name && !*name) {
				plan->file_count++;
				*name = name_for(plan, entry->origin, kcore_dir);
				if (!add_member(plan, *name, item->bytes))
					return false;
			}
			if (!name)
				return false;
			entry->member = *name;
		}
		manifest_add_line(&plan->manifest, entry);
	}
	plan->members.items[0].bytes =
		(struct bytes){ (const uint8_t *)plan->manifest.data, plan->manifest.length };
	return !plan->manifest.failed;
}

/* Only perf reads this one, so it may be absent. */
static bool add_module_list(struct bundle_plan *plan, struct image_store *store,
			    const char *kcore_dir)
{
	const char *path = arena_printf(&plan->names, "%s/modules", kcore_dir);
	struct error ignored;
	struct bytes bytes;

	return path && (!inventory_read(&plan->inventory, store, path, &bytes, &ignored) ||
			add_member(plan, KCORE_DIR "modules", bytes));
}

bool bundle_plan_make(struct bundle_plan *plan, const struct session *session, struct error *err)
{
	const struct perf_file *file = session_file(session);
	struct image_store *store = session_images(session);

	if (!inventory_take(&plan->inventory, store, err))
		return false;
	return (add_member(plan, BUNDLE_MANIFEST, (struct bytes){ 0 }) && add_parts(plan, file) &&
		(!file->kcore_dir || add_module_list(plan, store, file->kcore_dir)) &&
		add_files(plan, file->kcore_dir)) ||
	       error_no_memory(err);
}

void bundle_plan_deinit(struct bundle_plan *plan)
{
	vector_deinit(&plan->members);
	inventory_deinit(&plan->inventory);
	text_deinit(&plan->manifest);
	arena_deinit(&plan->names);
}
