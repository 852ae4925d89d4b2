#include "decoder/format/report/diff/soundness.h"

#include "base/cleanup.h"
#include "decoder/analysis/diff/names.h"
#include "decoder/format/spelling.h"

bool comparison_check_gaps(struct comparison *comparison, const struct saved_report *report,
			   struct error *err)
{
	AUTO(text_deinit) struct text losses = { 0 };

	if (!report->root || json_is_true_at(saved_report_quality(report), "complete"))
		return true;
	saved_quality_describe(saved_report_quality(report), &losses);
	if (!comparison->rules->allows_gaps)
		return error_set(
			err, ERROR_NO_DATA,
			"%s is incomplete (%s), so a difference could be what was lost; "
			"'ptdecode check' gives the cure, and --allow-gaps compares anyway",
			report->name, text_string(&losses));
	return comparison_add_note(comparison,
				   "%s is incomplete (%s), so its counts are lower bounds",
				   report->name, text_string(&losses)) ||
	       error_no_memory(err);
}

/* `doubt` is a clause about `subject`. It is a note, unless it could decide a gate. */
static bool raise_doubt(struct comparison *comparison, bool decides_gate, const char *subject,
			const char *doubt, const struct saved_report *report, struct error *err)
{
	if (decides_gate && !comparison->rules->allows_gaps)
		return error_set(err, ERROR_NO_DATA,
				 "%s: %s %s, so the gate would mean nothing; "
				 "--allow-gaps compares anyway",
				 report->name, subject, doubt);
	return comparison_add_note(comparison, "%s: %s %s", report->name, subject, doubt) ||
	       error_no_memory(err);
}

/* A filter that a rename has outdated would pass every gate from then on. */
static bool check_totals(struct comparison *comparison, unsigned side, struct error *err)
{
	bool decides_gate = side == NEW && diff_rules_have_gate(comparison->rules);

	vector_for_each(event, &comparison->events)
		decides_gate &= !event->has_any[side];
	vector_for_each(event, &comparison->events)
		if (!event->has_any[side] && !raise_doubt(comparison, decides_gate, event->name,
							  "has nothing that passes the filters",
							  comparison->sides[side].report, err))
			return false;
	return true;
}

static bool list_named_binaries(struct comparison *comparison, unsigned side,
				struct name_map *binaries)
{
	vector_for_each(event, &comparison->sides[side].events)
		vector_for_each(function, &event->functions) {
			if (string_equal(function->symbol, "[unknown]"))
				continue;

			const char *binary =
				stable_binary_name(&comparison->strings, function->dso);

			if (!binary || !name_map_insert(binaries, binary))
				return false;
		}
	return true;
}

/* A binary that both sides lack is one row on each, which is coarse but sound. */
static bool check_binaries(struct comparison *comparison, unsigned side, struct error *err)
{
	const struct diff_rules *rules = comparison->rules;
	const struct diff_side *own = &comparison->sides[side];
	const struct json_object *quality = saved_report_quality(own->report);
	bool gates_rows = rules->symbol.is_set && sort_order_has(&rules->order, SORT_SYMBOL);
	AUTO(name_map_deinit) struct name_map named_by_other = { 0 };

	if (!list_named_binaries(comparison, side == OLD ? NEW : OLD, &named_by_other))
		return error_no_memory(err);
	json_for_each(binary, json_member(quality, "missing_binaries")) {
		const char *name = stable_binary_name(&comparison->strings,
						      json_string_at(binary, "dso") ?: "[unknown]");

		if (!name)
			return error_no_memory(err);
		if (diff_side_keeps_binary(own, binary) && name_map_find(&named_by_other, name) &&
		    !raise_doubt(comparison, gates_rows, name, "has names only on the other side",
				 own->report, err))
			return false;
	}
	return true;
}

/* A file that something speaks against is missing if it was refused, and else unverified. */
static bool check_mismatches(struct comparison *comparison, unsigned side, struct error *err)
{
	static const char *const lists[] = { "missing_binaries", "unverified_binaries" };
	const struct diff_side *own = &comparison->sides[side];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		json_for_each(binary, json_member(saved_report_quality(own->report), lists[i]))
			if (diff_side_keeps_binary(own, binary) &&
			    json_string_at(binary, "misfit") &&
			    !raise_doubt(comparison, diff_rules_have_gate(comparison->rules),
					 json_string_at(binary, "dso") ?: "a binary",
					 "is probably not what ran", own->report, err))
				return false;
	return true;
}

/* A saved report may have lost rows to filters before the command's own were applied. */
static bool check_filters(struct comparison *comparison, unsigned side, struct error *err)
{
	const struct diff_side *sides = comparison->sides;
	const char *saved = json_string_at(sides[side].report->root, "filters");
	AUTO(text_deinit) struct text own = { 0 };

	if (!sides[side].is_saved || !saved ||
	    json_agree_at(sides[OLD].report->root, sides[NEW].report->root, "filters"))
		return true;
	filter_spell(sides[side].filter, &own);

	const char *repeated = strstr(text_string(&own), saved);

	return (repeated && strchr(" ", repeated[strlen(saved)])) ||
	       raise_doubt(comparison, diff_rules_have_gate(comparison->rules), saved,
			   "was applied to this side alone", sides[side].report, err);
}

bool comparison_check_events(struct comparison *comparison, struct error *err)
{
	for (unsigned side = 0; side < SIDE_COUNT; side++) {
		if (!check_mismatches(comparison, side, err) ||
		    !check_binaries(comparison, side, err) ||
		    !check_filters(comparison, side, err) || !check_totals(comparison, side, err))
			return false;
	}
	return true;
}

static bool note_lack_of_callees(struct comparison *comparison, unsigned side,
				 const struct event_costs *costs)
{
	const struct diff_side *own = &comparison->sides[side];
	bool has_stacks = own->is_saved && (!own->report->is_tree || costs->is_traced);

	return comparison_add_note(
		comparison,
		"%s does not tell what the selected functions call, so only their own cost is "
		"shown, and the whole total is gated too; %s%s%s",
		own->report->name, costs->is_traced ? "" : "record with -g or --call-graph dwarf",
		has_stacks && !costs->is_traced ? ", and " : "",
		has_stacks ? SAVE_A_TREE ", without --dsos and --symbols" : "");
}

/* Where a selected function was inlined, its cost has left the selection. */
static bool check_calls(struct comparison *comparison,
			const struct event_costs *const costs[SIDE_COUNT], struct diff_event *event)
{
	if (name_set_is_empty(&comparison->sides->filter->symbols) || !costs[OLD]->has_whole ||
	    !costs[NEW]->has_whole)
		return true;
	vector_for_each(row, &event->rows)
		if (row->calls[NEW] < row->calls[OLD]) {
			event->gates_whole = true;
			return comparison_add_note(
				comparison,
				"%s is called less often, perhaps because it was inlined, so the "
				"whole total is gated too",
				*row->key.symbol ? row->key.symbol : "a selected function");
		}
	return true;
}

bool comparison_check_callees(struct comparison *comparison,
			      const struct event_costs *const costs[SIDE_COUNT],
			      struct diff_event *event, struct error *err)
{
	if (event->counts_callees)
		return (comparison_add_note(
				comparison,
				"the counts include all that the selected functions call") &&
			check_calls(comparison, costs, event)) ||
		       error_no_memory(err);
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		if (!costs[side]->has_whole)
			return raise_doubt(
				comparison, true, event->name,
				"was saved with neither callees nor the whole total (" SAVE_A_TREE
				", without --dsos and --symbols)",
				comparison->sides[side].report, err);
	event->gates_whole = true;
	for (unsigned side = 0; side < SIDE_COUNT; side++)
		if (!costs[side]->has_callees &&
		    !note_lack_of_callees(comparison, side, costs[side]))
			return error_no_memory(err);
	return true;
}
