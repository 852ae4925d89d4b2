/* ptgen's command line. */
#pragma once

#include "tests/ptgen/machine/cpu.h"

struct options {
	const char *out, *vmlinux, *root;
	uint64_t seed, repeats;
	bool logs_are_threads, raw, times;
	struct record_mode mode; /* without the number of buffers */
	struct disturbances disturbances;
	char **logs; /* ends with NULL */
};

/* Ends the program if the arguments are wrong. */
struct options options_parse(char **arguments);
