/* How the samples of each event are printed. Once it is made, any thread may read a style. */
#pragma once

#include "decoder/format/script/fields.h"
#include "decoder/query/quality.h"
#include "decoder/synth/config.h"

struct style_options {
	struct field_choices fields;
	bool json, nanoseconds, repairs_stacks, hides_stacks, full_source_paths;
	bool pads_binaries; /* to one width, so that the indentation after them lines up */
	/* perf has no such listings, so they can say more than perf would. */
	bool lists_thread_tails, lists_last_calls;
	enum { INLINES_IF_UNWOUND, INLINES_NEVER, INLINES_ALWAYS } inlines;
};

struct event_style {
	const struct perf_event *event; /* NULL if no event has this index */
	uint64_t fields;
	/* The fields after the time that print something, in their order. */
	uint8_t order[FIELD_COUNT], count;
	const char *label; /* the name, made harmless and padded */
	bool is_shown;
	bool is_branch;	   /* its line has the form FROM => TO */
	bool addr_is_code; /* and so has a name */
	bool has_stacks;
};

struct script_style {
	struct style_options options;
	const struct query *query;
	const struct filter *filter;
	const struct synth_config *config; /* NULL if no trace is decoded */
	VECTOR(struct event_style) events; /* by index */
	uint64_t all_fields;		   /* of any event */
	uint64_t cannot_wait;		   /* the fields with that trait */
	bool filters_names;		   /* of binaries or functions */
	bool hides_returns;		   /* but for those that end a retpoline */
	bool filters_code;		   /* by those, or otherwise */
	bool has_perfs_names; /* of functions: the text is to equal perf's, mistakes and all */
	struct arena arena;
};

/*
 * It borrows the session and the config. It fails if a field was demanded that an event lacks.
 * Call style_deinit() in any case.
 */
bool style_init(struct script_style *style, const struct style_options *options,
		const struct query *query, const struct synth_config *config, struct error *err);
void style_deinit(struct script_style *style);

static inline const struct event_style *style_of(const struct script_style *style,
						 const struct perf_event *event)
{
	return &style->events.items[event->index];
}

/* The filters on who ran, and those on what. */
bool style_shows_task(const struct script_style *style, const struct task *task, int32_t cpu);
bool style_shows_code(const struct script_style *style, const struct sample *sample);

static inline bool style_shows(const struct script_style *style, const struct sample *sample)
{
	return style_shows_task(style, sample->task, sample->cpu) &&
	       style_shows_code(style, sample);
}

/* Adds to `quality` the binaries that a recorded sample takes names from, and its stack. */
void style_note_sample(const struct script_style *style, const struct sample *sample,
		       struct quality *quality);

/* Only --last-insns has these: an interrupt or a fault came before it had completed. */
static inline bool is_interrupted_instruction(const struct sample *sample)
{
	return sample->trace && sample->trace->kind == TRACED_INSTRUCTION &&
	       sample->trace->flags & FLAG_ASYNC;
}

/* Whether a sample is the return that ends a retpoline of the kernel, at the start of a function.
 */
bool is_end_of_retpoline(const struct sample *sample);
