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

/* Whether any of its code may have a source. */
bool image_has_lines(struct image *image);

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

/* One range of the code of a function of the source, where that stands alone or was inlined. */
struct source_copy {
	const char *linkage_name, *file; /* as in a frame */
	uint32_t line;			 /* where it is declared, or 0 */
	uint32_t number;		 /* the ranges of one copy share it; 0 is not inlined */
	uint32_t depth;			 /* how many copies it lies in */
	uint32_t call_line;
	const char *call_file;
	bool is_own_part;	    /* gcc split it off the copy that it lies in, and put it back */
	uint64_t entry, start, end; /* offsets; a range may be empty, and need not hold the entry */
};

/* A copy comes before those inlined into it, and its ranges hold theirs. */
struct source_copies {
	VECTOR_OF(struct source_copy);
};

/* Replaces `copies` with those of the function at `offset`, in all its parts. False if memory ran
 * out. */
bool image_source_copies(struct image *image, uint64_t offset, struct source_copies *copies);
