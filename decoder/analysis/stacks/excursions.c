#include "decoder/analysis/stacks/excursion_finder.h"

struct excursion_digester {
	struct path_digester digester;
	const struct trace *trace;
	struct excursion_options options;
	VECTOR(struct excursion_finder *) finders; /* by worker; NULL until it has work */
};

static void clear(struct excursions *found)
{
	found->all.count = found->nodes.count = found->frames.count = found->yield_points.count = 0;
	found->moves.count = found->calls.count = 0;
	binary_uses_deinit(&found->binaries);
	found->binaries = (struct binary_uses){ 0 };
}

static bool digest(struct path_digester *embedded, unsigned worker, const struct path *path,
		   void **found)
{
	struct excursion_digester *digester =
		CONTAINER_OF(embedded, struct excursion_digester, digester);
	struct excursion_finder **finder = &digester->finders.items[worker];

	if (!*finder)
		*finder = excursion_finder_create(digester->trace, digester->options);
	if (!*found)
		*found = calloc(1, sizeof(struct excursions));
	if (!*finder || !*found)
		return false;
	clear(*found);
	return finder_follow_path(*finder, path, *found);
}

static void destroy(void *digest)
{
	struct excursions *found = digest;

	if (!found)
		return;
	vector_deinit(&found->all);
	vector_deinit(&found->nodes);
	vector_deinit(&found->frames);
	vector_deinit(&found->yield_points);
	vector_deinit(&found->moves);
	vector_deinit(&found->calls);
	binary_uses_deinit(&found->binaries);
	free(found);
}

struct path_digester *excursion_digester_create(const struct trace *trace, unsigned workers,
						struct excursion_options options)
{
	struct excursion_digester *digester = malloc(sizeof(*digester));

	if (!digester)
		return NULL;
	*digester = (struct excursion_digester){ { digest, destroy }, trace, options };
	if (vector_extend_to(&digester->finders, workers))
		return &digester->digester;
	free(digester);
	return NULL;
}

void excursion_digester_destroy(struct path_digester *digester)
{
	if (!digester)
		return;

	struct excursion_digester *whole =
		CONTAINER_OF(digester, struct excursion_digester, digester);

	vector_for_each(finder, &whole->finders)
		excursion_finder_destroy(*finder);
	vector_deinit(&whole->finders);
	free(whole);
}
