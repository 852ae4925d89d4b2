#include "tests/unit/support/perf_builder.h"

#include <fcntl.h>
#include <zstd.h>

#include "base/text.h"
#include "tests/unit/support/test.h"

void wire_zeros(struct wire *wire, size_t size)
{
	size_t wanted = wire->count + size;

	assert_true(vector_extend_to(wire, wanted));
}

void wire_bytes(struct wire *wire, const void *data, size_t size)
{
	wire_zeros(wire, size);
	if (size)
		memcpy(wire->items + wire->count - size, data, size);
}

void wire_patch(struct wire *wire, size_t offset, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		wire->items[offset + (wire->big_endian ? size - 1 - i : i)] = value >> 8 * i;
}

void wire_number(struct wire *wire, uint64_t value, size_t size)
{
	wire_zeros(wire, size);
	wire_patch(wire, wire->count - size, value, size);
}

void wire_numbers(struct wire *wire, size_t size, const uint64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		wire_number(wire, values[i], size);
}

void wire_string(struct wire *wire, const char *string)
{
	wire_bytes(wire, string, strlen(string));
	wire_zeros(wire, 8 - strlen(string) % 8);
}

void wire_counted_string(struct wire *wire, const char *string)
{
	wire_u32(wire, strlen(string) / 8 * 8 + 8);
	wire_string(wire, string);
}

struct perf_builder perf_builder_new(bool big_endian)
{
	return (struct perf_builder){
		.attrs[0] = { .type = PERF_TYPE_SOFTWARE,
			      .sample_type = PERF_BUILDER_FIELDS,
			      .sample_id_all = true },
		.event_count = 1,
		.attr_size = 128,
		.records.big_endian = big_endian,
		.output.big_endian = big_endian,
	};
}

void perf_builder_deinit(struct perf_builder *b)
{
	perf_file_destroy(b->file);
	vector_deinit(&b->records);
	vector_deinit(&b->output);
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++)
		vector_deinit(&b->features[i]);
}

struct perf_attr *perf_builder_add_event(struct perf_builder *b)
{
	assert_true(b->event_count < ARRAY_SIZE(b->attrs));
	b->attrs[b->event_count] = b->attrs[0];
	return &b->attrs[b->event_count++];
}

struct wire *perf_builder_feature(struct perf_builder *b, unsigned feature)
{
	b->features[feature].big_endian = b->records.big_endian;
	return &b->features[feature];
}

static void add_header(struct wire *wire, uint32_t type, uint16_t misc, size_t body_size)
{
	wire_u32(wire, type);
	wire_list(wire, 2, misc, PERF_RECORD_HEADER_SIZE + body_size);
}

void perf_builder_begin(struct perf_builder *b, uint32_t type, uint16_t misc)
{
	b->record_start = b->records.count;
	add_header(&b->records, type, misc, 0);
}

void perf_builder_end_bare(struct perf_builder *b)
{
	size_t size = b->records.count - b->record_start;

	assert_true(size <= UINT16_MAX);
	wire_patch(&b->records, b->record_start + 6, size, 2);
}

static void add_origin(struct perf_builder *b, struct perf_origin origin)
{
	uint64_t fields = b->attrs[origin.event].sample_type;

	if (fields & PERF_SAMPLE_TID)
		wire_list(&b->records, 4, origin.pid, origin.tid);
	if (fields & PERF_SAMPLE_TIME)
		wire_u64(&b->records, origin.time);
	if (fields & PERF_SAMPLE_ID)
		wire_u64(&b->records, PERF_BUILDER_FIRST_ID + origin.event);
	if (fields & PERF_SAMPLE_CPU)
		wire_list(&b->records, 4, origin.cpu, 0);
}

static void add_identifier(struct perf_builder *b, size_t event)
{
	if (b->attrs[event].sample_type & PERF_SAMPLE_IDENTIFIER)
		wire_u64(&b->records, PERF_BUILDER_FIRST_ID + event);
}

void perf_builder_end(struct perf_builder *b, struct perf_origin origin)
{
	if (b->attrs[origin.event].sample_id_all) {
		add_origin(b, origin);
		add_identifier(b, origin.event);
	}
	perf_builder_end_bare(b);
}

void perf_builder_sample(struct perf_builder *b, struct perf_origin origin, uint64_t ip)
{
	perf_builder_begin(b, PERF_RECORD_SAMPLE, PERF_CPUMODE_USER);
	add_identifier(b, origin.event);
	if (b->attrs[origin.event].sample_type & PERF_SAMPLE_IP)
		wire_u64(&b->records, ip);
	add_origin(b, origin);
	perf_builder_end_bare(b);
}

void perf_builder_comm(struct perf_builder *b, struct perf_origin origin, const char *name)
{
	perf_builder_begin(b, PERF_RECORD_COMM, 0);
	wire_list(&b->records, 4, origin.pid, origin.tid);
	wire_string(&b->records, name);
	perf_builder_end(b, origin);
}

void perf_builder_round(struct perf_builder *b)
{
	add_header(&b->records, PERF_RECORD_FINISHED_ROUND, 0, 0);
}

void perf_builder_auxtrace(struct perf_builder *b, int32_t idx, int32_t cpu, uint64_t offset,
			   struct bytes data)
{
	perf_builder_begin(b, PERF_RECORD_AUXTRACE, 0);
	wire_list(&b->records, 8, data.size, offset, 0);
	wire_list(&b->records, 4, idx, -1, cpu, 0);
	perf_builder_end_bare(b);
	wire_bytes(&b->records, data.data, data.size);
}

void perf_builder_compress(struct perf_builder *b, uint32_t type, size_t piece_size)
{
	struct wire plain = b->records;
	ZSTD_CStream *zstd = ZSTD_createCStream();
	uint8_t packed[60000];

	b->records = (struct wire){ .big_endian = plain.big_endian };
	for (size_t at = 0; at < plain.count; at += piece_size) {
		ZSTD_inBuffer input = { plain.items + at, MIN(piece_size, plain.count - at), 0 };
		ZSTD_outBuffer output = { packed, sizeof(packed), 0 };

		assert_int_equal(ZSTD_compressStream2(zstd, &output, &input, ZSTD_e_flush), 0);
		perf_builder_begin(b, type, 0);
		if (type == PERF_RECORD_COMPRESSED2)
			wire_u64(&b->records, output.pos);
		wire_bytes(&b->records, packed, output.pos);
		if (type == PERF_RECORD_COMPRESSED2)
			wire_zeros(&b->records, -output.pos % 8);
		perf_builder_end_bare(b);
		perf_builder_round(b);
	}
	ZSTD_freeCStream(zstd);
	vector_deinit(&plain);
}

static uint64_t flag_word(const struct perf_attr *attr, bool big_endian)
{
	uint64_t flags =
		attr->flags | attr->mmap << 8 | attr->freq << 10 | attr->sample_id_all << 18;
	uint64_t word = (uint64_t)attr->precise_ip << (big_endian ? 47 : 15);

	for (unsigned bit = 0; bit < 64; bit++) {
		if (flags & BIT(bit))
			word |= BIT(big_endian ? 63 - bit : bit);
	}
	return word;
}

static void add_attr(struct perf_builder *b, const struct perf_attr *attr)
{
	struct wire *out = &b->output;
	size_t end = out->count + b->attr_size;

	wire_list(out, 4, attr->type, b->attr_size);
	wire_list(out, 8, attr->config, attr->sample_period, attr->sample_type, attr->read_format,
		  flag_word(attr, out->big_endian));
	wire_list(out, 4, attr->wakeup_events, attr->bp_type);
	wire_list(out, 8, attr->config1, attr->config2, attr->branch_sample_type,
		  attr->sample_regs_user);
	wire_list(out, 4, attr->sample_stack_user, attr->clockid);
	wire_u64(out, attr->sample_regs_intr);
	wire_u32(out, attr->aux_watermark);
	wire_list(out, 2, attr->sample_max_stack, 0);
	wire_list(out, 4, attr->aux_sample_size, attr->aux_action);
	wire_list(out, 8, attr->sig_data, attr->config3, attr->config4);
	while (out->count < end)
		wire_u64(out, UINT64_MAX); /* members yet to be invented */
	out->count = end;
}

static struct wire *start_output(struct perf_builder *b, size_t header_size)
{
	b->output.count = 0;
	wire_list(&b->output, 8, 0x32454c4946524550, header_size);
	return &b->output;
}

static void add_features(struct perf_builder *b, size_t bitmap_offset)
{
	struct wire *out = &b->output;
	size_t entry = out->count;
	uint64_t bitmap[PERF_FEATURE_BITS / 64] = { 0 };

	for (size_t i = 0; i < PERF_FEATURE_BITS; i++)
		wire_zeros(out, b->features[i].count ? 16 : 0);
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++) {
		if (!b->features[i].count)
			continue;
		bitmap[i / 64] |= BIT(i % 64);
		wire_patch(out, bitmap_offset + i / 64 * 8, bitmap[i / 64], 8);
		wire_patch(out, entry, out->count, 8);
		wire_patch(out, entry + 8, b->features[i].count, 8);
		wire_bytes(out, b->features[i].items, b->features[i].count);
		entry += 16;
	}
}

struct bytes perf_builder_file(struct perf_builder *b)
{
	size_t ids = 104, attrs = ids + 8 * b->event_count;
	size_t stride = b->attr_size + 16, attrs_size = stride * b->event_count;
	struct wire *out = start_output(b, ids);

	wire_list(out, 8, stride, attrs, attrs_size, attrs + attrs_size, b->records.count, 0, 0);
	wire_zeros(out, PERF_FEATURE_BITS / 8);
	for (size_t i = 0; i < b->event_count; i++)
		wire_u64(out, PERF_BUILDER_FIRST_ID + i);
	for (size_t i = 0; i < b->event_count; i++) {
		add_attr(b, &b->attrs[i]);
		wire_list(out, 8, ids + 8 * i, 8);
	}
	wire_bytes(out, b->records.items, b->records.count);
	add_features(b, 72);
	return wire_view(out);
}

struct bytes perf_builder_pipe(struct perf_builder *b)
{
	struct wire *out = start_output(b, 16);

	for (size_t i = 0; i < b->event_count; i++) {
		add_header(out, PERF_RECORD_ATTR, 0, b->attr_size + 8);
		add_attr(b, &b->attrs[i]);
		wire_u64(out, PERF_BUILDER_FIRST_ID + i);
	}
	for (size_t i = 0; i < PERF_FEATURE_BITS; i++) {
		if (!b->features[i].count)
			continue;
		add_header(out, PERF_RECORD_FEATURE, 0, 8 + b->features[i].count);
		wire_u64(out, i);
		wire_bytes(out, b->features[i].items, b->features[i].count);
	}
	add_header(out, PERF_RECORD_FEATURE, 0, 8);
	wire_u64(out, 32); /* the end of the features, as perf 6.1 marks it */
	wire_bytes(out, b->records.items, b->records.count);
	return wire_view(out);
}

/* The fuzzers start from what the tests build. */
static void keep_as_seed(struct bytes bytes)
{
	static unsigned count;
	const char *folder = getenv("KEEP_RECORDINGS");
	AUTO(text_deinit) struct text path = { 0 };

	if (!folder)
		return;
	text_printf(&path, "%s/%u", folder, count++);

	AUTO_CLOSE int fd = creat(text_string(&path), 0600);

	assert_int_equal(write(fd, bytes.data, bytes.size), bytes.size);
}

struct perf_file *perf_builder_open_bytes(struct perf_builder *b, struct bytes bytes)
{
	struct error err;

	keep_as_seed(bytes);
	perf_file_destroy(b->file);
	b->file = perf_file_open_memory(bytes, "built.data", &err);
	if (!b->file)
		fail_msg("%s", err.message);
	return b->file;
}
