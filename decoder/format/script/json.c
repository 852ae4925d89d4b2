/* Samples and gaps as JSON Lines. */
#include "base/format/json.h"

#include "decoder/format/script/parts.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/samples/ibs.h"
#include "perfdata/data_source.h"

/* A line is written in three pieces, and the later ones find its object open. */
static struct json json_of_open_line(const struct line *line)
{
	return (struct json){ line->text, .depth = 1, .needs_comma = true };
}

static void add_count(struct json *json, const char *key, uint64_t count)
{
	if (count)
		json_unsigned(json, key, count);
}

static void add_cpu_task(struct line *line)
{
	struct json json = json_into(line->text);
	const struct task *task = line->sample->task;

	json_begin_object(&json, NULL);
	json_string(&json, "type", "sample");
	json_optional_id(&json, "cpu", line->sample->cpu);
	json_optional_id(&json, "pid", task->pid);
	json_optional_id(&json, "tid", task->tid);
	json_optional_string(&json, "comm", task->comm);
}

static void add_time(struct line *line)
{
	struct json json = json_of_open_line(line);

	if (line->sample->has_time)
		json_time(&json, "time", line->sample->time);
}

static void add_source(struct json *json, struct image *image, uint64_t offset)
{
	struct source_location source = image_source_at(image, offset);

	if (!source.count)
		return;
	json_begin_array(json, "lines");
	for (size_t i = 0; i < source.count; i++) {
		json_begin_object(json, NULL);
		json_optional_string(json, "function", source.frames[i].function);
		json_optional_string(json, "file", source.frames[i].file);
		add_count(json, "line", source.frames[i].line);
		json_end_object(json);
	}
	json_end_array(json);
}

/* `offset` is that by which to look up the function and the lines. */
static void add_place(struct json *json, const struct line *line, const struct place *place,
		      uint64_t offset)
{
	json_hex(json, "ip", place->address);
	if (!place->image)
		return;

	const struct function *function = image_function_at(place->image, offset);

	if (function->kind != FUNCTION_UNKNOWN) {
		json_string(json, "symbol", function_name(function));
		json_hex(json, "symbol_offset", place->offset - function->entry);
	}
	json_string(json, "dso", image_name(place->image));
	json_hex(json, "offset", place->offset);
	if (line_has(line, FIELD(SRCLINE)))
		add_source(json, place->image, offset);
}

static void add_place_as(struct json *json, const char *key, const struct line *line,
			 const struct place *place)
{
	if (!place->address)
		return;
	json_begin_object(json, key);
	add_place(json, line, place, place->offset);
	json_end_object(json);
}

static void add_stack(struct json *json, const struct line *line, const struct stack *stack)
{
	json_begin_array(json, "stack");
	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		json_begin_object(json, NULL);
		add_place(json, line, &frame->place, frame_offset(frame));
		if (frame->place.image && !line_has(line, FIELD(SRCLINE)) &&
		    line->printer->style->options.inlines == INLINES_ALWAYS)
			add_source(json, frame->place.image, frame_offset(frame));
		json_string(json, "origin", frame_origin_name(frame->origin));
		if (frame->made_tail_call)
			json_bool(json, "tail_call", true);
		if (frame->is_doubtful)
			json_bool(json, "doubtful", true);
		json_end_object(json);
	}
	json_end_array(json);
	if (stack->cut)
		json_string(json, "stack_cut", stack_cut_name(stack->cut));
}

static void add_branches(struct json *json, const struct line *line,
			 const struct sample_branches *branches)
{
	json_begin_array(json, "branches");
	for (size_t i = 0; i < branches->count; i++) {
		const struct perf_branch *facts = &branches->items[i].recorded;

		json_begin_object(json, NULL);
		add_place_as(json, "from", line, &branches->items[i].from);
		add_place_as(json, "to", line, &branches->items[i].to);
		if (facts->predicted || facts->mispredicted)
			json_bool(json, "mispredicted", !facts->predicted);
		if (facts->in_transaction)
			json_bool(json, "in_transaction", true);
		if (facts->aborted)
			json_bool(json, "aborted", true);
		if (facts->speculation == PERF_BRANCH_WRONG_PATH)
			json_bool(json, "wrong_path", true);
		add_count(json, "cycles", facts->cycles);
		if (*branch_type_name(facts))
			json_string(json, "type", branch_type_name(facts));
		json_end_object(json);
	}
	json_end_array(json);
	if (branches->is_call_stack)
		json_bool(json, "branches_are_calls", true);
}

static void add_flags(struct json *json, unsigned flags)
{
	static const char *const names[] = {
		"jump",		  "call",      "return",  "conditional",    "syscall",
		"async",	  "interrupt", "abort",	  "trace_begin",    "trace_end",
		"in_transaction", "vm_entry",  "vm_exit", "interrupts_off", "toggles_interrupts",
	};
	/* Every branch has the first flag, but only a plain jump is called so. */
	unsigned other_kinds = FLAG_CALL | FLAG_RETURN | FLAG_CONDITIONAL | FLAG_ASYNC |
			       FLAG_ABORT | FLAG_TRACE_BEGIN;

	if (flags & other_kinds)
		flags &= ~(unsigned)FLAG_BRANCH;
	json_begin_array(json, "flags");
	for (; flags; flags &= flags - 1)
		json_string(json, NULL, names[__builtin_ctz(flags)]);
	json_end_array(json);
}

static void add_event(struct json *json, const struct sample_trace *trace)
{
	json_unsigned(json, "event_type", trace->event_type);
	json_optional_string(json, "event_name", event_type_name(trace->event_type));
	json_unsigned(json, "vector", trace->payload);
	json_begin_array(json, "data");
	for (size_t i = 0; i < trace->data_count; i++) {
		json_begin_object(json, NULL);
		json_unsigned(json, "type", trace->data[i].type);
		json_optional_string(json, "name", event_datum_name(trace->data[i].type));
		json_hex(json, "value", trace->data[i].value);
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_traced(struct json *json, const struct line *line, const struct sample_trace *trace)
{
	const struct synth_config *config = line->printer->style->config;

	json_string(json, "kind",
		    is_interrupted_instruction(line->sample) ? "interrupted"
							     : traced_kind_name(trace->kind));
	add_place_as(json, "to", line, &trace->to);
	if (trace->flags)
		add_flags(json, trace->flags);
	if (trace->kind == TRACED_BRANCH && line_has(line, FIELD(CALLINDENT)))
		json_unsigned(json, "depth", trace->depth);
	if (trace->cycles) {
		json_unsigned(json, "instructions", trace->instructions);
		json_unsigned(json, "cycles", trace->cycles);
	}
	for (const struct payload_part *part = payload_parts(trace->kind); part->key; part++) {
		uint64_t value = bits_of(trace->payload, part->high, part->low);

		if (part->high == part->low)
			json_bool(json, part->key, value);
		else
			json_unsigned(json, part->key, value);
	}
	if (trace->kind == TRACED_PTWRITE || trace->kind == TRACED_PSB) {
		json_hex(json, trace->kind == TRACED_PSB ? "trace_offset" : "payload",
			 trace->payload);
	} else if (trace->kind == TRACED_CBR) {
		json_unsigned(json, "ratio", (uint8_t)trace->payload);
		add_count(json, "khz", synth_config_frequency_khz(config, (uint8_t)trace->payload));
	} else if (trace->kind == TRACED_INTERRUPT_FLAG) {
		json_bool(json, "interrupts_on", trace->payload);
	} else if (trace->kind == TRACED_EVENT) {
		add_event(json, trace);
	}
}

static void add_counters(struct json *json, const struct sample_counters *counters)
{
	json_begin_array(json, "counters");
	for (size_t i = 0; i < counters->count; i++) {
		const struct sample_counter *counter = &counters->items[i];

		json_begin_object(json, NULL);
		json_string(json, "event", counter->event->name);
		json_hex(json, "raw", counter->raw);
		json_unsigned(json, "value", counter->value);
		json_string(json, "repair", counter_repair_name(counter->repair));
		json_end_object(json);
	}
	json_end_array(json);
}

static void add_data_source(struct json *json, uint64_t word)
{
	struct data_source source = data_source_unpack(word);
	struct data_outcome outcome = data_source_outcome(source);

	json_hex(json, "data_source", word);
	json_optional_string(json, "op", data_op_name(source.op));
	if (outcome.level != DATA_LEVEL_UNKNOWN)
		json_string(json, "level", data_outcome_name(outcome).text);
}

static void add_memory(struct json *json, const struct sample_memory *memory)
{
	json_begin_object(json, "memory");
	if (memory->has_address)
		json_hex(json, "address", memory->address);
	if (memory->has_physical_address)
		json_hex(json, "physical_address", memory->physical_address);
	if (memory->has_data_source)
		add_data_source(json, memory->data_source);
	add_count(json, "page_size", memory->page_size);
	add_count(json, "latency", memory->latency);
	add_count(json, "instruction_latency", memory->instruction_latency);
	add_count(json, "retire_latency", memory->retire_latency);
	json_end_object(json);
}

static void add_ibs(struct json *json, const struct ibs_sample *ibs)
{
	uint64_t value;

	json_begin_object(json, "ibs");
	json_string(json, "counts", ibs_counted_name(ibs->mode));
	json_bool(json, "forwarded", ibs->mode->is_forwarded);
	for (enum ibs_field field = 0; ibs->has_registers && field < IBS_FIELD_COUNT; field++) {
		if (!ibs_get(&ibs->registers, field, &value))
			continue;
		if (ibs_field_format(field) == IBS_FLAG)
			json_bool(json, ibs_field_name(field), value);
		else if (ibs_field_format(field) == IBS_HEX)
			json_hex(json, ibs_field_name(field), value);
		else
			json_unsigned(json, ibs_field_name(field), value);
	}
	json_end_object(json);
}

/* By the kernel's number for each; null for those in between. */
static void add_registers(struct json *json, const char *key, const struct perf_regs *regs)
{
	uint64_t value;

	if (!regs->mask)
		return;
	json_begin_array(json, key);
	for (unsigned number = 0; number < 64 && regs->mask >> number; number++)
		if (perf_regs_get(regs, number, &value))
			json_hex(json, NULL, value);
		else
			json_null(json, NULL);
	json_end_array(json);
}

static void add_recorded(struct json *json, const struct line *line,
			 const struct sample_details *details)
{
	if (details->counters)
		add_counters(json, details->counters);
	if (details->memory)
		add_memory(json, details->memory);
	if (details->ibs)
		add_ibs(json, details->ibs);
	if (line_has(line, FIELD(IREGS)))
		add_registers(json, "iregs", &details->fields->interrupt_regs);
	if (line_has(line, FIELD(UREGS)))
		add_registers(json, "uregs", &details->fields->user_regs);
	if (details->fields->raw.size)
		json_hex_bytes(json, "raw", details->fields->raw);
}

static void add_code(struct json *json, const struct line *line)
{
	struct instruction instruction = instruction_of(line->sample);
	struct text *scratch = &line->printer->scratch;

	if (!instruction.length)
		return;
	json_hex_bytes(json, "insn", (struct bytes){ instruction.code, instruction.length });
	if (!line_has(line, FIELD(DISASM)))
		return;
	text_clear(scratch);
	add_disassembly(line->printer, line->sample, scratch);
	json_string(json, "disasm", text_string(scratch));
	line->text->failed |= scratch->failed;
}

static void add_body(struct line *line)
{
	struct json json = json_of_open_line(line);
	const struct sample *sample = line->sample;

	json_string(&json, "source", sample_source_name(sample->source));
	json_string(&json, "event", sample->event->name);
	if (sample->has_ip) {
		add_place(&json, line, &sample->ip, sample->ip.offset);
		json_bool(&json, "exact_ip", sample->exact_ip);
	}
	if (sample->has_period)
		json_unsigned(&json, "period", sample->period);
	if (sample->details)
		add_recorded(&json, line, sample->details);
	else
		add_traced(&json, line, sample->trace);
	if (sample->stack && line->event->has_stacks)
		add_stack(&json, line, sample->stack);
	if (branches_of(sample))
		add_branches(&json, line, branches_of(sample));
	if (line_has(line, FIELD(INSN) | FIELD(INSNLEN) | FIELD(DISASM)))
		add_code(&json, line);
	json_end_object(&json);
}

static void add_gap(struct text *text, const struct sample_gap *sample_gap)
{
	const struct trace_gap *gap = &sample_gap->gap;
	struct json json = json_into(text);

	json_begin_object(&json, NULL);
	json_string(&json, "type", sample_gap->is_broken_ptwrite ? "broken_ptwrite" : "gap");
	if (!sample_gap->is_broken_ptwrite) {
		json_string(&json, "cause", gap_cause_name(gap->cause));
		json_hex(&json, "offset", gap->offset);
	}
	json_optional_id(&json, "cpu", gap->cpu);
	json_optional_id(&json, "pid", sample_gap->pid);
	json_optional_id(&json, "tid", gap->tid);
	if (gap->time)
		json_time(&json, "time", gap->time);
	if (gap->ip)
		json_hex(&json, "ip", gap->ip);
	json_end_object(&json);
}

const struct dialect json_dialect = { add_cpu_task, add_time, add_body, add_gap };
