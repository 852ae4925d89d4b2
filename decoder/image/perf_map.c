/* perf-PID.map: the names that a JIT compiler gave its code, without the code or times. */
#include "base/lines.h"
#include "decoder/image/contents.h"

void load_perf_map(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	search_add_recorded(search, search->name, "");

	const char *path = search_open_plain(search, &contents->plain);
	struct lines lines = lines_over(contents->plain.bytes);
	struct bad_lines bad = { 0 };
	struct bytes line;

	while (!search->failed && lines_next(&lines, &line)) {
		struct bytes whole = line;
		uint64_t start, size;

		if (!word_to_hex(line_take_word(&line), &start) ||
		    !word_to_hex(line_take_word(&line), &size)) {
			bad_lines_note(&bad, &lines, whole);
			continue;
		}
		if (!line.size)
			continue;

		const char *name =
			arena_strndup(search->strings, (const char *)line.data, line.size);

		search->failed = !name || !vector_push(&contents->listed,
						       symbol_generated(start, size, name));
	}
	contents_note_bad_lines(contents, search, path, bad, "START SIZE NAME");
	mapped_file_deinit(&contents->plain);
	if (contents->listed.count)
		contents_found(contents, search, path);
	else if (path)
		search_refuse(search, path, "has no line of the form START SIZE NAME");
}
