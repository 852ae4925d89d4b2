/*
 * A trace's rows are folded from its call tree. Samples are added to the rows one by one, since a
 * tree of their stacks can have a node for nearly every frame.
 */
#include "decoder/analysis/calltree/children.h"

#include "base/cleanup.h"
#include "decoder/analysis/calltree/contexts.h"
#include "decoder/analysis/calltree/leaves.h"
#include "decoder/query/samples.h"

/* A function, or a place in one, in one task. Those that read the same share a row. */
struct member {
	const struct function *function, *real; /* they differ if the first was inlined */
	uint32_t cpu_task, place;
};

static uint64_t member_hash(struct member member)
{
	return hash_u64((uintptr_t)member.function + (uintptr_t)member.real * 3 +
			((uint64_t)member.cpu_task << 48) + ((uint64_t)member.place << 24));
}

static bool member_equal(struct member a, struct member b)
{
	return a.function == b.function && a.real == b.real && a.cpu_task == b.cpu_task &&
	       a.place == b.place;
}

/* A row's key, as it reads. */
struct row_text {
	struct row_key key;
	const struct sort_order *order;
};

static uint64_t row_text_hash(struct row_text text)
{
	struct row_key key = text.key;
	const char *name = key.function ? function_linkage_name(key.function)
			   : key.image	? image_name(key.image)
					: NULL;
	uint64_t task = row_key_hash((struct row_key){ key.cpu, key.pid, key.tid });

	return hash_combine(task + hash_string(key.comm ?: "") + (key.line ? key.line->line : 0),
			    hash_string(name ?: ""));
}

static bool row_text_equal(struct row_text a, struct row_text b)
{
	return row_key_compare(&a.key, &b.key, a.order) == 0;
}

/* Their values are FILTERED_OUT, or a row's index plus FIRST_ROW. */
DEFINE_MAP(rows_by_member, struct member, uint32_t, member_hash, member_equal);
DEFINE_MAP(rows_by_text, struct row_text, uint32_t, row_text_hash, row_text_equal);

enum { FILTERED_OUT = 1, FIRST_ROW };

/* The rows of one event while they are counted. */
struct folding {
	struct profile_event event;
	const struct source_places *places; /* NULL unless the order uses the source */
	struct row_table verdicts;	    /* with the order and the filter */
	struct rows_by_member by_member;
	struct rows_by_text by_text;
	/* By row: the nodes or samples before this number have been counted for it. */
	VECTOR(uint64_t) counted_until;
};

static void folding_deinit(struct folding *folding)
{
	vector_deinit(&folding->event.rows);
	row_table_deinit(&folding->verdicts);
	rows_by_member_deinit(&folding->by_member);
	rows_by_text_deinit(&folding->by_text);
	vector_deinit(&folding->counted_until);
}

static struct source_place place_of(const struct folding *folding, struct member member)
{
	return folding->places ? source_places_get(folding->places, member.place)
			       : (struct source_place){ 0 };
}

/* 0 if memory ran out. */
static uint32_t add_member(struct folding *folding, struct member member,
			   const struct cpu_task *cpu_task)
{
	const struct sort_order *order = folding->verdicts.order;
	struct profile_rows *rows = &folding->event.rows;
	struct row_key key = { cpu_task->cpu, cpu_task->pid, cpu_task->tid, cpu_task->comm };

	if (!row_table_passes_in(&folding->verdicts, member.function, member.real))
		return FILTERED_OUT;
	row_key_set_function(&key, order, member.function);
	row_key_set_line(&key, order, place_of(folding, member).line);

	uint32_t *number = rows_by_text_insert(&folding->by_text, (struct row_text){ key, order });

	if (number && !*number && vector_append(&folding->counted_until) &&
	    vector_push(rows, (struct profile_row){ key }))
		*number = (uint32_t)rows->count - 1 + FIRST_ROW;
	return number ? *number : 0;
}

/* The index of the member's row. False if the filter leaves it out, or memory ran out. */
static bool find_row(struct folding *folding, struct member member, const struct cpu_task *cpu_task,
		     uint32_t *row)
{
	uint32_t *number = rows_by_member_find(&folding->by_member, member);

	if (!number && (number = rows_by_member_insert(&folding->by_member, member)))
		*number = add_member(folding, member, cpu_task);
	folding->verdicts.failed |= !number || !*number;
	*row = number ? *number - FIRST_ROW : 0;
	return number && *number >= FIRST_ROW;
}

static void add_own_cost(struct folding *folding, uint32_t row, const struct row_counts *cost)
{
	row_counts_add(&folding->event.rows.items[row].counts, cost);
	row_counts_add(&folding->event.total, cost);
}

/* The cost is that of the nodes or samples from `first` up to `end`, and counts once. */
static void add_inclusive_cost(struct folding *folding, uint32_t row, const struct row_counts *cost,
			       uint64_t first, uint64_t end)
{
	if (first < folding->counted_until.items[row])
		return;
	folding->counted_until.items[row] = end;
	row_counts_add(&folding->event.rows.items[row].counts, cost);
}

static bool hand_over(struct folding *folding, struct profile *profile)
{
	if (folding->verdicts.failed || !vector_push(&profile->events, folding->event))
		return false;
	folding->event.rows = (struct profile_rows){ 0 };
	profile_rows_sort(&vector_last(&profile->events)->rows, &profile->order);
	return true;
}

/* A wait has no line of its own, and counts for that which waited. */
static uint32_t place_of_node(const struct call_tree *tree, const struct call_node *node)
{
	while (function_is_leaf(node->function))
		node = &tree->nodes.items[node->parent];
	return (uint32_t)node->site;
}

static bool add_tree(struct profile *profile, const struct call_tree *tree,
		     const struct filter *filter)
{
	AUTO(folding_deinit)
	struct folding folding = {
		{ tree->name, tree->recorded, .is_traced = tree->is_traced, tree->conversion,
		  .weight = tree->weight,
		  .total = { .inclusive = tree->total.count,
			     .inclusive_ticks = tree->total.ticks } },
		tree->places,
		{ &profile->order, filter },
	};

	for (uint32_t i = 0, row; i < tree->nodes.count; i++) {
		const struct call_node *node = &tree->nodes.items[i];
		struct member member = { node->function,
					 call_node_real(tree->nodes.items, node)->function,
					 node->cpu_task, place_of_node(tree, node) };
		struct row_counts own = { node->self.count, node->self.samples, node->calls,
					  node->self.ticks };
		struct row_counts all = { .inclusive = node->total.count,
					  .inclusive_ticks = node->total.ticks,
					  .inferred = node->inferred };

		if (progress_hook_is_cancelled(&tree->progress))
			return false;
		if (!node->depth ||
		    !find_row(&folding, member, &tree->cpu_tasks.items[node->cpu_task], &row))
			continue;
		add_own_cost(&folding, row, &own);
		add_inclusive_cost(&folding, row, &all, i, node->end);
	}
	return hand_over(&folding, profile);
}

struct sample_folder {
	struct profile *profile;
	struct source_places *places;
	struct cpu_task_numbers cpu_tasks;
	VECTOR(struct folding) events;
	uint64_t samples; /* so far */
};

static void sample_folder_deinit(struct sample_folder *folder)
{
	vector_for_each(folding, &folder->events)
		folding_deinit(folding);
	vector_deinit(&folder->events);
	cpu_task_numbers_deinit(&folder->cpu_tasks);
}

/* For its row, and those of the functions that it is inlined into. */
static void add_frame(struct folding *folding, struct member member,
		      const struct cpu_task *cpu_task, const struct row_counts *cost,
		      uint64_t sample)
{
	for (uint32_t row;; member.place = place_of(folding, member).caller) {
		member.function = place_of(folding, member).function ?: member.real;
		if (find_row(folding, member, cpu_task, &row))
			add_inclusive_cost(folding, row, cost, sample, sample + 1);
		if (member.function == member.real)
			return;
	}
}

static bool take_sample(void *context, const struct sample *sample, struct error *err)
{
	struct sample_folder *folder = context;
	struct quality *quality = &folder->profile->quality;
	struct folding *folding = &folder->events.items[sample->event->index];
	struct row_key task = row_key_of_sample(&folder->profile->order, sample);
	struct cpu_task cpu_task = { task.cpu, task.pid, task.tid, task.comm };
	uint32_t *number = cpu_task_numbers_insert(&folder->cpu_tasks, cpu_task), row;

	if (!number)
		return error_no_memory(err);
	if (!*number)
		*number = (uint32_t)folder->cpu_tasks.entries.count;

	const struct frame leaf = { sample->ip };
	struct member member = { .cpu_task = *number };

	for (size_t i = sample->stack ? MAX(sample->stack->count, 1) : 1; i--;) {
		const struct frame *frame = i ? &sample->stack->frames[i] : &leaf;
		struct image *image = frame->place.image;
		struct row_counts cost = { .inclusive = sample->period,
					   .inferred =
						   frame_is_inferred(frame) ? sample->period : 0 };

		member.real = image ? image_function_at(image, frame_offset(frame)) : NULL;
		if (folder->places)
			member.place =
				source_places_at(folder->places, member.real, frame_offset(frame));
		add_frame(folding, member, &cpu_task, &cost, folder->samples);
	}
	member.function = place_of(folding, member).function ?: member.real;
	if (find_row(folding, member, &cpu_task, &row))
		add_own_cost(folding, row, &(struct row_counts){ sample->period, 1 });
	row_counts_add(&folding->event.total, &(struct row_counts){ .inclusive = sample->period });
	folding->event.lacks_periods |= !sample->has_period;
	folder->samples++;
	binary_uses_note_samples(&quality->binaries, sample->ip, 1);
	binary_uses_note_callers(&quality->binaries, sample, NULL);
	quality_note_stack(quality, sample);
	return !folding->verdicts.failed || error_no_memory(err);
}

static bool add_samples(struct profile *profile, struct query *query, struct source_places *places,
			struct error *err)
{
	const struct perf_file *file = session_file(query->session);
	const struct sampler_options options = { .stacks = STACKS_REPAIRED };
	AUTO(sample_folder_deinit) struct sample_folder folder = { profile, places };

	if (!file)
		return true;
	vector_for_each(event, &file->events) {
		struct folding folding = { { event->name, event },
					   places,
					   { &profile->order, query->filter } };

		if (!vector_push(&folder.events, folding))
			return error_no_memory(err);
	}
	if (!query_samples(query, &(struct sample_request){ options, { { take_sample, &folder } } },
			   &profile->quality, err))
		return false;
	vector_for_each(folding, &folder.events)
		if (query_wants_event(query, folding->event.recorded) &&
		    !hand_over(folding, profile))
			return error_no_memory(err);
	return !places || !source_places_failed(places) || error_no_memory(err);
}

bool profile_init_with_children(struct profile *profile, struct query *query,
				const struct sort_order *order, struct error *err)
{
	struct call_tree_options options = { *order, .keeps_all_functions = true,
					     .leaves_out_samples = !order->own_code,
					     .recursion = sort_order_uses_source(order)
								  ? RECURSION_MERGE_REPEATS
								  : RECURSION_EXACT };
	AUTO(call_forest_deinit) struct call_forest forest;
	bool succeeded = call_forest_init(&forest, query, &options, err);

	*profile = (struct profile){ .order = *order, .quality = forest.quality };
	forest.quality = (struct quality){ 0 };
	if (!succeeded)
		return false;
	vector_for_each(tree, &forest.trees)
		if (!add_tree(profile, tree, query->filter))
			return query_fail(query, err);
	return order->weight == WEIGHT_ELAPSED || order->own_code ||
	       add_samples(profile, query, forest.places, err);
}

bool profile_init_from_stacks(struct profile *profile, struct query *query,
			      const struct sort_order *order, struct error *err)
{
	if (!profile_init_with_children(profile, query, order, err))
		return false;
	vector_for_each(event, &profile->events) {
		event->total.inclusive = event->total.inclusive_ticks = 0;
		vector_for_each(row, &event->rows)
			row->counts.inclusive = row->counts.inclusive_ticks = row->counts.inferred =
				0;
		profile_rows_finish(&event->rows, order);
	}
	return true;
}
