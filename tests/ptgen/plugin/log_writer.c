#include "tests/ptgen/plugin/log_writer.h"

#include <stdio.h>
#include <time.h>

#include "tests/ptgen/support/fatal.h"

enum { LONGEST_NUMBER = 10 };

uint64_t host_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static void append(struct log_writer *log, const void *bytes, size_t size)
{
	FILE *file = fopen(log->path, log->bytes_flushed ? "ab" : "wb");

	if (!file || (size && fwrite(bytes, size, 1, file) != 1) || fclose(file))
		fatal("cannot write %s", log->path);
	log->bytes_flushed += size;
}

static void append_padded(struct log_writer *log, const void *bytes, size_t size)
{
	append(log, bytes, size);
	append(log, &(uint64_t){ 0 }, -log->bytes_flushed % 8);
}

struct log_writer *log_writer_create(const char *path)
{
	struct log_writer *log = NEW(struct log_writer);

	log->path = path;
	return log;
}

void log_writer_destroy(struct log_writer *log, const struct code_table *code, bool has_stack_slots)
{
	const struct log_footer footer = {
		.stream_bytes = log->bytes_flushed + log->buffered,
		.maps = code->maps.count,
		.blocks = code->blocks.count,
		.events = log->events.count,
		.lengths = code->lengths.count,
		.code_bytes = code->generated_code.count,
		.inherited_maps = code->inherited_maps,
		.ended_at = host_time(),
		.has_stack_slots = has_stack_slots,
		.magic = LOG_MAGIC,
	};

	append_padded(log, log->buffer, log->buffered);
	append_padded(log, code->maps.items, footer.maps * sizeof(struct log_map));
	append_padded(log, code->blocks.items, footer.blocks * sizeof(struct log_block));
	append_padded(log, log->events.items, footer.events * sizeof(struct log_event));
	append_padded(log, code->lengths.items, footer.lengths);
	append_padded(log, code->generated_code.items, footer.code_bytes);
	append_padded(log, &footer, sizeof(footer));
	vector_deinit(&log->events);
	free(log);
}

static void put_number(struct log_writer *log, uint64_t number)
{
	if (log->buffered + LONGEST_NUMBER > sizeof(log->buffer)) {
		append(log, log->buffer, log->buffered);
		log->buffered = 0;
	}
	for (; number >= 0x80; number >>= 7)
		log->buffer[log->buffered++] = number | 0x80;
	log->buffer[log->buffered++] = number;
}

void log_block(struct log_writer *log, uint32_t block)
{
	log->blocks_executed++;
	put_number(log, block);
}

void log_stack_slot(struct log_writer *log, uint64_t address)
{
	uint64_t step = address - log->last_stack_slot;

	put_number(log, step << 1 ^ -(step >> 63));
	log->last_stack_slot = address;
}

void log_event(struct log_writer *log, enum log_event_kind kind, uint64_t argument)
{
	ALLOCATED(vector_push(&log->events,
			      (struct log_event){ log->blocks_executed, kind, argument }));
}

const char *log_child(struct log_writer *log, enum log_event_kind kind)
{
	log_event(log, kind, ++log->children);
	return format_string("%s.%u", log->path, log->children);
}
