/* Callgrind's profile: the cost of each instruction, and of the calls that it made. */
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "base/version.h"
#include "decoder/format/export/labels.h"
#include "decoder/format/export/stacks/traced_code.h"
#include "decoder/format/export/stacks/trees.h"
#include "decoder/image/dwarf/source.h"

/* Calls from one place to one function, or what was spent at the place itself. */
struct arc {
	const struct function *caller, *callee;
	uint64_t site; /* 0 for the caller as a whole */
	bool is_call;
	const struct source_frame *line; /* in a tree of lines, which has no sites; or NULL */
};

struct arc_cost {
	uint64_t calls;
	struct call_cost cost;
};

static uint64_t arc_hash(struct arc arc)
{
	return hash_combine(hash_combine((uintptr_t)arc.caller, (uintptr_t)arc.callee),
			    arc.site + (uintptr_t)arc.line);
}

static bool arc_equal(struct arc a, struct arc b)
{
	return a.caller == b.caller && a.callee == b.callee && a.site == b.site &&
	       a.is_call == b.is_call && a.line == b.line;
}

DEFINE_MAP(arc_map, struct arc, struct arc_cost, arc_hash, arc_equal);
DEFINE_U64_MAP(index_map, uint32_t);
DEFINE_U64_MAP(whole_map, const struct function *);
DEFINE_STRING_MAP(name_numbers, size_t);

/* Stands for the caller of every outermost frame. */
static const struct function all_threads;

struct callgrind {
	const struct call_tree *tree;
	struct writer *out;
	struct arc_map arcs;
	struct whole_map wholes; /* by part */
	struct labels labels;
	struct name_numbers objects, files, functions; /* each name is spelt out once */
	struct scale second;			       /* of the event beside the count */
	/* What the reader takes the next line to be about. */
	const struct function *function;
	const char *file; /* its source, or NULL */
	bool has_function;
};

static void callgrind_deinit(struct callgrind *callgrind)
{
	arc_map_deinit(&callgrind->arcs);
	whole_map_deinit(&callgrind->wholes);
	labels_deinit(&callgrind->labels);
	name_numbers_deinit(&callgrind->objects);
	name_numbers_deinit(&callgrind->files);
	name_numbers_deinit(&callgrind->functions);
}

static bool add_arc(struct arc_map *arcs, struct arc arc, uint64_t calls, struct call_cost cost)
{
	struct arc_cost *sum = arc_map_insert(arcs, arc);

	if (sum) {
		sum->calls += calls;
		call_cost_add(&sum->cost, &cost);
	}
	return sum;
}

/* Entering a part is no call, and an arc must be one. So a part counts as its function. */
static const struct function *whole_of(const struct callgrind *callgrind,
				       const struct function *function)
{
	const struct function **whole = whole_map_find(&callgrind->wholes, (uintptr_t)function);

	return whole ? *whole : function;
}

static bool note_part(struct callgrind *callgrind, const struct function *part,
		      const struct function *around)
{
	const struct function *whole = whole_of(callgrind, around);
	const struct function **slot = whole_map_insert(&callgrind->wholes, (uintptr_t)part);

	if (slot && !*slot)
		*slot = whole;
	return slot;
}

/* Whether its own costs can be had for each instruction, from a flat profile. */
static bool has_instructions(const struct call_tree *tree)
{
	return tree->is_traced && tree->weight != WEIGHT_ELAPSED && !tree->places;
}

/* A recursive call adds no cost, so the calls to a function add up to its inclusive cost. */
static bool gather_arcs(struct callgrind *callgrind)
{
	const struct call_tree *tree = callgrind->tree;
	struct arc_map *arcs = &callgrind->arcs;
	AUTO(index_map_deinit) struct index_map open_until = { 0 };

	for (uint32_t i = 0; i < tree->nodes.count; i++) {
		const struct call_node *node = &tree->nodes.items[i];
		const struct call_node *parent = &tree->nodes.items[node->parent];
		struct arc arc = { parent->depth ? parent->function : &all_threads, node->function,
				   tree->places ? 0 : node->site, node->link != LINK_SAMPLE,
				   call_node_line(tree, parent) };
		uint32_t *end = index_map_insert(&open_until, (uintptr_t)node->function);
		struct call_cost cost = node->total;

		if (!end)
			return false;
		if (!node->depth)
			continue;
		if (arc.is_call && i < *end)
			cost = (struct call_cost){ 0 };
		*end = MAX(*end, node->end);
		if (!has_instructions(tree) && arc.is_call &&
		    (node->self.count || node->self.ticks) &&
		    !add_arc(arcs,
			     (struct arc){ node->function, .line = call_node_line(tree, node) }, 0,
			     node->self))
			return false;

		bool is_part =
			tree->is_traced && (node->link == LINK_COLD_PART ||
					    function_is_part_of(node->function, parent->function));

		if (is_part ? !note_part(callgrind, node->function,
					 call_node_real(tree->nodes.items, parent)->function)
			    : !add_arc(arcs, arc,
				       tree->is_traced ? node->calls : node->total.samples, cost))
			return false;
	}
	return true;
}

static void add_name(struct callgrind *callgrind, const char *key, struct name_numbers *numbers,
		     const char *name)
{
	struct text *text = &callgrind->out->text;
	size_t *number = name_numbers_find(numbers, name);

	if (number) {
		text_printf(text, "%s=(%zu)\n", key, *number);
	} else if ((name = arena_strdup(&callgrind->labels.storage, name)) &&
		   (number = name_numbers_insert(numbers, name))) {
		*number = numbers->entries.count;
		text_printf(text, "%s=(%zu) %s\n", key, *number,
			    label_of_text(&callgrind->labels, *name ? name : "???"));
	} else {
		text->failed = true;
	}
}

struct position {
	uint64_t address;
	const char *file; /* or NULL */
	uint32_t line;
};

static bool is_in_binary(const struct function *function)
{
	return function && function != &all_threads;
}

/* Without --inline, inlined code counts at the line of its call, so all of a function lies in one
 * file. */
static struct position position_of(const struct function *function, uint64_t site)
{
	struct position position = { 0 };

	if (!is_in_binary(function) || (!site && function->kind == FUNCTION_UNKNOWN))
		return position;

	if (function_is_inlined(function))
		return (struct position){ 0, function_declaration(function).file,
					  function_declaration(function).line };

	uint64_t offset = site ? site : function->start;
	struct source_location source = image_source_at(function->image, offset);

	if (!image_offset_to_address(function->image, offset, &position.address))
		position.address = offset;
	if (source.count && source.frames[source.count - 1].file) {
		position.file = source.frames[source.count - 1].file;
		position.line = source.frames[source.count - 1].line;
	}
	return position;
}

static const char *object_of(const struct function *function)
{
	return is_in_binary(function) ? image_name(function->image) : "???";
}

static const char *name_of(struct callgrind *callgrind, const struct function *function)
{
	if (function == &all_threads)
		return "[all threads]";

	const char *name = label_of(&callgrind->labels, function).text;

	if (function_is_inlined(function))
		name = arena_printf(&callgrind->labels.storage, "%s (inlined)", name);
	callgrind->labels.failed |= !name;
	return name ?: "";
}

/* callgrind_annotate tells functions apart by file alone, so a binary stands in for its source. */
static void add_file(struct callgrind *callgrind, const char *key, const struct function *function,
		     const char *file)
{
	char stand_in[NAME_MAX] = "???";

	if (!file && is_in_binary(function))
		snprintf(stand_in, sizeof(stand_in), "(%s)", image_short_name(function->image));
	add_name(callgrind, key, &callgrind->files, file ? file : stand_in);
}

static bool is_present_file(const struct callgrind *callgrind, const char *file)
{
	return file && callgrind->file && string_equal(file, callgrind->file);
}

/* callgrind_annotate strips its own folder from a caller's file but not from a callee's. */
static void name_callee(struct callgrind *callgrind, const struct function *callee,
			const char *file)
{
	add_name(callgrind, "cob", &callgrind->objects, object_of(callee));
	if (!is_present_file(callgrind, file))
		add_file(callgrind, "cfi", callee, file);
	add_name(callgrind, "cfn", &callgrind->functions, name_of(callgrind, callee));
}

/* Makes the reader expect a cost at this place. */
static struct position move_to(struct callgrind *callgrind, struct arc arc)
{
	struct position position = arc.line ? (struct position){ 0, arc.line->file, arc.line->line }
					    : position_of(arc.caller, arc.site);
	const struct function *function = whole_of(callgrind, arc.caller);

	if (!callgrind->has_function || callgrind->function != function) {
		callgrind->has_function = true;
		callgrind->function = function;
		callgrind->file = position_of(function, 0).file;
		text_add_char(&callgrind->out->text, '\n');
		add_name(callgrind, "ob", &callgrind->objects, object_of(function));
		add_file(callgrind, "fl", function, callgrind->file);
		add_name(callgrind, "fn", &callgrind->functions, name_of(callgrind, function));
	}
	if (!is_present_file(callgrind, position.file))
		position.line = 0;
	return position;
}

static void add_position(struct text *text, struct position position)
{
	text_add(text, "0x");
	text_add_hex(text, position.address, 0, '0');
	text_add_char(text, ' ');
	text_add_decimal(text, position.line, 0, ' ');
}

static void add_cost(struct text *text, struct scale *second, const struct call_cost *cost)
{
	text_add_char(text, ' ');
	text_add_decimal(text, cost->count, 0, ' ');
	if (second->weight) {
		text_add_char(text, ' ');
		text_add_decimal(text, scale_weigh(second, cost), 0, ' ');
	}
	text_add_char(text, '\n');
}

static bool write_arc(struct callgrind *callgrind, struct arc arc, struct arc_cost sum)
{
	struct position from = move_to(callgrind, arc);
	struct scale fresh = { callgrind->tree, callgrind->second.weight };
	struct text *text = &callgrind->out->text;

	/* Such as a thunk that is inlined in its caller. */
	if (arc.is_call && !sum.calls && !sum.cost.count && !sum.cost.ticks)
		return true;
	if (arc.is_call) {
		struct position to = position_of(arc.callee, 0);

		name_callee(callgrind, whole_of(callgrind, arc.callee), to.file);
		/* It may predate the trace, but after "calls=0" the cost is the caller's. */
		text_printf(text, "calls=%" PRIu64 " ", MAX(sum.calls, 1));
		add_position(text, to);
		text_add_char(text, '\n');
	}
	add_position(text, from);
	add_cost(text, arc.is_call ? &fresh : &callgrind->second, &sum.cost);
	return writer_flush_if_full(callgrind->out);
}

static bool write_instruction(void *callgrind, const struct function *function, uint64_t offset,
			      struct call_cost cost)
{
	return write_arc(callgrind, (struct arc){ function, .site = offset },
			 (struct arc_cost){ .cost = cost });
}

static void add_description(void *text, const char *line)
{
	text_printf(text, "desc: Note: %s\n", line);
}

static const char *time_column(const struct call_tree *tree)
{
	return tree->weight == WEIGHT_ELAPSED ? "Elapsed_ns" : "Nanoseconds";
}

/* The name of a column is one word. */
static void add_event(struct text *text, const struct call_tree *tree)
{
	if (tree->is_traced) {
		text_add(text, "Ir");
	} else if (weight_is_time(tree_weight_shown(tree, WEIGHT_DEFAULT))) {
		text_add(text, time_column(tree));
	} else {
		text_add(text, isalpha((unsigned char)*tree->name) ? "" : "Event_");
		for (const char *c = tree->name; *c; c++)
			text_add_char(text, isalnum((unsigned char)*c) ? *c : '_');
	}
}

static bool write_header(struct callgrind *callgrind, const struct quality *quality)
{
	const struct call_tree *tree = callgrind->tree;
	struct text *text = &callgrind->out->text;
	struct scale fresh = callgrind->second;

	text_add(text, "# callgrind format\nversion: 1\ncreator: ptdecode " PTDECODE_VERSION "\n");
	if (!export_describe(quality, add_description, text))
		return false;
	text_add(text, "positions: instr line\nevents: ");
	add_event(text, tree);
	if (fresh.weight)
		text_printf(text, " %s", tree->is_traced ? time_column(tree) : "Samples");
	text_add(text, "\nsummary:");
	add_cost(text, &fresh, &tree->total);
	return true;
}

static bool write_callgrind(const struct export_job *job, struct error *err)
{
	const struct call_tree_options options = { .by_site = true,
						   .by_sample = true,
						   .recursion = RECURSION_MERGE_ALL };
	AUTO(call_forest_deinit) struct call_forest forest;
	const struct call_tree *tree = export_one_tree(job, &options, &forest, err);
	AUTO(callgrind_deinit) struct callgrind callgrind = { tree, job->out, .second.tree = tree };

	if (!tree)
		return false;
	if (!tree->is_traced || tree_has_weight(tree, tree_time_weight(tree)))
		callgrind.second.weight = tree->is_traced ? tree_time_weight(tree) : WEIGHT_SAMPLES;
	if (!gather_arcs(&callgrind) || !write_header(&callgrind, &forest.quality))
		return error_no_memory(err);
	if (has_instructions(tree) && !traced_code_visit(job, write_instruction, &callgrind, err))
		return false;
	map_for_each(entry, &callgrind.arcs)
		if (!write_arc(&callgrind, entry->key, entry->value))
			break;
	return !callgrind.labels.failed || error_no_memory(err);
}

const struct export_format callgrind_format = { .name = "callgrind",
						.file_names = { "*.callgrind", "*callgrind.out",
								"*callgrind.out.[0-9]*" },
						.takes = TAKES_INLINE | TAKES_WEIGHT,
						.write = write_callgrind };
