#include "decoder/image/search.h"

#include <errno.h>

#include "base/cleanup.h"
#include "decoder/image/files.h"

void search_deinit(struct search *search)
{
	vector_deinit(&search->candidates);
	vector_deinit(&search->places);
}

const char *search_printf(struct search *search, const char *format, ...)
{
	struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);

	const char *copy = text.failed ? NULL : arena_strdup(search->strings, text_string(&text));

	text_deinit(&text);
	search->failed |= !copy;
	return copy ? copy : "";
}

void search_add(struct search *search, const char *path)
{
	if (path && *path && !vector_push(&search->candidates, path))
		search->failed = true;
}

void search_add_local(struct search *search, const char *path)
{
	if (!search->locator->bundle)
		search_add(search, path);
}

const char *search_member_path(struct search *search, const struct manifest_entry *entry)
{
	if (!entry || image_status_is_lack(entry->status))
		return NULL;
	return search_printf(search, "%s/%s", search->locator->bundle->name, entry->member);
}

static const struct manifest_entry *own_entry(const struct search *search, enum file_role role)
{
	return manifest_find(&search->locator->manifest, role, search->build_id, search->name);
}

const char *search_bundled(struct search *search, enum file_role role, enum image_status *status)
{
	const struct manifest_entry *entry = own_entry(search, role);

	*status = entry ? entry->status : IMAGE_MISSING;
	return search_member_path(search, entry);
}

void search_add_bundled(struct search *search, enum file_role role)
{
	const struct manifest_entry *entry = own_entry(search, role);

	if (entry && image_status_is_lack(entry->status))
		search_note(search, *entry->origin ? entry->origin : search->locator->bundle->name,
			    entry->status, entry->detail);
	search_add(search, search_member_path(search, entry));
}

static bool has_doubted_member(const struct search *search)
{
	const struct manifest_entry *entry = own_entry(search, ROLE_BINARY);

	return entry && entry->status == IMAGE_UNVERIFIABLE &&
	       strcmp(entry->detail, MANIFEST_NEWER) == 0;
}

bool search_is_doubted_member(const struct search *search, const char *path)
{
	return path && has_doubted_member(search) &&
	       archive_member_name(search->locator->bundle, path);
}

const char *search_fetch(struct search *search, enum debuginfod_kind kind)
{
	AUTO_FREE char *path = debuginfod_fetch(search->locator->servers, kind, search->build_id);

	return path ? search_printf(search, "%s", path) : NULL;
}

bool search_may_fetch(const struct search *search)
{
	return search->locator->servers && *search->build_id;
}

void search_add_offered(struct search *search, const char *name)
{
	const struct offered_files *offered = locator_offered(search->locator);

	if (!offered) {
		search->failed = true;
		return;
	}
	vector_for_each(file, offered)
		if (hex_id_matches(file->build_id, search->build_id))
			search_add(search, file->path);
	vector_for_each(file, offered)
		if (!hex_id_matches(file->build_id, search->build_id) &&
		    strcmp(path_base_name(file->path), name) == 0)
			search_add(search, file->path);
}

static bool climbs(const char *path)
{
	return strncmp(path, "../", 3) == 0 || strstr(path, "/../");
}

void search_add_rooted(struct search *search, const char *path)
{
	if (climbs(path))
		return;
	vector_for_each(root, &search->locator->symfs)
		search_add(search, search_printf(search, "%s/%s", *root, path + (*path == '/')));
}

static bool is_folder(struct search *search, const char *path)
{
	return !files_lack(search->locator, search_printf(search, "%s/.", path));
}

void search_add_cached(struct search *search, const char *name, const char *leaf)
{
	const char *id = search->build_id;
	int padding = 2 * RECORDED_ID_SIZE - (int)strlen(id);

	if (!*id)
		return;
	vector_for_each(cache, &search->locator->caches) {
		const char *link =
			search_printf(search, "%s/.build-id/%.2s/%s", *cache, id, id + 2);
		const char *others[] = {
			climbs(name) ? ""
				     : search_printf(search, "%s/%s/%s/%s", *cache,
						     name + (*name == '/'), id, leaf),
			/*
			 * Old versions of perf pad the id, and older ones link to the file itself.
			 */
			padding > 0 ? search_printf(search, "%s%0*d/%s", link, padding, 0, leaf)
				    : "",
			is_folder(search, link) ? "" : link,
		};

		search_add(search, search_printf(search, "%s/%s", link, leaf));
		for (size_t i = 0; i < ARRAY_SIZE(others); i++)
			if (!files_lack(search->locator, others[i]))
				search_add(search, others[i]);
	}
}

void search_add_recorded(struct search *search, const char *path, const char *leaf)
{
	static const char deleted[] = " (deleted)";
	size_t length = strlen(path), stem = length - MIN(length, strlen(deleted));

	/* Whatever has the name of a deleted file now is another file, unless its id says not. */
	if (*search->build_id && strcmp(path + stem, deleted) == 0)
		path = search_printf(search, "%.*s", (int)stem, path);
	if (!has_doubted_member(search))
		search_add_bundled(search, ROLE_BINARY);
	search_add_offered(search, path_base_name(path));
	search_add_rooted(search, path);
	if (has_doubted_member(search))
		search_add_bundled(search, ROLE_BINARY);
	search_add_cached(search, path, leaf);
	if (*path != '[' && (*search->build_id || !search->locator->symfs.count))
		search_add_local(search, path);
}

void search_note(struct search *search, const char *path, enum image_status status,
		 const char *detail)
{
	struct image_place place = { path, status, search_printf(search, "%s", detail) };

	if (!vector_push(&search->places, place))
		search->failed = true;
}

void search_note_failure(struct search *search, const char *path, const struct error *err)
{
	if (files_lack(search->locator, path))
		search_note(search, path, IMAGE_MISSING, "");
	else
		search_note(search, path, IMAGE_UNREADABLE, err->message);
}

void search_refuse(struct search *search, const char *path, const char *why)
{
	search->places.count -= !search->failed;
	search_note(search, path, IMAGE_UNREADABLE, why);
}

bool search_accept(struct search *search, const char *path, struct elf_file *file)
{
	struct error err;

	if (!elf_file_holds_code(file, &err)) {
		search_note(search, path, IMAGE_UNREADABLE, err.message);
	} else if (*search->build_id && !hex_id_matches(file->id.digits, search->build_id)) {
		search_note(search, path, IMAGE_DIFFERENT, file->id.digits);
	} else {
		search_note(search, path, *search->build_id ? IMAGE_VERIFIED : IMAGE_UNVERIFIABLE,
			    "");
		return true;
	}
	elf_file_deinit(file);
	return false;
}

static bool try_elf(struct search *search, const char *path, struct elf_file *file)
{
	struct error err;

	if (files_open_elf(search->locator, path, file, &err))
		return search_accept(search, path, file);
	search_note_failure(search, path, &err);
	return false;
}

const char *search_open_elf(struct search *search, struct elf_file *file)
{
	size_t count = search->candidates.count;

	search->candidates.count = 0;
	for (size_t i = 0; i < count; i++)
		if (try_elf(search, search->candidates.items[i], file))
			return search->candidates.items[i];
	if (!search_may_fetch(search))
		return NULL;

	const char *path = search_fetch(search, DEBUGINFOD_EXECUTABLE);

	if (path)
		return try_elf(search, path, file) ? path : NULL;
	if (errno == ENOENT)
		search_note(search, "debuginfod", IMAGE_MISSING, "");
	else
		search_note(search, "debuginfod", IMAGE_UNREADABLE, strerror(errno));
	return NULL;
}

const char *search_open_plain(struct search *search, struct mapped_file *file)
{
	size_t count = search->candidates.count;
	struct error err;

	search->candidates.count = 0;
	for (size_t i = 0; i < count; i++) {
		const char *path = search->candidates.items[i];

		if (files_map(search->locator, path, file, &err)) {
			search_note(search, path, IMAGE_UNVERIFIABLE, "");
			return path;
		}
		search_note_failure(search, path, &err);
	}
	return NULL;
}

enum image_status search_failure(const struct search *search)
{
	enum image_status status = search->failed ? IMAGE_UNREADABLE : IMAGE_MISSING;

	vector_for_each(place, &search->places) {
		if (place->status == IMAGE_DIFFERENT)
			return IMAGE_DIFFERENT;
		if (place->status == IMAGE_UNREADABLE)
			status = IMAGE_UNREADABLE;
	}
	return status;
}
