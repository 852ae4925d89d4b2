#include "cmd/browse/ranking.h"

struct gathering {
	struct ranking *ranking;
	ptd_recording *recording;
	VECTOR(uint32_t) ancestors; /* of the latest entry, and itself */
};

static void end_ancestors(struct gathering *gathering, size_t depth)
{
	struct ranking *ranking = gathering->ranking;

	while (gathering->ancestors.count > depth)
		ranking->entries.items[gathering->ancestors.items[--gathering->ancestors.count]]
			.end = (uint32_t)ranking->entries.count;
}

static void gather(struct gathering *gathering, const struct ptd_node *node)
{
	struct ranking *ranking = gathering->ranking;

	if (ranking->entries.count && node->key.event != ranking->entries.items->node.key.event)
		return;

	struct subject subject = subject_of(gathering->recording, node->key.function);

	subject.dso = subject.dso ?: node->key.dso; /* the unknown function is in any binary */
	subject.file = node->key.file;
	subject.line = node->key.line;
	end_ancestors(gathering, node->depth);
	SURELY(vector_push(&gathering->ancestors, (uint32_t)ranking->entries.count));
	SURELY(vector_push(&ranking->entries, (struct entry){ *node, subject }));
	ranking->most_calls = MAX(ranking->most_calls, MAX(node->calls, node->samples));
	ranking->longest_label = MAX(ranking->longest_label, strlen(subject.label));
	if (node->key.dso)
		ranking->longest_dso = MAX(ranking->longest_dso, strlen(basename(node->key.dso)));
}

static int take_nodes(void *gathering, const void *items, size_t count)
{
	for (size_t i = 0; i < count; i++)
		gather(gathering, (const struct ptd_node *)items + i);
	return 0;
}

static int take_rows(void *gathering, const void *items, size_t count)
{
	for (const struct ptd_row *row = items; count--; row++)
		gather(gathering, &(struct ptd_node){ row->key, row->self, row->self_ns,
						      row->inclusive, row->inclusive_ns,
						      row->inferred, row->calls, row->samples });
	return 0;
}

static int ask(struct ranking *ranking, ptd_recording *recording, ptd_query *query)
{
	struct gathering gathering = { ranking, recording };
	const struct selection *selection = &ranking->view.selection;
	bool is_elapsed = selection_has(selection, CHOICE_WEIGHT, "elapsed");
	int status = ranking->is_tree
			     ? ptd_call_tree(query, sizeof(struct ptd_node), take_nodes, &gathering)
			     : ptd_profile(query, sizeof(struct ptd_row), take_rows, &gathering);
	struct ptd_event event = { 0 };

	end_ancestors(&gathering, 0);
	vector_deinit(&gathering.ancestors);
	if (!ranking->entries.count)
		return status;
	ptd_total(query, ranking->entries.items->node.key.event, &ranking->total,
		  sizeof(ranking->total));
	ptd_event(recording, ranking->total.key.event, &event, sizeof(event));
	/* Elapsed time has one profile, and a filter on its event would drop the waits. */
	ranking->view.event = is_elapsed ? NULL : event.name;
	ranking->is_traced = event.kind == PTD_EVENT_TRACE;
	ranking->by_time = ranking->total.flags & PTD_ROW_TIMED &&
			   (is_elapsed || selection_has(selection, CHOICE_WEIGHT, "time"));
	/* The samples beside a trace that cannot be followed are still worth a look. */
	return status == PTD_ERR_NO_DATA ? PTD_OK : status;
}

int ranking_ask_rows(struct view *view, ptd_recording *recording, ptd_query *query)
{
	return ask((struct ranking *)view, recording, query);
}

int ranking_ask_tree(struct view *view, ptd_recording *recording, ptd_query *query)
{
	((struct ranking *)view)->is_tree = true;
	return ask((struct ranking *)view, recording, query);
}

void ranking_deinit(struct view *view)
{
	struct ranking *ranking = (struct ranking *)view;

	for (size_t i = 0; !ranking->is_tree && i < ranking->entries.count; i++)
		view_destroy((struct view *)ranking->entries.items[i].unfolded);
	vector_deinit(&ranking->entries);
	vector_deinit(&ranking->matches);
}

uint64_t ranking_cost(const struct ranking *ranking, const struct ptd_node *node, bool inclusive)
{
	if (ranking->by_time)
		return inclusive ? node->inclusive_ns : node->self_ns;
	return inclusive ? node->inclusive : node->self;
}

uint64_t ranking_whole(const struct ranking *ranking)
{
	const struct ptd_row *total = &ranking->total;

	return ranking->by_time ? MAX(total->self_ns, total->inclusive_ns)
				: MAX(total->self, total->inclusive);
}

bool ranking_counts_time(const struct ranking *ranking)
{
	return ranking->by_time || ranking->total.flags & PTD_ROW_COUNTS_NS;
}

struct human ranking_human(const struct ranking *ranking, uint64_t cost)
{
	if (!ranking_counts_time(ranking))
		return human_count(cost);
	return cost ? human_duration(cost) : (struct human){ "-" };
}

void ranking_add_total(const struct ranking *ranking, struct text *title)
{
	if (!ranking->entries.count)
		return;

	uint64_t whole = ranking_whole(ranking);
	bool lacks_periods = !ranking->is_traced && ranking->total.flags & PTD_ROW_NO_PERIODS;

	text_printf(title, ": %s", ranking_human(ranking, whole).text);
	if (!ranking_counts_time(ranking))
		text_printf(title, " %s%s%s",
			    ranking->is_traced ? "instruction"
			    : lacks_periods    ? "sample"
					       : "event",
			    human_plural(whole), lacks_periods ? " without periods" : "");
}

enum { UNTRIED, FOUND, NOT_FOUND };

void ranking_begin_search(struct ranking *ranking)
{
	ranking->matches.count = 0;
}

bool ranking_finds(struct ranking *ranking, const struct entry *entry)
{
	uint32_t function = entry->node.key.function;

	SURELY(vector_extend_to(&ranking->matches, (size_t)function + 1));

	uint8_t *match = &ranking->matches.items[function];

	if (*match == UNTRIED)
		*match = view_finds(&ranking->view, entry->subject.name) ? FOUND : NOT_FOUND;
	return *match == FOUND;
}

bool ranking_is_of_callers(const struct ranking *ranking)
{
	const struct selection *selection = &ranking->view.selection;

	return ranking->is_tree && (selection->role ? strcmp(selection->role, "callers") == 0
						    : selection->chosen[CHOICE_CALLERS] != NULL);
}

void ranking_add_name(const struct ranking *ranking, const struct entry *entry, struct text *text)
{
	static const char *const links[] = { [PTD_LINK_TAIL_CALL] = "tail call",
					     [PTD_LINK_SIGNAL] = "signal",
					     [PTD_LINK_SYSCALL] = "system call",
					     [PTD_LINK_INTERRUPT] = "interrupt" };
	const struct ptd_node *node = &entry->node;

	text_add(text, ranking->is_tree ? entry->subject.name : entry->subject.label);
	if (node->inferred)
		text_printf(text, " (%sinferred)",
			    node->inferred < node->inclusive ? "partly " : "");
	text_add(text, node->is_recursive ? " (recursive)" : "");
	text_add(text, entry->subject.is_inlined ? " (inlined)" : "");
	if (node->link < ARRAY_SIZE(links) && links[node->link])
		text_printf(text, " (%s%s)", ranking_is_of_callers(ranking) ? "by " : "",
			    links[node->link]);
}
