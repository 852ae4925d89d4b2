/* pprof's profile.proto, gzipped: a sample for each source line in each calling context. */
#include <stdio.h>

#include "base/cleanup.h"
#include "decoder/format/export/binaries.h"
#include "decoder/format/export/protobuf.h"
#include "decoder/format/export/stacks/gzip.h"
#include "decoder/format/export/stacks/pprof_tables.h"
#include "decoder/format/export/stacks/trees.h"

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING };

struct pprof {
	const struct call_tree *tree;
	struct gzip gzip;
	struct pprof_tables tables;
	struct scale scales[WEIGHT_COUNT]; /* one for each type of sample */
	size_t scale_count;
	struct text thread_labels, inferred_label; /* as they go into a sample */
	/* For each depth of the present context. */
	struct {
		uint64_t caller;  /* the location that it was called from */
		bool is_inferred; /* it, or any of its callers */
	} path[MOST_FRAMES + 1];
};

static void pprof_deinit(struct pprof *pprof)
{
	gzip_deinit(&pprof->gzip);
	pprof_tables_deinit(&pprof->tables);
	text_deinit(&pprof->thread_labels);
	text_deinit(&pprof->inferred_label);
}

static void add_type(struct pprof *pprof, const char *name, bool is_time, bool is_default)
{
	uint64_t type = pprof_string(&pprof->tables, name);
	uint64_t unit = pprof_string(&pprof->tables, is_time ? "nanoseconds" : "count");
	struct text *text = &pprof->gzip.text;
	size_t message = protobuf_begin(text, PROFILE_SAMPLE_TYPE);

	protobuf_number(text, TYPE_NAME, type);
	protobuf_number(text, TYPE_UNIT, unit);
	protobuf_end(text, message);
	if (is_default)
		protobuf_number(text, PROFILE_DEFAULT_SAMPLE_TYPE, type);
}

static void add_types(struct pprof *pprof, enum weight wanted)
{
	const struct call_tree *tree = pprof->tree;

	wanted = tree_weight_shown(tree, wanted);
	for (enum weight weight = WEIGHT_INSTRUCTIONS; weight < WEIGHT_COUNT; weight++) {
		if (!tree_offers_weight(tree, weight))
			continue;
		pprof->scales[pprof->scale_count++] = (struct scale){ tree, weight };
		add_type(pprof, weight == WEIGHT_EVENTS ? tree->name : weight_name(weight),
			 weight_is_time(weight), weight == wanted);
	}
}

static void add_comment(void *context, const char *line)
{
	struct pprof *pprof = context;

	protobuf_number(&pprof->gzip.text, PROFILE_COMMENT, pprof_string(&pprof->tables, line));
}

/* pprof takes the first mapping for the program. The costliest stacks come first. */
static void add_main_mapping(struct pprof *pprof)
{
	vector_for_each(node, &pprof->tree->nodes) {
		const struct function *function = node->function;

		if (function && export_is_program(function->image)) {
			pprof_mapping(&pprof->tables, function->image);
			return;
		}
	}
}

static void add_label(struct pprof *pprof, struct text *text, const char *key, const char *value)
{
	size_t label = protobuf_begin(text, SAMPLE_LABEL);

	protobuf_number(text, LABEL_KEY, pprof_string(&pprof->tables, key));
	protobuf_number(text, LABEL_STRING, pprof_string(&pprof->tables, value));
	protobuf_end(text, label);
	pprof->gzip.text.failed |= text->failed;
}

static void begin_thread(struct pprof *pprof, const struct cpu_task *cpu_task)
{
	char number[16];

	text_clear(&pprof->thread_labels);
	add_label(pprof, &pprof->thread_labels, "comm",
		  cpu_task->comm ? cpu_task->comm : "[unknown]");
	snprintf(number, sizeof(number), "%d", cpu_task->pid);
	add_label(pprof, &pprof->thread_labels, "pid", number);
	snprintf(number, sizeof(number), "%d", cpu_task->tid);
	add_label(pprof, &pprof->thread_labels, "tid", number);
}

static void add_values(struct pprof *pprof, const struct call_cost *cost)
{
	struct text *text = &pprof->gzip.text;
	size_t values = protobuf_begin(text, SAMPLE_VALUES);

	for (size_t i = 0; i < pprof->scale_count; i++) {
		uint64_t value = scale_weigh(&pprof->scales[i], cost);

		protobuf_varint(text, MIN(value, INT64_MAX)); /* pprof's are signed */
	}
	protobuf_end(text, values);
}

/* Of `site`, if the tree has offsets. Otherwise the node has a line of its own. */
static uint64_t location_in(struct pprof *pprof, const struct call_node *node, uint64_t site)
{
	const struct call_tree *tree = pprof->tree;

	return tree->places ? pprof_line_location(&pprof->tables, node->function,
						  call_node_line(tree, node))
			    : pprof_location(&pprof->tables, node->function, site);
}

static void add_sample(struct pprof *pprof, const struct call_node *node)
{
	/* Where a sample fell is its "caller" already. */
	uint64_t leaf = node->link == LINK_SAMPLE ? 0 : location_in(pprof, node, 0);
	struct text *text = &pprof->gzip.text;
	size_t sample = protobuf_begin(text, PROFILE_SAMPLE);
	size_t locations = protobuf_begin(text, SAMPLE_LOCATIONS);

	if (leaf)
		protobuf_varint(text, leaf);
	for (size_t depth = node->depth; depth > 1; depth--)
		protobuf_varint(text, pprof->path[depth].caller);
	protobuf_end(text, locations);
	add_values(pprof, &node->self);
	text_add_bytes(text, pprof->thread_labels.data, pprof->thread_labels.length);
	if (pprof->path[node->depth].is_inferred)
		text_add_bytes(text, pprof->inferred_label.data, pprof->inferred_label.length);
	protobuf_end(text, sample);
}

static void add_contexts(struct pprof *pprof)
{
	const struct call_tree *tree = pprof->tree;

	add_label(pprof, &pprof->inferred_label, "callers", "inferred");
	vector_for_each(node, &tree->nodes) {
		const struct call_node *parent = &tree->nodes.items[node->parent];

		if (!node->depth) {
			begin_thread(pprof, &tree->cpu_tasks.items[node->cpu_task]);
			continue;
		}
		if (parent->depth)
			pprof->path[node->depth].caller = location_in(pprof, parent, node->site);
		pprof->path[node->depth].is_inferred =
			pprof->path[parent->depth].is_inferred || node_is_mostly_inferred(node);
		if (node->self.count || node->self.ticks || node->self.samples)
			add_sample(pprof, node);
		if (!gzip_flush_if_full(&pprof->gzip))
			return;
	}
}

static bool write_pprof(const struct export_job *job, struct error *err)
{
	const struct call_tree_options options = { cpu_tasks_by_thread, .by_site = true,
						   .by_sample = true, .by_line = true,
						   .recursion = RECURSION_MERGE_ALL };
	AUTO(call_forest_deinit) struct call_forest forest;
	AUTO(pprof_deinit) struct pprof pprof = { export_one_tree(job, &options, &forest, err) };

	if (!pprof.tree)
		return false;
	gzip_init(&pprof.gzip, job->out);
	pprof.tables.text = &pprof.gzip.text;
	pprof_string(&pprof.tables, "");
	add_types(&pprof, job->options->weight);
	add_main_mapping(&pprof);
	if (!export_describe(&forest.quality, add_comment, &pprof))
		return error_no_memory(err);
	add_contexts(&pprof);
	gzip_finish(&pprof.gzip);
	return true;
}

const struct export_format pprof_format = { .name = "pprof",
					    .file_names = { "*.pprof", "*.pb.gz" },
					    .is_binary = true,
					    .takes = TAKES_INLINE | TAKES_WEIGHT,
					    .write = write_pprof };
