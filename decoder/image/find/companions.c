#include "decoder/image/find/companions.h"

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "decoder/image/find/files.h"

/* A file that the bundle lists by its own id, since several images may share it. */
static void add_bundled_by_id(struct search *search, enum file_role role, const char *id)
{
	search_add(search, search_member_path(search, manifest_find(&search->search_path->manifest,
								    role, id, "")));
}

/* What a companion belongs to. Zero for a dwz file, which serves many. */
struct owner_file {
	const struct elf_file *file;
	uint32_t crc;
};

/* It must have debug information and the build-id or, if there is none, the CRC. */
static bool try_companion(struct search *search, const char *path, struct owner_file owner,
			  struct elf_file *file)
{
	struct error ignored;

	if (!files_open_elf(search->search_path, path, file, &ignored))
		return false;
	if ((*search->build_id ? hex_id_matches(file->id.digits, search->build_id)
			       : crc32_z(0, file->bytes.data, file->bytes.size) == owner.crc) &&
	    (!owner.file || trust_debug_file(owner.file, file)) &&
	    (elf_section_of_type(file, SHT_SYMTAB).handle ||
	     elf_section_named(file, ".debug_str").handle))
		return true;
	elf_file_deinit(file);
	return false;
}

static bool has_dwarf(const struct elf_file *file)
{
	return elf_section_named(file, ".debug_str").handle;
}

static const char *open_companion(struct search *search, struct owner_file owner,
				  struct elf_file *file)
{
	const char *found = NULL;
	struct elf_file download;

	vector_for_each(path, &search->candidates)
		if (!found && try_companion(search, *path, owner, file))
			found = *path;
	if (!search_may_fetch(search) || (found && has_dwarf(file)))
		return found;

	const char *path = search_fetch(search, DEBUGINFOD_DEBUG_FILE);

	if (!path || !try_companion(search, path, owner, &download))
		return found;
	elf_file_deinit(file);
	*file = download;
	return path;
}

/* As with perf, a binary from a symfs gets the same names whatever this machine has installed. */
static void add_installed(struct search *search, const char *owner, const char *path)
{
	search_add_rooted(search, path);
	if (!files_root_length(search->search_path, owner))
		search_add_local(search, path);
}

/* A path of the traced machine, or of the one that built the binary. */
static void add_foreign(struct search *search, const char *path)
{
	search_add_rooted(search, path);
	search_add_local(search, path);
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
	struct search inner = { search->search_path, search->strings, file->id.digits };
	enum image_status unused;
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(file->elf, &crc);

	if (link && strchr(link, '/'))
		link = NULL;
	search_add(&inner, search_bundled(search, ROLE_DEBUG, &unused));
	search_add_offered(&inner, link ? link : "");
	add_by_build_id(&inner, path);
	search_add_cached(&inner, name, "debug");
	if (link) {
		search_add(&inner, beside(&inner, path, link));
		search_add(&inner, beside(&inner, path, search_printf(&inner, ".debug/%s", link)));
		/* The file at `path` may be the copy in a cache. */
		add_installed(&inner, path, beside(&inner, name, link));
		add_installed(&inner, path,
			      beside(&inner, name, search_printf(&inner, ".debug/%s", link)));
		add_installed(
			&inner, path,
			search_printf(&inner, "/usr/lib/debug%s", beside(&inner, name, link)));
	}
	if (*inner.build_id) {
		add_installed(&inner, path, search_printf(&inner, "/usr/lib/debug%s.debug", name));
		add_installed(&inner, path, search_printf(&inner, "/usr/lib/debug%s", name));
		/* Of the original and the copy in a cache, only one may have been stripped. */
		if (strcmp(path, name) == 0)
			search_add_cached(&inner, name, "elf");
		add_installed(&inner, path, name);
	}

	const char *found = open_companion(&inner, (struct owner_file){ file, crc }, debug);

	search->failed |= inner.failed;
	search_deinit(&inner);
	return found;
}

const char *search_open_supplement(struct search *search, const char *build_id, const char *link,
				   struct dwarf_owner owner, struct elf_file *supplement)
{
	struct search inner = { search->search_path, search->strings, build_id };

	add_bundled_by_id(&inner, ROLE_DWZ, build_id);
	search_add_offered(&inner, "");
	add_by_build_id(&inner, "");
	if (*link != '/')
		search_add(&inner, beside(&inner, owner.dwarf, link));
	add_foreign(&inner, *link == '/' ? link : beside(&inner, owner.recorded, link));

	const char *found = open_companion(&inner, (struct owner_file){ 0 }, supplement);

	search->failed |= inner.failed;
	search_deinit(&inner);
	return found;
}

static void add_packages(struct search *search, struct dwarf_owner owner)
{
	const char *recorded = search_printf(search, "%s.dwp", owner.recorded);
	const char *found = search_printf(search, "%s.dwp", owner.found);

	search_add_offered(search, path_base_name(recorded));
	search_add(search, found);
	add_foreign(search, recorded);
	if (owner.dwarf != owner.found) {
		search_add(search, search_printf(search, "%s.dwp", owner.dwarf));
		search_add(search, beside(search, owner.dwarf, path_base_name(recorded)));
	}
}

void search_add_split(struct search *search, const char *id, const char *name, const char *folder,
		      struct dwarf_owner owner)
{
	const char *built =
		*name == '/' || !folder ? name : search_printf(search, "%s/%s", folder, name);
	const char *relative = *name == '/' ? path_base_name(name) : name;

	add_bundled_by_id(search, ROLE_DWO, id);
	search_add_offered(search, path_base_name(name));
	search_add(search, beside(search, owner.dwarf, relative));
	if (*built == '/')
		add_foreign(search, built);
	else
		search_add(search, beside(search, owner.dwarf, built));
	/* The file that was found may be the copy in a cache. */
	add_foreign(search, beside(search, owner.recorded, relative));
	add_packages(search, owner);
}
