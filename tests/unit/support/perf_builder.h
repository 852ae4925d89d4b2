/*
 * Builds perf.data files in memory, in either byte order. Any failure fails the test.
 *
 *	AUTO_BUILDER(b);
 *
 *	perf_builder_sample(&b, (struct perf_origin){ .tid = 7, .time = 100 }, 0x401000);
 *	perf_builder_begin(&b, PERF_RECORD_COMM, 0);
 *	wire_u32(&b.records, 7);
 *	...
 *	perf_builder_end(&b, (struct perf_origin){ .tid = 7, .time = 101 });
 *	file = perf_builder_open(&b);
 */
#pragma once

#include "base/cleanup.h"
#include "perfdata/file.h"

/* Bytes in the making. */
struct wire {
	VECTOR_OF(uint8_t);
	bool big_endian;
};

void wire_bytes(struct wire *wire, const void *data, size_t size);
void wire_zeros(struct wire *wire, size_t size);
void wire_number(struct wire *wire, uint64_t value, size_t size);
#define wire_u16(wire, value) wire_number(wire, value, 2)
#define wire_u32(wire, value) wire_number(wire, value, 4)
#define wire_u64(wire, value) wire_number(wire, value, 8)
/* Any number of values, each `size` bytes wide. */
#define wire_list(wire, size, ...)                                  \
	wire_numbers(wire, size, (const uint64_t[]){ __VA_ARGS__ }, \
		     sizeof((const uint64_t[]){ __VA_ARGS__ }) / sizeof(uint64_t))
void wire_numbers(struct wire *wire, size_t size, const uint64_t *values, size_t count);
/* Overwrites a number that was added before. */
void wire_patch(struct wire *wire, size_t offset, uint64_t value, size_t size);
/* Terminated, and padded to a multiple of eight bytes. */
void wire_string(struct wire *wire, const char *string);
/* The same after its length, as features have it. */
void wire_counted_string(struct wire *wire, const char *string);

static inline struct bytes wire_view(const struct wire *wire)
{
	return (struct bytes){ wire->items, wire->count };
}

enum {
	PERF_BUILDER_FIELDS = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			      PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
	PERF_BUILDER_FIRST_ID = 100, /* event N has the one id 100 + N */
};

struct perf_builder {
	/* Only `mmap`, `freq`, `sample_id_all`, `precise_ip` and `flags` make the word of flags. */
	struct perf_attr attrs[4];
	size_t event_count;
	size_t attr_size;
	struct wire records;
	size_t record_start;
	struct wire features[PERF_FEATURE_BITS];
	struct wire output;
	struct perf_file *file;
};

struct perf_origin {
	int32_t pid, tid, cpu;
	uint64_t time;
	size_t event;
};

/* One cpu-clock event, whose records have PERF_BUILDER_FIELDS. */
struct perf_builder perf_builder_new(bool big_endian);
void perf_builder_deinit(struct perf_builder *b);
#define AUTO_BUILDER_IN(name, big_endian) \
	AUTO(perf_builder_deinit) struct perf_builder name = perf_builder_new(big_endian)
#define AUTO_BUILDER(name) AUTO_BUILDER_IN(name, false)

/* Another event like the first, for the caller to change. */
struct perf_attr *perf_builder_add_event(struct perf_builder *b);
/* The section of a feature, for the caller to fill. */
struct wire *perf_builder_feature(struct perf_builder *b, unsigned feature);

/* A record's body goes to b->records between these. */
void perf_builder_begin(struct perf_builder *b, uint32_t type, uint16_t misc);
/* Ends it with the sample_id that the origin's event asks for. */
void perf_builder_end(struct perf_builder *b, struct perf_origin origin);
/* Ends a sample, or one of the recorder's own records. */
void perf_builder_end_bare(struct perf_builder *b);

/* A sample of an event that has no fields but some of PERF_BUILDER_FIELDS and PERF_SAMPLE_ID. */
void perf_builder_sample(struct perf_builder *b, struct perf_origin origin, uint64_t ip);
void perf_builder_comm(struct perf_builder *b, struct perf_origin origin, const char *name);
void perf_builder_round(struct perf_builder *b);
void perf_builder_auxtrace(struct perf_builder *b, int32_t idx, int32_t cpu, uint64_t offset,
			   struct bytes data);
/*
 * Turns the records so far into one zstd stream, in records of `type` that hold `piece_size` of
 * their bytes each and are followed by FINISHED_ROUND.
 */
void perf_builder_compress(struct perf_builder *b, uint32_t type, size_t piece_size);

/* These fill b->output, and so end the life of any file that was opened over it. */
struct bytes perf_builder_file(struct perf_builder *b);
struct bytes perf_builder_pipe(struct perf_builder *b);

/* The file is the builder's, and lasts until the next is opened. */
struct perf_file *perf_builder_open_bytes(struct perf_builder *b, struct bytes bytes);

static inline struct perf_file *perf_builder_open(struct perf_builder *b)
{
	return perf_builder_open_bytes(b, perf_builder_file(b));
}
