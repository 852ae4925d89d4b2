/* Folded stacks: a line "command;outermost;...;innermost WEIGHT" for each stack. */
#include "base/cleanup.h"
#include "decoder/format/export/labels.h"
#include "decoder/format/export/stacks/trees.h"

/*
 * Twins are contexts that read the same, such as overloads, or a call and a tail call. The first
 * has the line, and the others are chained to it.
 */
struct twin {
	uint32_t next; /* or 0 */
	bool is_later;
};

/* Where a name was last met among the children of a chain: if inlined, and if inferred. */
struct sightings {
	struct sighting {
		uint32_t parent, node;
	} of[2][2];
};

DEFINE_STRING_MAP(name_sightings, struct sightings);

struct folder {
	const struct call_node *nodes;
	struct labels labels;
	VECTOR(struct twin) twins; /* by node */
	struct name_sightings names;
	struct text path;
};

static void folder_deinit(struct folder *folder)
{
	labels_deinit(&folder->labels);
	vector_deinit(&folder->twins);
	name_sightings_deinit(&folder->names);
	text_deinit(&folder->path);
}

static bool meet_child(struct folder *folder, uint32_t parent, uint32_t child)
{
	const struct call_node *node = &folder->nodes[child];
	struct sightings *sightings = name_sightings_insert(
		&folder->names, label_of(&folder->labels, node->function).text);

	if (!sightings)
		return false;

	struct sighting *last =
		&sightings->of[function_is_inlined(node->function)][node_is_mostly_inferred(node)];

	if (last->node && last->parent == parent) {
		folder->twins.items[last->node].next = child;
		folder->twins.items[child].is_later = true;
	}
	*last = (struct sighting){ parent, child };
	return true;
}

/* Adds up a node and its twins, and finds the twins among their children. */
static bool fold(struct folder *folder, uint32_t first, struct call_cost *cost)
{
	const struct call_node *nodes = folder->nodes;
	uint32_t twin = first;

	do {
		call_cost_add(cost, &nodes[twin].self);
		for (uint32_t child = twin + 1; child < nodes[twin].end; child = nodes[child].end)
			if (!meet_child(folder, first, child))
				return false;
	} while ((twin = folder->twins.items[twin].next));
	return true;
}

static void add_frame(struct folder *folder, const struct call_node *node)
{
	struct label label = label_of(&folder->labels, node->function);

	text_add_char(&folder->path, ';');
	text_add_bytes(&folder->path, label.text, label.length);
	if (node_is_mostly_inferred(node))
		text_add(&folder->path, "_[inferred]");
	if (function_is_inlined(node->function))
		text_add(&folder->path, "_[i]"); /* as FlameGraph marks them */
}

static bool write_line(struct writer *out, const struct text *path, uint64_t weight)
{
	text_add_bytes(&out->text, path->data, path->length);
	text_add_char(&out->text, ' ');
	text_add_decimal(&out->text, weight, 0, ' ');
	text_add_char(&out->text, '\n');
	return writer_flush_if_full(out);
}

static bool write_stacks(const struct export_job *job, const struct call_tree *tree)
{
	AUTO(folder_deinit) struct folder folder = { tree->nodes.items, .labels.separator = ';' };
	struct scale scale = { tree, job->options->weight };
	struct text *path = &folder.path;
	size_t lengths[MOST_FRAMES + 1]; /* of the path, up to each depth */

	if (!vector_extend_to(&folder.twins, tree->nodes.count))
		return false;
	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const struct call_node *node = &tree->nodes.items[i];
		struct call_cost cost = { 0 };

		path->length = node->depth ? lengths[node->depth - 1] : 0;
		if (node->depth)
			add_frame(&folder, node);
		else
			text_add(path, label_of_cpu_task(&folder.labels,
							 &tree->cpu_tasks.items[node->cpu_task],
							 job->options->per_thread));
		lengths[node->depth] = path->length;
		if (!folder.twins.items[i].is_later && !fold(&folder, i, &cost))
			return false;

		uint64_t weight = scale_weigh(&scale, &cost);

		if (weight && !write_line(job->out, path, weight))
			break;
	}
	return !folder.labels.failed && !path->failed;
}

static bool write_folded(const struct export_job *job, struct error *err)
{
	AUTO(call_forest_deinit) struct call_forest forest;
	struct call_tree_options options = { job->options->per_thread ? cpu_tasks_by_thread
								      : cpu_tasks_by_command };
	const struct call_tree *tree = export_one_tree(job, &options, &forest, err);

	return tree && (write_stacks(job, tree) || error_no_memory(err));
}

const struct export_format folded_format = { .name = "folded",
					     .file_names = { "*.folded", "*.collapsed" },
					     .takes =
						     TAKES_INLINE | TAKES_WEIGHT | TAKES_PER_THREAD,
					     .write = write_folded };
