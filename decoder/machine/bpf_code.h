/* Pairs the KSYMBOL records of BPF programs with the code that the recording's features hold. */
#pragma once

#include "decoder/machine/binaries.h"

/* Gives each such change in a sorted journal its image. False if memory ran out. */
bool journal_attach_bpf_code(struct journal *journal, struct image_store *store,
			     const struct perf_features *features);

/* The image of the code that a KSYMBOL registers; `code` may be none. NULL if memory ran out. */
struct image *image_of_kernel_code(struct image_store *store, const struct change *change,
				   struct bytes code);
