#include "decoder/samples/filter.h"

#include "base/cleanup.h"
#include "base/lines.h"
#include "base/mapped_file.h"
#include "decoder/image/symbols/name_syntax.h"
#include "decoder/samples/name_matcher.h"

void name_set_deinit(struct name_set *set)
{
	name_map_deinit(&set->names);
	arena_deinit(&set->storage);
}

void filter_deinit(struct filter *filter)
{
	vector_deinit(&filter->pids);
	vector_deinit(&filter->tids);
	vector_deinit(&filter->cpus);
	name_set_deinit(&filter->comms);
	name_set_deinit(&filter->dsos);
	name_set_deinit(&filter->symbols);
	name_set_deinit(&filter->events);
	time_filter_deinit(&filter->time);
	own_sources_deinit(&filter->own);
}

static bool take_id(const char **text, uint32_t *id)
{
	struct bytes digits = { (const uint8_t *)*text, strspn(*text, "0123456789") };
	uint64_t value;

	if (!word_to_decimal(digits, &value) || value > INT32_MAX)
		return false;
	*text += digits.size;
	*id = (uint32_t)value;
	return true;
}

static bool take_range(const char **text, struct id_range *range)
{
	if (!take_id(text, &range->first))
		return false;
	range->last = range->first;
	if (**text != '-')
		return true;
	++*text;
	return take_id(text, &range->last) && range->first <= range->last;
}

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct id_range *)a)->first, ((const struct id_range *)b)->first);
}

static void join_ranges(struct id_set *set)
{
	struct id_range *kept = set->items;

	vector_sort(set, compare_ranges);
	vector_for_each(range, set) {
		if (range->first > kept->last)
			*++kept = *range;
		kept->last = MAX(kept->last, range->last);
	}
	set->count = (size_t)(kept - set->items) + 1;
}

bool id_set_add_list(struct id_set *set, const char *list, struct error *err)
{
	const char *rest = list;

	do {
		struct id_range range;

		if (!take_range(&rest, &range) || (*rest && *rest != ','))
			return error_set(err, ERROR_ARGUMENT,
					 "'%s' is not a list of numbers such as 0,2,4-7", list);
		if (!vector_push(set, range))
			return error_no_memory(err);
	} while (*rest++);
	join_ranges(set);
	return true;
}

bool name_set_add(struct name_set *set, const char *name, size_t length, struct error *err)
{
	const char *copy = arena_strndup(&set->storage, name, length);

	set->meant = NULL;
	return (copy && name_map_insert(&set->names, copy)) || error_no_memory(err);
}

bool name_set_add_function(struct name_set *set, const char *name, const struct function *meant,
			   struct error *err)
{
	if (!name_set_add(set, name, strlen(name), err))
		return false;
	set->meant = meant;
	return true;
}

static bool add_lines_of(struct name_set *set, const char *path, struct error *err)
{
	AUTO(mapped_file_deinit) struct mapped_file file = { 0 };
	struct bytes line;

	if (!mapped_file_init(&file, path, err))
		return error_wrap(err, "%s", path);
	for (struct lines lines = lines_over(file.bytes); lines_next(&lines, &line);) {
		if (memchr(line.data, 0, line.size))
			return error_set(err, ERROR_ARGUMENT, "%s: line %zu: is not a name; %s",
					 path, lines.number, line_encoding_advice(line));
		if (!name_set_add(set, (const char *)line.data, line.size, err))
			return false;
	}
	return !name_set_is_empty(set) || error_set(err, ERROR_ARGUMENT, "%s holds no names", path);
}

static size_t name_length(const char *list)
{
	size_t length = 0;

	for (int depth = 0; list[length]; length++) {
		char c = list[length];

		depth += (c == '<' || c == '(') - (depth > 0 && (c == '>' || c == ')'));
		if (c == ',' && !(depth > 0 && list[length + 1] == ' '))
			break;
	}
	return length;
}

static size_t function_length(const char *list)
{
	return (size_t)(name_find(list, strchr(list, '\0'), ",") - list);
}

static size_t event_length(const char *list)
{
	size_t length = 0;

	for (bool in_terms = false; list[length] && (in_terms || list[length] != ','); length++)
		in_terms ^= list[length] == '/';
	return length;
}

static bool add_list(struct name_set *set, const char *list, size_t (*length_of)(const char *),
		     struct error *err)
{
	static const char file_prefix[] = "file://";
	const char *rest = list;

	if (strncmp(list, file_prefix, strlen(file_prefix)) == 0)
		return add_lines_of(set, list + strlen(file_prefix), err);
	do {
		rest += strspn(rest, " ");

		size_t length = length_of(rest);

		if (!length)
			return error_set(err, ERROR_ARGUMENT, "the list '%s' has an empty name",
					 list);
		if (!name_set_add(set, rest, length, err))
			return false;
		rest += length;
	} while (*rest++);
	return true;
}

bool name_set_add_list(struct name_set *set, const char *list, struct error *err)
{
	return add_list(set, list, name_length, err);
}

bool name_set_add_functions(struct name_set *set, const char *list, struct error *err)
{
	return add_list(set, list, function_length, err);
}

bool name_set_add_events(struct name_set *set, const char *list, struct error *err)
{
	return add_list(set, list, event_length, err);
}

bool filter_is_empty(const struct filter *filter)
{
	return !filter->pids.count && !filter->tids.count && !filter->cpus.count &&
	       name_set_is_empty(&filter->comms) && name_set_is_empty(&filter->dsos) &&
	       name_set_is_empty(&filter->symbols) && name_set_is_empty(&filter->events) &&
	       !filter->time.count;
}

static bool id_passes(const struct id_set *set, int32_t id)
{
	if (!set->count)
		return true;

	size_t next = PARTITION_POINT(i, set->count, set->items[i].last < (uint32_t)id);

	return next < set->count && set->items[next].first <= (uint32_t)id;
}

static bool name_passes(const struct name_set *set, const char *name)
{
	return name_set_is_empty(set) || (name && name_map_find(&set->names, name));
}

bool filter_passes_task(const struct filter *filter, int32_t pid, int32_t tid, const char *comm)
{
	return id_passes(&filter->pids, pid) && id_passes(&filter->tids, tid) &&
	       name_passes(&filter->comms, comm);
}

bool filter_passes_cpu(const struct filter *filter, int32_t cpu)
{
	return id_passes(&filter->cpus, cpu);
}

bool filter_passes_dso(const struct filter *filter, const char *path)
{
	if (name_passes(&filter->dsos, path))
		return true;

	const char *slash = path ? strrchr(path, '/') : NULL;

	return slash && name_passes(&filter->dsos, slash + 1);
}

bool filter_passes_image(const struct filter *filter, const struct image *image)
{
	return name_set_is_empty(&filter->dsos) || filter_passes_dso(filter, image_name(image)) ||
	       filter_passes_dso(filter, image_short_name(image));
}

bool filter_passes_function(const struct filter *filter, const struct function *function)
{
	return filter_passes_image(filter, function->image) &&
	       (name_set_is_empty(&filter->symbols) ||
		name_matcher_selects(filter->matcher, function));
}

bool filter_passes_event(const struct filter *filter, const char *event)
{
	if (name_passes(&filter->events, event))
		return true;
	map_for_each(wanted, &filter->events.names) {
		size_t length = strlen(wanted->key);

		if (event && strncmp(event, wanted->key, length) == 0 &&
		    (strchr(":/", event[length]) || event[length - 1] == '/'))
			return true;
	}
	return false;
}
