#include "decoder/query/image_list.h"

#include "base/cleanup.h"
#include "base/lines.h"

static bool parse_line(struct bytes line, struct bytes *path, struct mapping_spec *spec,
		       struct error *err)
{
	const char *advice = line_encoding_advice(line);
	/* From the end, since a path may have spaces in it. */
	struct bytes address = line_take_last_word(&line);
	struct bytes size = line_take_last_word(&line);
	struct bytes offset = line_take_last_word(&line);

	*path = line;
	*spec = (struct mapping_spec){ .pid = -1 };
	if (!line.size || memchr(line.data, '\0', line.size))
		return error_set(err, ERROR_BAD_INPUT, "expected FILE OFFSET SIZE ADDRESS; %s",
				 advice);
	if (!word_to_hex(offset, &spec->pgoff) || !word_to_hex(size, &spec->size) ||
	    !word_to_hex(address, &spec->start))
		return error_set(
			err, ERROR_BAD_INPUT,
			"OFFSET, SIZE and ADDRESS must be hexadecimal numbers of up to 64 bits");
	if (spec->start + spec->size < spec->start)
		return error_set(err, ERROR_BAD_INPUT,
				 "ADDRESS + SIZE is beyond the address space");
	return true;
}

static bool apply_line(struct bytes line, struct image_store *images, struct machine *machine,
		       struct error *err)
{
	struct mapping_spec spec;
	struct bytes path;

	if (!parse_line(line, &path, &spec, err))
		return false;

	AUTO_FREE char *name = strndup((const char *)path.data, path.size);

	if (name)
		spec.image = image_store_get(images, &(struct image_spec){ IMAGE_RAW_FILE, name });
	if (!spec.image)
		return error_no_memory(err);
	return machine_add_mapping(machine, &spec, err);
}

bool image_list_apply(struct bytes text, struct image_store *images, struct machine *machine,
		      struct error *err)
{
	struct lines lines = lines_over(text);
	struct bytes line;
	size_t count = 0;

	while (lines_next(&lines, &line)) {
		if (line.data[0] == '#')
			continue;
		if (!apply_line(line, images, machine, err))
			return error_wrap(err, "line %zu", lines.number);
		count++;
	}
	return count || error_set(err, ERROR_BAD_INPUT,
				  "names no code; expected lines of FILE OFFSET SIZE ADDRESS");
}
