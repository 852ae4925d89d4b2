/*
 * The options that say which recording to open, where its binaries are and which part of it to look
 * at. The command line and the library read them by these same tables.
 */
#pragma once

#include "arch/x86/cpu.h"
#include "base/options/values.h"
#include "decoder/image/store.h"
#include "decoder/samples/filter.h"

struct input_options {
	struct string_list files; /* at least one unless there is a raw_pt; "-" is standard input */
	const char *raw_pt, *images;
	struct x86_cpu cpu_model; /* zeroed if not given */
};

/* Both fill a struct input_options; the first takes only one file. */
extern const struct option_group input_group, batch_input_group;

/* The name of the first input, be it a recording or a bare trace. */
static inline const char *input_path(const struct input_options *input)
{
	return input->raw_pt ? input->raw_pt : input->files.items[0];
}

struct binary_options {
	struct string_list symfs, binaries;
	struct image_search search; /* all of the options, the two lists included */
	/*
	 * Those of --debuginfod=URLS. libdebuginfod takes them from the environment alone, which is
	 * the program's to change: search_group refuses them if they are still here.
	 */
	const char *servers;
};

extern const struct option_group search_group;
/* Its parts, for a group with another `finish`. */
extern const struct option_row binaries_rows[];
void binary_options_deinit(void *values);

/* Fills a struct filter. */
extern const struct option_group filter_group;

struct work_options {
	unsigned jobs;	     /* at least 1 */
	uint64_t chunk_size; /* for tests; 0 if not given */
};

extern const struct option_group work_group;

struct session_options;

/* All but the store and the pool, from groups that have been finished. */
bool session_options_init(struct session_options *options, const struct input_options *input,
			  const struct binary_options *binaries, const struct work_options *work,
			  struct error *err);
