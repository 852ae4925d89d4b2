/*
 * An open recording, in any form that perf writes: a file, a pipe or a directory, of either byte
 * order, compressed or not. Once it is open, the form makes no difference to its users.
 *
 * A file does not change after it is opened, so any thread may read it. All that it points to
 * lives until perf_file_destroy(). perfdata/reader.h reads its records.
 */
#pragma once

#include "base/arena.h"
#include "base/container.h"
#include "base/error.h"
#include "base/mapped_file.h"
#include "perfdata/damage.h"
#include "perfdata/event.h"
#include "perfdata/features.h"
#include "perfdata/tracing.h"

enum perf_form { PERF_FORM_FILE, PERF_FORM_PIPE, PERF_FORM_DIRECTORY };

/* The records of one file. The directory form has several. */
struct perf_part {
	const char *name;   /* "data.3"; NULL for the first, which also has the header */
	struct bytes bytes; /* the whole file */
	size_t records_start, records_end;
	struct mapped_file mapping; /* none if the bytes are the caller's */
};

struct perf_auxtrace_info {
	bool present;
	uint32_t type;	       /* enum perf_auxtrace_type */
	const uint64_t *words; /* the private part, in this machine's byte order */
	size_t word_count;
	struct bytes bytes; /* the same as written, for the strings in it */
};

/* From the processor's cycle counter to the recording's time. */
struct perf_time_conv {
	bool present;
	uint64_t shift, mult, zero;
	uint64_t cycles, mask; /* if cap_user_time_short */
	bool cap_user_time_zero, cap_user_time_short;
};

struct perf_file {
	const char *name;	 /* for messages: the path as given, or "standard input" */
	const char *header_path; /* of what it was read from, or NULL if that was memory */
	enum perf_form form;
	bool swapped;	       /* it is in the other byte order than this machine's */
	const char *wrapper;   /* "bundle", or what else it was in, such as "xz"; or NULL */
	const char *directory; /* of the directory form, else NULL */
	const char *kcore_dir; /* the folder with kcore, kallsyms and modules, or NULL */
	uint64_t size;	       /* of all parts, unwrapped */
	/* If it has a name, the two folders above are paths in this. */
	struct container archive;
	struct container *bundle; /* the same if it is a bundle, else NULL */

	struct perf_events events; /* at least one */
	struct perf_features features;
	struct perf_tracepoints tracepoints;
	struct perf_auxtrace_info auxtrace_info;
	struct perf_time_conv time_conv;

	/* Sideband records carry times, so perf_record.when is a time and not an ordinal. */
	bool timed;
	/* What opening showed. Reading can show more: see perf_reader_summary(). */
	struct perf_damage damage;

	/* The rest is mostly for perfdata/ itself. */
	VECTOR(struct perf_part) parts;
	/* The word that holds the event's id, from 1; 0 if records have none. */
	unsigned sample_id_word;  /* counted from the start of a sample */
	unsigned trailer_id_word; /* counted from the end of any other record */
	bool trailers_alike;	  /* all events end their records with the same fields */
	struct unpacked unpacked;
	struct arena arena;
};

/* What perf_file_open() unpacks its input to. */
extern const struct unpack_goal perf_recording_goal;

/*
 * Opens a file, a bundle, a folder that holds one or `data`, or standard input if `path` is "-".
 * What cannot be mapped as it is goes to an unlinked file in $TMPDIR first. NULL on failure; the
 * message names the file.
 */
struct perf_file *perf_file_open(const char *path, struct error *err);
/* The same for bytes that stay the caller's, and must outlive the file. */
struct perf_file *perf_file_open_memory(struct bytes bytes, const char *name, struct error *err);
/* Accepts NULL. */
void perf_file_destroy(struct perf_file *file);

/* Gives back the pages under bytes that have been consumed. Reading them again is only slower. */
void perf_file_release(const struct perf_file *file, struct bytes consumed);

/* The format of a tracepoint event, or NULL if it is none or the file does not describe it. */
static inline const struct perf_tracepoint *perf_file_tracepoint(const struct perf_file *file,
								 const struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	return perf_tracepoints_find(&file->tracepoints, event->attr.config);
}
