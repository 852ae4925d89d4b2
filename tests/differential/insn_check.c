/*
 * Usage: objdump -d -w FILE | insn_check 64|32|16
 *
 * Decodes the bytes of each instruction in the listing, and compares the length, the kind and the
 * target with what objdump says. Prints the differences and a count; fails if there are any.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arch/x86/insn.h"
#include "base/string.h"

enum { MAX_DIFFERENCES_SHOWN = 20, FWAIT = 0x9b };

struct listed {
	uint64_t address;
	uint8_t code[64]; /* with junk after the instruction, which must not matter */
	size_t length;
	const char *mnemonic, *operands;
};

/* The first row whose text begins the mnemonic counts. */
static const struct {
	const char *start;
	enum x86_insn_kind kind, kind_if_indirect;
} mnemonics[] = {
	{ "jmp", X86_INSN_JUMP, X86_INSN_JUMP_INDIRECT },
	{ "call", X86_INSN_CALL, X86_INSN_CALL_INDIRECT },
	{ "j", X86_INSN_CONDITIONAL },
	{ "loop", X86_INSN_CONDITIONAL },
	{ "ret", X86_INSN_RETURN },
	{ "ljmp", X86_INSN_FAR_JUMP, X86_INSN_FAR_JUMP },
	{ "lcall", X86_INSN_FAR_CALL, X86_INSN_FAR_CALL },
	{ "lret", X86_INSN_FAR_RETURN },
	{ "syscall", X86_INSN_SYSCALL },
	{ "sysenter", X86_INSN_SYSCALL },
	{ "sysret", X86_INSN_SYSRET },
	{ "sysexit", X86_INSN_SYSRET },
	{ "int", X86_INSN_INTERRUPT },
	{ "icebp", X86_INSN_INTERRUPT },
	{ "iret", X86_INSN_IRET },
	{ "uiret", X86_INSN_IRET },
	{ "eret", X86_INSN_IRET },
	{ "vmlaunch", X86_INSN_VM_ENTRY },
	{ "vmresume", X86_INSN_VM_ENTRY },
	{ "vmcall", X86_INSN_VM_CALL },
	{ "ptwrite", X86_INSN_PTWRITE },
};

static bool is_prefix(const char *word)
{
	static const char *const prefixes[] = { "bnd",	"notrack",  "rep",     "repz",	 "repnz",
						"lock", "data16",   "data32",  "addr16", "addr32",
						"cs",	"ds",	    "es",      "fs",	 "gs",
						"ss",	"xacquire", "xrelease" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (strcmp(word, prefixes[i]) == 0)
			return true;
	return starts_with(word, "rex");
}

/* False for a heading, for bytes that objdump cannot decode, and for the 486's test registers. */
static bool parse(char *line, struct listed *insn)
{
	char *rest, *address = strtok_r(line, "\t", &rest), *bytes = strtok_r(NULL, "\t", &rest);

	if (!bytes || !strchr(address, ':') || strstr(rest, "(bad)") || strstr(rest, "%tr") ||
	    starts_with(rest, ".byte"))
		return false;
	insn->address = strtoull(address, NULL, 16);
	memset(insn->code, 0xf5, sizeof(insn->code));
	for (insn->length = 0; *bytes && *bytes != ' ' && insn->length < 32; bytes++)
		insn->code[insn->length++] = strtoul(bytes, &bytes, 16);
	do
		insn->mnemonic = strtok_r(NULL, " \n", &rest);
	while (insn->mnemonic && is_prefix(insn->mnemonic));
	insn->operands = rest + strspn(rest, " ");
	return insn->mnemonic;
}

static enum x86_insn_kind listed_kind(const struct listed *insn)
{
	if (starts_with(insn->mnemonic, "mov") && strstr(insn->operands, ",%cr3"))
		return X86_INSN_MOV_CR3;
	for (size_t i = 0; i < ARRAY_SIZE(mnemonics); i++)
		if (starts_with(insn->mnemonic, mnemonics[i].start))
			return *insn->operands == '*' ? mnemonics[i].kind_if_indirect
						      : mnemonics[i].kind;
	return X86_INSN_PLAIN;
}

/* What is wrong with our decoding, or NULL. */
static const char *compare(const struct listed *listed, enum x86_mode mode)
{
	/* objdump shows FWAIT as a part of the x87 instruction after it. */
	size_t skipped = listed->length > 1 && listed->code[0] == FWAIT;
	struct x86_insn insn;

	if (x86_insn_decode(listed->code + skipped, sizeof(listed->code) - skipped, mode, &insn) !=
	    X86_DECODED)
		return "not decoded";
	if (skipped + insn.length != listed->length)
		return "another length";
	if (insn.kind != listed_kind(listed))
		return "another kind";
	if (insn.kind < X86_INSN_JUMP || insn.kind > X86_INSN_CONDITIONAL)
		return NULL;

	uint64_t target = listed->address + insn.length + insn.displacement;
	uint64_t mask = mode == X86_MODE_64 ? UINT64_MAX : UINT32_MAX;

	if (mode == X86_MODE_16 || (mode == X86_MODE_32 && listed->code[0] == 0x66))
		mask = UINT16_MAX;
	return (target ^ strtoull(listed->operands, NULL, 16)) & mask ? "another target" : NULL;
}

int main(int argc, char **argv)
{
	long bits = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	enum x86_mode mode = bits == 64 ? X86_MODE_64 : bits == 32 ? X86_MODE_32 : X86_MODE_16;
	size_t checked = 0, different = 0, capacity = 0;
	char *line = NULL;
	struct listed listed;

	if (!bits) {
		fputs("usage: objdump -d -w FILE | insn_check 64|32|16\n", stderr);
		return 2;
	}
	while (getline(&line, &capacity, stdin) > 0) {
		if (!parse(line, &listed))
			continue;

		const char *difference = compare(&listed, mode);

		checked++;
		if (difference && different++ < MAX_DIFFERENCES_SHOWN)
			printf("%" PRIx64 ": %s: %s %.*s\n", listed.address, difference,
			       listed.mnemonic, (int)strcspn(listed.operands, "\n"),
			       listed.operands);
	}
	free(line);
	printf("%zu checked, %zu different\n", checked, different);
	return different || !checked;
}
