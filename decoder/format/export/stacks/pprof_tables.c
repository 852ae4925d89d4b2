#include "decoder/format/export/stacks/pprof_tables.h"

#include "decoder/format/export/protobuf.h"

/* The numbers of fields in pprof's profile.proto. */
enum { PROFILE_MAPPING = 3, PROFILE_LOCATION, PROFILE_FUNCTION, PROFILE_STRING };
enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE, FUNCTION_LINE };

/* Processes map a file in different places, so each file gets a made-up place of this size. */
#define MAPPING_SIZE BIT(40)

void pprof_tables_deinit(struct pprof_tables *tables)
{
	pprof_strings_deinit(&tables->strings);
	pprof_ids_deinit(&tables->mappings);
	pprof_ids_deinit(&tables->functions);
	pprof_ids_deinit(&tables->locations);
	labels_deinit(&tables->labels);
	text_deinit(&tables->message);
}

uint64_t pprof_string(struct pprof_tables *tables, const char *string)
{
	const char *label = label_of_text(&tables->labels, string ? string : "");
	uint64_t *index = pprof_strings_find(&tables->strings, label);

	if (index)
		return *index;
	if (tables->labels.failed || !(label = arena_strdup(&tables->labels.storage, label)) ||
	    !(index = pprof_strings_insert(&tables->strings, label))) {
		tables->text->failed = true;
		return 0;
	}
	protobuf_string(tables->text, PROFILE_STRING, label);
	return *index = tables->strings.entries.count - 1;
}

/* Gives the key's id, which counts from 1. True if it is new. */
static bool is_new(struct pprof_tables *tables, struct pprof_ids *ids, struct pprof_key key,
		   uint64_t *id)
{
	uint64_t *known = pprof_ids_insert(ids, key);

	tables->text->failed |= !known;
	*id = known ? *known : 0;
	if (!known || *known)
		return false;
	*id = *known = ids->entries.count;
	return true;
}

static uint64_t mapping_start(struct image *image, uint64_t id)
{
	bool has_addresses =
		image_kind(image) == IMAGE_KERNEL || image_kind(image) == IMAGE_ANONYMOUS;

	return has_addresses ? 0 : id * MAPPING_SIZE;
}

uint64_t pprof_mapping(struct pprof_tables *tables, struct image *image)
{
	struct text *text = tables->text;
	uint64_t id;

	if (!is_new(tables, &tables->mappings, (struct pprof_key){ { (uintptr_t)image } }, &id))
		return id;

	uint64_t file = pprof_string(tables, image_name(image));
	uint64_t build_id = pprof_string(tables, image_origin(image)->build_id);
	uint64_t start = mapping_start(image, id);
	size_t mapping = protobuf_begin(text, PROFILE_MAPPING);

	protobuf_number(text, MAPPING_ID, id);
	protobuf_number(text, MAPPING_START, start);
	protobuf_number(text, MAPPING_LIMIT, start ? start + MAPPING_SIZE - 1 : UINT64_MAX);
	protobuf_number(text, MAPPING_FILE, file);
	protobuf_number(text, MAPPING_BUILD_ID, build_id);
	/* All that can be known is in the profile: pprof is not to look for the binary. */
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		protobuf_number(text, field, true);
	protobuf_end(text, mapping);
	return id;
}

static uint64_t function_id(struct pprof_tables *tables, const struct source_frame *frame)
{
	uint64_t name = pprof_string(tables, frame->function ? frame->function : "[unknown]");
	uint64_t linkage_name = pprof_string(tables, frame->linkage_name);
	uint64_t file = pprof_string(tables, frame->file), id;
	struct text *text = tables->text;

	if (!is_new(tables, &tables->functions, (struct pprof_key){ { name, linkage_name, file } },
		    &id))
		return id;

	size_t function = protobuf_begin(text, PROFILE_FUNCTION);

	protobuf_number(text, FUNCTION_ID, id);
	protobuf_number(text, FUNCTION_NAME, name);
	/* Where the two are equal, pprof takes the name for C++ and cuts out its brackets. */
	if (linkage_name != name)
		protobuf_number(text, FUNCTION_SYSTEM_NAME, linkage_name);
	protobuf_number(text, FUNCTION_FILE, file);
	protobuf_number(text, FUNCTION_LINE, frame->function_line);
	protobuf_end(text, function);
	return id;
}

static void add_line(struct pprof_tables *tables, const struct source_frame *frame)
{
	uint64_t function = function_id(tables, frame);
	size_t line = protobuf_begin(&tables->message, LOCATION_LINE);

	protobuf_number(&tables->message, LINE_FUNCTION, function);
	protobuf_number(&tables->message, LINE_NUMBER, frame->line);
	protobuf_end(&tables->message, line);
}

/* Under the name that the function has in every export. */
static void add_line_in(struct pprof_tables *tables, const struct function *function,
			struct source_frame line)
{
	line.function = label_of(&tables->labels, function).text;
	line.linkage_name =
		function && (function->kind == FUNCTION_SYMBOL || function_is_inlined(function))
			? function_linkage_name(function)
			: NULL;
	line.function_line = function_declaration(function).line;
	add_line(tables, &line);
}

/* The inlined functions, and then the real one. */
static void add_lines(struct pprof_tables *tables, const struct function *function, uint64_t offset)
{
	struct source_location source = image_source_at(function->image, offset);
	struct source_frame line = source.count ? *source.frames : (struct source_frame){ 0 };

	for (const struct inlined_call *call = image_inlined_call_at(function->image, offset); call;
	     call = call->caller) {
		add_line_in(tables, call->function, line);
		line = call->site;
	}
	add_line_in(tables, function, line);
}

/* False if it has been written before. Otherwise its lines and end_location() must follow. */
static bool begin_location(struct pprof_tables *tables, struct pprof_key key,
			   const struct function *function, uint64_t offset, uint64_t *id)
{
	struct text *message = &tables->message;

	if (!is_new(tables, &tables->locations, key, id))
		return false;
	text_clear(message);
	protobuf_number(message, LOCATION_ID, *id);
	if (function) {
		uint64_t mapping = pprof_mapping(tables, function->image);

		protobuf_number(message, LOCATION_MAPPING, mapping);
		protobuf_number(message, LOCATION_ADDRESS,
				mapping_start(function->image, mapping) + offset);
	}
	return true;
}

static void end_location(struct pprof_tables *tables)
{
	protobuf_bytes(tables->text, PROFILE_LOCATION, tables->message.data,
		       tables->message.length);
	tables->text->failed |= tables->message.failed;
}

uint64_t pprof_line_location(struct pprof_tables *tables, const struct function *function,
			     const struct source_frame *line)
{
	uint64_t id;
	struct pprof_key key = { { (uintptr_t)function, line ? line->line : 0,
				   line ? pprof_string(tables, line->file) + 1 : 0 } };

	if (begin_location(tables, key, function, function ? function->start : 0, &id)) {
		add_line_in(tables, function, line ? *line : function_declaration(function));
		end_location(tables);
	}
	return id;
}

uint64_t pprof_location(struct pprof_tables *tables, const struct function *function,
			uint64_t offset)
{
	uint64_t id;

	if (!function || !offset)
		return pprof_line_location(tables, function, NULL);
	if (begin_location(tables, (struct pprof_key){ { (uintptr_t)function, offset } }, function,
			   offset, &id)) {
		add_lines(tables, function, offset);
		end_location(tables);
	}
	return id;
}
