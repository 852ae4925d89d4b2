/* Folded stacks: a line "command;outermost;...;innermost WEIGHT" for each calling context. */
#include "base/cleanup.h"
#include "cmd/export/labels.h"
#include "cmd/export/trees.h"

static void add_frame(struct text *path, struct labels *labels, const struct call_node *node)
{
	struct label label = label_of(labels, node->function);

	text_add_char(path, ';');
	text_add_bytes(path, label.text, label.length);
	if (node_is_mostly_inferred(node))
		text_add(path, "_[inferred]");
}

static bool write_stacks(const struct export_job *job, const struct call_tree *tree)
{
	AUTO(labels_deinit) struct labels labels = { .separator = ';' };
	AUTO(text_deinit) struct text path = { 0 };
	struct scale scale = { tree, job->options->weight };
	struct text *text = &job->out->text;
	size_t lengths[MOST_FRAMES + 1]; /* of the path, up to each depth */

	vector_for_each(node, &tree->nodes) {
		uint64_t weight = scale_weigh(&scale, &node->self);

		path.length = node->depth ? lengths[node->depth - 1] : 0;
		if (node->depth)
			add_frame(&path, &labels, node);
		else
			text_add(&path, label_of_owner(&labels, &tree->owners.items[node->owner],
						       job->options->per_thread));
		lengths[node->depth] = path.length;
		if (!weight)
			continue;
		text_add_bytes(text, path.data, path.length);
		text_add_char(text, ' ');
		text_add_decimal(text, weight, 0, ' ');
		text_add_char(text, '\n');
		if (!output_drain(job->out))
			break;
	}
	return !labels.failed && !path.failed;
}

static bool write_folded(const struct export_job *job, struct error *err)
{
	AUTO(call_forest_deinit) struct call_forest forest;
	struct call_tree_options options = { job->options->per_thread ? owners_by_thread
								      : owners_by_command };
	const struct call_tree *tree = export_one_tree(job, &options, &forest, err);

	return tree && (write_stacks(job, tree) || error_no_memory(err));
}

const struct export_format folded_format = { .name = "folded",
					     .suffixes = ".folded .collapsed",
					     .takes = TAKES_WEIGHT | TAKES_PER_THREAD,
					     .write = write_folded };
