/*
 * What the files that implement decoder/ptdecode.h share. They check arguments, call an analysis
 * and copy its results into the public structs; what decides a result lives below them.
 */
#pragma once

#include <locale.h>
#include <stdatomic.h>

#include "decoder/analysis/calltree/options.h"
#include "decoder/api/ids.h"
#include "decoder/query/options.h"
#include "decoder/synth/itrace.h"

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
	atomic_bool is_busy; /* with a question */
};

struct query_settings {
	struct filter filter;
	struct sort_order order;
	struct stack_options stacks;
	struct itrace itrace;
	bool has_itrace, no_itrace;
};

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
	VECTOR(struct ptd_row) totals; /* of the latest question */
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
/* Returns the code. `error` may be NULL. */
int api_fail(struct ptd_error *error, const struct error *err);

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

/* Items on their way to a callback. Set the first three members, and zero the rest. */
struct batch {
	size_t item_size;
	ptd_batch_fn *take;
	void *context;
	char *items;
	size_t count;
	struct arena parts; /* what the items point to, until they have been given */
};

/* A question that is being answered. */
struct question {
	ptd_query *asker;
	struct ids *ids;
	locale_t callers_locale;
	struct query_settings settings; /* the asker's, with their defaults; it owns nothing */
	struct query query;
	struct batch batch;
	const void *arguments; /* of the public call, if it has more */
};

/* Does all that questions have in common, around `answer`. Without a batch there are no items. */
int question_ask(ptd_query *query, const struct batch *batch, const void *arguments,
		 bool (*answer)(struct question *question, struct error *err));
/* Takes note of how good the answer is. Fails if nothing at all could be decoded. */
bool question_conclude(struct question *question, const struct quality *quality, struct error *err);
/* Gives the items so far. Fails if the callback stops the question or it has been cancelled. */
bool question_flush(struct question *question, struct error *err);

enum { BATCH_ITEMS = 512 };

static inline bool question_give(struct question *question, const void *item, size_t size,
				 struct error *err)
{
	struct batch *batch = &question->batch;

	api_copy(batch->items + batch->count * batch->item_size, batch->item_size, item, size);
	return ++batch->count < BATCH_ITEMS || question_flush(question, err);
}

/* A public constant that is copied from one of ours. */
#define SAME_VALUE(public, ours) \
	_Static_assert((int)(public) == (int)(ours), "the ABI would change")
