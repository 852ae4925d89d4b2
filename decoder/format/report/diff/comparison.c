#include "decoder/format/report/diff/comparison.h"

#include "base/cleanup.h"
#include "base/string.h"
#include "decoder/analysis/diff/lines.h"
#include "decoder/format/report/diff/match.h"
#include "decoder/format/report/diff/moves.h"
#include "decoder/format/report/diff/soundness.h"

bool comparison_add_note(struct comparison *comparison, const char *format, ...)
{
	AUTO(text_deinit) struct text text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	text_vprintf(&text, format, arguments);
	va_end(arguments);

	/* Several events may give the same one. */
	if (comparison->notes.count &&
	    string_equal(*vector_last(&comparison->notes), text_string(&text)))
		return true;

	const char *note = arena_strdup(&comparison->strings, text_string(&text));

	return note && !text.failed && vector_push(&comparison->notes, note);
}

static bool reaches_limit(const struct diff_event *event, const struct diff_row *row, double limit)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		if (row->self.count[side] &&
		    (double)row->self.count[side] * 100 >= limit * (double)event->total.count[side])
			return true;
	return false;
}

static int most_telling_first(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;

	return COMPARE(b->verdict == GATE_FAILS, a->verdict == GATE_FAILS) ?:
 COMPARE(b->has_changed, a->has_changed) ?:
	       COMPARE(distance_between(b->self.count), distance_between(a->self.count)) ?:
	       COMPARE(b->self.count[NEW], a->self.count[NEW]) ?:
	       strcmp(a->key.dso, b->key.dso) ?:
	       strcmp(a->key.symbol, b->key.symbol) ?: strcmp(a->key.comm, b->key.comm);
}

static void judge_row(const struct gate *gate, const struct noise_test *noise,
		      struct diff_event *event, struct diff_row *row)
{
	row->verdict = gate_judge(gate, noise, row->self, row->moved);
	row->is_excused =
		row->verdict != GATE_FAILS && gate_judge(gate, noise, row->self, 0) == GATE_FAILS;
	row->has_changed = noise_is_exceeded(noise, &row->self);
	event->excused_rows += row->is_excused;
	event->failing_rows += row->verdict == GATE_FAILS;
	event->unsure_rows += row->verdict == GATE_IS_UNSURE;
	event->changed_rows += row->has_changed;
	event->noisy_rows += !row->has_changed && distance_between(row->self.count);
}

static void apply_rules(const struct diff_rules *rules, struct diff_event *event)
{
	struct noise_test noise = event->noise;
	size_t kept = 0;

	event->verdict = gate_judge(&rules->total, &noise, event->total, event->moved);
	if (event->gates_whole)
		event->whole_verdict =
			gate_judge(diff_rules_whole_gate(rules), &noise, event->whole, 0);
	vector_for_each(row, &event->rows)
		if (row->key.is_selected && reaches_limit(event, row, rules->percent_limit)) {
			noise_add_subject(&noise, &row->self);
			event->rows.items[kept++] = *row;
		}
	event->rows.count = kept;
	vector_for_each(row, &event->rows)
		judge_row(&rules->symbol, &noise, event, row);
	vector_sort(&event->rows, most_telling_first);
}

/* Functions were matched without the mark. False if memory ran out. */
static bool mark_uncertain(struct comparison *comparison, struct diff_event *event)
{
	vector_for_each(row, &event->rows)
		if (row->is_uncertain &&
		    !(row->key.symbol = arena_printf(&comparison->strings, "%s" UNCERTAIN_MARK,
						     row->key.symbol)))
			return false;
	return true;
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

/* Whether a gate has passed only because cost moved. */
static bool note_moves(struct comparison *comparison, const struct diff_event *event)
{
	if (!event->excused_rows &&
	    (event->verdict == GATE_FAILS ||
	     gate_judge(&comparison->rules->total, &event->noise, event->total, 0) != GATE_FAILS))
		return true;
	return comparison_add_note(
		comparison,
		"cost that only moved between functions, as by inlining or renaming, is not counted "
		"as growth%s",
		event->has_tree[OLD] && event->has_tree[NEW]
			? ""
			: "; without call trees that is judged from costs and calls alone, so " SAVE_A_TREE);
}

static void diff_event_deinit(struct diff_event *event)
{
	vector_deinit(&event->rows);
	vector_deinit(&event->links[OLD]);
	vector_deinit(&event->links[NEW]);
	changes_deinit(&event->changes);
	call_paths_deinit(&event->paths);
}

static bool has_selected_caller(const struct event_costs *costs)
{
	vector_for_each(function, &costs->functions)
		if (function->is_selected)
			return costs->has_callees;
	return false;
}

static bool find_changes(const struct event_costs *const costs[SIDE_COUNT],
			 struct diff_event *event, struct error *err)
{
	if (call_paths_init(&event->paths, costs, event->counts_callees) &&
	    changes_init(&event->changes, &event->paths, event->noise))
		return changes_find_lines(&event->changes, &event->paths, err);
	return costs[NEW]->query ? query_fail(costs[NEW]->query, err) : error_no_memory(err);
}

static const struct diff_side *side_without_stacks(const struct comparison *comparison,
						   const struct diff_event *event)
{
	return &comparison->sides[event->has_tree[OLD] ? NEW : OLD];
}

static const char *cure_for_stacks(const struct comparison *comparison,
				   const struct diff_event *event)
{
	const struct diff_side *side = side_without_stacks(comparison, event);

	return side->is_saved && (!side->report->is_tree || event->is_traced)
		       ? "save it with 'report --tree --json', unfiltered"
		       : "record with -g or --call-graph dwarf";
}

static bool is_one_build(const struct cost_function *const function[SIDE_COUNT])
{
	return function[OLD] && function[NEW] && function[OLD]->build_id &&
	       function[NEW]->build_id &&
	       string_equal(function[OLD]->build_id, function[NEW]->build_id);
}

/* False if memory ran out. */
static bool add_hint(struct comparison *comparison, struct diff_event *event)
{
	const struct diff_change *first = event->changes.items;

	if (event->changed_rows && !event->paths.nodes.count)
		return (event->hint = arena_printf(
				&comparison->strings,
				"%s has no call stacks to show where the change enters; %s",
				side_without_stacks(comparison, event)->report->name,
				cure_for_stacks(comparison, event)));
	if (!event->changes.count || change_is_move(first) || !*first->function)
		return true;
	if (event->noise.drift > 1 && is_one_build(event->paths.nodes.items[first->path].function))
		event->hint = "that code is the same in both, so the input or the machine differs";
	else if (!first->line)
		event->hint =
			comparison->sides[OLD].is_saved || comparison->sides[NEW].is_saved
				? "a saved report has no source lines; recordings of builds with -g do"
				: "for source lines, build with -g, or supply debug files with --binary";
	return true;
}

static bool add_event(struct comparison *comparison,
		      const struct event_costs *const costs[SIDE_COUNT], struct error *err)
{
	const struct diff_rules *rules = comparison->rules;
	bool wants_callees =
		diff_rules_have_gate(rules) && filter_selects_functions(comparison->sides->filter);
	struct diff_event *event = vector_append(&comparison->events);

	if (!event)
		return error_no_memory(err);
	*event = (struct diff_event){
		costs[NEW]->name,
		costs[NEW]->unit,
		costs[NEW]->is_traced,
		costs[NEW]->period > 1 && (starts_with(costs[NEW]->name, "cpu-clock") ||
					   starts_with(costs[NEW]->name, "task-clock")),
		noise_test_of(costs, (rules->noise.is_set ? gate_percent(&rules->noise)
							  : DEFAULT_NOISE_PERCENT) /
					     100),
		.counts_callees =
			wants_callees && costs[OLD]->has_callees && costs[NEW]->has_callees,
	};
	if (!match_rows(comparison, costs, event))
		return error_no_memory(err);
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		event->has_any[side] = event->total.count[side] ||
				       (wants_callees && has_selected_caller(costs[side]));
	if (!event->has_any[OLD] && !event->has_any[NEW]) {
		diff_event_deinit(event);
		comparison->events.count--;
		return true;
	}
	if (wants_callees && !comparison_check_callees(comparison, costs, event, err))
		return false;
	if ((!string_equal(costs[OLD]->name, event->name) &&
	     !comparison_add_note(comparison,
				  "the traces were recorded differently, as %s and as %s",
				  costs[OLD]->name, event->name)) ||
	    (diff_rules_have_gate(rules) && sort_order_has(&rules->order, SORT_SYMBOL) &&
	     !find_moves(comparison, event)))
		return error_no_memory(err);
	apply_rules(rules, event);
	if (!rules->is_flat && event->has_tree[OLD] && event->has_tree[NEW] &&
	    !find_changes(costs, event, err))
		return false;
	return (note_moves(comparison, event) && mark_uncertain(comparison, event) &&
		note_unnamed(comparison, event) &&
		(rules->is_flat || add_hint(comparison, event))) ||
	       error_no_memory(err);
}

/* Traces count the same whatever their settings. A sampled event is its own unit. */
static const char *measure_of(const struct event_costs *event)
{
	return event->is_traced ? "traced instructions" : event->name;
}

struct event_pair {
	const struct event_costs *events[SIDE_COUNT];
};

DEFINE_STRING_MAP(pair_map, struct event_pair);

static bool pair_events(const struct diff_side *sides, struct pair_map *pairs, struct error *err)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		vector_for_each(event, &sides[side].events) {
			struct event_pair *pair = pair_map_insert(pairs, measure_of(event));

			if (!pair)
				return error_no_memory(err);
			if (pair->events[side])
				return error_set(err, ERROR_NO_DATA,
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
	return error_set(err, ERROR_NO_DATA,
			 "the units differ: %s counts %s and %s counts %s; record both alike",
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
		const struct event_costs *const *events = pair->value.events;
		bool is_whole = events[OLD] && events[NEW];

		has_pair |= is_whole;
		if (is_whole && !add_event(comparison, events, err))
			return false;
		if (!is_whole &&
		    !comparison_add_note(comparison, "only %s counts %s, which is not compared",
					 sides[events[OLD] ? OLD : NEW].report->name, pair->key))
			return error_no_memory(err);
	}
	if (pairs.entries.count && !has_pair)
		return refuse_units(sides, &pairs, err);
	return comparison->events.count ||
	       error_set(err, ERROR_NO_DATA,
			 "nothing in %s or %s passes the filters, so there is nothing to compare",
			 sides[OLD].report->name, sides[NEW].report->name);
}

enum diff_detail diff_detail_needed(const struct diff_rules *rules, const struct filter *filter,
				    const struct diff_side *old)
{
	bool lacks_old_tree = false, lacks_all = old;

	for (size_t i = 0; old && i < old->events.count; i++) {
		lacks_old_tree |= !old->events.items[i].has_tree;
		lacks_all &= !old->events.items[i].has_tree;
	}
	if (!rules->symbol.is_set && !filter_selects_functions(filter))
		return rules->is_flat || lacks_all ? DETAIL_FLAT : DETAIL_CALL_TREE;
	/* Without the old calls, only the new DWARF can tell what has been inlined. */
	return lacks_old_tree && diff_rules_have_gate(rules) ? DETAIL_INLINING : DETAIL_CALL_TREE;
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
		diff_event_deinit(event);
	vector_deinit(&comparison->events);
	vector_deinit(&comparison->notes);
	arena_deinit(&comparison->strings);
}

bool comparison_check_paths(const struct comparison *comparison, struct error *err)
{
	vector_for_each(event, &comparison->events)
		if (event->paths.nodes.count)
			return true;
	return error_set(err, ERROR_NO_DATA, "%s has no call stacks to compare; %s",
			 side_without_stacks(comparison, comparison->events.items)->report->name,
			 cure_for_stacks(comparison, comparison->events.items));
}

enum verdict_of_gate comparison_verdict(const struct comparison *comparison)
{
	enum verdict_of_gate worst = GATE_PASSES;

	vector_for_each(event, &comparison->events)
		worst = MAX(MAX(worst, diff_event_row_verdict(event)),
			    MAX(event->verdict, event->whole_verdict));
	return worst;
}
