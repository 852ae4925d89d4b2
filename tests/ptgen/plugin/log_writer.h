/*
 * Writes the log of one thread. No descriptor stays open, since the traced program shares them
 * with qemu, and a forked child can simply forget the writers of its parent.
 */
#pragma once

#include "tests/ptgen/plugin/code_table.h"

struct log_writer {
	const char *path; /* absolute */
	uint64_t blocks_executed, last_stack_slot, bytes_flushed;
	unsigned children;
	VECTOR(struct log_event) events;
	size_t buffered;
	uint8_t buffer[1 << 20];
};

uint64_t host_time(void);

struct log_writer *log_writer_create(const char *path);
/* Completes the log. */
void log_writer_destroy(struct log_writer *log, const struct code_table *code,
			bool has_stack_slots);

void log_block(struct log_writer *log, uint32_t block);
void log_stack_slot(struct log_writer *log, uint64_t address);
void log_event(struct log_writer *log, enum log_event_kind kind, uint64_t argument);
/* Notes a new thread, a fork or an exec, and returns the path of the log that it is to have. */
const char *log_child(struct log_writer *log, enum log_event_kind kind);
