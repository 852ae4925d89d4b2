/* The files whose code runs. They are this machine's own, and are trusted to be sound. */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

enum { PAGE_BYTES = 4096 };

struct binary {
	const char *name;	/* as perf.data has it */
	const char *symfs_path; /* below the folder of the case; NULL for anonymous memory */
	struct bytes bytes, build_id;
	unsigned index;
	bool is_elf, is_kernel, has_fixed_address, has_interpreter;
	uint64_t text_offset, text_size, text_address; /* the executable segment, in whole pages */
	uint64_t added_offset, added_size; /* a second one, as BOLT adds; at a fixed address only */
	uint64_t span;			   /* of all segments, from address 0 */
};

struct binaries {
	VECTOR_OF(struct binary *);
	const char *root; /* if set, a file below this folder is named as if the folder were "/" */
};

/* An empty one. */
struct binary *binaries_add(struct binaries *binaries, const char *name);
/* Reads an ELF file the first time that it is asked for. */
struct binary *binaries_open(struct binaries *binaries, const char *path);

/* Empty if there is no such section. */
struct bytes binary_section(const struct binary *binary, const char *name);
/* These take and give addresses as linked. They return 0 or NULL if there is no such symbol. */
uint64_t binary_symbol_address(const struct binary *binary, const char *name);
const char *binary_function_at(const struct binary *binary, uint64_t address);

/* A part of a binary in some address space. */
struct mapping {
	const struct binary *binary;
	uint64_t start, offset, size;
};

static inline struct mapping mapping_of_text(const struct binary *binary, uint64_t bias)
{
	return (struct mapping){ binary, binary->text_address + bias, binary->text_offset,
				 binary->text_size };
}

/* What has to be added to an address as linked. */
static inline uint64_t mapping_bias(const struct mapping *mapping)
{
	const struct binary *binary = mapping->binary;

	return binary->added_size ? 0 : mapping->start - binary->text_address;
}
