/* A flame graph: the page in flamegraph/, with the call trees as its data. data.js reads them. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "base/format/json.h"
#include "decoder/analysis/calltree/leaves.h"
#include "decoder/format/export/binaries.h"
#include "decoder/format/export/labels.h"
#include "decoder/format/export/stacks/flamegraph_page.h"
#include "decoder/format/export/stacks/trees.h"

enum { DEFAULT_MAX_SIZE = 9 << 20, FINEST_SHARE = 30 };

struct page {
	const struct export_job *job;
	struct text data;
	struct json json;
	struct labels labels;
	unsigned share;	 /* if not 0, contexts below 2^-share of their tree are lumped together */
	uint64_t lumped; /* how many were */
};

static void page_deinit(struct page *page)
{
	text_deinit(&page->data);
	labels_deinit(&page->labels);
}

static void add_node(struct text *text, struct scale *second, const struct call_node *node,
		     uint64_t name)
{
	flame_add_node(text, (struct flame_node){ node->depth, name, node->self.count,
						  scale_weigh(second, &node->self), node->calls,
						  node->inferred });
}

static bool is_small(const struct page *page, const struct call_tree *tree,
		     const struct call_node *node)
{
	return page->share && node->depth &&
	       node->total.count <= tree->total.count >> page->share &&
	       node->total.ticks <= tree->total.ticks >> page->share;
}

/* Name 0 is that of a lump, and of a root. Roots come in the order of "threads". */
static void add_nodes(struct page *page, const struct call_tree *tree, struct scale *second)
{
	const struct call_node *nodes = tree->nodes.items;

	for (uint32_t i = 0; i < tree->nodes.count;) {
		const struct call_node *node = &nodes[i];
		struct call_node lump = { .depth = node->depth };

		if (!is_small(page, tree, node)) {
			add_node(&page->data, second, node,
				 node->depth ? label_of(&page->labels, node->function).number + 1
					     : 0);
			i++;
			continue;
		}
		for (; i < nodes[node->parent].end && is_small(page, tree, &nodes[i]);
		     i = nodes[i].end) {
			call_cost_add(&lump.self, &nodes[i].total);
			page->lumped += nodes[i].end - i;
		}
		add_node(&page->data, second, &lump, 0);
	}
}

static void add_tree(struct page *page, const struct call_tree *tree)
{
	struct scale second = { tree, tree->is_traced ? tree_time_weight(tree) : WEIGHT_SAMPLES };
	struct json *json = &page->json;

	json_begin_object(json, NULL);
	json_string(json, "event", label_of_text(&page->labels, tree->name));
	json_string(json, "first", weight_name(tree_weight_shown(tree, WEIGHT_DEFAULT)));
	if (tree_has_weight(tree, second.weight))
		json_string(json, "second", weight_name(second.weight));
	json_begin_array(json, "threads");
	call_tree_for_each_root(root, tree) {
		const struct cpu_task *cpu_task = &tree->cpu_tasks.items[root->cpu_task];

		json_begin_array(json, NULL);
		json_string(json, NULL, label_of_cpu_task(&page->labels, cpu_task, false));
		json_string(json, NULL, label_of_cpu_task(&page->labels, cpu_task, true));
		json_end_array(json);
	}
	json_end_array(json);
	json_key(json, "nodes");
	text_add_char(&page->data, '"');
	add_nodes(page, tree, &second);
	text_add_char(&page->data, '"');
	json_end_object(json);
}

static void add_names(struct page *page)
{
	AUTO(image_index_deinit) struct image_index binaries = { 0 };
	const struct image *leaves = NULL; /* stands for those of all leaves of elapsed time */
	struct json *json = &page->json;

	/* Each function's name, and the number of its binary; 0 if it has none. */
	json_begin_array(json, "names");
	map_for_each(entry, &page->labels.known) {
		const struct function *function = entry->value.function;
		const struct image *image = function ? function->image : NULL;

		if (function_is_leaf(function))
			image = leaves = leaves ?: image;

		size_t *number = image ? image_index_insert(&binaries, (uintptr_t)image) : NULL;

		page->data.failed |= function && !number;
		if (number && !*number)
			*number = binaries.entries.count;
		json_string(json, NULL, entry->value.text);
		json_unsigned(json, NULL, number ? *number : 0);
	}
	json_end_array(json);
	json_begin_array(json, "inlined");
	map_for_each(entry, &page->labels.known)
		if (function_is_inlined(entry->value.function))
			json_unsigned(json, NULL, entry->value.number + 1);
	json_end_array(json);
	json_begin_array(json, "binaries");
	map_for_each(entry, &binaries) {
		const struct image *image = (const struct image *)(uintptr_t)entry->key;
		bool is_kernel =
			image_kind(image) == IMAGE_KERNEL || image_kind(image) == IMAGE_MODULE;

		json_begin_array(json, NULL);
		json_string(json, NULL, label_of_text(&page->labels, image_short_name(image)));
		json_string(json, NULL,
			    image == leaves	       ? "wait"
			    : is_kernel		       ? "kernel"
			    : export_is_program(image) ? "program"
						       : "library");
		json_end_array(json);
	}
	json_end_array(json);
}

static void add_note(void *json, const char *line)
{
	json_string(json, NULL, line);
}

static void add_data(struct page *page, const struct call_forest *forest)
{
	enum weight weight = page->job->options->weight;
	struct json *json = &page->json;

	json_begin_object(json, NULL);
	json_begin_array(json, "notes");
	page->data.failed |= !export_describe(&forest->quality, add_note, json);
	json_end_array(json);
	json_bool(json, "complete", quality_is_complete(&forest->quality));
	json_string(json, "weight", weight_name(weight));
	json_begin_array(json, "trees");
	vector_for_each(tree, &forest->trees)
		if (tree_has_weight(tree, weight))
			add_tree(page, tree);
	json_end_array(json);
	json_unsigned(json, "lumped", page->lumped);
	add_names(page);
	json_end_object(json);
}

/* Replaces the writer's text. False if memory ran out. */
static bool render(struct page *page, const struct call_forest *forest)
{
	page->json = json_into(&page->data);
	add_data(page, forest);
	flame_add_page(&page->job->out->text, text_string(&page->data), FLAME_COSTS);
	return !page->data.failed && !page->labels.failed;
}

static bool write_flamegraph(const struct export_job *job, struct error *err)
{
	uint64_t max_size = job->options->max_size ? job->options->max_size : DEFAULT_MAX_SIZE;
	AUTO(call_forest_deinit) struct call_forest forest;

	if (!export_trees(job, &(struct call_tree_options){ cpu_tasks_by_thread }, &forest, err))
		return false;
	for (unsigned share = 0;; share = share ? share - 2 : FINEST_SHARE) {
		AUTO(page_deinit) struct page page = { job, .share = share };
		bool rendered = render(&page, &forest);

		if (rendered && job->out->text.length <= max_size) {
			if (page.lumped)
				writer_warn(
					job->out,
					"the %s smallest contexts are lumped together; to tell them apart, filter or raise --max-size",
					human_count(page.lumped).text);
			return true;
		}
		text_clear(&job->out->text);
		if (!rendered)
			return error_no_memory(err);
		if (share == 2)
			return error_set(err, ERROR_NO_DATA,
					 "%s: no flame graph fits in %s; raise --max-size",
					 session_name(job->query->session),
					 human_bytes(max_size).text);
	}
}

const struct export_format flamegraph_format = { .name = "flamegraph",
						 .file_names = { "*.html", "*.htm" },
						 .takes = TAKES_INLINE | TAKES_WEIGHT |
							  TAKES_MAX_SIZE,
						 .write = write_flamegraph };
