/*
 * Which samples and gaps `script` and the library list, and what they warn of afterwards. Each of
 * them adds its own sink to the request, and gives that to query_samples() with `quality`.
 */
#pragma once

#include "decoder/format/outcome.h"
#include "decoder/format/script/options.h"
#include "decoder/format/writer.h"
#include "decoder/query/samples.h"

/* It points into itself, so it cannot move. */
struct sample_list {
	const struct script_options *options;
	struct query *query;
	struct synth_config config;
	struct script_style style; /* its `config` is NULL if no trace is decoded */
	struct quality quality;
};

/* The list must be ended even if this fails. */
bool sample_list_init(struct sample_list *list, struct query *query,
		      const struct script_options *options, struct error *err);
void sample_list_deinit(struct sample_list *list);

struct sample_request sample_list_request(const struct sample_list *list);
bool sample_list_shows_gap(const struct sample_list *list, const struct sample_gap *gap);
/* Gives the warnings, once all is listed. `has_samples` is whether there was more than gaps. */
enum outcome sample_list_conclude(const struct sample_list *list, bool has_samples,
				  struct writer *out, struct error *err);
