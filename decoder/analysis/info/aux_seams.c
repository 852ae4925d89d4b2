#include "decoder/analysis/info/aux_seams.h"

#include "base/cleanup.h"
#include "decoder/analysis/info/trace_setup.h"
#include "decoder/queue/overlap.h"
#include "perfdata/reader.h"

DEFINE_U64_MAP(latest_by_queue, struct perf_auxtrace);

/* A listing shows every byte, so what is not zero is no padding here. */
static bool continues(const struct perf_auxtrace *earlier, const struct perf_auxtrace *later)
{
	size_t size = earlier->data.size;

	if (!aux_buffer_is_continued(earlier->offset, &size, later->offset) || !size)
		return false;
	for (; size < earlier->data.size; size++)
		if (earlier->data.data[size])
			return false;
	return true;
}

static bool add(struct aux_seams *seams, struct latest_by_queue *queues,
		const struct perf_auxtrace *auxtrace)
{
	struct perf_auxtrace *latest = latest_by_queue_insert(queues, (uint32_t)auxtrace->idx);

	if (!latest)
		return false;
	if (continues(latest, auxtrace)) {
		size_t *size = aux_seam_map_insert(&seams->sizes, (uintptr_t)latest->data.data);

		if (!size)
			return false;
		*size = (size_t)(auxtrace->offset - latest->offset);
	}
	*latest = *auxtrace;
	return true;
}

bool aux_seams_init(struct aux_seams *seams, const struct perf_file *file, struct error *err)
{
	AUTO(latest_by_queue_deinit) struct latest_by_queue queues = { 0 };
	const struct perf_record *record;
	struct perf_auxtrace auxtrace;

	*seams = (struct aux_seams){ 0 };
	/* The offsets of snapshots are made up, and say nothing about what adjoins. */
	if (trace_setup_of(file).settings.snapshots)
		return true;

	struct perf_reader *reader = perf_reader_create(file, PERF_FILE_ORDER, err);
	bool ok = reader;

	while (ok && (record = perf_reader_next(reader)))
		if (record->type == PERF_RECORD_AUXTRACE &&
		    perf_auxtrace_parse(record, &auxtrace) && auxtrace.data.size)
			ok = add(seams, &queues, &auxtrace) || error_no_memory(err);
	ok = ok && perf_reader_check(reader, err);
	perf_reader_destroy(reader);
	if (!ok)
		aux_seams_deinit(seams);
	return ok;
}

void aux_seams_deinit(struct aux_seams *seams)
{
	aux_seam_map_deinit(&seams->sizes);
}

struct stream_part aux_seams_part(const struct aux_seams *seams,
				  const struct perf_auxtrace *auxtrace)
{
	const size_t *size = aux_seam_map_find(&seams->sizes, (uintptr_t)auxtrace->data.data);

	return (struct stream_part){
		.bytes = { auxtrace->data.data, size ? *size : auxtrace->data.size },
		.offset = auxtrace->offset,
		.is_continued = size != NULL,
	};
}
