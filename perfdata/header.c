/* The header of a recording, in the file form and the pipe form. */
#include <inttypes.h>

#include "perfdata/load.h"

enum {
	MAGIC_SIZE = 8,
	PIPE_HEADER_SIZE = 16,
	HEADER_SIZE_WITHOUT_FEATURES = 72,
	SECTION_SIZE = 16,
	FEATURE_WORDS = PERF_FEATURE_BITS / 64,
};

struct section {
	uint64_t offset, size;
};

struct header {
	uint64_t attr_stride;
	struct section attrs, data;
	bool has_bitmap;
	uint64_t features[FEATURE_WORDS];
};

static struct section take_section(struct cursor *c)
{
	uint64_t offset = cursor_u64(c);

	return (struct section){ offset, cursor_u64(c) };
}

static struct cursor open_section(struct cursor whole, struct section section)
{
	return cursor_window(whole, section.offset, section.size);
}

bool perf_header_has_magic(struct bytes bytes)
{
	static const char *const magics[] = { "PERFILE2", "2ELIFREP", "PERFFILE" };

	for (size_t i = 0; i < ARRAY_SIZE(magics) && bytes.size >= MAGIC_SIZE; i++) {
		if (memcmp(bytes.data, magics[i], MAGIC_SIZE) == 0)
			return true;
	}
	return false;
}

/* The oldest magic reads the same in both byte orders, but the header's size is always small. */
static bool is_swapped(struct bytes bytes)
{
	struct cursor size = cursor_window(cursor_over(bytes, false), MAGIC_SIZE, sizeof(uint64_t));

	return cursor_u64(&size) > UINT32_MAX;
}

/* The bitmap is made of the writer's longs. The host's name, always there, tells their size. */
static void take_feature_bits(struct cursor *c, uint64_t bits[FEATURE_WORDS])
{
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		bits[i] = cursor_u64(c);
	if (c->swapped == HOST_IS_BIG_ENDIAN || (bits[0] & BIT(PERF_FEATURE_HOSTNAME)) ||
	    !(bits[0] & BIT(32 + PERF_FEATURE_HOSTNAME)))
		return;
	for (size_t i = 0; i < FEATURE_WORDS; i++)
		bits[i] = bits[i] << 32 | bits[i] >> 32;
}

static bool has_feature(const struct header *header, unsigned feature)
{
	return header->features[feature / 64] & BIT(feature % 64);
}

static bool load_attrs(struct perf_file *file, struct cursor whole, const struct header *header,
		       struct error *err)
{
	struct cursor attrs = open_section(whole, header->attrs);
	uint64_t id_bytes = 0;

	if (header->attr_stride < PERF_ATTR_FIRST_SIZE + SECTION_SIZE)
		return error_set(err, ERROR_BAD_INPUT,
				 "has a damaged header: no event fits in %" PRIu64 " bytes",
				 header->attr_stride);
	if (cursor_overran(&attrs))
		return error_set(err, ERROR_BAD_INPUT,
				 "ends before its list of events does; copy it again");
	while (cursor_left(&attrs) >= header->attr_stride) {
		struct cursor attr = cursor_split(&attrs, header->attr_stride - SECTION_SIZE);
		struct cursor ids = open_section(whole, take_section(&attrs));
		size_t size = MAX(perf_attr_size(attr), PERF_ATTR_FIRST_SIZE);

		/* Lists that overlap could claim far more than the file holds. */
		id_bytes += cursor_left(&ids);
		if (cursor_overran(&ids) || id_bytes > cursor_left(&whole))
			return error_set(err, ERROR_BAD_INPUT,
					 "ends before the ids of event %zu do; copy it again",
					 file->events.count);
		if (!perf_events_add(file, cursor_split(&attr, MIN(size, cursor_left(&attr))), ids,
				     err))
			return false;
	}
	return true;
}

static void find_features(struct perf_file *file, struct cursor whole, const struct header *header)
{
	struct cursor table = whole;

	cursor_skip(&table, file->parts.items[0].records_end);
	if (header->has_bitmap && !header->features[0] && cursor_left(&table) &&
	    header->attrs.offset < header->data.offset)
		perf_damage_note(&file->damage, PERF_BAD_FEATURE, NULL,
				 HEADER_SIZE_WITHOUT_FEATURES,
				 "the header lists none of the sections that follow the records; "
				 "copy the file again");
	for (unsigned feature = 0; feature < PERF_FEATURE_BITS; feature++) {
		if (!has_feature(header, feature))
			continue;

		struct section section = take_section(&table);
		struct cursor c = open_section(whole, section);

		if (cursor_overran(&table) || cursor_overran(&c) || !section.offset)
			perf_damage_note(&file->damage, PERF_CUT_SHORT, NULL, cursor_left(&whole),
					 "the description of the machine and its binaries is not "
					 "where the header says; copy the file again");
		else
			file->features.sections[feature] = (struct perf_feature_section){
				.present = true,
				.bytes = cursor_bytes(&c, cursor_left(&c)),
			};
	}
}

/*
 * A recorder that is killed leaves the size of the data 0. So does one that recorded nothing, but
 * then the table of features comes next, and no record's header looks like an offset in the file.
 */
static bool is_unfinished(struct cursor whole, const struct header *header)
{
	struct cursor table = cursor_window(whole, header->data.offset, SECTION_SIZE);
	struct section first = take_section(&table);

	return header->data.size == 0 &&
	       (first.offset <= header->data.offset || first.offset > cursor_left(&whole));
}

static void find_records(struct perf_file *file, struct cursor whole, const struct header *header)
{
	struct perf_part *part = &file->parts.items[0];
	size_t size = part->bytes.size;

	part->records_start = MIN(header->data.offset, size);
	part->records_end = size;
	if (is_unfinished(whole, header)) {
		perf_damage_note(
			&file->damage, PERF_UNFINISHED, NULL, size,
			"the recorder did not get to write the CPU model, the PMU names and "
			"the build-ids; stop it with SIGINT, not SIGKILL");
	} else if (add_saturating(header->data.offset, header->data.size) > size) {
		perf_damage_note(
			&file->damage, PERF_CUT_SHORT, NULL, size,
			"the later records, the CPU model, the PMU names and the build-ids "
			"are missing; copy the file again");
	} else {
		part->records_end = header->data.offset + header->data.size;
		find_features(file, whole, header);
	}
}

bool perf_header_load(struct perf_file *file, struct error *err)
{
	struct perf_part *part = &file->parts.items[0];
	struct header header = { 0 };

	if (!part->bytes.size)
		return error_set(err, ERROR_BAD_INPUT, "is empty; perf record may have failed");
	if (!perf_header_has_magic(part->bytes))
		return error_set(err, ERROR_BAD_INPUT,
				 "is not a perf.data file: it does not start with PERFILE2");
	file->swapped = is_swapped(part->bytes);

	struct cursor whole = cursor_over(part->bytes, file->swapped);
	struct cursor c = whole;

	cursor_skip(&c, MAGIC_SIZE);

	uint64_t size = cursor_u64(&c);

	if (size == PIPE_HEADER_SIZE) {
		file->form = PERF_FORM_PIPE;
		part->records_start = PIPE_HEADER_SIZE;
		part->records_end = part->bytes.size;
		return true;
	}
	header.attr_stride = cursor_u64(&c);
	header.attrs = take_section(&c);
	header.data = take_section(&c);
	take_section(&c); /* the names of event types, long out of use */
	if ((header.has_bitmap = size > HEADER_SIZE_WITHOUT_FEATURES))
		take_feature_bits(&c, header.features);
	if (cursor_overran(&c))
		return error_set(err, ERROR_BAD_INPUT,
				 "ends inside its header, after %zu bytes; copy it again",
				 part->bytes.size);
	if (size < HEADER_SIZE_WITHOUT_FEATURES)
		return error_set(err, ERROR_BAD_INPUT,
				 "has a damaged header, which claims %" PRIu64 " bytes", size);
	if (has_feature(&header, PERF_FEATURE_DIR_FORMAT))
		file->form = PERF_FORM_DIRECTORY;
	find_records(file, whole, &header);
	return load_attrs(file, whole, &header, err);
}
