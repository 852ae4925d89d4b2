/* The members of a tar or a zip. */
#include <locale.h>

#include "base/cleanup.h"
#include "base/string.h"
#include "base/unpack_parts.h"

/* No part of it is empty, "." or "..", so it stays inside and has no other spelling. */
static bool is_plain_name(const char *name)
{
	while (*name) {
		size_t length = strcspn(name, "/");

		if (length <= 2 && strspn(name, ".") >= length)
			return false;
		name += length + (name[length] == '/');
	}
	return true;
}

/* What macOS adds for a file's attributes. */
static bool is_apple_double(const char *name)
{
	return starts_with(name, "__MACOSX/") || starts_with(basename(name), "._");
}

/* The members of a tar that was decompressed are in the scratch file already. */
static bool place_member(struct unpacking *unpacking, struct reader *reader,
			 struct container_member *member, struct error *err)
{
	const struct libarchive *library = &reader->library;
	struct unpacked *result = unpacking->result;
	struct copy copy = { &result->file, .most_size = unpacking->most_size };
	uint64_t offset = (uintptr_t)result->bytes.data - (uintptr_t)result->mapping.bytes.data;

	if (offset < result->mapping.bytes.size && !library->entry_sparse_count(reader->entry) &&
	    (library->format(reader->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR) {
		size_t start =
			MIN((size_t)library->filter_bytes(reader->archive, 0), result->bytes.size);

		offset += start;
		member->bytes.size =
			MIN((size_t)library->entry_size(reader->entry), result->bytes.size - start);
	} else {
		if (!unpack_copy_begin(&copy, err) ||
		    !unpack_copy_entry(unpacking, reader, &copy, err))
			return false;
		offset = copy.offset;
		member->bytes.size = result->file.size - offset;
	}
	return vector_push(&unpacking->offsets, offset) || error_no_memory(err);
}

static bool add_member(struct unpacking *unpacking, struct reader *reader, struct error *err)
{
	const struct libarchive *library = &reader->library;
	struct container_index *index = &unpacking->result->index;
	const char *name = library->entry_pathname(reader->entry);
	mode_t type = library->entry_filetype(reader->entry);

	if (!name)
		return error_set(err, ERROR_BAD_INPUT, "it holds a name that cannot be read");
	if (starts_with(name, "./"))
		name += 2;
	if (!is_plain_name(name)) {
		error_format(&unpacking->unsafe, ERROR_BAD_INPUT,
			     "the name %s is not a plain relative path", name);
		return true;
	}
	if ((type != AE_IFREG && type != AE_IFDIR) || library->entry_hardlink(reader->entry)) {
		error_format(&unpacking->unsafe, ERROR_BAD_INPUT, "%s is a link or a special file",
			     name);
		return true;
	}
	if (library->entry_is_encrypted(reader->entry))
		return error_set(err, ERROR_UNSUPPORTED, "%s is encrypted; extract it first", name);
	if (!*name || is_apple_double(name))
		return true;

	struct container_member member = { arena_strdup(&index->names, name) };

	return place_member(unpacking, reader, &member, err) &&
	       ((member.name && vector_push(&index->members, member)) || error_no_memory(err));
}

/* As after `zip -r run.zip run/`. The folders themselves come first, and are dropped. */
static void leave_outer_folders(struct container_index *index)
{
	const char *last = index->members.count ? vector_last(&index->members)->name : "";
	size_t common = strlen(last), kept = 0;

	vector_for_each(member, &index->members) {
		size_t same = 0;

		while (member->name[same] && member->name[same] == last[same])
			same++;
		if (member->name[same] || member->name[same - 1] != '/')
			common = MIN(common, same);
	}
	while (common && last[common - 1] != '/')
		common--;
	vector_for_each(member, &index->members)
		if (strlen(member->name) > common)
			index->members.items[kept++] =
				(struct container_member){ member->name + common, member->bytes };
	index->members.count = kept;
}

static bool read_members(struct unpacking *unpacking, struct error *err)
{
	struct unpacked *result = unpacking->result;
	AUTO(unpack_reader_deinit) struct reader reader;

	unpacking->offsets.count = 0;
	unpacking->unsafe.message[0] = '\0';
	if (!unpack_reader_init(&reader, result->bytes, CONTAINER, err))
		return false;
	while (unpack_reader_next(&reader))
		if (!add_member(unpacking, &reader, err))
			return false;

	int format = reader.library.format(reader.archive) & ARCHIVE_FORMAT_BASE_MASK;

	result->wrapper = result->wrapper ?: format == ARCHIVE_FORMAT_ZIP ? "zip" : "tar";
	result->is_damaged |= reader.status != ARCHIVE_EOF;
	return true;
}

/* libarchive drops a name in UTF-8 that the thread's locale cannot spell. */
static bool list_members(struct unpacking *unpacking, struct error *err)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
	bool succeeded = read_members(unpacking, err);

	uselocale(before);
	if (utf8)
		freelocale(utf8);
	return succeeded;
}

/* Those that meet the goal as they are; or else the packed ones that may hold it. */
static void keep_candidates(const struct unpacking *unpacking, struct container_index *index)
{
	enum { MOST_LOOKED_INTO = 64 }; /* since each may grow as far as the whole input */
	const struct unpack_goal *goal = unpacking->goal;
	struct container_member *members = index->members.items;
	size_t count = 0;
	bool has_plain = false;

	vector_for_each(member, &index->members)
		has_plain |= goal->is_met_by(member->bytes);
	vector_for_each(member, &index->members)
		if (has_plain ? goal->is_met_by(member->bytes)
			      : unpack_may_lead_to(goal, member->bytes))
			members[count++] = *member;
	index->members.count = count;
	if (has_plain || count == 1 || count > MOST_LOOKED_INTO || unpacking->is_member)
		return;
	index->members.count = 0;
	for (size_t i = 0; i < count; i++)
		if (unpack_member_may_hold(goal, members[i].bytes))
			members[index->members.count++] = members[i];
}

static bool choose_member(struct unpacking *unpacking, struct error *err)
{
	struct container_index *index = &unpacking->result->index;
	const struct container_member *members = index->members.items;

	keep_candidates(unpacking, index);
	if (index->members.count > 1)
		return error_set(err, ERROR_BAD_INPUT,
				 "holds both %s and %s; extract it, and name the %s",
				 members[0].name, members[1].name, unpacking->goal->noun);
	if (index->members.count)
		unpacking->result->bytes = members[0].bytes;
	container_index_deinit(index);
	return true;
}

bool unpack_container(struct unpacking *unpacking, struct error *err)
{
	struct unpacked *result = unpacking->result;
	const struct unpack_goal *goal = unpacking->goal;
	struct container_index *index = &result->index;

	if (!list_members(unpacking, err) || !unpack_map_again(result, err))
		return false;
	for (size_t i = 0; i < index->members.count; i++)
		index->members.items[i].bytes = unpack_range(result, unpacking->offsets.items[i],
							     index->members.items[i].bytes.size);
	if (!container_index_sort(index, err))
		return false;
	leave_outer_folders(index);
	result->bytes = (struct bytes){ 0 };
	if (!goal->is_met_by_archive || !goal->is_met_by_archive(index))
		return choose_member(unpacking, err);
	if (!*unpacking->unsafe.message)
		return true;
	*err = unpacking->unsafe;
	return false;
}
