#include "perfdata/reader.h"

#include "perfdata/footprint.h"
#include "perfdata/frame.h"
#include "perfdata/sorter.h"
#include "perfdata/unpacker.h"

struct perf_reader {
	const struct perf_file *file;
	enum perf_order order;
	struct perf_record record;
	struct perf_read_summary summary;
	bool at_end, failed;
	struct error error;

	struct perf_frames frames;
	uint64_t size_of_parts_behind;
	uint64_t latest_in_part;

	struct perf_unpacker unpacker;
	enum { PLAIN, UNPACKING, STREAM_BROKEN } compression;
	uint64_t container_offset;

	struct perf_sample_sums *sums; /* or NULL */
	enum perf_summing summing;

	struct perf_time_range range; /* its table may be NULL */
	size_t wanted_until;	      /* the offset at which to look at that again */

	struct perf_sorter sorter;
	uint64_t latest_delivered;

	struct perf_footprint footprints[]; /* one for each part */
};

struct perf_reader *perf_reader_create(const struct perf_file *file, enum perf_order order,
				       struct error *err)
{
	struct perf_reader *reader =
		calloc(1, sizeof(*reader) + file->parts.count * sizeof(reader->footprints[0]));

	if (!reader) {
		(void)error_no_memory(err);
		return NULL;
	}
	reader->file = file;
	reader->order = order;
	reader->summary.damage = file->damage;
	reader->frames = perf_frames_of(file, 0);
	return reader;
}

void perf_reader_destroy(struct perf_reader *reader)
{
	if (!reader)
		return;
	perf_unpacker_deinit(&reader->unpacker);
	perf_sorter_deinit(&reader->sorter);
	free(reader);
}

void perf_reader_use_sums(struct perf_reader *reader, struct perf_sample_sums *sums,
			  enum perf_summing summing)
{
	reader->sums = sums->layouts.count ? sums : NULL;
	reader->summing = summing;
}

void perf_reader_keep_to(struct perf_reader *reader, struct perf_time_range range)
{
	reader->range = range;
}

static bool is_compressed(const struct perf_record *record)
{
	return record->type == PERF_RECORD_COMPRESSED || record->type == PERF_RECORD_COMPRESSED2;
}

/* perf applies a record at once if its time is 0 or all ones. */
static bool has_time(const struct perf_record *record)
{
	return record->id.time != 0 && record->id.time != UINT64_MAX;
}

static void break_stream(struct perf_reader *reader)
{
	reader->compression = STREAM_BROKEN;
	perf_damage_note(&reader->summary.damage, PERF_BAD_COMPRESSION, reader->frames.part->name,
			 reader->container_offset,
			 "a compressed record cannot be unpacked, nor can those after it");
}

static void start_unpacking(struct perf_reader *reader)
{
	if (reader->compression == STREAM_BROKEN)
		return;
	reader->compression = UNPACKING;
	reader->container_offset = reader->record.offset;
	if (!perf_unpacker_feed(&reader->unpacker, &reader->record))
		break_stream(reader);
}

static bool take_unpacked(struct perf_reader *reader)
{
	struct perf_record *record = &reader->record;

	switch (perf_unpacker_next(&reader->unpacker, record, &reader->error)) {
	case PERF_UNPACKED_RECORD:
		record->transient = true;
		record->offset = reader->container_offset;
		record->part = reader->frames.part_index;
		return true;
	case PERF_UNPACKED_ALL:
		reader->compression = PLAIN;
		break;
	case PERF_UNPACKED_DAMAGED:
		break_stream(reader);
		break;
	case PERF_UNPACKED_FAILED:
		reader->failed = true;
		break;
	}
	return false;
}

static void leave_part(struct perf_reader *reader)
{
	const struct perf_part *part = reader->frames.part;
	size_t next = reader->frames.part_index + 1;

	if (perf_unpacker_is_inside_record(&reader->unpacker))
		perf_damage_note(&reader->summary.damage, PERF_CUT_SHORT, part->name,
				 part->records_end, "the last compressed record is not whole");
	perf_unpacker_deinit(&reader->unpacker);
	reader->compression = PLAIN;
	reader->latest_in_part = reader->wanted_until = 0;
	reader->size_of_parts_behind += part->bytes.size;
	reader->at_end = next == reader->file->parts.count;
	if (!reader->at_end)
		reader->frames = perf_frames_of(reader->file, next);
}

static void pass_unwanted_blocks(struct perf_reader *reader)
{
	if (unlikely(reader->range.table) &&
	    perf_frames_offset(&reader->frames) >= reader->wanted_until)
		reader->wanted_until = perf_time_range_seek(&reader->range, &reader->frames);
}

static void pass_summed_samples(struct perf_reader *reader)
{
	struct perf_frames *frames = &reader->frames;
	struct perf_passed passed;

	do {
		pass_unwanted_blocks(reader);

		size_t start = perf_frames_offset(frames);

		passed = perf_sample_sums_pass(reader->sums, reader->summing, frames);
		if (!passed.samples)
			return;
		reader->summary.records += passed.samples;
		reader->summary.by_type[PERF_RECORD_SAMPLE] += passed.samples;
		reader->latest_in_part = MAX(reader->latest_in_part, passed.latest);

		struct perf_record all = { .offset = start,
					   .part = frames->part_index,
					   .bytes.size = perf_frames_offset(frames) - start };

		perf_footprint_add(&reader->footprints[all.part], reader->file, &all);
	} while (passed.has_more);
}

static bool take_framed(struct perf_reader *reader)
{
	if (reader->sums)
		pass_summed_samples(reader);
	else
		pass_unwanted_blocks(reader);
	return perf_frames_next(&reader->frames, &reader->record, &reader->summary.damage);
}

static bool take_stored(struct perf_reader *reader)
{
	while (!reader->at_end && !reader->failed) {
		if (reader->compression == UNPACKING) {
			if (take_unpacked(reader))
				return true;
		} else if (take_framed(reader)) {
			if (is_compressed(&reader->record))
				start_unpacking(reader);
			return true;
		} else {
			leave_part(reader);
		}
	}
	return false;
}

/* Identifies and counts the record. False if it is of no use to anyone but a dump. */
static bool examine(struct perf_reader *reader)
{
	struct perf_record *record = &reader->record;
	struct perf_read_summary *summary = &reader->summary;
	enum perf_identity identity = perf_record_identify(reader->file, record);
	bool is_known = identity == PERF_IDENTIFIED || perf_record_name(record->type);

	perf_footprint_add(&reader->footprints[record->part], reader->file, record);
	summary->records++;
	if (is_known)
		summary->by_type[record->type]++;
	else
		summary->unknown++;

	if (!reader->file->timed) {
		record->when = summary->records;
	} else if (has_time(record)) {
		record->when = record->id.time;
		reader->latest_in_part = MAX(reader->latest_in_part, record->when);
	} else {
		bool is_made_up = (record->id.present & PERF_SAMPLE_TIME) && record->id.time == 0;

		record->when = is_made_up ? 0 : reader->latest_in_part;
	}

	if (likely(identity == PERF_IDENTIFIED))
		return true;
	summary->malformed += identity == PERF_MALFORMED;
	summary->orphaned += identity == PERF_ORPHANED;
	return identity == PERF_NOT_OF_KERNEL && is_known && !is_compressed(record);
}

static bool take_sorted(struct perf_reader *reader)
{
	struct perf_record *record = &reader->record;

	while (reader->sorter.releasing && perf_sorter_take(&reader->sorter, record)) {
		if (perf_record_identify(reader->file, record) != PERF_IDENTIFIED)
			continue;
		perf_footprint_add(&reader->footprints[record->part], reader->file, record);
		reader->summary.late += record->when < reader->latest_delivered;
		reader->latest_delivered = MAX(reader->latest_delivered, record->when);
		return true;
	}
	return false;
}

static void end_round(struct perf_reader *reader, bool is_last)
{
	if (!reader->failed)
		reader->failed = !perf_sorter_end_round(&reader->sorter, is_last, &reader->error);
}

static bool take_in_time_order(struct perf_reader *reader)
{
	const struct perf_record *record = &reader->record;

	while (!reader->failed) {
		if (take_sorted(reader))
			return true;
		if (reader->at_end)
			return false;
		if (!take_stored(reader)) {
			end_round(reader, true);
		} else if (!examine(reader)) {
			continue;
		} else if (record->type == PERF_RECORD_FINISHED_ROUND) {
			/* A round says nothing about the other files of a directory. */
			if (reader->file->parts.count == 1)
				end_round(reader, false);
		} else if (!reader->file->timed || !has_time(record)) {
			return true;
		} else if (!perf_sorter_add(&reader->sorter, record, &reader->error)) {
			reader->failed = true;
		}
	}
	return false;
}

const struct perf_record *perf_reader_next(struct perf_reader *reader)
{
	if (reader->order == PERF_TIME_ORDER)
		return take_in_time_order(reader) ? &reader->record : NULL;
	if (!take_stored(reader))
		return NULL;
	examine(reader);
	return &reader->record;
}

bool perf_reader_check(const struct perf_reader *reader, struct error *err)
{
	if (!reader->failed)
		return true;
	*err = reader->error;
	return error_wrap(err, "%s", reader->file->name);
}

const struct perf_read_summary *perf_reader_summary(const struct perf_reader *reader)
{
	return &reader->summary;
}

uint64_t perf_reader_progress(const struct perf_reader *reader)
{
	return reader->size_of_parts_behind +
	       (reader->at_end ? 0 : perf_frames_offset(&reader->frames));
}
