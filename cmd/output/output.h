/*
 * Where a command's result goes: standard output, a pager, or the file of -o.
 *
 * A command adds to `text` and calls output_flush_if_full() now and then. The first failure is
 * remembered and reported by output_finish(). A reader that goes away ends the program at once, by
 * SIGPIPE. One thread at a time, and one output at a time.
 */
#pragma once

#include "base/error.h"
#include "cmd/output/pager.h"
#include "cmd/output/readers.h"
#include "cmd/output/staged_file.h"
#include "cmd/output/terminal.h"

struct output_options {
	const char *path; /* NULL or "-" for standard output */
	bool quiet, no_pager;
};

/* What has been said about a result, beside it. */
struct remarks {
	bool is_strict, tell_of_gaps; /* both together fail a command */
	bool are_kept; /* warnings go to `kept`, each ended by a NUL, not to stderr */
	struct text kept;
};

#define remarks_for_each(remark, remarks)                                      \
	for (const char *remark = (remarks)->kept.data;                        \
	     remark && remark < (remarks)->kept.data + (remarks)->kept.length; \
	     remark += strlen(remark) + 1)

struct output {
	struct text text; /* not yet written */
	struct terminal terminal;
	bool quiet;
	struct remarks *remarks; /* that of a command has them; others may have NULL */

	/* The rest belongs to cmd/output/. */
	const char *path;
	int fd;
	int write_errno;
	bool may_page, has_begun, is_wide;
	struct staged_file file;
	struct pager pager;
};

bool output_init(struct output *out, const struct output_options *options, struct error *err);
/* One of these two ends an output. This one writes the rest and gives the file its name. */
bool output_finish(struct output *out, struct error *err);
/* This one leaves a file as it was before. A stream still gets what was added. */
void output_abandon(struct output *out);

/*
 * Before the first write: keeps others than these from the file, even from one that standard output
 * leads to. False if that is not allowed.
 */
bool output_limit_readers(struct output *out, struct readers readers);

/* An output that keeps all of its text, which is then the caller's to end. */
static inline struct output output_in_memory(void)
{
	return (struct output){ .fd = -1 };
}

static inline bool output_has_failed(const struct output *out)
{
	return out->write_errno || out->text.failed;
}

/* These are false once the output has failed: there is then no point in going on. */

/* Writes `text` now. */
bool output_flush(struct output *out);
/* Writes `text` and then these bytes, without copying them if they are many. */
bool output_write(struct output *out, const void *bytes, size_t size);

/* As much as a plain pipe holds, and little enough to stay in the cache. */
enum { OUTPUT_BATCH_SIZE = 64 << 10 };

/* Writes `text` if enough has gathered. */
static inline bool output_flush_if_full(struct output *out)
{
	return likely(out->text.length < OUTPUT_BATCH_SIZE) ? !output_has_failed(out)
							    : output_flush(out);
}

static inline void output_style(struct output *out, enum style style)
{
	terminal_add_style(&out->terminal, &out->text, style);
}
