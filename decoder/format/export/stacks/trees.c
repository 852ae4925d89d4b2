#include "decoder/format/export/stacks/trees.h"

#include "decoder/format/quality/elapsed.h"

const struct sort_order cpu_tasks_by_thread = { { SORT_PID, SORT_TID, SORT_COMM }, 3 };
const struct sort_order cpu_tasks_by_command = { { SORT_COMM }, 1 };

static bool tree_counts_time(const struct call_tree *tree)
{
	return event_counts_time(tree->recorded, tree->lacks_periods);
}

enum weight tree_time_weight(const struct call_tree *tree)
{
	return tree->weight == WEIGHT_ELAPSED ? WEIGHT_ELAPSED : WEIGHT_TIME;
}

uint64_t scale_weigh(struct scale *scale, const struct call_cost *cost)
{
	const struct call_tree *tree = scale->tree;
	uint64_t before = scale->nanoseconds;

	switch (scale->weight) {
	case WEIGHT_INSTRUCTIONS:
		return tree->is_traced ? cost->count : 0;
	case WEIGHT_EVENTS:
		return tree->is_traced ? 0 : cost->count;
	case WEIGHT_SAMPLES:
		return cost->samples;
	case WEIGHT_TIME:
	case WEIGHT_ELAPSED:
		if (scale->weight != tree_time_weight(tree))
			return 0;
		if (!tree->conversion)
			return tree_counts_time(tree) ? cost->count : 0;
		scale->ticks += cost->ticks;
		scale->nanoseconds = tsc_duration_ns(tree->conversion, scale->ticks);
		return scale->nanoseconds - before;
	default:
		return cost->count;
	}
}

bool tree_has_weight(const struct call_tree *tree, enum weight weight)
{
	return scale_weigh(&(struct scale){ tree, weight }, &tree->total);
}

bool tree_offers_weight(const struct call_tree *tree, enum weight weight)
{
	return tree_has_weight(tree, weight) &&
	       !(weight == WEIGHT_EVENTS && tree_counts_time(tree));
}

enum weight tree_weight_shown(const struct call_tree *tree, enum weight wanted)
{
	if (wanted && tree_offers_weight(tree, wanted))
		return wanted;
	if (tree->is_traced)
		return WEIGHT_INSTRUCTIONS;
	return tree_counts_time(tree) ? tree_time_weight(tree) : WEIGHT_EVENTS;
}

static void explain_no_weight(const struct export_job *job, const struct call_forest *forest,
			      struct error *err)
{
	static const char *const lacks[] = {
		[WEIGHT_INSTRUCTIONS] = "only a trace counts instructions; try --weight events",
		[WEIGHT_EVENTS] = "there are no samples to weigh; try --weight instructions",
		[WEIGHT_SAMPLES] = "there are no samples to weigh; try --weight instructions",
		[WEIGHT_TIME] =
			"no time was measured in this code; record with -e intel_pt/cyc/u or -e cpu-clock, or leave out --weight",
		[WEIGHT_ELAPSED] = "no time passed in this code; try --weight instructions",
	};

	vector_for_each(tree, &forest->trees)
		if (tree_has_weight(tree, WEIGHT_DEFAULT)) {
			error_format_sentence(err, ERROR_NO_DATA, lacks[job->options->weight]);
			error_format_prefix(err, "%s", session_name(job->query->session));
			return;
		}
	export_nothing(job, "instructions or samples", err);
}

const struct call_tree *export_trees(const struct export_job *job,
				     const struct call_tree_options *options,
				     struct call_forest *forest, struct error *err)
{
	struct call_tree_options weighed = *options;

	if (job->options->weight == WEIGHT_ELAPSED)
		weighed.order.weight = WEIGHT_ELAPSED;
	weighed.order.own_code = job->options->own_code;
	/* A tree that is by line tells what was inlined without nodes for that. */
	weighed.order.inlines =
		job->options->own_code || (job->options->inlines && !options->by_line);
	/* An inlined function has no offsets, so its lines are its sites. */
	if (weighed.order.inlines && options->by_site)
		weighed.order.keys[weighed.order.count++] = SORT_SRCLINE;
	if (weighed.order.inlines && !options->recursion)
		weighed.recursion = RECURSION_MERGE_REPEATS;
	if (!call_forest_init(forest, job->query, &weighed, err) ||
	    !conclude_decoding(job->out, &forest->quality, err))
		return NULL;
	if (weighed.order.weight == WEIGHT_ELAPSED)
		warn_of_elapsed_time(job->out, job->query);
	vector_for_each(tree, &forest->trees)
		if (tree_has_weight(tree, job->options->weight))
			return tree;
	explain_no_weight(job, forest, err);
	return NULL;
}

const struct call_tree *export_one_tree(const struct export_job *job,
					const struct call_tree_options *options,
					struct call_forest *forest, struct error *err)
{
	const struct call_tree *chosen = export_trees(job, options, forest, err);

	vector_for_each(tree, &forest->trees)
		if (chosen && tree != chosen && tree_has_weight(tree, job->options->weight)) {
			export_warn_of_other_events(job, chosen->name, tree->name);
			break;
		}
	return chosen;
}
