#include "cmd/annotate/annotate.h"
#include "decoder/format/json/quality.h"
#include "decoder/image/dwarf/source.h"

static void print_samples(struct json *json, const struct page *page, struct code_hit hit)
{
	json_begin_object(json, NULL);
	json_string(json, "event", page->profile->events.items[hit.event].event->name);
	json_unsigned(json, "samples", hit.samples);
	json_unsigned(json, "period", hit.period);
	json_end_object(json);
}

static void print_place(struct json *json, struct image *image, uint64_t offset)
{
	uint64_t address;

	json_hex(json, "offset", offset);
	if (image_offset_to_address(image, offset, &address))
		json_hex(json, "address", address);
}

static void print_function_at(struct json *json, struct image *image, uint64_t offset)
{
	json_string(json, "symbol",
		    image ? function_name(image_function_at(image, offset)) : "[unknown]");
	json_string(json, "dso", image ? image_name(image) : "[unknown]");
	if (image)
		print_place(json, image, offset);
}

static void print_source(struct json *json, struct source_location location)
{
	if (!location.count)
		return;
	json_begin_array(json, "source");
	for (size_t i = 0; i < location.count; i++) {
		json_begin_object(json, NULL);
		json_optional_string(json, "function", location.frames[i].function);
		json_optional_string(json, "file", location.frames[i].file);
		if (location.frames[i].line)
			json_unsigned(json, "line", location.frames[i].line);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_targets(struct json *json, struct page *page, const struct listed_insn *listed)
{
	uint64_t target;

	if (listed_insn_target(listed, &target)) {
		json_begin_object(json, "target");
		print_function_at(json, page->subject.code->image, target);
		json_end_object(json);
	}
	page_find_targets(page, listed);
	if (!page->targets.count)
		return;
	json_begin_array(json, "targets");
	vector_for_each(branch, &page->targets) {
		json_begin_object(json, NULL);
		print_function_at(json, branch->other, branch->to);
		json_unsigned(json, "count", branch->count);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_insn(struct json *json, struct page *page, const struct listed_insn *listed)
{
	struct image *image = page->subject.code->image;
	uint8_t storage[X86_MAX_INSN_LENGTH];

	json_begin_object(json, NULL);
	print_place(json, image, listed->offset);
	if (listed->insn.length)
		json_hex_bytes(json, "bytes", listed_insn_bytes(listed, image, storage));
	json_optional_string(json, "text", page_disassemble(page, listed));
	if (page_has_counts(page)) {
		json_unsigned(json, "count", listed->count);
		if (listed->insn.kind == X86_INSN_CONDITIONAL)
			json_unsigned(json, "taken", listed->taken);
	}
	print_targets(json, page, listed);
	if (page->sums.count) {
		json_begin_array(json, "events");
		vector_for_each(sum, &page->sums)
			print_samples(json, page, page_samples(page, listed, sum->event));
		json_end_array(json);
	}
	print_source(json, image_source_at(image, listed->offset));
	json_end_object(json);
}

static void print_page(struct output *out, struct json *json, struct page *page)
{
	struct image *image = page->subject.code->image;

	json_begin_object(json, NULL);
	print_function_at(json, image, page->subject.function->start);
	if (*image_origin(image)->build_id)
		json_string(json, "build_id", image_origin(image)->build_id);
	if (page->profile->instructions)
		json_unsigned(json, "self", page->subject.weight);
	if (page_has_counts(page))
		json_unsigned(json, "entered", page->entries);
	json_begin_array(json, "events");
	vector_for_each(sum, &page->sums)
		print_samples(json, page, *sum);
	json_end_array(json);
	json_begin_array(json, "instructions");
	for (size_t i = 0; i < page->listing.count && writer_flush_if_full(&out->writer); i++)
		print_insn(json, page, &page->listing.items[i]);
	json_end_array(json);
	json_end_object(json);
}

void annotate_print_json(struct output *out, struct page *page, const struct subjects *subjects)
{
	static const char *const flow_names[] = {
		[CODE_FLOW_TRACED] = "pt", [CODE_FLOW_LBR] = "lbr"
	};
	struct json json = json_into(&out->text);

	json_begin_object(&json, NULL);
	json_string(&json, "schema", "ptdecode.annotate/1");
	json_string(&json, "file", session_name(page->profile->quality.query->session));
	quality_print_json(&json, &page->profile->quality);
	json_string(&json, "counts_from", flow_names[page->profile->flow]);
	json_begin_array(&json, "functions");
	for (size_t i = 0; i < subjects->count && writer_flush_if_full(&out->writer); i++) {
		page_turn_to(page, &subjects->items[i]);
		print_page(out, &json, page);
	}
	json_end_array(&json);
	json_end_object(&json);
}
