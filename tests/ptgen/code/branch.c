#include "tests/ptgen/code/branch.h"

#include <string.h>

/* An instruction matches if its first two bytes after the prefixes, masked, are the opcode. */
static const struct {
	uint16_t opcode, mask;
	enum branch_kind kind;
} encodings[] = {
	{ 0x7000, 0xf000, CONDITIONAL }, /* Jcc rel8 */
	{ 0x0f80, 0xfff0, CONDITIONAL }, /* Jcc rel32 */
	{ 0xe000, 0xfc00, CONDITIONAL }, /* LOOP, JRCXZ */
	{ 0xe900, 0xfd00, DIRECT_JUMP },   { 0xe800, 0xff00, DIRECT_CALL },
	{ 0xff10, 0xff38, INDIRECT_CALL }, { 0xff20, 0xff38, INDIRECT_JUMP },
	{ 0xc200, 0xfe00, RETURN },	   { 0x0f05, 0xffff, SYSTEM_CALL },
	{ 0x0f07, 0xffff, KERNEL_RETURN }, { 0xcf00, 0xff00, KERNEL_RETURN },
};

static bool is_rep_prefix(uint8_t byte)
{
	return byte == 0xf2 || byte == 0xf3;
}

/* REX; FS, GS and the two sizes; the other segments; LOCK; REP. */
static bool is_prefix(uint8_t byte)
{
	return (byte & 0xf0) == 0x40 || (byte & 0xfc) == 0x64 || (byte & 0xe7) == 0x26 ||
	       byte == 0xf0 || is_rep_prefix(byte);
}

const uint8_t *skip_prefixes(const uint8_t *code)
{
	while (is_prefix(*code))
		code++;
	return code;
}

enum branch_kind branch_kind_of(const uint8_t *code)
{
	code = skip_prefixes(code);
	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		if (((code[0] << 8 | code[1]) & encodings[i].mask) == encodings[i].opcode)
			return encodings[i].kind;
	return NO_BRANCH;
}

int32_t branch_displacement(const uint8_t *code, size_t length)
{
	const uint8_t *end = code + length;
	int32_t displacement;

	if (end - skip_prefixes(code) == 2)
		return (int8_t)end[-1];
	memcpy(&displacement, end - sizeof(displacement), sizeof(displacement));
	return displacement;
}

bool is_rep_string(const uint8_t *code, size_t length)
{
	const uint8_t *opcode = skip_prefixes(code);
	bool is_string =
		(*opcode >= 0xa4 && *opcode <= 0xa7) || (*opcode >= 0xaa && *opcode <= 0xaf);

	if (opcode != code + length - 1 || !is_string)
		return false;
	while (code < opcode && !is_rep_prefix(*code))
		code++;
	return code < opcode;
}
