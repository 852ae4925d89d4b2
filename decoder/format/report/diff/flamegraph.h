/* A comparison as a flame graph: the page of `export`, coloured by what grew and what shrank. */
#pragma once

#include "decoder/format/report/diff/comparison.h"

/* Fails unless both sides have stacks. */
bool diff_write_flamegraph(struct writer *out, const struct comparison *comparison,
			   struct error *err);
