/* Flat profiles and call trees. */
#include "decoder/api/api.h"
#include "decoder/format/report/report.h"

SAME_VALUE(PTD_LINK_CALL, LINK_CALL);
SAME_VALUE(PTD_LINK_TAIL_CALL, LINK_TAIL_CALL);
SAME_VALUE(PTD_LINK_COLD_PART, LINK_COLD_PART);
SAME_VALUE(PTD_LINK_SIGNAL, LINK_SIGNAL);
SAME_VALUE(PTD_LINK_SYSCALL, LINK_SYSCALL);
SAME_VALUE(PTD_LINK_INTERRUPT, LINK_INTERRUPT);

static uint64_t ns_of(const struct tsc_conversion *conversion, uint64_t ticks)
{
	return conversion ? tsc_duration_ns(conversion, ticks) : 0;
}

static uint32_t flags_of(const struct tsc_conversion *conversion, const struct perf_event *recorded,
			 bool lacks_periods)
{
	return (conversion ? PTD_ROW_TIMED : 0) | (lacks_periods ? PTD_ROW_NO_PERIODS : 0) |
	       (event_counts_time(recorded, lacks_periods) ? PTD_ROW_COUNTS_NS : 0);
}

static struct ptd_key key_of_event(struct question *question, const struct perf_event *recorded)
{
	return (struct ptd_key){
		.event = ids_of_event(question->ids, recorded), .pid = -1, .tid = -1, .cpu = -1
	};
}

struct ptd_key question_key(struct question *question, const struct perf_event *recorded,
			    const struct row_key *row)
{
	const struct sort_order *order = &question->settings.order;

	return (struct ptd_key){
		.comm = row->comm,
		.dso = row->image ? image_name(row->image) : NULL,
		.file = row->line ? row->line->file : NULL,
		.line = row->line ? row->line->line : 0,
		.function = ids_of_function(question->ids, row->function),
		.event = ids_of_event(question->ids, recorded),
		.pid = sort_order_has(order, SORT_PID) ? row->pid : -1,
		.tid = sort_order_has(order, SORT_TID) ? row->tid : -1,
		.cpu = sort_order_has(order, SORT_CPU) ? row->cpu : -1,
	};
}

bool question_check_order(const struct question *question, struct error *err)
{
	for (enum sort_key key = SORT_KEY_COUNT; key < ACCESS_KEY_COUNT; key++)
		if (sort_order_has(&question->settings.order, key))
			return error_set(err, ERROR_ARGUMENT,
					 "--sort: only ptd_memory() takes the key '%s'",
					 sort_key_name(key));
	return true;
}

static struct ptd_row row_of(const struct profile_event *event, struct ptd_key key,
			     const struct row_counts *counts)
{
	return (struct ptd_row){
		.key = key,
		.self = counts->self,
		.self_ns = ns_of(event->conversion, counts->ticks),
		.inclusive = counts->inclusive,
		.inclusive_ns = ns_of(event->conversion, counts->inclusive_ticks),
		.inferred = counts->inferred,
		.calls = counts->calls,
		.samples = counts->samples,
		.flags = flags_of(event->conversion, event->recorded, event->lacks_periods),
	};
}

static struct report report_of(struct question *question)
{
	return (struct report){ &question->query, &question->settings.order,
				&question->settings.stacks, &question->writer, question };
}

/* Fails where the program does, but first gives what that would have printed. */
static bool conclude(struct question *question, enum outcome outcome, struct error *err)
{
	return outcome != OUTCOME_FAILED && question_flush(question, err) &&
	       outcome == OUTCOME_DONE;
}

static bool give_rows(void *context, const struct profile *profile, struct error *err)
{
	struct question *question = context;

	vector_for_each(event, &profile->events) {
		if (!vector_push(
			    &question->asker->last_answer.totals,
			    row_of(event, key_of_event(question, event->recorded), &event->total)))
			return error_no_memory(err);
		vector_for_each(each, &event->rows) {
			struct ptd_row row =
				row_of(event, question_key(question, event->recorded, &each->key),
				       &each->counts);

			if (!question_give(question, &row, sizeof(row), err))
				return false;
		}
	}
	return true;
}

static bool give_profile(struct question *question, struct error *err)
{
	struct report report = report_of(question);

	return question_check_order(question, err) &&
	       conclude(question, report_profile(&report, give_rows, err), err);
}

int ptd_profile(ptd_query *query, size_t row_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, (struct request){ give_profile, true, row_size, take, context,
						     .takes_call = true });
}

static bool give_tree(struct question *question, const struct call_tree *tree, struct error *err)
{
	struct sort_order keys = call_tree_keys(&question->settings.order);
	bool has_self = !question->settings.stacks.callers;
	uint64_t total_ns = ns_of(tree->conversion, tree->total.ticks);
	struct ptd_row total = { key_of_event(question, tree->recorded),
				 .self = tree->total.count,
				 .self_ns = total_ns,
				 .inclusive = tree->total.count,
				 .inclusive_ns = total_ns,
				 .samples = tree->total.samples,
				 .flags = flags_of(tree->conversion, tree->recorded,
						   tree->lacks_periods) };

	if (!vector_push(&question->asker->last_answer.totals, total))
		return error_no_memory(err);
	vector_for_each(each, &tree->nodes) {
		if (!each->depth)
			continue;

		struct row_key key = call_node_key(tree, each, &keys);
		struct ptd_node node = {
			.key = question_key(question, tree->recorded, &key),
			.self = has_self ? each->self.count : 0,
			.self_ns = has_self ? ns_of(tree->conversion, each->self.ticks) : 0,
			.inclusive = each->total.count,
			.inclusive_ns = ns_of(tree->conversion, each->total.ticks),
			.inferred = each->inferred,
			.calls = each->calls,
			.samples = each->total.samples,
			.depth = each->depth - 1U,
			.link = each->link,
			.is_recursive = each->is_recursive,
		};

		if (!question_give(question, &node, sizeof(node), err))
			return false;
	}
	return true;
}

static bool give_forest(void *question, const struct call_forest *forest, struct error *err)
{
	vector_for_each(tree, &forest->trees)
		if (!give_tree(question, tree, err))
			return false;
	return true;
}

static bool give_trees(struct question *question, struct error *err)
{
	struct report report = report_of(question);

	if (report.stacks->callers && report.stacks->callees)
		return error_set(err, ERROR_ARGUMENT, "give only one of --callers and --callees");
	return question_check_order(question, err) &&
	       conclude(question, report_trees(&report, give_forest, err), err);
}

int ptd_call_tree(ptd_query *query, size_t node_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, (struct request){ give_trees, true, node_size, take, context,
						     .takes_call = true });
}
