/*
 * What went wrong on the way to a result, as a list: each thing with its place and its cure. The
 * commands print it as warnings, `check` shows it with its verdict, and the library hands it out.
 */
#pragma once

#include "base/arena.h"
#include "decoder/format/writer.h"
#include "decoder/query/quality.h"

enum problem_kind {
	/* With these, the result is incomplete. */
	PROBLEM_DAMAGED_FILE, /* it is cut short, or has damaged records */
	PROBLEM_GAP,	      /* in a trace */
	PROBLEM_UNDECODABLE,  /* a trace yields no instruction at all */
	PROBLEM_LOST_SAMPLES,
	PROBLEM_MISSING_BINARY, /* its code or its names */
	PROBLEM_WRONG_BINARY,	/* it is used, though something speaks against it */
	/* These leave a doubt. */
	PROBLEM_IGNORED_RECORDS,
	PROBLEM_LOST_MAPS, /* no sample is known to have needed them */
	PROBLEM_PRESUMED_CODE,
	PROBLEM_GUESSED_TASKS,
	PROBLEM_DOUBTFUL_BINARY, /* it cannot be verified, or a part of it was skipped */
	PROBLEM_MISSING_SOURCE,
	PROBLEM_DOUBTFUL_SAMPLES,
	PROBLEM_CUT_STACKS,
	PROBLEM_KIND_COUNT,
};

struct problem {
	enum problem_kind kind;
	const char *file; /* the recording's name; NULL if the message names a binary instead */
	const char *message;
	const char *hint; /* what to do about it; may be empty */
};

/* A zeroed list is empty. It owns its strings, but for `file`, which is the session's. */
struct problems {
	VECTOR(struct problem) list;
	bool is_incomplete; /* the result is known to lack something */
	bool failed;	    /* memory ran out */
	struct arena strings;
};

/* Adds all of them, but for the next one. False if memory ran out. */
bool problems_add_all(struct problems *problems, const struct quality *quality);
/* Why quality_trace_failed(), for those to whom that is no error. */
void problems_add_failure(struct problems *problems, const struct quality *quality);
/* The part of them that the attrs alone show. Accepts a NULL file. */
void problems_add_events(struct problems *problems, const struct perf_file *file);
/* The part about binaries, and that about one which is in use though in doubt, if it is. */
void problems_add_binaries(struct problems *problems, const struct quality *quality);
void problems_add_mismatch(struct problems *problems, const struct binary_use *use);
void problems_add_sentence(struct problems *problems, enum problem_kind kind, const char *file,
			   struct sentence *sentence);
/* What follows the first "; " of `format` itself is the hint. */
void problems_add(struct problems *problems, enum problem_kind kind, const char *file,
		  const char *format, ...) PRINTF_LIKE(4, 5);
void problems_deinit(struct problems *problems);

/* Makes `text` "FILE: MESSAGE; HINT", with or without the file, and returns it. */
const char *problem_text(const struct problem *problem, bool with_file, struct text *text);

/* Gives each as a warning, and tells the writer if the result is incomplete. */
void problems_warn(const struct problems *problems, struct writer *writer);
/* Lists them all, and does that. */
void quality_warn(struct writer *writer, const struct quality *quality);
/* Why quality_trace_failed(), as an error. */
void quality_explain_failure(const struct quality *quality, struct error *err);
