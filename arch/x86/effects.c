#include "arch/x86/effects.h"

#include <string.h>

enum { ESCAPE = 0x0f, RSP = 4, RBP = 5, REX_B = 1, REX_R = 4 };

/* From READS_RM to IGNORES_RM they have a ModRM byte. */
enum form {
	UNKNOWN,
	READS_RM,
	WRITES_RM,
	STORES_VECTOR,
	WRITES_REG,
	TAKES_ADDRESS, /* LEA */
	IGNORES_RM,
	WRITES_RAX,
	WRITES_OPCODE_REGISTER,
	NO_OPERANDS,
	PUSHES,
	RETURNS,
	TRAPS,
};

/* clang-format off */
static const struct { uint16_t first, last; enum form form; } plain_forms[] = {
	{ 0x50, 0x57, PUSHES },			{ 0x58, 0x5f, WRITES_OPCODE_REGISTER },	/* POP */
	{ 0x63, 0x63, WRITES_REG },		{ 0x68, 0x68, PUSHES },
	{ 0x6a, 0x6a, PUSHES },			{ 0x70, 0x7f, NO_OPERANDS },		/* Jcc */
	{ 0x84, 0x85, READS_RM },		{ 0x88, 0x89, WRITES_RM },		/* TEST, MOV */
	{ 0x8a, 0x8b, WRITES_REG },		{ 0x8d, 0x8d, TAKES_ADDRESS },
	{ 0x90, 0x90, NO_OPERANDS },		{ 0x98, 0x98, WRITES_RAX },		/* NOP, CDQE */
	{ 0xa8, 0xa9, NO_OPERANDS },		{ 0xb8, 0xbf, WRITES_OPCODE_REGISTER },
	{ 0xc1, 0xc1, WRITES_RM },		{ 0xc3, 0xc3, RETURNS },		/* shifts */
	{ 0xd1, 0xd1, WRITES_RM },		{ 0xd3, 0xd3, WRITES_RM },
	{ 0xe8, 0xe8, PUSHES },			{ 0xe9, 0xe9, NO_OPERANDS },		/* CALL, JMP */
	{ 0xeb, 0xeb, NO_OPERANDS },		{ 0xcc, 0xcc, TRAPS },			/* INT3 */
	{ 0xf4, 0xf4, TRAPS },			{ 0xf0b, 0xf0b, TRAPS },		/* HLT, UD2 */
	{ 0xfb9, 0xfb9, TRAPS },		{ 0xf1e, 0xf1f, IGNORES_RM },		/* UD1, NOP */
	{ 0xf11, 0xf11, STORES_VECTOR },	{ 0xf29, 0xf29, STORES_VECTOR },
	{ 0xf7f, 0xf7f, STORES_VECTOR },	{ 0xf40, 0xf4f, WRITES_REG },		/* CMOVcc */
	{ 0xf80, 0xf8f, NO_OPERANDS },		{ 0xf90, 0xf9f, WRITES_RM },		/* Jcc, SETcc */
	{ 0xfaf, 0xfaf, WRITES_REG },		{ 0xfb6, 0xfb7, WRITES_REG },		/* IMUL, MOVZX */
	{ 0xfbe, 0xfbf, WRITES_REG },							/* MOVSX */
};
/* clang-format on */

/* `extension` is the field of a ModRM byte that would choose within a group. */
static enum form form_of(unsigned opcode, unsigned extension)
{
	enum { TEST = 0, NOT = 2, NEG = 3, JUMP = 4, COMPARE = 7 };

	if (opcode < 0x40 && opcode % 8 < 4)
		return opcode / 8 == COMPARE ? READS_RM : opcode & 2 ? WRITES_REG : WRITES_RM;
	if (opcode < 0x40 && opcode % 8 < 6)
		return opcode / 8 == COMPARE ? NO_OPERANDS : WRITES_RAX;
	if (opcode == 0x80 || opcode == 0x81 || opcode == 0x83)
		return extension == COMPARE ? READS_RM : WRITES_RM;
	if (opcode == 0xc6 || opcode == 0xc7)
		return extension ? UNKNOWN : WRITES_RM;
	if (opcode == 0xf6 || opcode == 0xf7)
		return extension == TEST		      ? READS_RM
		       : extension == NOT || extension == NEG ? WRITES_RM
							      : UNKNOWN;
	if (opcode == 0xff)
		return extension < 2	   ? WRITES_RM
		       : extension == JUMP ? READS_RM
		       : extension % 2	   ? UNKNOWN
					   : PUSHES;
	for (size_t i = 0; i < ARRAY_SIZE(plain_forms); i++)
		if (plain_forms[i].first <= opcode && opcode <= plain_forms[i].last)
			return plain_forms[i].form;
	return UNKNOWN;
}

/* An opcode of two bytes is 0xf00 and its second. */
struct encoding {
	unsigned opcode, rex, modrm, sib;
	bool is_16_bits, is_64_bit_mode;
	uint32_t after_opcode, after_modrm; /* the four bytes there */
};

static struct encoding encoding_of(struct bytes code, enum x86_mode mode)
{
	static const uint8_t prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65,
					    0x66, 0x67, 0xf0, 0xf2, 0xf3 };
	struct cursor bytes = cursor_little_endian(code);
	struct encoding encoding = { cursor_u8(&bytes), .is_64_bit_mode = mode == X86_MODE_64 };

	for (; memchr(prefixes, (int)encoding.opcode, sizeof(prefixes));
	     encoding.opcode = cursor_u8(&bytes))
		encoding.is_16_bits |= encoding.opcode == 0x66;
	if (encoding.is_64_bit_mode && encoding.opcode >> 4 == 4) {
		encoding.rex = encoding.opcode;
		encoding.opcode = cursor_u8(&bytes);
	}
	if (encoding.opcode == ESCAPE)
		encoding.opcode = ESCAPE << 8 | cursor_u8(&bytes);

	struct cursor immediate = bytes;

	encoding.after_opcode = cursor_u32(&immediate);
	encoding.modrm = cursor_u8(&bytes);
	immediate = bytes;
	encoding.after_modrm = cursor_u32(&immediate);
	encoding.sib = cursor_u8(&bytes);
	return encoding;
}

/* Without REX, the byte registers from 4 on are the second bytes of the first four. */
static int8_t register_of(const struct encoding *encoding, unsigned field, unsigned rex_bit)
{
	unsigned opcode = encoding->opcode;
	bool is_byte = opcode >> 4 == 0xf9 ||
		       (opcode % 2 == 0 &&
			(opcode < 0x40 || (opcode >> 4 == 8) || opcode == 0xc6 || opcode == 0xf6));

	return (int8_t)(is_byte && !encoding->rex ? field % 4
						  : field % 8 | (encoding->rex & rex_bit ? 8 : 0));
}

static void add_memory(struct x86_effects *effects, const struct encoding *encoding, bool writes)
{
	unsigned mod = encoding->modrm >> 6, rm = encoding->modrm % 8;
	unsigned base = rm == RSP ? encoding->sib % 8 : rm;
	bool is_variable = encoding->is_64_bit_mode && mod == 0 && rm == RBP;

	effects->may_fault = writes || !is_variable;
	effects->uses_stack = !(encoding->rex & REX_B) && (base == RSP || (base == RBP && mod));
}

static void add_value(struct x86_effects *effects, const struct encoding *encoding, int8_t other)
{
	switch (encoding->opcode) {
	case 0x63:
	case 0x89:
	case 0x8b:
		effects->source = other;
		break;
	case 0x31:
	case 0x33: /* XOR */
		effects->has_constant = other == effects->target;
		break;
	case 0xb8 ... 0xbf:
	case 0xc7:
		effects->has_constant = true;
		effects->constant =
			encoding->opcode == 0xc7 ? encoding->after_modrm : encoding->after_opcode;
		break;
	default:
		break;
	}
}

struct x86_effects x86_effects_of(struct bytes code, enum x86_mode mode)
{
	struct encoding encoding = encoding_of(code, mode);
	enum form form = form_of(encoding.opcode, encoding.modrm >> 3 & 7);
	bool has_memory = form >= READS_RM && form <= WRITES_REG && encoding.modrm >> 6 != 3;
	int8_t reg = register_of(&encoding, encoding.modrm >> 3 & 7, REX_R);
	int8_t rm = (int8_t)(has_memory ? X86_NO_REGISTER
					: register_of(&encoding, encoding.modrm % 8, REX_B));
	struct x86_effects effects = {
		/* With REX.B, the NOP is an exchange. */
		.is_known = code.size && form != UNKNOWN &&
			    (encoding.opcode != 0x90 || !(encoding.rex & REX_B)),
		.target = X86_NO_REGISTER,
		.source = X86_NO_REGISTER,
		.may_fault = form >= PUSHES || encoding.opcode >> 3 == 0x58 >> 3,
		.uses_stack = form == PUSHES,
		.always_faults = form == TRAPS,
	};

	if (has_memory)
		add_memory(&effects, &encoding, form == WRITES_RM || form == STORES_VECTOR);
	if (form == WRITES_RM)
		effects.target = rm;
	else if (form == WRITES_REG || form == TAKES_ADDRESS)
		effects.target = reg;
	else if (form == WRITES_RAX)
		effects.target = X86_RAX;
	else if (form == WRITES_OPCODE_REGISTER)
		effects.target = register_of(&encoding, encoding.opcode, REX_B);
	if (effects.target != X86_NO_REGISTER && !encoding.is_16_bits)
		add_value(&effects, &encoding, (int8_t)(form == WRITES_RM ? reg : rm));
	return effects;
}
