#include "tests/faults/questions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

struct asking {
	ptd_recording *recording;
	ptd_query *query;
	struct answer *answer;
	int lookup; /* how the first lookup of an id failed, or PTD_OK */
};

static void put(struct asking *asking, const void *data, size_t size)
{
	struct answer *answer = asking->answer;

	if (size > MOST_ANSWER - answer->length)
		abort();
	if (asking->lookup)
		return;
	memcpy(answer->text + answer->length, data, size);
	answer->length += size;
}

#define PUT(asking, ...) \
	put(asking, (const uint64_t[]){ __VA_ARGS__ }, sizeof((const uint64_t[]){ __VA_ARGS__ }))

static void put_string(struct asking *asking, const char *string)
{
	struct answer *answer = asking->answer;

	if (string && answer->string_count < MOST_STRINGS) {
		answer->strings[answer->string_count].string = string;
		answer->strings[answer->string_count++].at = answer->length;
	}
	put(asking, string ?: "(none)", strlen(string ?: "(none)") + 1);
}

static void look_up(struct asking *asking, int status)
{
	asking->lookup = asking->lookup ?: status;
}

static void put_function(struct asking *asking, uint32_t id)
{
	struct ptd_function function = { 0 };

	look_up(asking, ptd_function(asking->recording, id, &function, sizeof(function)));
	put_string(asking, function.name);
	put_string(asking, function.linkage_name);
	put_string(asking, function.dso);
	put_string(asking, function.build_id);
	PUT(asking, function.start, function.end, function.flags);
}

static void put_thread(struct asking *asking, uint32_t id)
{
	struct ptd_thread thread = { 0 };

	look_up(asking, ptd_thread(asking->recording, id, &thread, sizeof(thread)));
	put_string(asking, thread.comm);
	PUT(asking, thread.pid, thread.tid, thread.cpu);
}

static void put_event(struct asking *asking, uint32_t id)
{
	struct ptd_event event = { 0 };

	look_up(asking, ptd_event(asking->recording, id, &event, sizeof(event)));
	put_string(asking, event.name);
}

static void put_key(struct asking *asking, const struct ptd_key *key)
{
	put_string(asking, key->comm);
	put_string(asking, key->dso);
	put_string(asking, key->file);
	put_function(asking, key->function);
	put_event(asking, key->event);
	PUT(asking, key->line, key->pid, key->tid, key->cpu);
}

static void put_place(struct asking *asking, const struct ptd_place *place)
{
	put_string(asking, place->dso);
	put_function(asking, place->function);
	PUT(asking, place->address, place->offset, place->flags);
}

static int take_lines(void *asking, const void *items, size_t count)
{
	for (const struct ptd_line *line = items; count--; line++) {
		put_string(asking, line->function);
		put_string(asking, line->file);
		PUT(asking, line->line, line->column);
	}
	return 0;
}

static int take_branches(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_lbr_branch *branch = items; count--; branch++) {
		put_key(asking, &branch->key);
		put_place(asking, &branch->from);
		put_place(asking, &branch->to);
		PUT(asking, branch->count, branch->mispredicted, branch->cycles);
	}
	return asking->lookup;
}

static int take_ends(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_end *end = items; count--; end++) {
		put_thread(asking, end->thread);
		PUT(asking, end->reason, end->flags, end->group, (uint64_t)end->syscall);
		for (size_t i = 0; i < end->frame_count; i++)
			put_place(asking, &end->frames[i].place);
		for (size_t i = 0; i < end->line_count; i++)
			PUT(asking, end->lines[i].line, end->lines[i].repeat.times);
	}
	return asking->lookup;
}

static int take_changes(void *context, const void *items, size_t count)
{
	for (const struct ptd_change *change = items; count--; change++) {
		put(context, change->text, strlen(change->text));
		PUT(context, (uint64_t)change->amount, change->costs.old_cost, change->path);
	}
	return 0;
}

/* Against the start of the same recording. */
static int ask_diff(struct asking *asking)
{
	ptd_query *baseline;
	int status = ptd_query_new(asking->recording, &baseline) ?: ptd_query_set(baseline, "time", "0%-50%") ?:
		ptd_diff(asking->query, baseline, 0, sizeof(struct ptd_change), take_changes, asking);

	ptd_query_free(baseline);
	return status;
}

static int take_accesses(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_access *access = items; count--; access++) {
		put_key(asking, &access->key);
		put_place(asking, &access->ip);
		put_string(asking, access->data);
		PUT(asking, access->level != NULL, access->samples, access->hitm, access->sharing);
	}
	return asking->lookup;
}

static int take_rows(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_row *row = items; count--; row++) {
		put_key(asking, &row->key);
		PUT(asking, row->self, row->self_ns, row->inclusive, row->inclusive_ns,
		    row->inferred, row->calls, row->samples);
	}
	return asking->lookup;
}

static int take_sources(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_row *row = items; count--; row++) {
		struct ptd_function function = { 0 };

		look_up(asking, ptd_function(asking->recording, row->key.function, &function,
					     sizeof(function)));
		if (function.dso)
			look_up(asking,
				ptd_source(asking->recording, row->key.function, function.start,
					   sizeof(struct ptd_line), take_lines, asking));
	}
	return asking->lookup;
}

static int take_nodes(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_node *node = items; count--; node++) {
		put_key(asking, &node->key);
		PUT(asking, node->self, node->self_ns, node->inclusive, node->inclusive_ns,
		    node->inferred, node->calls, node->samples, node->depth, node->link);
	}
	return asking->lookup;
}

static int take_slices(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_slice *slice = items; count--; slice++) {
		put_thread(asking, slice->thread);
		put_function(asking, slice->function);
		PUT(asking, slice->start_ns, slice->end_ns, slice->value, slice->depth, slice->kind,
		    slice->flags);
	}
	return asking->lookup;
}

static int take_samples(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_sample *sample = items; count--; sample++) {
		put_event(asking, sample->event);
		put_thread(asking, sample->thread);
		put_place(asking, &sample->ip);
		put_place(asking, &sample->to);
		for (uint32_t i = 0; i < sample->frame_count; i++)
			put_place(asking, &sample->frames[i]);
		PUT(asking, sample->time_ns, sample->period, sample->value, sample->cpu,
		    sample->kind, sample->flags);
	}
	return asking->lookup;
}

static int take_bytes(void *asking, const void *bytes, size_t size)
{
	put(asking, bytes, size);
	return 0;
}

static int take_latencies(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_latency *each = items; count--; each++) {
		PUT(asking, each->calls, each->total, each->p99, each->slowest_count,
		    each->node_count);
		for (uint32_t i = 0; i < each->cause_count; i++) {
			put(asking, each->causes[i].text, strlen(each->causes[i].text));
			PUT(asking, each->causes[i].calls, each->causes[i].excess);
		}
	}
	return 0;
}

static int take_listings(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_listing *each = items; count--; each++) {
		put_function(asking, each->function);
		PUT(asking, each->cost, each->calls, each->line_count);
		for (uint32_t i = 0; i < each->instruction_count; i++) {
			const struct ptd_instruction *insn = &each->instructions[i];

			PUT(asking, insn->offset, insn->cost, insn->target_count,
			    each->lines[insn->line].line);
			put_string(asking, each->lines[insn->line].text);
		}
	}
	return asking->lookup;
}

static int take_activities(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_activity *each = items; count--; each++) {
		put_thread(asking, each->thread);
		PUT(asking, each->first_ns, each->busy_ns, each->buckets[0], each->buckets[1]);
	}
	return asking->lookup;
}

static int take_tracks(void *context, const void *items, size_t count)
{
	struct asking *asking = context;

	for (const struct ptd_track *track = items; count--; track++)
		for (const struct ptd_box *box = track->boxes;
		     box < track->boxes + track->box_count; box++) {
			put_function(asking, box->function);
			PUT(asking, box->start, box->end, box->count, box->depth, box->kind);
		}
	return asking->lookup;
}

static int ask_tracks(struct asking *asking, struct ptd_zoom zoom)
{
	return ptd_tracks(asking->query, &zoom, sizeof(struct ptd_track), take_tracks, asking);
}

static int take_steps(void *context, const void *items, size_t count)
{
	for (const struct ptd_step *step = items; count--; step++)
		PUT(context, step->number, step->place.address, step->line, strlen(step->text));
	return 0;
}

static int take_slowest(void *call, const void *items, size_t count)
{
	const struct ptd_latency *latency = items;
	const struct ptd_call *slowest = latency->slowest;

	if (latency->slowest_count)
		*(struct ptd_one_call *)call =
			(struct ptd_one_call){ slowest->start_ns, slowest->start_ns + slowest->ns,
					       .thread = slowest->thread,
					       .function = latency->function };
	return 0;
}

/* About the slowest call of the function that "symbols" selects. */
static int ask_one_call(struct asking *asking)
{
	ptd_query *query = asking->query;
	struct ptd_one_call call = { 0 };

	return ptd_latency(query, 1, sizeof(struct ptd_latency), take_slowest, &call) ?:
		ptd_query_call(query, &call) ?:
		ptd_call_tree(query, sizeof(struct ptd_node), take_nodes, asking) ?:
		ptd_query_function(query, "symbols", call.function) ?:
		ptd_annotate(query, sizeof(struct ptd_listing), take_listings, asking);
}

static void put_quality(struct asking *asking)
{
	struct ptd_quality quality;

	if (ptd_quality(asking->query, &quality, sizeof(quality)) != PTD_OK)
		return;
	for (uint32_t i = 0; i < quality.problem_count; i++) {
		put(asking, quality.problems[i].message, strlen(quality.problems[i].message));
		put(asking, quality.problems[i].hint, strlen(quality.problems[i].hint));
	}
	put(asking, quality.summary, strlen(quality.summary));
	PUT(asking, quality.is_complete, quality.decoded_bytes, quality.gaps,
	    quality.slices_left_out);
}

static int take_windows(void *asking, const void *windows, size_t count)
{
	put(asking, windows, count * sizeof(struct ptd_window));
	return 0;
}

static int ask_info(struct asking *asking)
{
	struct ptd_info info;
	int status = ptd_info(asking->recording, &info, sizeof(info));

	if (status == PTD_OK)
		PUT(asking, info.first_ns, info.last_ns, info.samples, info.event_count);
	return status;
}

static int ask_by_name(struct asking *asking, const char *name)
{
	ptd_query *query = asking->query;

	if (strcmp(name, "info") == 0)
		return ask_info(asking);
	if (strcmp(name, "windows") == 0)
		return ptd_windows(query, sizeof(struct ptd_window), take_windows, asking);
	if (strcmp(name, "profile") == 0)
		return ptd_profile(query, sizeof(struct ptd_row), take_rows, asking);
	if (strcmp(name, "source") == 0)
		return ptd_profile(query, sizeof(struct ptd_row), take_sources, asking);
	if (strcmp(name, "index") == 0)
		return ptd_index(query) ?: ask_by_name(asking, "call_tree");
	if (strcmp(name, "call_tree") == 0)
		return ptd_call_tree(query, sizeof(struct ptd_node), take_nodes, asking);
	if (strcmp(name, "slices") == 0)
		return ptd_slices(query, 0, 200, sizeof(struct ptd_slice), take_slices, asking);
	if (strcmp(name, "activity") == 0)
		return ptd_activity(query, PTD_BY_THREAD, 2, sizeof(struct ptd_activity),
				    take_activities, asking);
	if (strcmp(name, "tracks") == 0)
		return ask_tracks(asking, (struct ptd_zoom){ 1, .by = PTD_BY_CPU });
	if (strcmp(name, "unrolled") == 0)
		return ask_tracks(asking, (struct ptd_zoom){ 1024, 0, UINT64_MAX });
	if (strcmp(name, "steps") == 0)
		return ptd_steps(query, 7000, sizeof(struct ptd_step), take_steps, asking);
	if (strcmp(name, "samples") == 0)
		return ptd_samples(query, sizeof(struct ptd_sample), take_samples, asking);
	if (strcmp(name, "branches") == 0)
		return ptd_branches(query, sizeof(struct ptd_lbr_branch), take_branches, asking);
	if (strcmp(name, "memory") == 0)
		return ptd_memory(query, sizeof(struct ptd_access), take_accesses, asking);
	if (strcmp(name, "contention") == 0)
		return ptd_contention(query, sizeof(struct ptd_access), take_accesses, asking);
	if (strcmp(name, "latency") == 0)
		return ptd_latency(query, 3, sizeof(struct ptd_latency), take_latencies, asking);
	if (strcmp(name, "annotate") == 0)
		return ptd_annotate(query, sizeof(struct ptd_listing), take_listings, asking);
	if (strcmp(name, "one_call") == 0)
		return ask_one_call(asking);
	if (strcmp(name, "tail") == 0)
		return ptd_tail(query, 5, sizeof(struct ptd_end), take_ends, asking);
	if (strcmp(name, "diff") == 0)
		return ask_diff(asking);
	return ptd_export(query, name, take_bytes, asking);
}

int ask(ptd_recording *recording, const char *question, struct answer *answer)
{
	struct asking asking = { recording, .answer = answer };
	char words[256], *rest = words;

	snprintf(words, sizeof(words), "%s", question);
	answer->length = answer->string_count = 0;

	const char *name = strsep(&rest, ":");
	int status = ptd_query_new(recording, &asking.query);

	while (rest && !status) {
		char *value = strsep(&rest, ":"), *option = strsep(&value, "=");

		status = ptd_query_set(asking.query, option, value);
	}
	status = status ?: ask_by_name(&asking, name);
	if (status == PTD_OK)
		put_quality(&asking);
	ptd_query_free(asking.query);
	return asking.lookup ?: status;
}

bool answer_has_its_strings(const struct answer *answer)
{
	for (size_t i = 0; i < answer->string_count; i++)
		if (strcmp(answer->strings[i].string, answer->text + answer->strings[i].at) != 0)
			return false;
	return true;
}
