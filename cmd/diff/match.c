#include "cmd/diff/match.h"

#include "base/cleanup.h"

static uint64_t diff_key_hash(struct diff_key key)
{
	return hash_combine(hash_combine(hash_string(key.comm), hash_string(key.dso)),
			    hash_string(key.symbol));
}

static bool diff_key_equal(struct diff_key a, struct diff_key b)
{
	return string_equal(a.symbol, b.symbol) && string_equal(a.dso, b.dso) &&
	       string_equal(a.comm, b.comm);
}

/* The builds that go by one name. Offsets can be compared only while there is one. */
struct builds {
	const char *build_id;
	bool are_several;
};

DEFINE_MAP(position_map, struct diff_key, size_t, diff_key_hash, diff_key_equal);
DEFINE_STRING_MAP(build_map, struct builds);

struct matcher {
	struct comparison *comparison;
	struct diff_event *event;
	struct build_map builds;       /* by binary, of those with unnamed functions */
	struct position_map positions; /* in the event's rows, counted from 1 */
};

static void matcher_deinit(struct matcher *matcher)
{
	build_map_deinit(&matcher->builds);
	position_map_deinit(&matcher->positions);
}

static const char *name_at(const struct json_value *row, const char *key)
{
	return json_string_at(row, key) ?: "[unknown]";
}

static bool is_numbered(const char *name, const char *prefix, const char *suffix)
{
	size_t length = strlen(prefix);

	return strncmp(name, prefix, length) == 0 &&
	       strcmp(name + length + strspn(name + length, "0123456789"), suffix) == 0;
}

const char *match_binary_name(struct arena *strings, const struct json_value *row)
{
	const char *name = basename(name_at(row, "dso")), *version = strstr(name, ".so.");

	if (is_numbered(name, "jit-", ".dump") || string_equal(name_at(row, "dso"), "//anon"))
		return "[JIT]";
	if (!version)
		return name;
	return arena_strndup(strings, name, (size_t)(version - name) + strlen(".so"));
}

static bool is_unnamed(const struct json_value *row)
{
	return strncmp(name_at(row, "symbol"), "0x", 2) == 0;
}

static bool note_build(struct matcher *matcher, const struct json_value *row)
{
	const char *binary = match_binary_name(&matcher->comparison->strings, row);
	const char *build_id = json_string_at(row, "build_id");
	struct builds *builds = binary ? build_map_insert(&matcher->builds, binary) : NULL;

	if (!builds)
		return false;
	if (!build_id || (builds->build_id && !string_equal(builds->build_id, build_id)))
		builds->are_several = true;
	builds->build_id = build_id;
	return true;
}

static bool key_of(struct matcher *matcher, const struct json_value *row, struct diff_key *key)
{
	const struct sort_order *order = &matcher->comparison->rules->order;
	const char *binary = match_binary_name(&matcher->comparison->strings, row);

	if (!binary)
		return false;
	*key = (struct diff_key){
		.comm = sort_order_has(order, SORT_COMM) ? name_at(row, "comm") : "",
		.dso = sort_order_has(order, SORT_DSO) ? binary : "",
		.symbol = sort_order_has(order, SORT_SYMBOL) ? name_at(row, "symbol") : "",
	};
	if (!*key->symbol || !is_unnamed(row))
		return true;

	const struct builds *builds = build_map_find(&matcher->builds, binary);

	/* An offset means nothing without its binary. */
	if (!*key->dso || !builds || builds->are_several)
		key->symbol = UNNAMED_FUNCTIONS;
	return true;
}

static bool add_row(struct matcher *matcher, unsigned side, const struct json_value *saved)
{
	struct diff_event *event = matcher->event;
	struct diff_key key;
	size_t *position =
		key_of(matcher, saved, &key) ? position_map_insert(&matcher->positions, key) : NULL;

	if (!position || (!*position && !vector_push(&event->rows, (struct diff_row){ key })))
		return false;
	if (!*position)
		*position = event->rows.count;

	struct diff_row *row = &event->rows.items[*position - 1];

	row->self[side] += json_count_at(saved, "self");
	row->calls[side] = add_saturating(row->calls[side], json_count_at(saved, "calls"));
	event->total[side] += json_count_at(saved, "self");
	return true;
}

bool match_rows(struct comparison *comparison, const struct json_value *const events[SIDE_COUNT],
		struct diff_event *matched)
{
	AUTO(matcher_deinit) struct matcher matcher = { comparison, matched };

	for (unsigned side = 0; side < SIDE_COUNT; side++)
		json_for_each(row, json_member(events[side], "rows"))
			if (is_unnamed(row) && !note_build(&matcher, row))
				return false;
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		json_for_each(row, json_member(events[side], "rows"))
			if (diff_side_keeps_row(&comparison->sides[side], row) &&
			    !add_row(&matcher, side, row))
				return false;
	return true;
}
