/*
 * Asks decoder/image about places in binaries, for comparison with other tools.
 *
 * usage: symbolize QUESTION [SYMFS] < lines of "HEX-NUMBER PATH"
 */
#include <inttypes.h>
#include <stdio.h>

#include "decoder/image/dwarf/source.h"
#include "decoder/image/store.h"
#include "decoder/image/symbols/function.h"

static void print_function(const struct function *function, uint64_t offset)
{
	if (function && function->kind != FUNCTION_UNKNOWN)
		printf("%s+0x%" PRIx64 "\n", function_name(function), offset - function->entry);
	else
		puts("[unknown]");
}

static void answer_function(struct image *image, uint64_t address)
{
	uint64_t offset = 0;

	image_address_to_offset(image, address, &offset);
	print_function(image_function_at(image, offset), offset);
}

static void answer_perf(struct image *image, uint64_t offset)
{
	print_function(image_perf_symbol_at(image, offset), offset);
}

/* As `addr2line -fi` prints it, but for discriminators. */
static void answer_source(struct image *image, uint64_t address)
{
	struct source_location location = { 0 };
	uint64_t offset;

	if (image_address_to_offset(image, address, &offset))
		location = image_source_at(image, offset);
	for (size_t i = 0; i < location.count; i++) {
		const struct source_frame *frame = &location.frames[i];

		printf("%s\n%s:%" PRIu32 "\n", frame->linkage_name ? frame->linkage_name : "??",
		       frame->file ? frame->file : "??", frame->line);
	}
	if (!location.count)
		puts("??\n??:0");
}

static const struct question {
	const char *name;
	void (*answer)(struct image *image, uint64_t number);
} questions[] = {
	{ "function-at-address", answer_function },
	{ "perf-symbol-at-offset", answer_perf },
	{ "source-at-address", answer_source },
};

static int answer_all(const struct question *question, const struct image_search *search)
{
	struct error err;
	struct image_store *store = image_store_create(search, &err);
	char path[4096];
	uint64_t number;

	if (!store) {
		fprintf(stderr, "symbolize: %s\n", error_text(&err).text);
		return 1;
	}
	while (scanf("%" SCNx64 " %4095[^\n]", &number, path) == 2) {
		struct image_spec spec = { .kind = image_kind_of_path(path, false), .path = path };

		question->answer(image_store_get(store, &spec), number);
	}
	image_store_destroy(store);
	return 0;
}

int main(int argc, const char **argv)
{
	struct image_search search = { .symfs = argv + 2,
				       .symfs_count = argc > 2,
				       .buildid_dir = "" };

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(questions); i++)
		if (strcmp(argv[1], questions[i].name) == 0)
			return answer_all(&questions[i], &search);
	fputs("usage: symbolize QUESTION [SYMFS]\n", stderr);
	return 2;
}
