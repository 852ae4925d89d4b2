#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/code/annotation.h"

struct source_options {
	const char *folder; /* or NULL */
	bool hidden;
};

void annotate_print_text(struct output *out, struct annotation *annotation,
			 const struct subjects *subjects, const struct source_options *source);
