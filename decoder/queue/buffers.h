/* Gathers the AUX buffers of a recording as its records go by, and assembles them into queues. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "decoder/queue/queue.h"
#include "decoder/queue/settings.h"
#include "perfdata/record.h"

struct aux_buffer {
	struct bytes bytes;
	uint64_t offset, reference;
	uint64_t file_order;
	bool is_cut; /* the file ends inside it */
	int32_t pid, tid;
	uint64_t when;
};

struct aux_buffer_list {
	VECTOR_OF(struct aux_buffer);
	int32_t cpu, tid;
};

/* The kernel's note that the buffer was full at `offset`. */
struct aux_truncation {
	int32_t index, cpu, tid; /* whichever are known tell the queue */
	uint64_t offset;
};

DEFINE_U64_MAP(aux_buffer_map, struct aux_buffer_list);
DEFINE_U64_MAP(aux_end_map, uint64_t);

/* A zeroed one is empty and ready for use. It must outlive the queues, as must the file. */
struct aux_buffers {
	struct aux_buffer_map by_index;
	VECTOR(struct aux_truncation) truncations;
	struct aux_end_map announced; /* by CPU or thread: how far the kernel says that it wrote */
	uint64_t partial_count;	      /* buffers that the kernel says have gaps at unknown places */
	struct arena copies;	      /* of trace that came out of compressed records */
};

void aux_buffers_deinit(struct aux_buffers *buffers);

/* Takes any record of the file. False if memory ran out. */
bool aux_buffers_add(struct aux_buffers *buffers, const struct perf_file *file,
		     const struct trace_settings *settings, const struct perf_record *record);

/* The bytes that the kernel announced beyond the last buffer of each CPU or thread. Call it once.
 */
uint64_t aux_buffers_count_missing(struct aux_buffers *buffers,
				   const struct trace_settings *settings);

struct trace_queues {
	VECTOR_OF(struct trace_queue);
};

/* Appends a queue for each buffer that has trace, by index. False if memory ran out. */
bool aux_buffers_assemble(struct aux_buffers *buffers, const struct trace_settings *settings,
			  struct trace_queues *queues);
