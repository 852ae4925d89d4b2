/* A sampled load or store, with everything looked up that the analyses of memory group by. */
#pragma once

#include "decoder/analysis/profile/instruction.h"
#include "decoder/machine/machine.h"
#include "perfdata/data_source.h"

enum { CACHE_LINE_BYTES = 64 };

/* What lay at a data address. Each part is NULL if it is not known. */
struct data_place {
	struct image *image;
	const struct function *variable;
	const char *region; /* the name of its mapping, such as "[heap]" */
	uint64_t offset;    /* in the variable */
};

struct access {
	const struct sample *sample;
	const struct sample_memory *memory;
	const char *op; /* from data_op_name() */
	bool is_store;
	bool is_locked; /* an atomic operation, which writes even if it is sampled as a load */
	struct data_outcome outcome;
	/* The number of the process whose address it is, or -1: all processes share the kernel's.
	 */
	int64_t process;
};

/* False if the sample is of no load or store. `access` borrows from it. */
bool access_of_sample(const struct machine *machine, const struct sample *sample,
		      struct access *access);

/* All NULL if the access has no address. */
struct data_place access_data_place(const struct machine *machine, const struct access *access);

/* The variable, else the region, else "[unknown]". */
const char *data_place_name(const struct data_place *place);

static inline uint64_t cache_line_of(uint64_t address)
{
	return address & ~(uint64_t)(CACHE_LINE_BYTES - 1);
}
