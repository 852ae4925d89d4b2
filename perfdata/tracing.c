#include "perfdata/tracing.h"

#include "base/lines.h"

enum { LONGEST_NAME = 255 };

static bool bytes_are(struct bytes bytes, const char *string)
{
	return bytes.size == strlen(string) && memcmp(bytes.data, string, bytes.size) == 0;
}

/* What follows `key` in `line`, up to a semicolon. Empty if the key is not there. */
static struct bytes value_after(struct bytes line, const char *key)
{
	const uint8_t *found = memmem(line.data, line.size, key, strlen(key));

	if (!found)
		return (struct bytes){ 0 };

	const uint8_t *start = found + strlen(key);
	size_t left = line.size - (size_t)(start - line.data);
	const uint8_t *end = memchr(start, ';', left);

	return (struct bytes){ start, end ? (size_t)(end - start) : left };
}

/* The name in a declaration such as "char next_comm[16]" or "const char *name". */
static struct bytes declared_name(struct bytes declaration)
{
	if (declaration.size && declaration.data[declaration.size - 1] == ']') {
		const uint8_t *bracket = memrchr(declaration.data, '[', declaration.size);

		if (bracket)
			declaration.size = (size_t)(bracket - declaration.data);
	}

	struct bytes name = line_take_last_word(&declaration);

	while (name.size && name.data[0] == '*')
		name = (struct bytes){ name.data + 1, name.size - 1 };
	return name;
}

bool perf_tracepoint_field(const struct perf_tracepoint *tracepoint, const char *name,
			   struct perf_tracepoint_field *field)
{
	struct lines lines = lines_over(tracepoint->format);
	struct bytes line;
	uint64_t offset, size;

	while (lines_next(&lines, &line)) {
		struct bytes declared = declared_name(value_after(line, "field:"));

		if (!declared.size || !bytes_are(declared, name))
			continue;
		if (!word_to_decimal(value_after(line, "offset:"), &offset) ||
		    !word_to_decimal(value_after(line, "size:"), &size) ||
		    (offset | size) > UINT16_MAX)
			return false;
		*field = (struct perf_tracepoint_field){ (uint32_t)offset, (uint32_t)size };
		return true;
	}
	return false;
}

/* The value of the next line, which is to be "KEY VALUE". */
static struct bytes take_heading(struct lines *lines, const char *key)
{
	struct bytes line;

	if (!lines_next(lines, &line) || !bytes_are(line_take_word(&line), key))
		return (struct bytes){ 0 };
	return line;
}

static bool load_system(struct perf_tracepoints *tracepoints, const char *system, struct cursor *c,
			struct arena *arena)
{
	for (uint32_t count = cursor_u32(c); count && !cursor_overran(c); count--) {
		struct bytes format = cursor_bytes(c, cursor_u64(c));
		struct lines lines = lines_over(format);
		struct bytes name = take_heading(&lines, "name:");
		uint64_t id;

		if (!name.size || !word_to_decimal(take_heading(&lines, "ID:"), &id)) {
			cursor_fail(c);
			break;
		}

		struct perf_tracepoint *tracepoint = perf_tracepoints_insert(tracepoints, id);

		if (!tracepoint)
			return false;
		tracepoint->format = format;
		tracepoint->name = arena_printf(arena, "%.*s:%.*s", LONGEST_NAME, system,
						(int)MIN(name.size, LONGEST_NAME), name.data);
		if (!tracepoint->name)
			return false;
	}
	return true;
}

/* The data says its own byte order. */
static void skip_preamble(struct cursor *c)
{
	static const char magic[] = "\x17\x08\x44tracing";

	if (!bytes_are(cursor_bytes(c, strlen(magic)), magic))
		cursor_fail(c);
	cursor_string(c); /* the version */
	c->swapped = (cursor_u8(c) != 0) != HOST_IS_BIG_ENDIAN;
	cursor_skip(c, 1 + 4);	      /* the sizes of a long and of a page */
	for (int i = 0; i < 2; i++) { /* "header_page" and "header_event" */
		cursor_string(c);
		cursor_skip(c, cursor_u64(c));
	}
}

bool perf_tracepoints_load(struct perf_tracepoints *tracepoints, struct bytes data,
			   struct arena *arena, bool *damaged)
{
	struct cursor c = cursor_over(data, false);

	skip_preamble(&c);
	if (!load_system(tracepoints, "ftrace", &c, arena))
		return false;
	for (uint32_t systems = cursor_u32(&c); systems && !cursor_overran(&c); systems--) {
		if (!load_system(tracepoints, cursor_string(&c), &c, arena))
			return false;
	}
	*damaged = cursor_overran(&c);
	return true;
}

/* A line is "NAME,TYPE,CONFIG". */
static bool add_listed_name(struct perf_tracepoints *tracepoints, struct bytes line,
			    struct arena *arena)
{
	static const char tracepoint_type[] = ",2,";
	struct bytes config = value_after(line, tracepoint_type);
	uint64_t id;

	if (!word_to_decimal(config, &id) || perf_tracepoints_find(tracepoints, id))
		return true;

	size_t length = (size_t)(config.data - line.data) - strlen(tracepoint_type);

	if (!length)
		return true;

	struct perf_tracepoint *tracepoint = perf_tracepoints_insert(tracepoints, id);

	if (!tracepoint)
		return false;
	tracepoint->format = bytes_of_string("");
	tracepoint->name = arena_printf(arena, "%.*s", (int)MIN(length, LONGEST_NAME), line.data);
	return tracepoint->name;
}

bool perf_tracepoints_load_names(struct perf_tracepoints *tracepoints, struct bytes meta_info,
				 struct arena *arena)
{
	struct cursor c = cursor_over(meta_info, false);
	struct bytes line;

	while (cursor_left(&c) && !cursor_overran(&c)) {
		const char *key = cursor_string(&c), *value = cursor_string(&c);

		if (strcmp(key, "event_type_info") != 0)
			continue;
		for (struct lines lines = lines_over(bytes_of_string(value));
		     lines_next(&lines, &line);)
			if (!add_listed_name(tracepoints, line, arena))
				return false;
	}
	return true;
}
