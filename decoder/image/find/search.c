#include "decoder/image/find/search.h"

#include <errno.h>

#include "base/cleanup.h"
#include "decoder/image/find/files.h"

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
	if (!search->search_path->bundle)
		search_add(search, path);
}

const char *search_member_path(struct search *search, const struct manifest_entry *entry)
{
	if (!entry || image_status_is_lack(entry->status))
		return NULL;
	return search_printf(search, "%s/%s", search->search_path->bundle->name, entry->member);
}

static const struct manifest_entry *own_entry(const struct search *search, enum file_role role)
{
	const struct manifest *manifest = &search->search_path->manifest;
	const struct evidence *evidence =
		search->spec ? &search->spec->evidence : &(struct evidence){ 0 };
	const struct manifest_entry *entry = manifest_find_variant(manifest, role, search->build_id,
								   search->name, evidence->variant);

	/* A line without a variant goes by one of the listed ids, whichever file had it. */
	for (struct cursor c = cursor_over(evidence->listed_ids, false);
	     !entry && cursor_left(&c);) {
		struct hex_id id = hex_id_of(recorded_id_trim(cursor_bytes(&c, RECORDED_ID_SIZE)));

		entry = manifest_find(manifest, role, id.digits, search->name);
		if (entry && entry->is_judged)
			entry = NULL;
	}
	return entry;
}

const char *search_bundled(struct search *search, enum file_role role, enum image_status *status)
{
	const struct manifest_entry *entry = own_entry(search, role);

	*status = entry ? entry->status : IMAGE_MISSING;
	return search_member_path(search, entry);
}

static struct trust trust_of_entry(const struct manifest_entry *entry)
{
	return (struct trust){ entry->status, mismatch_named(entry->detail) };
}

void search_add_bundled(struct search *search, enum file_role role)
{
	const struct manifest_entry *entry = own_entry(search, role);

	if (entry && image_status_is_lack(entry->status))
		search_note_trust(
			search, *entry->origin ? entry->origin : search->search_path->bundle->name,
			trust_of_entry(entry), mismatch_named(entry->detail) ? "" : entry->detail);
	search_add(search, search_member_path(search, entry));
}

struct trust search_settle(const struct search *search, const char *path, struct trust trust)
{
	const char *member = container_member_name(search->search_path->bundle, path);

	for (enum file_role role = 0; member && role < ROLE_COUNT; role++) {
		const struct manifest_entry *entry = own_entry(search, role);

		if (entry && strcmp(entry->member, member) == 0 &&
		    (entry->is_judged || (mismatch_named(entry->detail) && !trust.mismatch)))
			return trust_of_entry(entry);
	}
	return trust;
}

struct candidate search_examine(const struct search *search, const char *path)
{
	const char *in_root = path + files_root_length(search->search_path, path);
	size_t length = path_undeleted_length(search->name);
	struct candidate candidate = {
		path,
		.is_in_own_tmp = *path == '/' && strncmp(path + strspn(path, "/"), "tmp/perf-",
							 strlen("tmp/perf-")) == 0,
		.is_at_path = strncmp(in_root, search->name, length) == 0 && !in_root[length],
	};

	/* Elsewhere, only the time of a perf map says anything. */
	if (search->spec->evidence.is_on_this_machine || search->spec->kind == IMAGE_ANONYMOUS)
		files_examine(search->search_path, &candidate);
	return candidate;
}

const char *search_fetch(struct search *search, enum debuginfod_kind kind)
{
	shortage_check(search->search_path->shortage);

	AUTO_FREE char *path =
		debuginfod_fetch(search->search_path->servers, kind, search->build_id);

	return path ? search_printf(search, "%s", path) : NULL;
}

bool search_may_fetch(const struct search *search)
{
	return search->search_path->servers && *search->build_id;
}

static bool has_name(const struct offered_file *file, const char *name)
{
	return strcmp(path_base_name(file->path), name) == 0;
}

static void add_offered_by_id(struct search *search, const struct offered_files *offered,
			      const char *id, const char *name)
{
	for (size_t i = offered_files_by_id(offered, id);
	     i < offered->count && hex_id_matches(offered->by_id[i]->build_id, id); i++)
		if (!has_name(offered->by_id[i], name))
			search_add(search, offered->by_id[i]->path);
}

void search_add_offered(struct search *search, const char *name)
{
	const struct offered_files *offered = search_path_offered(search->search_path);
	uint64_t inode = search->spec ? search->spec->evidence.mapped.inode : 0;

	if (!offered) {
		search->failed = true;
		return;
	}
	for (size_t i = offered_files_by_inode(offered, inode);
	     inode && i < offered->count && offered->by_inode[i]->inode == inode; i++) {
		struct candidate candidate = search_examine(search, offered->by_inode[i]->path);

		if (trust_is_very_file(&search->spec->evidence, &candidate))
			search_add(search, candidate.path);
	}

	size_t first = offered_files_by_name(offered, name), end = first;

	/* Those with the name and the id, those with the id, and those with the name. */
	for (; end < offered->count && has_name(offered->by_name[end], name); end++)
		if (hex_id_matches(offered->by_name[end]->build_id, search->build_id))
			search_add(search, offered->by_name[end]->path);
	add_offered_by_id(search, offered, search->build_id, name);
	for (size_t i = first; i < end; i++)
		if (!hex_id_matches(offered->by_name[i]->build_id, search->build_id))
			search_add(search, offered->by_name[i]->path);
	search->offered_end = search->candidates.count;
}

static bool climbs(const char *path)
{
	return strncmp(path, "../", 3) == 0 || strstr(path, "/../");
}

void search_add_rooted(struct search *search, const char *path)
{
	if (climbs(path))
		return;
	vector_for_each(root, &search->search_path->symfs)
		search_add(search, search_printf(search, "%s/%s", *root, path + (*path == '/')));
}

static bool is_folder(struct search *search, const char *path)
{
	return !files_lack(search->search_path, search_printf(search, "%s/.", path));
}

static void add_cached(struct search *search, const char *id, const char *name, const char *leaf)
{
	int padding = 2 * RECORDED_ID_SIZE - (int)strlen(id);

	if (!*id)
		return;
	vector_for_each(cache, &search->search_path->caches) {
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
			if (!files_lack(search->search_path, others[i]))
				search_add(search, others[i]);
	}
}

void search_add_cached(struct search *search, const char *name, const char *leaf)
{
	add_cached(search, search->build_id, name, leaf);
}

/* Any of the builds that the recording lists under its path may be the one. */
static void add_listed(struct search *search, const char *path, const char *leaf)
{
	const struct evidence *evidence = &search->spec->evidence;
	const struct offered_files *offered = search_path_offered(search->search_path);

	for (struct cursor c = cursor_over(evidence->listed_ids, false);
	     offered && !evidence->was_replaced && cursor_left(&c);) {
		struct hex_id id = hex_id_of(recorded_id_trim(cursor_bytes(&c, RECORDED_ID_SIZE)));

		add_offered_by_id(search, offered, id.digits, path_base_name(path));
		add_cached(search, id.digits, path, leaf);
	}
}

void search_add_recorded(struct search *search, const char *recorded, const char *leaf)
{
	const char *path = path_is_deleted(recorded)
				   ? search_printf(search, "%.*s",
						   (int)path_undeleted_length(recorded), recorded)
				   : recorded;
	bool is_local = *path != '[' && (*search->build_id || !search->search_path->symfs.count);
	bool is_unchanged = search->spec->evidence.of_present.status == IMAGE_VERIFIED;

	search_add_bundled(search, ROLE_BINARY);
	if (path != recorded)
		search_add_offered(search, path_base_name(recorded));
	search_add_offered(search, path_base_name(path));
	if (path != recorded)
		search_add_rooted(search, recorded);
	search_add_rooted(search, path);
	/* A cache keeps one file for each build-id, which two builds may share. */
	if (is_local && is_unchanged)
		search_add_local(search, path);
	search_add_cached(search, path, leaf);
	add_listed(search, path, leaf);
	/* Whatever has the name of a deleted file now is another file, unless its id says not. */
	if (is_local && !is_unchanged && (*search->build_id || path == recorded))
		search_add_local(search, path);
}

void search_note_trust(struct search *search, const char *path, struct trust trust,
		       const char *detail)
{
	struct image_place place = { path, trust.status, search_printf(search, "%s", detail),
				     trust.mismatch };

	if (!vector_push(&search->places, place))
		search->failed = true;
}

void search_note(struct search *search, const char *path, enum image_status status,
		 const char *detail)
{
	search_note_trust(search, path, (struct trust){ status }, detail);
}

void search_judge_last(struct search *search, struct trust trust)
{
	if (search->failed)
		return;
	vector_last(&search->places)->status = trust.status;
	vector_last(&search->places)->mismatch = trust.mismatch;
}

void search_note_failure(struct search *search, const char *path, const struct error *err)
{
	if (files_lack(search->search_path, path))
		search_note(search, path, IMAGE_MISSING, "");
	else
		search_note(search, path, IMAGE_UNREADABLE, error_text(err).text);
}

void search_refuse(struct search *search, const char *path, const char *why)
{
	search->places.count -= !search->failed;
	search_note(search, path, IMAGE_UNREADABLE, why);
}

bool search_accept(struct search *search, const char *path, struct elf_file *file)
{
	struct error err;

	if (elf_file_holds_code(file, &err)) {
		struct candidate candidate = search_examine(search, path);
		struct trust trust = search_settle(
			search, path, trust_elf(search->spec, search->build_id, &candidate, file));
		bool is_refused = trust.status == IMAGE_DIFFERENT;

		search_note_trust(search, path, trust,
				  is_refused && !trust.mismatch ? file->id.digits : "");
		if (!is_refused)
			return true;
	} else {
		search_note(search, path, IMAGE_UNREADABLE, error_text(&err).text);
	}
	elf_file_deinit(file);
	return false;
}

static bool try_elf(struct search *search, const char *path, struct elf_file *file)
{
	struct error err;

	if (files_open_elf(search->search_path, path, file, &err))
		return search_accept(search, path, file);
	search_note_failure(search, path, &err);
	return false;
}

/* Without a build-id, --binary may offer several builds under one name. */
static bool has_rival(struct search *search, size_t next, const struct elf_file *file)
{
	struct search trial = { search->search_path, search->strings, "", search->name,
				search->spec };
	bool is_found = false;

	for (size_t i = next; !is_found && i < search->offered_end; i++) {
		AUTO(elf_file_deinit) struct elf_file other = { 0 };

		is_found = try_elf(&trial, search->candidates.items[i], &other) &&
			   !trust_has_same_code(&other, file);
	}
	search_deinit(&trial);
	return is_found;
}

static bool is_chosen_by_name(const struct search *search, const char *path)
{
	struct candidate candidate = search_examine(search, path);

	return !*search->build_id && !container_member_name(search->search_path->bundle, path) &&
	       !trust_is_very_file(&search->spec->evidence, &candidate);
}

static const char *open_best(struct search *search, struct elf_file *file)
{
	const char *doubted = NULL;

	for (size_t i = 0; i < search->candidates.count; i++) {
		const char *path = search->candidates.items[i];
		struct elf_file other;

		if (!try_elf(search, path, &other))
			continue;
		if (!search->failed && !vector_last(&search->places)->mismatch) {
			if (i + 1 < search->offered_end && is_chosen_by_name(search, path) &&
			    has_rival(search, i + 1, &other))
				vector_last(&search->places)->mismatch = MISMATCH_SEVERAL;
			elf_file_deinit(file);
			*file = other;
			return path;
		}
		if (doubted) {
			elf_file_deinit(&other);
		} else {
			doubted = path;
			*file = other;
		}
	}
	return doubted;
}

const char *search_open_elf(struct search *search, struct elf_file *file)
{
	const char *best = open_best(search, file);

	search->candidates.count = search->offered_end = 0;
	if (best)
		return best;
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

bool search_open_plain(struct search *search, const char *path, struct mapped_file *file)
{
	struct error err;
	bool is_open = files_map(search->search_path, path, file, &err);

	if (is_open)
		search_note(search, path, IMAGE_UNVERIFIABLE, "");
	else
		search_note_failure(search, path, &err);
	return is_open;
}

struct trust search_failure(const struct search *search)
{
	struct trust trust = { search->failed ? IMAGE_UNREADABLE : IMAGE_MISSING };

	vector_for_each(place, &search->places) {
		if (place->status == IMAGE_DIFFERENT)
			return (struct trust){ IMAGE_DIFFERENT, place->mismatch };
		if (place->status == IMAGE_UNREADABLE)
			trust.status = IMAGE_UNREADABLE;
	}
	return trust;
}
