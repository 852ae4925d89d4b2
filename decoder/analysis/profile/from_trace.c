#include "decoder/analysis/profile/from_trace.h"

#include "decoder/analysis/profile/calls.h"

struct profile_sink {
	struct block_counts_sink sink;
	const struct sort_order *order;
	const struct filter *filter;
	VECTOR(struct row_table) tables;     /* by worker */
	VECTOR(struct binary_uses) binaries; /* likewise */
};

static struct row_key key_of(const struct cpu_task *cpu_task)
{
	return (struct row_key){ cpu_task->cpu, cpu_task->pid, cpu_task->tid, cpu_task->comm };
}

static bool simplify(struct block_counts_sink *sink, struct cpu_task *cpu_task)
{
	const struct profile_sink *profile = CONTAINER_OF(sink, struct profile_sink, sink);
	struct row_key key = key_of(cpu_task);

	if (!row_key_keep_task(profile->order, profile->filter, &key))
		return false;
	*cpu_task = (struct cpu_task){ key.cpu, key.pid, key.tid, key.comm };
	return true;
}

static struct row_counts *counts_of(struct row_table *table, const struct block_counts *batch,
				    uint32_t block)
{
	return row_table_counts(table, key_of(&batch->cpu_task),
				batch->graph->infos[block].function);
}

struct row_calls {
	struct call_counter counter;
	struct row_table *table;
	const struct block_counts *batch;
};

static void add_calls(struct call_counter *counter, const struct function *function,
		      uint64_t offset, uint64_t calls)
{
	const struct row_calls *rows = CONTAINER_OF(counter, struct row_calls, counter);
	struct row_key key = key_of(&rows->batch->cpu_task);
	struct row_counts *row =
		sort_order_uses_source(rows->table->order)
			? row_table_counts_at(rows->table, key, function, offset, true)
			: row_table_counts(rows->table, key, function);

	row->calls += calls * (uint64_t)rows->batch->weight;
}

/* A block's ticks are those of its last instruction, as the sink has asked. */
static void add_by_instruction(struct row_table *table, const struct block_counts *batch,
			       uint32_t id)
{
	const struct block_count *count = &batch->counts->blocks.items[id];
	const struct block_info *info = &batch->graph->infos[id];
	uint64_t weight = (uint64_t)batch->weight, offset = info->offset;

	for (unsigned i = 0; i < batch->graph->blocks[id].insn_count; i++) {
		struct row_counts *row = row_table_counts_at(table, key_of(&batch->cpu_task),
							     info->function, offset, false);

		row->self += (count->runs[0] + count->runs[1]) * weight;
		if (offset == block_last_offset(info))
			row->ticks += count->ticks * weight;
		offset += block_insn_length(info, i);
	}
}

static bool add(struct block_counts_sink *sink, unsigned worker, const struct block_counts *batch)
{
	struct profile_sink *profile = CONTAINER_OF(sink, struct profile_sink, sink);
	struct row_table *table = &profile->tables.items[worker];
	uint64_t weight = (uint64_t)batch->weight;
	bool uses_source = sort_order_uses_source(table->order);
	struct row_calls calls = { { add_calls }, table, batch };

	vector_for_each(id, &batch->counts->touched) {
		const struct block_count *count = &batch->counts->blocks.items[*id];
		const struct block *block = &batch->graph->blocks[*id];

		binary_uses_note_code(&profile->binaries.items[worker],
				      batch->graph->infos[*id].function->image,
				      (count->runs[0] + count->runs[1]) * weight);
		if (uses_source) {
			add_by_instruction(table, batch, *id);
		} else {
			struct row_counts *row = counts_of(table, batch, *id);

			row->self += (count->runs[0] + count->runs[1]) * block->insn_count * weight;
			row->ticks += count->ticks * weight;
		}
		calls_count_block(&calls.counter, batch->graph, *id, count);
	}
	calls_count_edges(&calls.counter, batch->graph, &batch->counts->edges);
	return !table->failed;
}

bool profile_trace(struct query *query, const struct sort_order *order, struct profile_rows *rows,
		   struct quality *quality, struct error *err)
{
	struct profile_sink profile = { { EDGES_OF_CALLS, simplify, add,
					  sort_order_uses_source(order) ? CHARGE_INSTRUCTIONS
									: CHARGE_FUNCTIONS },
					order,
					query->filter };

	unsigned workers = pool_workers(session_pool(query->session));
	bool succeeded = (vector_extend_to(&profile.tables, workers) &&
			  vector_extend_to(&profile.binaries, workers)) ||
			 error_no_memory(err);

	vector_for_each(table, &profile.tables)
		*table = (struct row_table){ order, profile.filter };
	succeeded = succeeded && query_count_blocks(query, &profile.sink, &quality->trace, err);
	vector_for_each(uses, &profile.binaries) {
		binary_uses_add(&quality->binaries, uses);
		binary_uses_deinit(uses);
	}
	vector_deinit(&profile.binaries);
	vector_for_each(table, &profile.tables) {
		if (succeeded && !profile_rows_add(rows, table))
			succeeded = error_no_memory(err);
		row_table_deinit(table);
	}
	vector_deinit(&profile.tables);
	return succeeded;
}
