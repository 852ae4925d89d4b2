#include "decoder/image/find/manifest.h"

#include <inttypes.h>

#include "base/lines.h"

static const char *const role_names[ROLE_COUNT] = {
	[ROLE_BINARY] = "binary", [ROLE_DEBUG] = "debug",	[ROLE_DWZ] = "dwz",
	[ROLE_DWO] = "dwo",	  [ROLE_KALLSYMS] = "kallsyms", [ROLE_KCORE] = "kcore",
};

int manifest_compare_keys(const struct manifest_entry *a, const struct manifest_entry *b)
{
	int order = strcmp(a->name, b->name);

	if (!order)
		order = strcmp(a->id, b->id);
	return order ?: COMPARE(a->role, b->role) ?: COMPARE(a->variant, b->variant);
}

static int compare_entries(const void *a, const void *b)
{
	return manifest_compare_keys(a, b);
}

static void add_field(struct text *out, const char *field)
{
	text_add(out, *field ? " " : " -");
	for (const uint8_t *at = (const uint8_t *)field; *at; at++) {
		if (*at <= ' ' || *at > '~' || *at == '%' || strcmp(field, "-") == 0)
			text_printf(out, "%%%02x", *at);
		else
			text_add_char(out, (char)*at);
	}
}

void manifest_add_line(struct text *out, const struct manifest_entry *entry)
{
	const char *fields[] = { entry->id,	entry->name,   image_status_name(entry->status),
				 entry->member, entry->origin, entry->detail };

	text_add(out, role_names[entry->role]);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		add_field(out, fields[i]);
	text_printf(out, " %" PRIu32 "\n", entry->variant);
}

static bool take_field(struct arena *strings, struct bytes *line, const char **field,
		       struct error *err)
{
	struct bytes word = line_take_word(line);
	char *out = arena_alloc(strings, word.size + 1, 1);

	if (!(*field = out))
		return error_no_memory(err);
	if (!word.size)
		return error_set(err, ERROR_BAD_INPUT, "has too few fields");
	if (word.size == 1 && word.data[0] == '-')
		return true;
	for (struct cursor c = cursor_over(word, false); cursor_left(&c);) {
		uint64_t byte = cursor_u8(&c);

		if (byte == '%' && !word_to_hex(cursor_bytes(&c, 2), &byte))
			return error_set(err, ERROR_BAD_INPUT,
					 "has a %% with no two digits after it");
		*out++ = (char)byte;
	}
	return true;
}

static bool read_line(struct manifest *manifest, struct bytes line,
		      const struct container_index *members, struct error *err)
{
	struct manifest_entry entry = { .status = IMAGE_VERIFIED };
	const char *role, *status;
	uint64_t variant;
	const char **fields[] = { &entry.id,	 &entry.name,	&status,
				  &entry.member, &entry.origin, &entry.detail };

	if (!take_field(&manifest->strings, &line, &role, err))
		return false;
	while (entry.role < ROLE_COUNT && strcmp(role, role_names[entry.role]) != 0)
		entry.role++;
	if (entry.role == ROLE_COUNT) /* a later release's */
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!take_field(&manifest->strings, &line, fields[i], err))
			return false;
	entry.is_judged = word_to_decimal(line_take_word(&line), &variant);
	entry.variant = entry.is_judged ? (uint32_t)variant : 0;
	while (strcmp(status, image_status_name(entry.status)) != 0)
		if (entry.status++ == IMAGE_UNREADABLE)
			return error_set(err, ERROR_BAD_INPUT, "has the unknown status %s", status);
	if (!image_status_is_lack(entry.status) && !container_index_find(members, entry.member))
		return error_set(err, ERROR_BAD_INPUT, "lists %s, which is not there",
				 entry.member);
	return vector_push(&manifest->entries, entry) || error_no_memory(err);
}

bool manifest_init(struct manifest *manifest, struct bytes text,
		   const struct container_index *members, struct error *err)
{
	struct lines lines = lines_over(text);
	struct bytes line;

	*manifest = (struct manifest){ 0 };
	lines_next(&lines, &line);
	while (lines_next(&lines, &line))
		if (!read_line(manifest, line, members, err))
			return error_wrap(err, "line %zu of its manifest", lines.number);
	vector_sort_unless_sorted(&manifest->entries, compare_entries);
	return true;
}

void manifest_deinit(struct manifest *manifest)
{
	vector_deinit(&manifest->entries);
	arena_deinit(&manifest->strings);
}

static const struct manifest_entry *find(const struct manifest *manifest, struct manifest_entry key)
{
	return manifest->entries.count
		       ? bsearch(&key, manifest->entries.items, manifest->entries.count,
				 sizeof(key), compare_entries)
		       : NULL;
}

const struct manifest_entry *manifest_find(const struct manifest *manifest, enum file_role role,
					   const char *id, const char *name)
{
	return find(manifest, (struct manifest_entry){ role, id, name });
}

const struct manifest_entry *manifest_find_variant(const struct manifest *manifest,
						   enum file_role role, const char *id,
						   const char *name, uint32_t variant)
{
	const struct manifest_entry *entry = manifest_find(manifest, role, id, name);

	return entry && !entry->is_judged
		       ? entry
		       : find(manifest,
			      (struct manifest_entry){ role, id, name, .variant = variant });
}
