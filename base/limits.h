/*
 * What an input may ask for. Each limit is far above real use, and ptdecode-damage(7) states what
 * happens past it.
 */
#pragma once

enum {
	MOST_EVENTS = 1 << 16,
	MOST_EVENT_IDS = 1 << 24,  /* one per event and CPU or thread */
	MOST_CPUS = 1 << 16,	   /* CPU numbers are below this */
	MOST_DATA_FILES = 1 << 13, /* in the directory form */
	/* Compressed bytes may grow to the allowance plus so many times their size. */
	MOST_COMPRESSION_RATIO = 4096,
	DECOMPRESSION_ALLOWANCE = 16 << 20,

	MOST_MACHINE_CHANGES = 1 << 24, /* forks, names, exits, mappings and patches together */
	MOST_RECORDED_NAMES = 1 << 20,	/* different ones, of tasks, files and kernel code */
	LONGEST_RECORDED_NAME = 8192,	/* Linux allows a path half of this */
	LONGEST_SHOWN_NAME = 16384,	/* of a function */

	MOST_FRAMES = 4096, /* of a stack that is followed through a trace */
	/* Blocks in a row that need no packet. More count as an endless loop. */
	MOST_DIRECT_BLOCKS = 1 << 20,
	/* An id leaves room for nine bits beside it in 32. A compiler runs 3% of this. */
	BLOCK_GRAPH_MAX_BLOCKS = 1 << 23,
};
