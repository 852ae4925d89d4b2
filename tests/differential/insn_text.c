/*
 * Usage: insn_text 64|32|16
 *
 * Reads lines of an address and the bytes of one instruction, all in hexadecimal, and prints a line
 * of disassembly for each.
 */
#include <stdio.h>
#include <stdlib.h>

#include "arch/x86/disassemble.h"

int main(int argc, char **argv)
{
	long bits = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	enum x86_mode mode = bits == 64 ? X86_MODE_64 : bits == 32 ? X86_MODE_32 : X86_MODE_16;
	struct error err = { "usage: insn_text 64|32|16" };
	struct x86_disassembler *disassembler = bits ? x86_disassembler_create(&err) : NULL;
	struct text text = { 0 };
	char line[256], *rest;

	if (!disassembler) {
		fprintf(stderr, "%s\n", error_text(&err).text);
		return 2;
	}
	while (fgets(line, sizeof(line), stdin)) {
		uint64_t address = strtoull(line, &rest, 16);
		uint8_t code[X86_MAX_INSN_LENGTH];
		size_t length = 0;

		while (*rest == ' ' && length < sizeof(code))
			code[length++] = strtoul(rest, &rest, 16);
		text_clear(&text);
		x86_disassemble(disassembler, (struct bytes){ code, length }, address, mode, &text);
		puts(text_string(&text));
	}
	text_deinit(&text);
	x86_disassembler_destroy(disassembler);
	return 0;
}
