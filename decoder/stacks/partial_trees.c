#include "decoder/stacks/partial_tree_finder.h"

struct partial_tree_summarizer {
	struct path_summarizer summarizer;
	const struct trace *trace;
	struct partial_tree_options options;
	VECTOR(struct partial_tree_finder *) finders; /* by worker; NULL until it has work */
};

static void clear(struct partial_trees *found)
{
	found->all.count = found->nodes.count = found->frames.count = found->yield_points.count = 0;
	found->moves.count = found->calls.count = found->blocks.count = 0;
	binary_uses_deinit(&found->binaries);
	found->binaries = (struct binary_uses){ 0 };
}

static bool summary(struct path_summarizer *embedded, unsigned worker, const struct path *path,
		    void **found)
{
	struct partial_tree_summarizer *summarizer =
		CONTAINER_OF(embedded, struct partial_tree_summarizer, summarizer);
	struct partial_tree_finder **finder = &summarizer->finders.items[worker];

	if (!*finder)
		*finder = partial_tree_finder_create(summarizer->trace, summarizer->options);
	if (!*found)
		*found = calloc(1, sizeof(struct partial_trees));
	if (!*finder || !*found)
		return false;
	clear(*found);
	return finder_follow_path(*finder, path, *found);
}

static void destroy(void *summary)
{
	struct partial_trees *found = summary;

	if (!found)
		return;
	vector_deinit(&found->all);
	vector_deinit(&found->nodes);
	vector_deinit(&found->frames);
	vector_deinit(&found->yield_points);
	vector_deinit(&found->moves);
	vector_deinit(&found->calls);
	vector_deinit(&found->blocks);
	binary_uses_deinit(&found->binaries);
	free(found);
}

struct path_summarizer *partial_tree_summarizer_create(const struct trace *trace, unsigned workers,
						       struct partial_tree_options options)
{
	struct partial_tree_summarizer *summarizer = malloc(sizeof(*summarizer));

	if (!summarizer)
		return NULL;
	*summarizer = (struct partial_tree_summarizer){ { summary, destroy }, trace, options };
	if (vector_extend_to(&summarizer->finders, workers))
		return &summarizer->summarizer;
	free(summarizer);
	return NULL;
}

void partial_tree_summarizer_destroy(struct path_summarizer *summarizer)
{
	if (!summarizer)
		return;

	struct partial_tree_summarizer *whole =
		CONTAINER_OF(summarizer, struct partial_tree_summarizer, summarizer);

	vector_for_each(finder, &whole->finders)
		partial_tree_finder_destroy(*finder);
	vector_deinit(&whole->finders);
	free(whole);
}
