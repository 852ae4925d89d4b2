#include "decoder/analysis/tracks/steps.h"

#include "arch/x86/disassemble.h"
#include "base/cleanup.h"
#include "decoder/analysis/tracks/start.h"

struct listed_thread {
	uint64_t instructions;
	uint32_t frames;
};

struct lister {
	struct timeline_sink events;
	struct instruction_sink sink;
	const struct block_graph *graph;
	struct x86_disassembler *disassembler;
	VECTOR(struct listed_thread) threads;
	struct text text;
	bool failed;
	struct error *err;
};

static void lister_deinit(struct lister *lister)
{
	x86_disassembler_destroy(lister->disassembler);
	vector_deinit(&lister->threads);
	text_deinit(&lister->text);
}

/* NULL after a failure. */
static struct listed_thread *thread_of(struct lister *lister, const struct timeline_thread *thread)
{
	if (!lister->failed && !vector_extend_to(&lister->threads, (size_t)thread->number + 1))
		lister->failed = !error_no_memory(lister->err);
	return lister->failed ? NULL : &lister->threads.items[thread->number];
}

static bool take(struct timeline_sink *sink, const struct call_event *event, struct error *err)
{
	struct listed_thread *thread =
		thread_of(CONTAINER_OF(sink, struct lister, events), event->thread);

	if (thread && (event->kind == CALL_EVENT_ENTER || event->kind == CALL_EVENT_LEAVE))
		thread->frames = event->frame.depth + (event->kind == CALL_EVENT_ENTER);
	return thread;
}

static bool give(struct lister *lister, struct traced_instruction *instruction,
		 const struct block_info *info, unsigned length)
{
	uint8_t code[16];
	size_t size = info->region->read(info->region, instruction->offset, code, length);

	instruction->address = instruction->offset + instruction->thread->bias;
	text_clear(&lister->text);
	x86_disassemble(lister->disassembler, (struct bytes){ code, size }, instruction->address,
			info->mode, &lister->text);
	instruction->text = text_string(&lister->text);
	return lister->text.failed
		       ? error_no_memory(lister->err)
		       : lister->sink.take(lister->sink.context, instruction, lister->err);
}

static void run(struct timeline_sink *sink, const struct timeline_thread *running, uint64_t time,
		const uint32_t *steps, size_t count)
{
	struct lister *lister = CONTAINER_OF(sink, struct lister, events);
	struct listed_thread *thread = thread_of(lister, running);

	for (size_t i = 0; i < count && !lister->failed; i++) {
		uint32_t block = step_block(step_itself(steps[i]));
		const struct block_info *info = &lister->graph->infos[block];
		struct traced_instruction next = { running,
						   thread->instructions,
						   time,
						   0,
						   info->offset,
						   info->function,
						   thread->frames - !!thread->frames };

		thread->instructions += lister->graph->blocks[block].insn_count;
		if (thread->instructions <= lister->sink.first)
			continue;
		for (unsigned insn = 0; next.number < thread->instructions; next.number++) {
			unsigned length = block_insn_length(info, insn++);

			if (next.number >= lister->sink.first &&
			    (lister->failed = !give(lister, &next, info, length)))
				return;
			next.offset += length;
		}
	}
}

bool list_instructions(struct query *query, struct instruction_sink sink, struct quality *quality,
		       struct error *err)
{
	if (!query_wanted_trace(query))
		return error_set(err, ERROR_NO_DATA,
				 "%s: only a trace tells which instructions ran",
				 session_name(query->session));

	AUTO(lister_deinit)
	struct lister lister = { { take, .has_times_of_index = true,
				   .checkpoint =
					   tracks_find_start(query, query->filter, NULL).checkpoint,
				   .is_clipped = true, .run = run },
				 sink,
				 &session_trace(query->session)->graph,
				 x86_disassembler_create(err),
				 .err = err };

	return lister.disassembler && timeline_replay(query, &lister.events, quality, err) &&
	       !lister.failed;
}
