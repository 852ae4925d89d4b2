/* The fields that show the instruction at a sample's address. */
#include <elf.h>

#include "decoder/format/display.h"
#include "decoder/format/script/parts.h"

struct instruction instruction_of(const struct sample *sample)
{
	const struct sample_trace *trace = sample->trace;
	struct image *image = sample->ip.image;
	struct instruction found = { 0 };
	struct x86_insn insn;

	if (trace && trace->length) {
		memcpy(found.code, trace->code, trace->length);
		found.length = trace->length;
		found.mode = trace->mode;
	} else if (image) {
		unsigned machine = image_machine(image);
		size_t size = image_read(image, sample->ip.offset, found.code, sizeof(found.code));

		found.mode = machine == EM_386 ? X86_MODE_32 : X86_MODE_64;
		if ((machine == EM_X86_64 || machine == EM_386 || machine == EM_NONE) &&
		    x86_insn_decode(found.code, size, found.mode, &insn) == X86_DECODED)
			found.length = insn.length;
	}
	return found;
}

void print_insn_length(struct line *line)
{
	text_add(line->text, " ilen: ");
	text_add_decimal(line->text, instruction_of(line->sample).length, 0, ' ');
}

void print_insn_bytes(struct line *line)
{
	struct instruction instruction = instruction_of(line->sample);

	if (instruction.length)
		text_add(line->text, " insn:");
	for (size_t i = 0; i < instruction.length; i++) {
		text_add_char(line->text, ' ');
		text_add_hex(line->text, instruction.code[i], 2, '0');
	}
}

static void add_target_name(struct text *text, struct image *image, uint64_t offset)
{
	const struct function *function = image_function_at(image, offset);

	if (function->kind == FUNCTION_UNKNOWN)
		return;
	text_add(text, " <");
	display_add(text, function_name(function));
	if (offset != function->entry) {
		text_add(text, "+0x");
		text_add_hex(text, offset - function->entry, 0, ' ');
	}
	text_add_char(text, '>');
}

void add_disassembly(struct printer *printer, const struct sample *sample, struct text *text)
{
	struct instruction instruction = instruction_of(sample);
	const struct place *ip = &sample->ip;
	struct x86_insn insn;

	if (x86_insn_decode(instruction.code, instruction.length, instruction.mode, &insn) !=
	    X86_DECODED)
		return;
	x86_disassemble(printer->disassembler,
			(struct bytes){ instruction.code, instruction.length }, ip->address,
			instruction.mode, text);
	if (insn.kind >= X86_INSN_JUMP && insn.kind <= X86_INSN_CONDITIONAL)
		add_target_name(text, ip->image,
				ip->offset + insn.length + (uint64_t)(int64_t)insn.displacement);
}

void print_disassembly(struct line *line)
{
	if (!instruction_of(line->sample).length)
		return;
	text_add(line->text, "\t\t");
	add_disassembly(line->printer, line->sample, line->text);
}
