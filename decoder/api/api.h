/*
 * What the files that implement decoder/ptdecode.h share. They check arguments, call an analysis
 * and copy its results into the public structs; what decides a result lives below them. Only
 * samples.c keeps a cache, of the public structs that each step of a trace gives.
 */
#pragma once

#include <locale.h>
#include <stdatomic.h>

#include "decoder/analysis/calltree/options.h"
#include "decoder/analysis/latency/latency.h"
#include "decoder/analysis/timeline/one_call.h"
#include "decoder/analysis/tracks/tracks.h"
#include "decoder/api/ids.h"
#include "decoder/format/export/options.h"
#include "decoder/format/quality/problems.h"
#include "decoder/format/script/options.h"
#include "decoder/query/options.h"

struct open_settings {
	struct input_options input;
	struct binary_options binaries;
	struct work_options work;
};

struct ptd_recording {
	struct open_settings settings;
	struct arena strings; /* that the settings point to */
	locale_t locale;      /* "C": see IN_LOCALE */
	struct image_store *images;
	struct pool *pool;
	struct session *session;
	struct ids ids;
	/* These are empty until a question needs them. The last is only of samples. */
	struct cpu_runs runs;
	struct summary summary, inlined_summary;
	atomic_bool is_busy;	 /* with a question, unless that is telling its progress */
	unsigned open_questions; /* that one, and those that wait for their progress callbacks */
	uint64_t asked_questions;
};

struct query_settings {
	struct filter filter;
	struct sort_order order;
	struct stack_options stacks;
	struct script_options script;
	struct export_options export;
	struct latency_options latency;
	const char *source_folder;
	struct call_description call; /* without a function, there is none */
};

extern const struct option_use query_settings_options[];

/* What can still be asked about the latest answer. A zeroed one says nothing. */
struct last_answer {
	VECTOR(struct ptd_row) totals;
	bool has_quality;
	struct ptd_quality quality; /* but for its problems */
	struct problems found;
	VECTOR(struct ptd_problem) problems; /* with the strings of `found` */
};

void last_answer_deinit(struct last_answer *answer);

struct ptd_query {
	ptd_recording *recording;
	struct query_settings settings;
	struct arena strings;
	bool is_spoiled; /* an option could not be set */
	bool is_answering;
	ptd_progress_fn *tell_progress;
	void *progress_context;
	atomic_bool is_cancelled; /* for good, by ptd_cancel() */
	atomic_bool must_stop;	  /* the question at hand: for that reason, or for a callback */
	struct ptd_error error;
	struct last_answer last_answer;
};

/*
 * Evaluates an expression with this thread in another locale. All below the library's calls expects
 * the "C" locale, as for a decimal point, and callbacks expect the caller's.
 */
#define IN_LOCALE(locale, ...)                        \
	({                                            \
		locale_t before_ = uselocale(locale); \
		__auto_type result_ = (__VA_ARGS__);  \
		uselocale(before_);                   \
		result_;                              \
	})

/* As options_set(), with a copy of the value in `strings`. */
bool api_set_option(const struct option_use *uses, void *settings, struct arena *strings,
		    struct ptd_option option, struct error *err);
/* Returns the status. `err` is NULL after a success, and `error` may be NULL. */
int api_report(struct ptd_error *error, const struct error *err);

/* Whether a caller can mean this by the size of a struct. */
static inline bool api_is_size(size_t size)
{
	return size > 0 && size <= 4096;
}

/* Copies our struct into the caller's, which may be of an older or a newer version. */
static inline void api_copy(void *theirs, size_t their_size, const void *ours, size_t our_size)
{
	if (likely(their_size == our_size)) {
		memcpy(theirs, ours, our_size);
		return;
	}
	memset(theirs, 0, their_size);
	memcpy(theirs, ours, MIN(their_size, our_size));
}

struct question;

/* What a public call asks for. */
struct request {
	bool (*answer)(struct question *question, struct error *err);
	bool gives_items; /* of this size, to this callback */
	size_t item_size;
	ptd_batch_fn *take;
	void *context;
	const void *arguments;	      /* the call's others */
	bool shares_include_sideband; /* as in struct query_options */
	bool ignores_filters;
	bool takes_call; /* of ptd_query_call() */
};

/* A request while it is being answered. */
struct question {
	struct request request;
	ptd_query *asker;
	struct ids *ids;
	locale_t callers_locale;
	struct query_settings settings; /* the asker's, with their defaults; it owns nothing */
	struct query query;
	struct writer writer;	 /* its warnings go to the asker's last_answer */
	bool skips_instructions; /* on purpose, so that a lack of them is no problem */
	uint64_t given;		 /* how many items */
	char *items;		 /* that have not been given yet */
	size_t count;
	struct arena parts; /* what they point to */
};

static inline struct question *question_of(struct writer *writer)
{
	return CONTAINER_OF(writer, struct question, writer);
}

/* The callbacks of a question's writer. */
void last_answer_take_quality(struct writer *writer, const struct quality *quality);
void last_answer_take_warning(struct writer *writer, struct sentence *warning);

/* Does all that questions have in common. */
int question_ask(ptd_query *query, struct request request);
/* Gives the items so far. Fails if the callback stops the question or it has been cancelled. */
bool question_flush(struct question *question, struct error *err);

enum { BATCH_ITEMS = 512 };

static inline bool question_give(struct question *question, const void *item, size_t size,
				 struct error *err)
{
	size_t their_size = question->request.item_size;

	api_copy(question->items + question->count * their_size, their_size, item, size);
	return ++question->count < BATCH_ITEMS || question_flush(question, err);
}

/* Room for so many items, at least one, that last as long as the batch. A failure is remembered. */
static inline void *question_array(struct question *question, size_t count, size_t size)
{
	void *items = arena_alloc(&question->parts, MAX(count, 1), size);

	question->ids->failed |= !items;
	return items;
}

/* The public form of a row's key, by the question's order. `recorded` is NULL for the trace. */
struct ptd_key question_key(struct question *question, const struct perf_event *recorded,
			    const struct row_key *row);
/* Fails if the order has a key that only loads and stores have. */
bool question_check_order(const struct question *question, struct error *err);

/* A public constant that is copied from one of ours. */
#define SAME_VALUE(public, ours) \
	_Static_assert((int)(public) == (int)(ours), "the ABI would change")
