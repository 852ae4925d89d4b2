#include "base/tar.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/lines.h"

struct header {
	char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8];
	char type;
	char link[100], magic[6], version[2], owner_name[32], group_name[32], device[16];
	char prefix[155], unused[12];
};
_Static_assert(sizeof(struct header) == TAR_BLOCK, "a header is a block");

enum {
	TYPE_FILE = '0',
	TYPE_FOLDER = '5',
	TYPE_PAX = 'x',
	TYPE_PAX_GLOBAL = 'g',
	TYPE_GNU_NAME = 'L',
	/* Always the same, so that the same files make the same archive. GNU tar warns of 0. */
	YEAR_2000 = 946684800,
};

#define LARGEST_OCTAL_SIZE (BIT(33) - 1)

static uint64_t checksum_of(struct header header)
{
	uint64_t sum = 0;

	memset(header.checksum, ' ', sizeof(header.checksum));
	for (size_t i = 0; i < sizeof(header); i++)
		sum += ((const uint8_t *)&header)[i];
	return sum;
}

static size_t padding_after(uint64_t size)
{
	return -size % TAR_BLOCK;
}

bool tar_has_magic(struct bytes start)
{
	return start.size >= TAR_BLOCK &&
	       memcmp(start.data + offsetof(struct header, magic), "ustar", 5) == 0;
}

/* Octal, or base 256 after a byte of 0x80. */
static uint64_t number_in(const char *field, size_t size)
{
	uint64_t value = 0;
	size_t i = 0;

	if ((uint8_t)field[0] == 0x80) {
		while (++i < size)
			value = value >> 56 ? UINT64_MAX : value << 8 | (uint8_t)field[i];
		return value;
	}
	while (i < size && field[i] == ' ')
		i++;
	for (; i < size && field[i] >= '0' && field[i] <= '7'; i++)
		value = value * 8 + (uint64_t)(field[i] - '0');
	return value;
}

/* What the headers before a member's own say of it. */
struct overrides {
	struct bytes name;
	bool has_size;
	uint64_t size;
};

static bool take_prefix(struct bytes *bytes, const char *prefix)
{
	size_t length = strlen(prefix);

	if (bytes->size < length || memcmp(bytes->data, prefix, length) != 0)
		return false;
	*bytes = (struct bytes){ bytes->data + length, bytes->size - length };
	return true;
}

/* Records are "LENGTH key=value\n", and the length counts all of that. */
static bool read_pax(struct bytes records, struct overrides *next)
{
	for (struct cursor c = cursor_over(records, false); cursor_left(&c);) {
		const uint8_t *space = memchr(c.at, ' ', cursor_left(&c));
		struct bytes digits = cursor_bytes(&c, space ? (size_t)(space - c.at) : 0);
		uint64_t length;

		if (!word_to_decimal(digits, &length))
			return false;
		cursor_skip(&c, 1);

		struct bytes record = cursor_bytes(&c, length - digits.size - 2);

		if (cursor_u8(&c) != '\n' || take_prefix(&record, "GNU.sparse."))
			return false;
		if (take_prefix(&record, "path="))
			next->name = record;
		else if (take_prefix(&record, "size=") &&
			 !(next->has_size = word_to_decimal(record, &next->size)))
			return false;
	}
	return true;
}

static const char *name_of(struct arena *names, const struct header *header, struct bytes given)
{
	/* GNU's magic ends with a space, and its headers keep other things in the prefix. */
	int prefix = header->magic[5] ? 0 : (int)strnlen(header->prefix, sizeof(header->prefix));
	const char *name = given.size ? arena_strndup(names, (const char *)given.data, given.size)
				      : arena_printf(names, "%.*s%s%.*s", prefix, header->prefix,
						     prefix ? "/" : "", (int)sizeof(header->name),
						     header->name);

	return name && strncmp(name, "./", 2) == 0 ? name + 2 : name;
}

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

static bool add_member(struct tar_index *index, const struct header *header, struct bytes name,
		       struct bytes bytes, struct error *err)
{
	struct tar_member member = { name_of(&index->names, header, name), bytes };

	if (!member.name)
		return error_no_memory(err);
	if (!is_plain_name(member.name))
		return error_set(err, "the name %s is not a plain relative path", member.name);
	if (header->type && header->type != TYPE_FILE && header->type != TYPE_FOLDER)
		return error_set(err, "%s is a link or a special file", member.name);
	return vector_push(&index->members, member) || error_no_memory(err);
}

static bool read_members(struct tar_index *index, struct bytes archive, struct error *err)
{
	static const struct header end;
	struct cursor c = cursor_over(archive, false);
	struct overrides next = { 0 };

	for (struct header header;;) {
		size_t offset = archive.size - cursor_left(&c);

		cursor_copy(&c, &header, sizeof(header));
		if (cursor_overran(&c))
			return error_set(err, "it is cut short");
		if (memcmp(&header, &end, sizeof(end)) == 0)
			return true;

		bool is_extension = header.type == TYPE_PAX || header.type == TYPE_PAX_GLOBAL ||
				    header.type == TYPE_GNU_NAME;
		uint64_t size = next.has_size && !is_extension
					? next.size
					: number_in(header.size, sizeof(header.size));
		struct bytes bytes = cursor_bytes(&c, size);

		cursor_skip(&c, padding_after(size));
		if (number_in(header.checksum, sizeof(header.checksum)) != checksum_of(header) ||
		    (header.type == TYPE_PAX && !read_pax(bytes, &next)))
			return error_set(err, "the header at 0x%zx cannot be read", offset);
		if (header.type == TYPE_GNU_NAME)
			next.name = bytes;
		if (is_extension)
			continue;
		if (!add_member(index, &header, next.name, bytes, err))
			return false;
		next = (struct overrides){ 0 };
	}
}

static int compare_members(const void *a, const void *b)
{
	return strcmp(((const struct tar_member *)a)->name, ((const struct tar_member *)b)->name);
}

bool tar_index_init(struct tar_index *index, struct bytes archive, struct error *err)
{
	*index = (struct tar_index){ 0 };
	if (!read_members(index, archive, err))
		return false;
	vector_sort(&index->members, compare_members);
	for (size_t i = 1; i < index->members.count; i++)
		if (compare_members(&index->members.items[i - 1], &index->members.items[i]) == 0)
			return error_set(err, "it holds %s twice", index->members.items[i].name);
	return true;
}

void tar_index_deinit(struct tar_index *index)
{
	vector_deinit(&index->members);
	arena_deinit(&index->names);
}

static const struct tar_member *first_from(const struct tar_index *index, const char *name)
{
	const struct tar_member *members = index->members.items;
	size_t at = PARTITION_POINT(i, index->members.count, strcmp(members[i].name, name) < 0);

	return at < index->members.count ? &members[at] : NULL;
}

const struct tar_member *tar_find(const struct tar_index *index, const char *name)
{
	const struct tar_member *member = first_from(index, name);

	return member && strcmp(member->name, name) == 0 ? member : NULL;
}

bool tar_has_prefix(const struct tar_index *index, const char *prefix)
{
	const struct tar_member *member = first_from(index, prefix);

	return member && strncmp(member->name, prefix, strlen(prefix)) == 0;
}

static void add_ustar(struct text *out, char type, const char *name, uint64_t size)
{
	struct header header = {
		.owner = "0000000",
		.group = "0000000",
		.type = type,
		.magic = "ustar",
		.version = { '0', '0' },
	};

	memcpy(header.name, name, strnlen(name, sizeof(header.name)));
	snprintf(header.mode, sizeof(header.mode), "%07o", type == TYPE_FOLDER ? 0755 : 0644);
	snprintf(header.size, sizeof(header.size), "%011" PRIo64, size & LARGEST_OCTAL_SIZE);
	snprintf(header.time, sizeof(header.time), "%011o", YEAR_2000);
	snprintf(header.checksum, sizeof(header.checksum), "%06" PRIo64,
		 checksum_of(header) & 0777777);
	text_add_bytes(out, &header, sizeof(header));
}

static void add_pax_record(struct text *out, const char *key, const char *value)
{
	size_t rest = strlen(key) + strlen(value) + strlen(" =\n"), digits = 1;

	while ((size_t)snprintf(NULL, 0, "%zu", rest + digits) > digits)
		digits++;
	text_printf(out, "%zu %s=%s\n", rest + digits, key, value);
}

void tar_add_header(struct text *out, const char *name, uint64_t size)
{
	AUTO(text_deinit) struct text records = { 0 };
	size_t length = strlen(name);
	char digits[24];

	snprintf(digits, sizeof(digits), "%" PRIu64, size);
	if (length > sizeof((struct header){ 0 }.name))
		add_pax_record(&records, "path", name);
	if (size > LARGEST_OCTAL_SIZE)
		add_pax_record(&records, "size", digits);
	out->failed |= records.failed;
	if (records.length) {
		add_ustar(out, TYPE_PAX, "PaxHeader", records.length);
		text_add_bytes(out, records.data, records.length);
		tar_add_padding(out, records.length);
	}
	add_ustar(out, length && name[length - 1] == '/' ? TYPE_FOLDER : TYPE_FILE, name, size);
}

void tar_add_padding(struct text *out, uint64_t size)
{
	text_repeat(out, '\0', padding_after(size));
}

void tar_add_end(struct text *out)
{
	text_repeat(out, '\0', 2 * (size_t)TAR_BLOCK);
}
