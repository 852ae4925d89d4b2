/*
 * Source lines and inlined calls, from the DWARF in an image or in its separate debug file. A
 * jitdump, or a Go program without DWARF, gives lines alone. Any thread may call this, and the
 * strings and frames live as long as the store.
 */
#pragma once

#include "base/vector.h"
#include "decoder/image/image.h"

struct source_frame {
	const char *function;	  /* demangled; NULL if DWARF names none */
	const char *linkage_name; /* or else its plain name; NULL likewise */
	const char *file;	  /* with the compilation's folder in front; NULL if unknown */
	uint32_t line, column, discriminator; /* 0 if unknown */
	uint32_t function_line;		      /* where the function is declared */
};

/* The innermost inlined function first, then each caller at its call, the real function last. */
struct source_location {
	const struct source_frame *frames;
	size_t count; /* 0 if nothing is known */
};

/* Each offset that has a source is worked out once. */
struct source_location image_source_at(struct image *image, uint64_t offset);

/* The code from offset `start` up to `end` belongs to one line. */
struct source_row {
	uint64_t start, end;
	const char *file;
	uint32_t line;
	bool is_statement;
};

struct source_rows {
	VECTOR_OF(struct source_row);
};

/*
 * The whole line table, sorted by offset, without the code that the linker discarded. A row is
 * empty if the next line begins at the same instruction.
 */
const struct source_row *image_source_rows(struct image *image, size_t *count);
