/* A block of instructions that qemu translated, and the interrupt handlers that may begin one. */
#pragma once

#include "tests/ptgen/code/branch.h"
#include "tests/ptgen/plugin/qemu.h"

enum system_kind { ORDINARY, FAR_TRANSFER, SOFTWARE_INTERRUPT, MOVE_TO_CR3, HALT };

struct instruction {
	uint8_t length;
	uint8_t branch; /* enum branch_kind */
	uint8_t system; /* enum system_kind */
	bool calls_next;
};

struct block {
	uint64_t start;
	unsigned count;
	int vector; /* of which this is the handler, or -1 */
	bool is_request;
	struct instruction instructions[];
};

struct handlers {
	uint64_t of_vector[256];
};

/* From the guest's IDT. */
void handlers_read(struct handlers *handlers);
/* The vector whose handler begins at `address`, or -1. */
int handlers_find(const struct handlers *handlers, uint64_t address);

/* Whether it begins with the instruction by which the driver calls the plugin. */
bool block_is_request(const struct qemu_block *code);
/* qemu does not tell when it drops a translation, so the block is never freed. */
struct block *block_create(const struct qemu_block *code, const struct handlers *handlers);
