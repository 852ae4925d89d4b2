/* The options that mean the same in every command that has them. */
#pragma once

#include "arch/x86/cpu.h"
#include "cmd/options/values.h"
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
};

extern const struct option_group binaries_group;

/* Fills a struct filter. */
extern const struct option_group filter_group;

struct format_options {
	bool json;
	uint64_t top; /* 0 if not given; UINT64_MAX for all rows */
	double percent_limit;
};

extern const struct option_group format_group;

struct work_options {
	unsigned jobs;	     /* at least 1 */
	uint64_t chunk_size; /* for tests; 0 if not given */
};

extern const struct option_group work_group;
