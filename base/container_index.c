#include "base/container_index.h"

#include "base/string.h"

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct container_member *)a)->name,
		      ((const struct container_member *)b)->name);
}

bool container_index_sort(struct container_index *index, struct error *err)
{
	vector_sort(&index->members, compare_members);
	for (size_t i = 1; i < index->members.count; i++)
		if (compare_members(&index->members.items[i - 1], &index->members.items[i]) == 0)
			return error_set(err, ERROR_BAD_INPUT, "it holds %s twice",
					 index->members.items[i].name);
	return true;
}

void container_index_deinit(struct container_index *index)
{
	vector_deinit(&index->members);
	arena_deinit(&index->names);
}

static const struct container_member *first_from(const struct container_index *index,
						 const char *name)
{
	const struct container_member *members = index->members.items;
	size_t at = PARTITION_POINT(i, index->members.count, strcmp(members[i].name, name) < 0);

	return at < index->members.count ? &members[at] : NULL;
}

const struct container_member *container_index_find(const struct container_index *index,
						    const char *name)
{
	const struct container_member *member = first_from(index, name);

	return member && strcmp(member->name, name) == 0 ? member : NULL;
}

bool container_index_has_prefix(const struct container_index *index, const char *prefix)
{
	const struct container_member *member = first_from(index, prefix);

	return member && starts_with(member->name, prefix);
}
