#include "decoder/image/search.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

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
			/* Old versions of perf pad the id, and older ones link to the file itself.
			 */
			padding > 0 ? search_printf(search, "%s%0*d/%s", link, padding, 0, leaf)
				    : "",
			access(search_printf(search, "%s/.", link), F_OK) != 0 ? link : "",
		};

		search_add(search, search_printf(search, "%s/%s", link, leaf));
		for (size_t i = 0; i < ARRAY_SIZE(others); i++)
			if (access(others[i], F_OK) == 0)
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
	search_add_offered(search, path_base_name(path));
	search_add_rooted(search, path);
	search_add_cached(search, path, leaf);
	if (*path != '[' && (*search->build_id || !search->locator->symfs.count))
		search_add(search, path);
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
	if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
		search_note(search, path, IMAGE_MISSING, "");
	else
		search_note(search, path, IMAGE_UNREADABLE, err->message);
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

const char *search_open_elf(struct search *search, struct elf_file *file)
{
	size_t count = search->candidates.count;
	struct error err;

	search->candidates.count = 0;
	for (size_t i = 0; i < count; i++) {
		const char *path = search->candidates.items[i];

		if (!elf_file_init(file, path, &err))
			search_note_failure(search, path, &err);
		else if (search_accept(search, path, file))
			return path;
	}
	return NULL;
}

const char *search_open_plain(struct search *search, struct mapped_file *file)
{
	size_t count = search->candidates.count;
	struct error err;

	search->candidates.count = 0;
	for (size_t i = 0; i < count; i++) {
		const char *path = search->candidates.items[i];

		if (mapped_file_init(file, path, &err)) {
			search_note(search, path, IMAGE_UNVERIFIABLE, "");
			return path;
		}
		search_note_failure(search, path, &err);
	}
	return NULL;
}

/* The first candidate with debug information and the build-id or, if there is none, the CRC. */
static const char *open_companion(struct search *search, uint32_t crc, struct elf_file *file)
{
	struct error ignored;

	vector_for_each(path, &search->candidates) {
		if (!elf_file_init(file, *path, &ignored))
			continue;
		if ((*search->build_id ? hex_id_matches(file->id.digits, search->build_id)
				       : crc32_z(0, file->bytes.data, file->bytes.size) == crc) &&
		    (elf_section_of_type(file, SHT_SYMTAB).handle ||
		     elf_section_named(file, ".debug_str").handle))
			return *path;
		elf_file_deinit(file);
	}
	return NULL;
}

static bool lies_under_symfs(const struct search *search, const char *path)
{
	vector_for_each(root, &search->locator->symfs)
		if (strncmp(path, *root, strlen(*root)) == 0 && path[strlen(*root)] == '/')
			return true;
	return false;
}

/* As with perf, a binary from a symfs gets the same names whatever this machine has installed. */
static void add_installed(struct search *search, const char *owner, const char *path)
{
	search_add_rooted(search, path);
	if (!lies_under_symfs(search, owner))
		search_add(search, path);
}

static void add_by_build_id(struct search *search, const char *owner)
{
	const char *id = search->build_id;

	if (*id)
		add_installed(search, owner,
			      search_printf(search, "/usr/lib/debug/.build-id/%.2s/%s.debug", id,
					    id + 2));
}

/* `name` in the folder of `path`. */
static const char *beside(struct search *search, const char *path, const char *name)
{
	return search_printf(search, "%.*s%s", (int)(path_base_name(path) - path), path, name);
}

const char *search_open_debug(struct search *search, const struct elf_file *file, const char *name,
			      const char *path, struct elf_file *debug)
{
	struct search inner = { search->locator, search->strings, file->id.digits };
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &crc);

	if (link && strchr(link, '/'))
		link = NULL;
	search_add_offered(&inner, link ? link : "");
	add_by_build_id(&inner, path);
	search_add_cached(&inner, name, "debug");
	if (link) {
		search_add(&inner, beside(&inner, path, link));
		search_add(&inner, beside(&inner, path, search_printf(&inner, ".debug/%s", link)));
		add_installed(
			&inner, path,
			search_printf(&inner, "/usr/lib/debug%s", beside(&inner, name, link)));
	}
	if (*inner.build_id) {
		add_installed(&inner, path, search_printf(&inner, "/usr/lib/debug%s.debug", name));
		add_installed(&inner, path, search_printf(&inner, "/usr/lib/debug%s", name));
		/* The copy in a cache may have been stripped, and the original not. */
		add_installed(&inner, path, name);
	}

	const char *found = open_companion(&inner, crc, debug);

	search->failed |= inner.failed;
	search_deinit(&inner);
	return found;
}

const char *search_open_supplement(struct search *search, const char *build_id, const char *link,
				   const char *path, struct elf_file *supplement)
{
	struct search inner = { search->locator, search->strings, build_id };

	search_add_offered(&inner, "");
	add_by_build_id(&inner, "");
	if (*link == '/')
		add_installed(&inner, "", link);
	else
		search_add(&inner, beside(&inner, path, link));

	const char *found = open_companion(&inner, 0, supplement);

	search->failed |= inner.failed;
	search_deinit(&inner);
	return found;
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
