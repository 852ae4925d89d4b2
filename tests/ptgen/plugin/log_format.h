/*
 * The execution log, which the qemu plugin writes and ptgen reads. It holds what one thread ran
 * of one program. The logs of the threads, processes and programs that it starts have its name
 * followed by ".1", ".2" and so on. Each part is padded to 8 bytes:
 *
 *	stream	a LEB128 block number per executed block; with `has_stack_slots`, a call or return
 *		is followed by the address that it touched, as a zigzag difference from the last
 *	maps	struct log_map[]
 *	blocks	struct log_block[]
 *	events	struct log_event[]
 *	lengths	a byte per instruction
 *	code	the bytes of the generated functions
 *	footer	struct log_footer
 */
#pragma once

#include <stdint.h>

#define LOG_MAGIC "PTGENLG3"

enum log_map_kind {
	LOG_MAPPED_FILE,
	LOG_FILE_OF_EXEC,
	LOG_ANONYMOUS_MEMORY,
	LOG_GENERATED_FUNCTION, /* its `path` is its name, and its `offset` is one into the code */
};

/* Maps are only ever added, so those of a process have the same numbers in all of its threads. */
struct log_map {
	uint64_t start, end, offset;
	uint32_t kind;
	uint32_t maps_when_removed; /* how many maps there were then; 0 if it never was */
	char path[480];
};

struct log_block {
	uint64_t offset;       /* of the first instruction, in the mapped file */
	uint64_t first_length; /* index into the lengths */
	uint32_t map, instructions;
};

/* What a system call did, or from LOG_KILLS on what else stopped the thread in its latest block. */
enum log_event_kind {
	LOG_MMAP,   /* argument: the map */
	LOG_THREAD, /* argument of these three: the number that ends the name of the new log */
	LOG_FORK,
	LOG_EXEC,
	LOG_WAIT,   /* argument: when the wait ended, on the host's clock */
	LOG_KILLS,  /* the block is the last, and takes other threads with it */
	LOG_KILLED, /* it is the last because of that; argument: when, on the host's clock */
	LOG_FAULT,  /* argument: how many bytes of the block ran before the instruction that faulted
		     */
	LOG_WILD_BRANCH, /* argument: where the thread went after the block, and found no code */
};

struct log_event {
	uint64_t blocks_executed; /* up to and including the system call */
	uint64_t kind, argument;
};

struct log_footer {
	uint64_t stream_bytes, maps, blocks, events, lengths, code_bytes;
	uint64_t inherited_maps; /* from the parent, by fork */
	uint64_t ended_at;	 /* on the host's clock */
	uint64_t has_stack_slots;
	char magic[8];
};
