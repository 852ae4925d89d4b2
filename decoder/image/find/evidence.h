/*
 * What a recording shows about a file besides its name and build-id. decoder/machine/ gathers it,
 * and trust.h weighs it. A zeroed one speaks neither for nor against any file.
 */
#pragma once

#include "base/cursor.h"
#include "decoder/image/image.h"

/* How far one file can be believed. With a mismatch it is refused if it is IMAGE_DIFFERENT, and
 * else lends names that are marked as uncertain. */
struct trust {
	enum image_status status;
	enum mismatch mismatch;
};

/* Each member is 0 if it is not known. */
struct file_identity {
	uint64_t device, inode, generation;
};

/* A moment as far as it is known, in nanoseconds since 1970. Each bound is 0 if there is none. */
struct wall_time {
	uint64_t earliest, latest;
};

/* Pages that were mapped as executable: by offset for an ELF file, by address for a process. */
struct extent {
	uint64_t start, end;
	uint32_t is_whole;     /* the kernel told of it as it was made, so it is no mere piece */
	uint32_t is_generated; /* no file lies behind it */
};

struct extents {
	const struct extent *items; /* sorted by start */
	size_t count;
};

/* Recordings share an image only if evidence_compare(), which lists every member, gives 0. */
struct evidence {
	struct extents code;
	/* Tells apart the files that had one path, or the processes that had one pid. */
	uint32_t variant;
	/* The recording does not say which of them a file, or a build-id in its table, is. */
	bool is_one_of_several;

	bool is_on_this_machine;      /* by its name; identities are given only then */
	struct file_identity present; /* of the file that has the recorded path now */

	/* ELF files. */
	struct file_identity mapped;
	struct trust of_present; /* IMAGE_VERIFIED if that is the very file, and unchanged */
	bool was_replaced;	 /* its path was another file's when the recording ended */
	bool was_rewritten;	 /* perhaps, in place, between two loads */
	struct bytes
		listed_ids; /* in the table under its path, but not surely its own; 20 bytes each */

	/* The kernel and its vdso. */
	bool is_running; /* on this machine */

	/* The process that wrote a perf map or a jitdump. */
	bool is_seen_starting, is_seen_to_end;
	struct wall_time born, died;
	uint64_t first_time, last_time; /* its life on the recording's clock, if -k chose that */
	bool lacks_chosen_clock, lacks_tsc; /* the recording cannot use such times */
	bool shares_addresses;		    /* another process generated code at the same ones */
};

int evidence_compare(const struct evidence *a, const struct evidence *b);
