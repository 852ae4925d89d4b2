#include "base/cleanup.h"
#include "decoder/analysis/code/source_lines.h"
#include "decoder/format/json/code.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"

static void print_samples(struct json *json, const struct annotation *annotation,
			  struct code_hit hit)
{
	json_begin_object(json, NULL);
	json_string(json, "event", annotation->profile->events.items[hit.event].event->name);
	json_unsigned(json, "samples", hit.samples);
	json_unsigned(json, "period", hit.period);
	json_end_object(json);
}

static void print_targets(struct json *json, struct annotation *annotation,
			  const struct listed_insn *listed)
{
	uint64_t target;

	if (listed_insn_target(listed, &target)) {
		json_begin_object(json, "target");
		code_print_function_at(json, annotation->subject.code->image, target);
		json_end_object(json);
	}
	annotation_find_targets(annotation, listed);
	if (!annotation->targets.count)
		return;
	json_begin_array(json, "targets");
	vector_for_each(branch, &annotation->targets) {
		json_begin_object(json, NULL);
		code_print_function_at(json, branch->other, branch->to);
		json_unsigned(json, "count", branch->count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_insn(struct json *json, struct annotation *annotation,
		       const struct listed_insn *listed)
{
	struct image *image = annotation->subject.code->image;
	uint8_t storage[X86_MAX_INSN_LENGTH];

	json_begin_object(json, NULL);
	code_print_place(json, image, listed->offset);
	if (listed->insn.length)
		json_hex_bytes(json, "bytes", listed_insn_bytes(listed, image, storage));
	json_optional_string(json, "text", annotation_disassemble(annotation, listed));
	if (annotation_has_counts(annotation)) {
		json_unsigned(json, "count", listed->count);
		if (listed->insn.kind == X86_INSN_CONDITIONAL)
			json_unsigned(json, "taken", listed->taken);
	}
	print_targets(json, annotation, listed);
	if (annotation->sums.count) {
		json_begin_array(json, "events");
		vector_for_each(sum, &annotation->sums)
			print_samples(json, annotation,
				      annotation_samples(annotation, listed, sum->event));
		json_end_array(json);
	}
	code_print_source(json, image_source_at(image, listed->offset));
	json_end_object(json);
}

static void print_lines(struct json *json, struct annotation *annotation)
{
	AUTO(source_lines_deinit) struct source_lines lines = { 0 };

	source_lines_count(&lines, annotation);
	json_begin_array(json, "lines");
	vector_for_each(line, &lines) {
		json_begin_object(json, NULL);
		json_optional_string(json, "file", line->file);
		if (line->file)
			json_unsigned(json, "line", line->line);
		if (annotation_has_counts(annotation))
			json_unsigned(json, "count", line->count);
		json_begin_array(json, "events");
		for (size_t i = 0; i < annotation->sums.count; i++)
			print_samples(json, annotation, lines.hits.items[line->first_hit + i]);
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_function(struct writer *out, struct json *json, struct annotation *annotation,
			   bool by_line)
{
	struct image *image = annotation->subject.code->image;
	const struct function *function = annotation->subject.function;

	json_begin_object(json, NULL);
	if (function_is_inlined(function)) {
		json_string(json, "symbol", function_name(function));
		json_string(json, "dso", image_name(image));
		json_bool(json, "inlined", true);
	} else {
		code_print_function_at(json, image, function->start);
	}
	if (*image_origin(image)->build_id)
		json_string(json, "build_id", image_origin(image)->build_id);
	if (annotation->profile->instructions)
		json_unsigned(json, "self", annotation->subject.weight);
	if (annotation_has_counts(annotation) && !function_is_inlined(function))
		json_unsigned(json, "entered", annotation->entries);
	json_begin_array(json, "events");
	vector_for_each(sum, &annotation->sums)
		print_samples(json, annotation, *sum);
	json_end_array(json);
	if (by_line) {
		print_lines(json, annotation);
	} else {
		json_begin_array(json, "instructions");
		for (size_t i = 0; i < annotation->listing.count && writer_flush_if_full(out); i++)
			print_insn(json, annotation, &annotation->listing.items[i]);
		json_end_array(json);
	}
	json_end_object(json);
}

void annotate_print_json(struct writer *out, struct annotation *annotation,
			 const struct subjects *subjects, bool by_line)
{
	static const char *const flow_names[] = {
		[CODE_FLOW_TRACED] = "pt", [CODE_FLOW_LBR] = "lbr"
	};
	struct json json =
		json_begin_result(&out->text, "ptdecode.annotate/1",
				  session_name(annotation->profile->quality.query->session));

	quality_print_json(&json, &annotation->profile->quality);
	json_string(&json, "counts_from", flow_names[annotation->profile->flow]);
	json_begin_array(&json, "functions");
	for (size_t i = 0; i < subjects->count && writer_flush_if_full(out); i++) {
		annotation_load(annotation, &subjects->items[i]);
		print_function(out, &json, annotation, by_line);
	}
	json_end_array(&json);
	json_end_object(&json);
}
