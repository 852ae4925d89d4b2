#include "decoder/format/report/diff/side.h"

#include "base/cleanup.h"
#include "decoder/analysis/diff/names.h"
#include "decoder/format/quality/empty_results.h"
#include "decoder/format/quality/inlined.h"
#include "decoder/format/report/json.h"

static bool keep_report(struct diff_side *side, const struct profile *profile, struct error *err)
{
	struct writer json = { 0 };

	report_print_json(&json, profile, &(struct format_options){ 0 });

	bool is_kept =
		json.text.failed
			? error_no_memory(err)
			: saved_reports_parse(&side->storage, text_bytes(&json.text),
					      session_name(profile->quality.query->session), err);

	text_deinit(&json.text);
	return is_kept;
}

static bool conclude_side(struct writer *out, const struct quality *quality, struct error *err)
{
	warn_of_inlined_copies(out, quality, NULL, "select its callers too");
	return conclude_decoding(out, quality, err);
}

static bool decode_flat(struct diff_side *side, struct query *query, const struct sort_order *order,
			struct writer *out, struct error *err)
{
	AUTO(profile_deinit) struct profile profile;

	return profile_init(&profile, query, order, err) &&
	       conclude_side(out, &profile.quality, err) && keep_report(side, &profile, err);
}

/* A tree can be far larger than a report, so it does not go through JSON. */
static bool decode_trees(struct diff_side *side, struct query *query,
			 const struct sort_order *order, struct writer *out, struct error *err)
{
	struct call_tree_options options = { *order, .by_site = true, .keeps_all_functions = true,
					     .recursion = RECURSION_MERGE_ALL };
	AUTO(call_forest_deinit) struct call_forest forest;

	if (!call_forest_init(&forest, query, &options, err) ||
	    !conclude_side(out, &forest.quality, err))
		return false;
	vector_for_each(tree, &forest.trees) {
		struct event_costs *costs = vector_append(&side->events);

		if (!costs || !event_costs_init_tree(costs, tree, query, &side->storage.arena))
			return error_no_memory(err);
	}
	/* The library has the quality already, and json-c would not survive a failed allocation. */
	if (out->take_quality)
		return vector_push(&side->storage,
				   (struct saved_report){ session_name(query->session) }) ||
		       error_no_memory(err);
	return keep_report(side, &(struct profile){ *order, .quality = forest.quality }, err);
}

static bool add_name(struct name_map *names, const char *name, struct arena *strings)
{
	return name && (name_map_find(names, name) ||
			((name = arena_strdup(strings, name)) && name_map_insert(names, name)));
}

static bool find_inlining(struct diff_side *side, struct query *query, struct error *err)
{
	static const struct sort_order by_line = { { SORT_DSO, SORT_SYMBOL, SORT_SRCLINE },
						   3,
						   true };
	struct arena *strings = &side->storage.arena;
	AUTO(profile_deinit) struct profile profile;

	if (!profile_init(&profile, query, &by_line, err))
		return false;
	vector_for_each(event, &profile.events)
		vector_for_each(row, &event->rows) {
			const struct row_key *key = &row->key;

			if ((key->line && key->image &&
			     !add_name(&side->described,
				       stable_binary_name(strings, image_name(key->image)),
				       strings)) ||
			    (function_is_inlined(key->function) &&
			     !add_name(&side->inlined,
				       unqualified_name(strings, function_name(key->function)),
				       strings)))
				return error_no_memory(err);
		}
	return true;
}

static bool check_keys(const struct saved_report *report, const struct filter *filter,
		       const struct sort_order *order, struct error *err)
{
	const bool is_filtered[SORT_KEY_COUNT] = {
		[SORT_COMM] = !name_set_is_empty(&filter->comms),
		[SORT_PID] = filter->pids.count,
		[SORT_TID] = filter->tids.count,
		[SORT_CPU] = filter->cpus.count,
		[SORT_DSO] = !name_set_is_empty(&filter->dsos),
		[SORT_SYMBOL] = !name_set_is_empty(&filter->symbols),
	};

	for (enum sort_key key = 0; key < SORT_KEY_COUNT; key++)
		if ((is_filtered[key] || sort_order_has(order, key)) &&
		    !saved_report_sorts_by(report, sort_key_name(key)))
			return error_set(err, ERROR_NO_DATA,
					 "%s: its rows have no %s to %s by; save it with that "
					 "among the keys of --sort",
					 report->name, sort_key_name(key),
					 is_filtered[key] ? "filter" : "compare");
	if (filter->time.count)
		return error_set(err, ERROR_NO_DATA,
				 "%s: a saved report has no times; give --time to 'report'",
				 report->name);
	return true;
}

static bool check_saved(const struct diff_side *side, const char *name,
			const struct sort_order *order, struct error *err)
{
	if (side->storage.count > 1)
		return error_set(err, ERROR_NO_DATA,
				 "%s holds %zu reports; add them up with 'ptdecode merge'", name,
				 side->storage.count);
	if (saved_report_shard(side->report))
		return error_set(err, ERROR_NO_DATA,
				 "%s is one shard; add them all up with 'ptdecode merge'", name);
	if (json_is_true_at(side->report->root, "inline"))
		return error_set(err, ERROR_NO_DATA,
				 "%s has rows for inlined functions; save it without --inline",
				 name);
	return check_keys(side->report, side->filter, order, err);
}

static bool add_reported_events(struct diff_side *side, const struct filter *filter)
{
	json_for_each(event, saved_report_events(side->report)) {
		if (filter_passes_event(filter, json_string_at(event, "name")) &&
		    (!vector_append(&side->events) ||
		     !event_costs_init_saved(vector_last(&side->events), side->report, event,
					     filter, &side->storage.arena)))
			return false;
		saved_event_free_rows(side->report, event);
	}
	return true;
}

bool diff_side_init_saved(struct diff_side *side, const struct saved_file *file,
			  const struct filter *filter, const struct sort_order *order,
			  struct writer *out, struct error *err)
{
	*side = (struct diff_side){ .is_saved = true, .filter = filter };
	if (!saved_reports_read(&side->storage, file, err))
		return false;
	side->report = &side->storage.items[0];
	if (!check_saved(side, file->name, order, err))
		return false;
	out->is_incomplete |= saved_report_lacks_anything(side->report, filter);
	return add_reported_events(side, filter) || error_no_memory(err);
}

bool diff_side_init_decoded(struct diff_side *side, struct query *query,
			    const struct sort_order *order, enum diff_detail detail,
			    struct writer *out, struct error *err)
{
	static const struct filter applied_already;

	*side = (struct diff_side){ .filter = query->filter };
	if (!(detail ? decode_trees : decode_flat)(side, query, order, out, err) ||
	    (detail == DETAIL_INLINING && !find_inlining(side, query, err)))
		return false;
	side->report = &side->storage.items[0];
	return add_reported_events(side, &applied_already) || error_no_memory(err);
}

void diff_side_deinit(struct diff_side *side)
{
	vector_for_each(costs, &side->events)
		event_costs_deinit(costs);
	vector_deinit(&side->events);
	name_map_deinit(&side->described);
	name_map_deinit(&side->inlined);
	saved_reports_deinit(&side->storage);
}

bool diff_side_keeps_binary(const struct diff_side *side, const struct json_object *binary)
{
	return !side->is_saved || filter_passes_dso(side->filter, json_string_at(binary, "dso"));
}

bool diff_side_may_inline(const struct diff_side *side, const char *binary, const char *function,
			  struct arena *strings)
{
	if (!name_map_find(&side->described, binary))
		return true;

	const char *name = unqualified_name(strings, function);

	return name && name_map_find(&side->inlined, name);
}
