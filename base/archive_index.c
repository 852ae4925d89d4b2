#include "base/archive_index.h"

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct archive_member *)a)->name,
		      ((const struct archive_member *)b)->name);
}

bool archive_index_sort(struct archive_index *index, struct error *err)
{
	vector_sort(&index->members, compare_members);
	for (size_t i = 1; i < index->members.count; i++)
		if (compare_members(&index->members.items[i - 1], &index->members.items[i]) == 0)
			return error_set(err, "it holds %s twice", index->members.items[i].name);
	return true;
}

void archive_index_deinit(struct archive_index *index)
{
	vector_deinit(&index->members);
	arena_deinit(&index->names);
}

static const struct archive_member *first_from(const struct archive_index *index, const char *name)
{
	const struct archive_member *members = index->members.items;
	size_t at = PARTITION_POINT(i, index->members.count, strcmp(members[i].name, name) < 0);

	return at < index->members.count ? &members[at] : NULL;
}

const struct archive_member *archive_index_find(const struct archive_index *index, const char *name)
{
	const struct archive_member *member = first_from(index, name);

	return member && strcmp(member->name, name) == 0 ? member : NULL;
}

bool archive_index_has_prefix(const struct archive_index *index, const char *prefix)
{
	const struct archive_member *member = first_from(index, prefix);

	return member && strncmp(member->name, prefix, strlen(prefix)) == 0;
}
