#include "decoder/format/report/shard.h"

#include "base/options/values.h"
#include "base/version.h"

enum {
	MOST_SHARDS = 1000000,
	/* A shard of a large file should not have to read all of it. */
	DIGESTED_BLOCKS = 512,
	DIGESTED_BLOCK_SIZE = 64 << 10,
};

/* All of a small file, and of a large one both ends and evenly spaced blocks. */
static uint64_t digest_bytes(uint64_t digest, struct bytes bytes)
{
	if (bytes.size <= (size_t)DIGESTED_BLOCKS * DIGESTED_BLOCK_SIZE)
		return hash_combine(digest, hash_bytes(bytes.data, bytes.size));
	digest = hash_combine(digest, bytes.size);
	for (uint64_t i = 0; i < DIGESTED_BLOCKS; i++) {
		uint64_t at = (bytes.size - DIGESTED_BLOCK_SIZE) * i / (DIGESTED_BLOCKS - 1);

		digest = hash_combine(digest, hash_bytes(bytes.data + at, DIGESTED_BLOCK_SIZE));
	}
	return digest;
}

static uint64_t digest_recording(const struct query *query)
{
	const struct perf_file *file = session_file(query->session);
	uint64_t digest = 0;

	if (file) {
		vector_for_each(part, &file->parts)
			digest = digest_bytes(digest, part->bytes);
		return digest;
	}
	vector_for_each(queue, &session_trace(query->session)->queues)
		vector_for_each(buffer, &queue->buffers)
			digest = digest_bytes(digest, buffer->bytes);
	return digest;
}

/* What decides the result, besides the keys and the filters, which a report spells out. */
static uint64_t digest_options(const struct session_options *options)
{
	const uint64_t words[] = {
		hash_string(PTDECODE_VERSION), options->chunk_size, options->assumes_kernel,
		options->cpu.family,	       options->cpu.model,  options->cpu.stepping,
	};

	return hash_bytes(words, sizeof(words));
}

/* For `merge` to see that the shards that needed a binary all found the same one, or none. */
static void print_binaries(struct json *json, const struct quality *quality)
{
	struct binary_list list = { 0 };

	json->text->failed |= !quality_list_binaries(quality, &list);
	json_begin_array(json, "binaries");
	vector_for_each(use, &list) {
		const struct image_origin *origin = image_origin(use->image);
		const uint64_t found[] = { hash_string(origin->build_id), origin->has_code,
					   origin->file != NULL, origin->symbol_file != NULL };

		json_begin_object(json, NULL);
		json_string(json, "dso", image_name(use->image));
		json_hex(json, "sought", image_digest(use->image));
		json_hex(json, "found", hash_bytes(found, sizeof(found)));
		json_end_object(json);
	}
	json_end_array(json);
	vector_deinit(&list);
}

void report_print_shard(struct json *json, const struct profile *profile)
{
	const struct query *query = profile->quality.query;
	const struct session_options *options = session_options(query->session);

	if (!query->shard.count)
		return;
	json_begin_object(json, "shard");
	json_unsigned(json, "number", query->shard.number);
	json_unsigned(json, "count", query->shard.count);
	json_hex(json, "recording", digest_recording(query));
	json_hex(json, "options", digest_options(options));
	json_hex(json, "seals", profile->quality.trace.state_hashes);
	print_binaries(json, &profile->quality);
	json_end_object(json);
}

static bool read_part(const char **text, char terminator, uint32_t *part)
{
	size_t digits = strspn(*text, "0123456789");
	uint64_t number = strtoull(*text, NULL, 10);

	if ((*text)[digits] != terminator || !digits || number > MOST_SHARDS)
		return false;
	*text += digits + 1;
	*part = (uint32_t)number;
	return true;
}

static bool set_shard(void *field, const char *value, struct error *err)
{
	struct shard *shard = field;
	const char *rest = value;

	return (read_part(&rest, '/', &shard->number) && read_part(&rest, '\0', &shard->count) &&
		shard->number && shard->number <= shard->count) ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is not K/N with K from 1 to N, such as 1/4",
			 value);
}

static const struct option_row shard_rows[] = {
	{ "shard", 0, "K/N", set_shard, 0, "decode part K of N, as JSON for 'merge'" },
	{ "shard-from-start", 0, NULL, option_set_true, offsetof(struct shard, runs_up_from_start),
	  "warm up from the trace's start, if 'merge' asks" },
	{ 0 },
};

static bool finish_shard(void *values, struct error *err)
{
	const struct shard *shard = values;

	return shard->count || !shard->runs_up_from_start ||
	       error_set(err, ERROR_ARGUMENT, "--shard-from-start needs --shard");
}

const struct option_group shard_group = { "Shards", shard_rows, .finish = finish_shard };
