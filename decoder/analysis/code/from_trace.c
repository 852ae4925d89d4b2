/* Adds up the block counts of a trace over all tasks, and files them by image. */
#include "decoder/analysis/code/sources.h"
#include "decoder/analysis/profile/calls.h"
#include "decoder/query/replay.h"

/* They add modulo 2^64, since one worker may take back what another has counted. */
struct sums {
	VECTOR(struct block_count) blocks; /* by id */
	struct edge_counts edges;
};

struct code_sink {
	struct block_counts_sink sink;
	const struct filter *filter;
	VECTOR(struct sums) sums; /* by worker */
};

static bool simplify(struct block_counts_sink *sink, struct cpu_task *cpu_task)
{
	const struct filter *filter = CONTAINER_OF(sink, struct code_sink, sink)->filter;
	bool passes = filter_passes_cpu(filter, cpu_task->cpu) &&
		      filter_passes_task(filter, cpu_task->pid, cpu_task->tid, cpu_task->comm);

	*cpu_task = (struct cpu_task){ 0 };
	return passes;
}

static void add_runs(struct block_count *sum, const struct block_count *count, uint64_t weight)
{
	sum->runs[0] += count->runs[0] * weight;
	sum->runs[1] += count->runs[1] * weight;
	sum->ticks += count->ticks * weight;
}

static bool add_edges(struct edge_counts *sums, const struct edge_counts *edges, uint64_t weight)
{
	map_for_each(edge, edges) {
		uint64_t *sum = edge_counts_insert(sums, edge->key);

		if (!sum)
			return false;
		*sum += edge->value * weight;
	}
	return true;
}

static bool add(struct block_counts_sink *sink, unsigned worker, const struct block_counts *batch)
{
	struct sums *sums = &CONTAINER_OF(sink, struct code_sink, sink)->sums.items[worker];
	const struct counts *counts = batch->counts;

	if (!vector_extend_to(&sums->blocks, counts->blocks.count))
		return false;
	vector_for_each(id, &counts->touched)
		add_runs(&sums->blocks.items[*id], &counts->blocks.items[*id],
			 (uint64_t)batch->weight);
	return add_edges(&sums->edges, &counts->edges, (uint64_t)batch->weight);
}

static bool join(struct sums *total, const struct sums *more)
{
	if (!vector_extend_to(&total->blocks, more->blocks.count))
		return false;
	for (size_t id = 0; id < more->blocks.count; id++)
		add_runs(&total->blocks.items[id], &more->blocks.items[id], 1);
	return add_edges(&total->edges, &more->edges, 1);
}

/* Counts the steps of a stretch, which only a replay tells from the others. */
struct stretch_counter {
	struct thread_observer observer;
	struct stack_tracker tracker;
	struct sums *sums;
	uint32_t indirect; /* the block whose indirect branch is under way, or 0 */
};

static void enter(struct stack_observer *observer, struct call_stack *stack,
		  struct call_frame *frame, enum frame_entry how)
{
	if (frame->link == LINK_INTERRUPT && thread_of_stack(stack)->is_in_window)
		CONTAINER_OF(observer, struct stretch_counter, observer.frames)->indirect = 0;
}

static void count_steps(struct thread_observer *observer, struct tracked_thread *thread,
			const uint32_t *steps, size_t count)
{
	struct stretch_counter *counter = CONTAINER_OF(observer, struct stretch_counter, observer);
	struct sums *sums = counter->sums;

	for (size_t i = 0; thread->is_in_window && i < count; i++) {
		uint32_t id = step_block(step_itself(steps[i]));
		uint8_t kind = counter->tracker.facts.graph->blocks[id].last_kind;
		uint64_t *edge =
			counter->indirect
				? edge_counts_insert(&sums->edges, edge_key(counter->indirect, id))
				: NULL;

		if ((counter->indirect && !edge) || !vector_extend_to(&sums->blocks, id + 1)) {
			counter->tracker.setup.failed = true;
			return;
		}
		if (edge)
			++*edge;
		sums->blocks.items[id].runs[step_taken(steps[i])]++;
		counter->indirect =
			kind == X86_INSN_CALL_INDIRECT || kind == X86_INSN_JUMP_INDIRECT ? id : 0;
	}
}

static bool count_stretch(struct sums *sums, struct query *query, struct quality *quality,
			  struct error *err)
{
	struct stretch_counter counter = { { { enter, stack_ignore_exit }, .steps = count_steps },
					   .sums = sums };

	stack_tracker_init(&counter.tracker, session_trace(query->session), &counter.observer);

	bool succeeded =
		replay_trace(query, &counter.tracker, &(struct replay_host){ 0 }, quality, err);

	stack_tracker_deinit(&counter.tracker);
	return succeeded;
}

/* Whether the code alone says where its branch leads. The counts have edges for some of these. */
static bool has_fixed_target(const struct block *block, const struct block_info *info)
{
	uint64_t target = block_next_offset(info, true);

	return (block->exit == EXIT_JUMP || block->exit == EXIT_CALL ||
		block->exit == EXIT_CONDITIONAL) &&
	       info->region->start <= target && target < info->region->end;
}

static bool file_branch(struct code_profile *profile, const struct block_info *from,
			struct image *image, uint64_t to, uint64_t count)
{
	struct image *source = from->function->image;

	if (!count ||
	    (!code_passes(profile, source, from->offset) && !code_passes(profile, image, to)))
		return true;
	return code_profile_add_branch(
		profile, source, (struct code_branch){ block_last_offset(from), to, image, count });
}

static bool file_block(struct code_profile *profile, const struct block *block,
		       const struct block_info *info, const struct block_count *sum)
{
	struct image *image = info->function->image;
	uint64_t count = sum->runs[0] + sum->runs[1];

	profile->flow = CODE_FLOW_TRACED;
	binary_uses_note_code(&profile->quality.binaries, image, count);
	if (has_fixed_target(block, info) &&
	    !file_branch(profile, info, image, block_next_offset(info, true), sum->runs[1]))
		return false;
	if (!code_passes(profile, image, info->offset))
		return true;

	struct image_profile *code = code_profile_of(profile, image);

	profile->instructions += count * block->insn_count;
	return code &&
	       vector_push(&code->blocks,
			   (struct code_block){ info, block, info->offset, count, sum->runs[1],
						profile->options.is_timed ? sum->ticks : 0 });
}

struct call_filer {
	struct call_counter counter;
	struct call_counts *calls;
	bool failed;
};

static void file_calls(struct call_counter *counter, const struct function *function,
		       uint64_t offset, uint64_t calls)
{
	struct call_filer *filer = CONTAINER_OF(counter, struct call_filer, counter);
	uint64_t *sum = call_counts_insert(filer->calls, (uintptr_t)function);

	if (sum)
		*sum += calls;
	filer->failed |= !sum;
}

static bool file_all(struct code_profile *profile, const struct block_graph *graph,
		     const struct sums *total)
{
	struct call_filer filer = { { file_calls }, &profile->calls };

	for (size_t id = 1; id < total->blocks.count; id++) {
		const struct block_count *sum = &total->blocks.items[id];

		if (!sum->runs[0] && !sum->runs[1] && !(profile->options.is_timed && sum->ticks))
			continue;
		if (!file_block(profile, &graph->blocks[id], &graph->infos[id], sum))
			return false;
		calls_count_block(&filer.counter, graph, (uint32_t)id, sum);
	}
	calls_count_edges(&filer.counter, graph, &total->edges);
	map_for_each(edge, &total->edges) {
		uint32_t from = edge_from(edge->key);
		const struct block_info *to = &graph->infos[edge_to(edge->key)];

		if (from && !has_fixed_target(&graph->blocks[from], &graph->infos[from]) &&
		    !file_branch(profile, &graph->infos[from], to->function->image, to->offset,
				 edge->value))
			return false;
	}
	return !filer.failed;
}

bool code_profile_add_trace(struct code_profile *profile, struct query *query, struct error *err)
{
	struct code_sink code = { { .edge_kinds = EDGES_OF_CALLS_AND_JUMPS,
				    .simplify = simplify,
				    .add = add,
				    .charges = profile->options.is_timed ? CHARGE_INSTRUCTIONS
									 : CHARGE_ROUGHLY },
				  query->filter };
	unsigned workers = pool_workers(session_pool(query->session));

	if (!vector_extend_to(&code.sums, workers))
		return error_no_memory(err);

	bool succeeded =
		query->stretch.end
			? count_stretch(code.sums.items, query, &profile->quality, err)
			: query_count_blocks(query, &code.sink, &profile->quality.trace, err);

	for (size_t i = 1; succeeded && i < code.sums.count; i++)
		succeeded = join(code.sums.items, &code.sums.items[i]) || error_no_memory(err);
	if (succeeded && !file_all(profile, &session_trace(query->session)->graph, code.sums.items))
		succeeded = error_no_memory(err);
	vector_for_each(sums, &code.sums) {
		vector_deinit(&sums->blocks);
		edge_counts_deinit(&sums->edges);
	}
	vector_deinit(&code.sums);
	return succeeded;
}
