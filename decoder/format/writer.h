/*
 * Where a format puts its result and its warnings. Whoever wants them embeds a writer and sets the
 * callbacks that it needs. A zeroed writer keeps all of its text, and drops the warnings.
 *
 * A format adds to `text` and calls writer_flush_if_full() now and then. The first failure is
 * remembered, so a format only needs to stop. The owner flushes the rest and ends `text`. One
 * thread at a time.
 */
#pragma once

#include "base/sentence.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW, STYLE_CYAN };

struct quality;

struct writer {
	struct text text; /* not yet written */
	/* False if it failed, and is then not called again. */
	bool (*write)(struct writer *writer, const void *bytes, size_t size);
	/* The message can hold any bytes of a name from a recording. */
	void (*warn)(struct writer *writer, struct sentence *message);
	/* Gets the quality of the result, in place of the warnings about it. */
	void (*take_quality)(struct writer *writer, const struct quality *quality);
	/*
	 * Before the first write: the result is only for those who can read `path`, or if that is
	 * NULL for its owner. False, with errno set, if that cannot be arranged.
	 */
	bool (*limit_readers)(struct writer *writer, const char *path);
	const char *const *styles; /* the text that begins each style; NULL for no styles */
	bool write_failed;
	bool is_incomplete; /* the result is known to lack something */
};

/* As much as a plain pipe holds, and little enough to stay in the cache. */
enum { WRITER_BATCH_SIZE = 64 << 10 };

static inline bool writer_has_failed(const struct writer *writer)
{
	return writer->write_failed || writer->text.failed;
}

/* These are false once the writer has failed: there is then no point in going on. */

/* Writes `text` now. */
bool writer_flush(struct writer *writer);
/* Adds these bytes, or if they are many writes `text` and then them, without a copy. */
bool writer_write(struct writer *writer, const void *bytes, size_t size);

/* Writes `text` if enough has gathered. */
static inline bool writer_flush_if_full(struct writer *writer)
{
	return likely(writer->text.length < WRITER_BATCH_SIZE) ? !writer_has_failed(writer)
							       : writer_flush(writer);
}

/* Sets the style of the text that follows, until STYLE_PLAIN. */
static inline void writer_style(struct writer *writer, enum style style)
{
	if (writer->styles)
		text_add(&writer->text, writer->styles[style]);
}

static inline bool writer_limit_readers(struct writer *writer, const char *path)
{
	return !writer->limit_readers || writer->limit_readers(writer, path);
}

void writer_warn_sentence(struct writer *writer, struct sentence *message);
void writer_warn(struct writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
