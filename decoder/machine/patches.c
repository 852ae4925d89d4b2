#include "decoder/machine/patches.h"

#include "decoder/machine/mapping.h"

bool patches_add(struct patches *patches, const struct patch *patch)
{
	if (!vector_reserve(&patches->bytes, patch->after.size))
		return false;
	for (size_t i = 0; i < patch->after.size; i++)
		patches->bytes.items[patches->bytes.count++] = (struct patched_byte){
			.offset = patch->offset + i,
			.version = patch->version,
			.before = i < patch->before.size ? patch->before.data[i] : 0,
			.after = patch->after.data[i],
			.before_is_known = i < patch->before.size,
		};
	return vector_push(&patches->versions,
			   (struct code_version){ patch->time, patch->version });
}

static int compare_bytes(const void *left, const void *right)
{
	const struct patched_byte *a = left, *b = right;

	return a->offset != b->offset ? COMPARE(a->offset, b->offset)
				      : COMPARE(a->version, b->version);
}

void patches_seal(struct patches *patches)
{
	vector_sort(&patches->bytes, compare_bytes);
}

void patches_deinit(struct patches *patches)
{
	vector_deinit(&patches->versions);
	vector_deinit(&patches->bytes);
}

uint32_t mapping_code_version(const struct mapping *mapping, uint64_t time)
{
	const struct patches *patches = mapping->patches;

	if (!patches)
		return 0;

	size_t past = PARTITION_POINT(i, patches->versions.count,
				      patches->versions.items[i].since <= time);

	return past ? patches->versions.items[past - 1].version : 0;
}

/*
 * The value of a byte in `version`, from all `count` writes to it. Before the first of them, what
 * that one found there is better evidence than the image, which was copied at another time.
 */
static bool value_in_version(const struct patched_byte *writes, size_t count, uint32_t version,
			     uint8_t *value)
{
	size_t past = PARTITION_POINT(i, count, writes[i].version <= version);

	if (!past && !writes[0].before_is_known)
		return false;
	*value = past ? writes[past - 1].after : writes[0].before;
	return true;
}

size_t mapping_read_code(const struct mapping *mapping, uint64_t offset, uint32_t version,
			 void *buffer, size_t size)
{
	size_t length = image_read(mapping->image, offset, buffer, size);

	if (!mapping->patches)
		return length;

	const struct patched_byte *bytes = mapping->patches->bytes.items;
	size_t count = mapping->patches->bytes.count;
	size_t next = PARTITION_POINT(i, count, bytes[i].offset < offset);

	/* Patches can go on where the image ends: a trampoline has no other bytes. */
	while (next < count && bytes[next].offset - offset < MIN(size, length + 1)) {
		const struct patched_byte *writes = &bytes[next];
		size_t place = (size_t)(writes->offset - offset);
		size_t same = PARTITION_POINT(i, count - next, writes[i].offset == writes->offset);

		if (value_in_version(writes, same, version, (uint8_t *)buffer + place))
			length = MAX(length, place + 1);
		next += same;
	}
	return length;
}
