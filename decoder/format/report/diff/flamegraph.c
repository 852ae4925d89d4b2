#include "decoder/format/report/diff/flamegraph.h"

#include "base/cleanup.h"
#include "decoder/format/export/labels.h"
#include "decoder/format/export/stacks/flamegraph_page.h"
#include "decoder/format/report/diff/words.h"

/* A path below this part of both totals would not fill a tenth of a pixel. */
enum { FINEST_PART = 20000 };
enum { WIDEST_SUBJECT = 100 };

DEFINE_U64_MAP(name_numbers, uint32_t);

struct page {
	struct text data, line;
	struct json json;
	struct labels labels;
	struct name_numbers names; /* by a path's name; they count from 1 */
	uint64_t lumped;

	/* Of the event at hand. */
	VECTOR(const struct call_path *) shown; /* by node of the page; NULL for a lump */
	VECTOR(uint32_t) node_of;		/* by path: its node, or else that of a caller */
};

static void page_deinit(struct page *page)
{
	text_deinit(&page->data);
	text_deinit(&page->line);
	labels_deinit(&page->labels);
	name_numbers_deinit(&page->names);
	vector_deinit(&page->shown);
	vector_deinit(&page->node_of);
}

/* Writes `line`, and empties it. */
static void add_line(struct page *page, const char *key)
{
	json_string(&page->json, key, label_of_text(&page->labels, text_string(&page->line)));
	text_clear(&page->line);
}

static uint32_t number_of(struct page *page, const struct call_path *path)
{
	uint32_t *number =
		path->depth ? name_numbers_insert(&page->names, (uintptr_t)path->name) : NULL;

	page->data.failed |= path->depth && !number;
	if (number && !*number)
		*number = (uint32_t)page->names.entries.count;
	return number ? *number : 0;
}

/* It recurses no deeper than the tree is. */
static void add_nodes(struct page *page, const struct call_paths *paths,
		      const struct call_path *path)
{
	const uint64_t *whole = paths->nodes.items[ROOT_PATH].total.count;
	struct cost_pair lump = { 0 };

	for (size_t i = (size_t)(path - paths->nodes.items); i < path->end; i++)
		page->node_of.items[i] = (uint32_t)page->shown.count;
	page->data.failed |= !vector_push(&page->shown, path);
	flame_add_node(&page->data, (struct flame_node){ path->depth, number_of(page, path),
							 path->self.count[NEW],
							 path->self.count[OLD], path->calls[NEW] });
	for (const struct call_path *child = path + 1; child < call_path_after(paths, path);
	     child = call_path_after(paths, child))
		if (child->total.count[OLD] > whole[OLD] / FINEST_PART ||
		    child->total.count[NEW] > whole[NEW] / FINEST_PART) {
			add_nodes(page, paths, child);
		} else {
			cost_pair_add(&lump, &child->total);
			page->lumped += child->end - (uint64_t)(child - paths->nodes.items);
		}
	if (!lump.count[OLD] && !lump.count[NEW])
		return;
	page->data.failed |= !vector_push(&page->shown, NULL);
	flame_add_node(&page->data,
		       (struct flame_node){ path->depth + 1, 0, lump.count[NEW], lump.count[OLD] });
}

static void add_changes(struct page *page, const struct diff_event *event)
{
	struct json *json = &page->json;

	json_begin_array(json, "changes");
	vector_for_each(change, &event->changes) {
		json_begin_object(json, NULL);
		text_add(&page->line, change_is_move(change) ? "no change: " : "");
		change_add_subject(&page->line, change, WIDEST_SUBJECT);
		if (change->line) {
			text_add(&page->line, ", ");
			change_add_place(&page->line, change);
		}
		add_line(page, "text");
		json_double(json, "amount", change->amount, 0);
		json_unsigned(json, "node", page->node_of.items[change->path]);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_tree(struct page *page, const struct diff_event *event)
{
	struct json *json = &page->json;

	page->shown.count = 0;
	if (!vector_extend_to(&page->node_of, event->paths.nodes.count)) {
		page->data.failed = true;
		return;
	}
	json_begin_object(json, NULL);
	json_string(json, "event", label_of_text(&page->labels, event->name));
	json_string(json, "first", "new");
	json_string(json, "second", "old");
	json_string(json, "unit",
		    event->is_traced ? "instructions"
		    : event->is_time ? "time"
				     : "events");
	json_key(json, "threads");
	text_add(&page->data, "[[\"all\",\"all\"]]");
	json_key(json, "nodes");
	text_add_char(&page->data, '"');
	add_nodes(page, &event->paths, event->paths.nodes.items);
	text_add_char(&page->data, '"');
	json_begin_array(json, "oldCalls");
	vector_for_each(path, &page->shown)
		json_unsigned(json, NULL, *path ? (*path)->calls[OLD] : 0);
	json_end_array(json);
	json_begin_array(json, "significant");
	vector_for_each(path, &page->shown)
		json_unsigned(json, NULL,
			      *path && noise_is_exceeded(&event->changes.noise, &(*path)->total));
	json_end_array(json);
	add_changes(page, event);
	json_end_object(json);
}

/* The first is the title. */
static void add_notes(struct page *page, const struct comparison *comparison)
{
	json_begin_array(&page->json, "notes");
	text_printf(&page->line, "From %s to %s", comparison->sides[OLD].report->name,
		    comparison->sides[NEW].report->name);
	add_line(page, NULL);
	vector_for_each(event, &comparison->events) {
		text_printf(&page->line, "%s: ", event->name);
		diff_add_totals(&page->line, event);
		add_line(page, NULL);
	}
	vector_for_each(note, &comparison->notes) {
		text_printf(&page->line, "Note: %s", *note);
		add_line(page, NULL);
	}
	json_end_array(&page->json);
}

static bool is_complete(const struct diff_side *side)
{
	return json_is_true_at(saved_report_quality(side->report), "complete");
}

bool diff_write_flamegraph(struct writer *out, const struct comparison *comparison,
			   struct error *err)
{
	AUTO(page_deinit) struct page page = { 0 };
	struct json *json = &page.json;

	if (!comparison_check_paths(comparison, err))
		return false;
	*json = json_into(&page.data);
	json_begin_object(json, NULL);
	add_notes(&page, comparison);
	json_bool(json, "complete",
		  is_complete(&comparison->sides[OLD]) && is_complete(&comparison->sides[NEW]));
	json_begin_array(json, "trees");
	vector_for_each(event, &comparison->events)
		if (event->paths.nodes.count)
			add_tree(&page, event);
	json_end_array(json);
	json_unsigned(json, "lumped", page.lumped);
	json_begin_array(json, "names");
	map_for_each(name, &page.names) {
		json_string(json, NULL,
			    label_of_text(&page.labels, (const char *)(uintptr_t)name->key));
		json_unsigned(json, NULL, 0); /* no binary */
	}
	json_end_array(json);
	json_begin_array(json, "binaries");
	json_end_array(json);
	json_end_object(json);
	flame_add_page(&out->text, text_string(&page.data), FLAME_CHANGES);
	return !(page.data.failed || page.line.failed || page.labels.failed) ||
	       error_no_memory(err);
}
