/* The feature section that says where each CPU lies in the machine. */
#include "perfdata/feature_parsers.h"
#include "perfdata/limits.h"

static bool have_cpus(struct perf_features *features, size_t count)
{
	static const struct perf_cpu unknown = { -1, -1, -1, -1 };

	while (features->cpus.count < count) {
		if (!vector_push(&features->cpus, unknown))
			return false;
	}
	return true;
}

/* Takes "3" or "4-7", and the comma after it, from a list of CPUs. */
static bool take_range(const char **list, size_t *first, size_t *last)
{
	char *end;

	*first = *last = strtoul(*list, &end, 10);
	if (end == *list)
		return false;
	if (*end == '-')
		*last = strtoul(end + 1, &end, 10);
	*list = end + (*end == ',');
	return *first <= *last && *last < MOST_CPUS;
}

static bool mark_siblings(struct cursor *c, struct perf_features *features, size_t set)
{
	const char *list = features->thread_siblings.items[set];
	size_t first, last;

	while (take_range(&list, &first, &last)) {
		if (!have_cpus(features, last + 1))
			return false;
		for (size_t cpu = first; cpu <= last; cpu++) {
			if (features->cpus.items[cpu].sibling_set >= 0) {
				cursor_fail(c);
				return true;
			}
			features->cpus.items[cpu].sibling_set = (int32_t)set;
		}
	}
	return true;
}

/* The section has grown twice: by the core and socket of each CPU, and then by the dies. */
static bool parse_places(struct cursor *c, struct perf_features *features)
{
	size_t count = features->cpus_available;

	if (!count || cursor_left(c) < count * 2 * sizeof(uint32_t))
		return true;
	if (!have_cpus(features, count))
		return false;
	for (size_t cpu = 0; cpu < count; cpu++) {
		features->cpus.items[cpu].core = (int32_t)cursor_u32(c);
		features->cpus.items[cpu].socket = (int32_t)cursor_u32(c);
	}
	/* Less than a word is only the padding of a pipe. */
	if (cursor_left(c) < sizeof(uint64_t))
		return true;
	if (!feature_parse_strings(c, &features->die_siblings))
		return false;
	for (size_t cpu = 0; cpu < count && !cursor_overran(c); cpu++)
		features->cpus.items[cpu].die = (int32_t)cursor_u32(c);
	return true;
}

bool feature_parse_topology(struct cursor *c, struct perf_file *file)
{
	struct perf_features *features = &file->features;

	if (!feature_parse_strings(c, &features->core_siblings) ||
	    !feature_parse_strings(c, &features->thread_siblings) || !parse_places(c, features))
		return false;
	for (size_t set = 0; set < features->thread_siblings.count; set++) {
		if (!mark_siblings(c, features, set))
			return false;
	}
	return true;
}
