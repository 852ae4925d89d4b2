/* Samples down to the instruction: single branches, loads and stores, and contended lines. */
#include "base/cleanup.h"
#include "decoder/analysis/memory/options.h"
#include "decoder/analysis/profile/branches.h"
#include "decoder/api/api.h"
#include "decoder/format/quality/empty_results.h"

SAME_VALUE(PTD_SHARING_UNKNOWN, SHARING_UNKNOWN);
SAME_VALUE(PTD_SHARING_FALSE, SHARING_FALSE);
SAME_VALUE(PTD_SHARING_TRUE, SHARING_TRUE);
SAME_VALUE(PTD_SHARING_BOTH, SHARING_BOTH);

static struct ptd_place place_of(struct question *question, struct place place)
{
	return ids_place(question->ids, place, instruction_function(place));
}

static bool give_singles(struct question *question, const struct branch_event *event,
			 struct error *err)
{
	vector_for_each(row, &event->singles) {
		const struct branch_counts *counts = &row->counts;
		struct ptd_lbr_branch branch = {
			.key = question_key(question, event->recorded, &row->from),
			.from = place_of(question, row->instruction),
			.to = place_of(question, row->target),
			.count = counts->count,
			.predicted = counts->judged - counts->mispredicted,
			.mispredicted = counts->mispredicted,
			.timed = counts->timed,
			.cycles = counts->cycles,
		};

		if (!question_give(question, &branch, sizeof(branch), err))
			return false;
	}
	return true;
}

static bool give_branches(struct question *question, struct error *err)
{
	AUTO(branch_profile_deinit) struct branch_profile profile = { 0 };

	if (!question_check_order(question, err) ||
	    !branch_profile_init(&profile, &question->query, &question->settings.order, err))
		return false;
	quality_warn(&question->writer, &profile.quality);
	vector_for_each(event, &profile.events)
		if (!give_singles(question, event, err))
			return false;
	return true;
}

int ptd_branches(ptd_query *query, size_t branch_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query,
			    (struct request){ give_branches, true, branch_size, take, context });
}

static struct ptd_access access_of(struct question *question, const struct memory_key *key)
{
	const struct data_place *data = &key->data;
	struct ptd_access access = {
		.key = question_key(question, NULL, &key->code),
		.ip = place_of(question, key->ip),
		.op = key->op,
		.data = data->variable || data->region ? data_place_name(data) : NULL,
		.line = key->line,
	};

	access.key.event = 0;
	return access;
}

static bool analyse(struct question *question, struct memory_profile *profile, struct error *err)
{
	return memory_profile_init(profile, &question->query, &question->settings.order, err) &&
	       conclude_memory_profile(&question->writer, profile, err);
}

static bool give_rows(struct question *question, struct error *err)
{
	AUTO(memory_profile_deinit) struct memory_profile profile = { 0 };
	struct sort_order *order = &question->settings.order;

	/* The default of a profile has been filled in. */
	order->count = question->asker->settings.order.count;
	if (!access_sort_group.finish(order, err) || !analyse(question, &profile, err))
		return false;
	vector_for_each(row, &profile.rows) {
		struct ptd_access access = access_of(question, &row->key);

		if (row->key.has_outcome &&
		    !(access.level = arena_strdup(&question->parts,
						  data_outcome_name(row->key.outcome).text)))
			return error_no_memory(err);
		access.samples = row->samples;
		access.stores = row->stores;
		access.hitm = row->hitm;
		access.inexact = row->inexact;
		access.cycles = row->latency.sum;
		access.timed = row->latency.count;
		access.median = row->latency.median;
		access.p90 = row->latency.p90;
		access.p99 = row->latency.p99;
		access.max = row->latency.max;
		if (!question_give(question, &access, sizeof(access), err))
			return false;
	}
	return true;
}

int ptd_memory(ptd_query *query, size_t access_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query, (struct request){ give_rows, true, access_size, take, context });
}

static bool give_line(struct question *question, const struct contended_line *line, uint32_t number,
		      struct error *err)
{
	for (size_t i = 0; i < line->use_count; i++) {
		const struct line_user *user = &line->uses[i].key;
		const struct line_use *use = &line->uses[i].value;
		struct memory_key key = {
			{ user->cpu, .tid = user->tid, .image = user->ip.image,
			  instruction_function(user->ip) },
			user->ip,
			.data = use->data,
			.line = line_shown_address(line),
		};
		struct ptd_access access = access_of(question, &key);

		access.samples = line_counts_samples(&use->counts);
		access.stores = use->counts.stores;
		access.hitm = use->counts.hitm;
		access.inexact = use->counts.inexact;
		access.cycles = use->counts.cycles;
		access.locked = use->counts.locked;
		access.line_number = number;
		access.line_offset = user->offset;
		access.sharing = (uint16_t)line->sharing;
		if (!question_give(question, &access, sizeof(access), err))
			return false;
	}
	return true;
}

static bool give_lines(struct question *question, struct error *err)
{
	AUTO(memory_profile_deinit) struct memory_profile profile = { 0 };
	uint32_t number = 0;

	question->settings.order = (struct sort_order){ { SORT_TID, SORT_CPU }, 2 };
	if (!analyse(question, &profile, err))
		return false;
	vector_for_each(line, &profile.contention.lines)
		if (!give_line(question, line, ++number, err))
			return false;
	return true;
}

int ptd_contention(ptd_query *query, size_t access_size, ptd_batch_fn *take, void *context)
{
	return question_ask(query,
			    (struct request){ give_lines, true, access_size, take, context });
}
