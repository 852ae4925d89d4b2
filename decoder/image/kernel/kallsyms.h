/* A copy of /proc/kallsyms. A zeroed one is empty. */
#pragma once

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "decoder/image/find/search_path.h"
#include "decoder/image/symbols/symbol.h"

#define KALLSYMS_LINE "ADDRESS TYPE NAME"

/* Consecutive symbols of one owner. */
struct kallsyms_run {
	const char *module; /* "[name]", or "" for the kernel itself */
	size_t first, count;
};

struct kallsyms {
	struct text text;	/* holds the names */
	struct symbols symbols; /* by address, not offset, in the order of the file */
	VECTOR(struct kallsyms_run) runs;
	struct bad_lines bad_lines;
};

/* Fails, and leaves it empty, if the file has no symbols or hides their addresses. */
bool kallsyms_init(struct kallsyms *kallsyms, const struct search_path *search_path,
		   const char *path, struct error *err);
void kallsyms_deinit(struct kallsyms *kallsyms);

bool kallsyms_find(const struct kallsyms *kallsyms, const char *name, uint64_t *address);
/* Appends the symbols of `module`, or all for NULL, moved by `bias`. False if memory ran out. */
bool kallsyms_select(const struct kallsyms *kallsyms, const char *module, uint64_t bias,
		     struct symbols *out);
