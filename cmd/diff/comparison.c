#include "cmd/diff/comparison.h"

#include "base/cleanup.h"
#include "cmd/diff/match.h"
#include "cmd/diff/soundness.h"

bool comparison_add_note(struct comparison *comparison, const char *format, ...)
{
	AUTO(text_deinit) struct text text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);

	const char *note = arena_strdup(&comparison->strings, text_string(&text));

	return note && !text.failed && vector_push(&comparison->notes, note);
}

static bool exceeds(const struct gate *gate, const uint64_t counts[SIDE_COUNT])
{
	return gate->is_set && counts[NEW] > counts[OLD] &&
	       (unsigned __int128)distance_between(counts) * 1000000000 >
		       (unsigned __int128)counts[OLD] * gate->parts_per_billion;
}

static bool reaches_limit(const struct diff_event *event, const struct diff_row *row, double limit)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		if (row->self[side] &&
		    (double)row->self[side] * 100 >= limit * (double)event->total[side])
			return true;
	return false;
}

static int most_telling_first(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;

	return COMPARE(b->fails, a->fails) ?:
	       COMPARE(distance_between(b->self), distance_between(a->self)) ?:
	       COMPARE(b->self[NEW], a->self[NEW]) ?:
	       strcmp(a->key.dso, b->key.dso) ?:
	       strcmp(a->key.symbol, b->key.symbol) ?: strcmp(a->key.comm, b->key.comm);
}

static void apply_rules(const struct diff_rules *rules, struct diff_event *event)
{
	size_t kept = 0;

	event->fails = exceeds(&rules->total, event->total);
	vector_for_each(row, &event->rows) {
		if (!reaches_limit(event, row, rules->percent_limit))
			continue;
		row->fails = exceeds(&rules->symbol, row->self);
		event->failing_rows += row->fails;
		event->changed_rows += row->self[OLD] != row->self[NEW];
		event->rows.items[kept++] = *row;
	}
	event->rows.count = kept;
	vector_sort(&event->rows, most_telling_first);
}

static bool note_unnamed(struct comparison *comparison, const struct diff_event *event)
{
	vector_for_each(row, &event->rows)
		if (string_equal(row->key.symbol, UNNAMED_FUNCTIONS) &&
		    !comparison_add_note(
			    comparison,
			    "%s: functions that are named by their offsets cannot be matched %s, "
			    "so they are compared as one row",
			    *row->key.dso ? row->key.dso : "stripped binaries",
			    *row->key.dso ? "across builds" : "without dso among the keys"))
			return false;
	return true;
}

static bool add_event(struct comparison *comparison,
		      const struct json_value *const events[SIDE_COUNT])
{
	const char *old_name = json_string_at(events[OLD], "name");
	struct diff_event *event = vector_append(&comparison->events);

	if (!event)
		return false;
	event->name = json_string_at(events[NEW], "name");
	event->unit = json_string_at(events[NEW], "unit");
	event->is_traced = saved_event_is_traced(events[NEW]);
	if (!match_rows(comparison, events, event))
		return false;
	if (!event->total[OLD] && !event->total[NEW]) {
		vector_deinit(&event->rows);
		comparison->events.count--;
		return true;
	}
	if (!string_equal(old_name, event->name) &&
	    !comparison_add_note(comparison,
				 "the traces were recorded differently, as %s and as %s", old_name,
				 event->name))
		return false;
	apply_rules(comparison->rules, event);
	return note_unnamed(comparison, event);
}

/* Traces count the same whatever their settings. A sampled event is its own unit. */
static const char *measure_of(const struct json_value *event)
{
	return saved_event_is_traced(event) ? "traced instructions" : json_string_at(event, "name");
}

struct event_pair {
	const struct json_value *events[SIDE_COUNT];
};

DEFINE_STRING_MAP(pair_map, struct event_pair);

static bool pair_events(const struct diff_side *sides, struct pair_map *pairs, struct error *err)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		json_for_each(event, saved_report_events(sides[side].report)) {
			if (!diff_side_keeps_event(&sides[side], event))
				continue;

			struct event_pair *pair = pair_map_insert(pairs, measure_of(event));

			if (!pair)
				return error_no_memory(err);
			if (pair->events[side])
				return error_set(err,
						 "%s counts %s twice, so it cannot be paired; "
						 "choose another event with --event",
						 sides[side].report->name, measure_of(event));
			pair->events[side] = event;
		}
	return true;
}

static bool refuse_units(const struct diff_side *sides, const struct pair_map *pairs,
			 struct error *err)
{
	const char *measures[SIDE_COUNT] = { NULL };

	map_for_each(pair, pairs) {
		unsigned side = pair->value.events[OLD] ? OLD : NEW;

		measures[side] = measures[side] ?: pair->key;
	}
	return error_set(err, "the units differ: %s counts %s and %s counts %s; record both alike",
			 sides[OLD].report->name, measures[OLD] ?: "nothing",
			 sides[NEW].report->name, measures[NEW] ?: "nothing");
}

static bool add_events(struct comparison *comparison, struct error *err)
{
	const struct diff_side *sides = comparison->sides;
	AUTO(pair_map_deinit) struct pair_map pairs = { 0 };
	bool has_pair = false;

	if (!pair_events(sides, &pairs, err))
		return false;
	map_for_each(pair, &pairs) {
		const struct json_value *const *events = pair->value.events;
		bool is_whole = events[OLD] && events[NEW];

		has_pair |= is_whole;
		if (is_whole ? !add_event(comparison, events)
			     : !comparison_add_note(
				       comparison, "only %s counts %s, which is not compared",
				       sides[events[OLD] ? OLD : NEW].report->name, pair->key))
			return error_no_memory(err);
	}
	if (pairs.entries.count && !has_pair)
		return refuse_units(sides, &pairs, err);
	return comparison->events.count ||
	       error_set(err,
			 "nothing in %s or %s passes the filters, so there is nothing to compare",
			 sides[OLD].report->name, sides[NEW].report->name);
}

bool comparison_init(struct comparison *comparison, const struct diff_side *sides,
		     const struct diff_rules *rules, struct error *err)
{
	*comparison = (struct comparison){ sides, rules };
	/* Gaps first: a file that is cut short has also lost the names of its events. */
	return comparison_check_gaps(comparison, sides[OLD].report, err) &&
	       comparison_check_gaps(comparison, sides[NEW].report, err) &&
	       add_events(comparison, err) && comparison_check_events(comparison, err);
}

void comparison_deinit(struct comparison *comparison)
{
	vector_for_each(event, &comparison->events)
		vector_deinit(&event->rows);
	vector_deinit(&comparison->events);
	vector_deinit(&comparison->notes);
	arena_deinit(&comparison->strings);
}

bool comparison_fails(const struct comparison *comparison)
{
	vector_for_each(event, &comparison->events)
		if (event->fails || event->failing_rows)
			return true;
	return false;
}
