#include "decoder/image/find/files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "base/cleanup.h"

enum { MOST_LINKS = 40, READ_SIZE = 1 << 16 };

/* Where a path leads. */
struct place {
	const struct container_member *member; /* or else */
	char path[PATH_MAX];
};

size_t files_root_length(const struct search_path *search_path, const char *path)
{
	size_t longest = 0;

	vector_for_each(root, &search_path->symfs) {
		size_t length = strlen(*root);

		if (strncmp(path, *root, length) == 0 && path[length] == '/')
			longest = MAX(longest, length);
	}
	return longest;
}

static bool fail_with(int number)
{
	errno = number;
	return false;
}

/* Follows the links after the first `root` bytes of `path`, as chroot would. Sets errno. */
static bool resolve_in_root(const char *path, size_t root, char done[static PATH_MAX])
{
	char pending[PATH_MAX], target[PATH_MAX];
	size_t length = root, links = 0;

	if (strlen(path) >= PATH_MAX)
		return fail_with(ENAMETOOLONG);
	snprintf(done, PATH_MAX, "%.*s", (int)root, path);
	snprintf(pending, PATH_MAX, "%s", path + root);
	for (const char *rest = pending; *(rest += strspn(rest, "/"));) {
		size_t size = strcspn(rest, "/"), parent = length;
		const char *part = rest;

		rest += size;
		if (size == 2 && strncmp(part, "..", 2) == 0) {
			while (length > root && done[--length] != '/')
				;
			done[length] = '\0';
			continue;
		}
		length += (size_t)snprintf(done + length, PATH_MAX - length, "/%.*s", (int)size,
					   part);
		if (length >= PATH_MAX)
			return fail_with(ENAMETOOLONG);

		ssize_t count = readlink(done, target, sizeof(target));

		if (count < 0 && errno != EINVAL)
			return false;
		if (count < 0) {
			if (size == 1 && *part == '.')
				done[length = parent] = '\0';
			continue;
		}
		if (++links > MOST_LINKS || (size_t)count + strlen(rest) >= PATH_MAX)
			return fail_with(links > MOST_LINKS ? ELOOP : ENAMETOOLONG);
		memmove(pending + count, rest, strlen(rest) + 1);
		rest = memcpy(pending, target, (size_t)count);
		done[length = *target == '/' ? root : parent] = '\0';
	}
	return true;
}

/* Sets errno. */
static bool find_place(const struct search_path *search_path, const char *path, struct place *place)
{
	const char *member = container_member_name(search_path->archive, path);
	size_t root = files_root_length(search_path, path);

	shortage_check(search_path->shortage);
	place->member = member ? container_index_find(&search_path->archive->index, member) : NULL;
	if (member)
		return place->member || fail_with(ENOENT);
	return resolve_in_root(path, root ? root : strlen(path), place->path);
}

bool files_lack(const struct search_path *search_path, const char *path)
{
	struct place place;

	if (find_place(search_path, path, &place) &&
	    (place.member || access(place.path, F_OK) == 0))
		return false;
	return errno == ENOENT || errno == ENOTDIR;
}

void files_examine(const struct search_path *search_path, struct candidate *candidate)
{
	struct place place;

	if (find_place(search_path, candidate->path, &place) && !place.member)
		candidate_examine(candidate, place.path);
}

bool files_map(const struct search_path *search_path, const char *path, struct mapped_file *file,
	       struct error *err)
{
	struct place place;

	*file = (struct mapped_file){ 0 };
	if (!find_place(search_path, path, &place))
		return error_errno(err, "cannot open");
	return place.member ? container_map(search_path->archive, place.member, file, err)
			    : mapped_file_init(file, place.path, err);
}

bool files_open_elf(const struct search_path *search_path, const char *path, struct elf_file *file,
		    struct error *err)
{
	struct mapped_file mapping;
	struct place place;

	*file = (struct elf_file){ 0 };
	if (!find_place(search_path, path, &place))
		return error_errno(err, "cannot open");
	if (place.member)
		return files_map(search_path, path, &mapping, err) &&
		       elf_file_init_mapping(file, mapping, err);
	return elf_file_init(file, place.path, err);
}

bool files_read(const struct search_path *search_path, const char *path, struct text *out,
		struct error *err)
{
	struct place place;

	if (!find_place(search_path, path, &place))
		return error_errno(err, "cannot open");
	if (place.member) {
		text_add_bytes(out, place.member->bytes.data, place.member->bytes.size);
		return text_reserve(out, 1) && !out->failed ? true : error_no_memory(err);
	}

	AUTO_CLOSE int fd = open_regular_file(place.path, err);

	if (fd < 0)
		return false;
	while (text_reserve(out, READ_SIZE)) {
		ssize_t size = read(fd, out->data + out->length, READ_SIZE);

		if (size <= 0)
			return size == 0 || error_errno(err, "cannot read");
		out->length += (size_t)size;
	}
	return error_no_memory(err);
}
