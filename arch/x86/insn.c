#include "arch/x86/insn.h"

#include <string.h>

#include "arch/x86/opcodes.h"

/* Prefixes up to the length limit, then an EVEX payload, an opcode, ModRM and SIB. */
enum { MAX_BYTES_INSPECTED = X86_MAX_INSN_LENGTH + 7 };

enum { REX_R = 0x04, REX_W = 0x08, REX2_R4 = 0x40, REX2_MAP_0F = 0x80 };

/* An instruction as far as it has been read. */
struct reader {
	const uint8_t *at;
	enum x86_mode mode;
	bool operand_size_prefix, address_size_prefix;
	uint8_t repeat_prefix; /* the last of f2 and f3 */
	uint8_t rex;	       /* or the payload of REX2, which has the same low bits */
	uint8_t form;	       /* of the opcode: see opcodes.h */
	uint8_t kind, wait;
};

static unsigned modrm_reg(uint8_t modrm)
{
	return (modrm >> 3) & 7;
}

static bool modrm_is_register(uint8_t modrm)
{
	return modrm >= 0xc0;
}

static ALWAYS_INLINE bool has_16_bit_operands(const struct reader *r)
{
	return r->operand_size_prefix != (r->mode == X86_MODE_16) && !(r->rex & REX_W);
}

static ALWAYS_INLINE unsigned address_size(const struct reader *r)
{
	static const uint8_t sizes[][2] = {
		[X86_MODE_64] = { 8, 4 },
		[X86_MODE_32] = { 4, 2 },
		[X86_MODE_16] = { 2, 4 },
	};

	return sizes[r->mode][r->address_size_prefix];
}

static ALWAYS_INLINE void read_prefixes(struct reader *r)
{
	for (const uint8_t *limit = r->at + X86_MAX_INSN_LENGTH; r->at < limit; r->at++) {
		uint8_t byte = *r->at;

		if (r->mode == X86_MODE_64 && (byte & 0xf0) == 0x40) {
			r->rex = byte & 0x0f;
			continue;
		}
		if (likely(x86_one_byte_forms[byte] != X86_FORM_PREFIX))
			return;
		r->rex = 0; /* it counts only right before the opcode */
		r->operand_size_prefix |= byte == 0x66;
		r->address_size_prefix |= byte == 0x67;
		if (byte == 0xf2 || byte == 0xf3)
			r->repeat_prefix = byte;
	}
}

/* TEST is the only member of the groups f6 and f7 that has an immediate. */
static uint8_t unary_group_form(uint8_t opcode, uint8_t modrm)
{
	if (modrm_reg(modrm) > 1)
		return X86_FORM_MODRM;
	return X86_FORM_MODRM | (opcode == 0xf6 ? X86_IMM_8 : X86_IMM_16_32);
}

static ALWAYS_INLINE void classify_group_ff(struct reader *r, uint8_t modrm)
{
	static const uint8_t kinds[8] = {
		[2] = X86_INSN_CALL_INDIRECT,
		[3] = X86_INSN_FAR_CALL,
		[4] = X86_INSN_JUMP_INDIRECT,
		[5] = X86_INSN_FAR_JUMP,
	};

	r->kind = kinds[modrm_reg(modrm)];
	r->form = modrm_reg(modrm) == 7 ? X86_FORM_INVALID : X86_FORM_MODRM;
}

static uint8_t system_group_kind(uint8_t repeat_prefix, uint8_t modrm)
{
	switch (modrm) {
	case 0xc1:
		return X86_INSN_VM_CALL;
	case 0xc2:
	case 0xc3:
		return X86_INSN_VM_ENTRY;
	case 0xca: /* CLAC, ERETS, ERETU */
		return repeat_prefix ? X86_INSN_IRET : X86_INSN_PLAIN;
	case 0xec: /* UIRET */
		return repeat_prefix == 0xf3 ? X86_INSN_IRET : X86_INSN_PLAIN;
	default:
		return X86_INSN_PLAIN;
	}
}

/* The opcodes after 0f whose form or kind depends on more than the opcode. */
static ALWAYS_INLINE void classify_two_byte_special(struct reader *r, uint8_t opcode)
{
	uint8_t modrm = *r->at;

	r->form = X86_FORM_MODRM;
	switch (opcode) {
	case 0x01:
		r->kind = system_group_kind(r->repeat_prefix, modrm);
		if (modrm == 0xc9 || modrm == 0xfb) /* MWAIT, MWAITX */
			r->wait = X86_SLEEP;
		break;
	case 0x22: /* MOV to a control register: its ModRM never refers to memory */
		if (modrm_reg(modrm) == 3 && !(r->rex & (REX_R | REX2_R4)))
			r->kind = X86_INSN_MOV_CR3;
		r->at++;
		r->form = X86_IMM_NONE;
		break;
	case 0x38:
		r->at++;
		break;
	case 0x3a:
		r->at++;
		r->form |= X86_IMM_8;
		break;
	case 0x78: /* VMREAD, or EXTRQ and INSERTQ with two bytes */
		if (r->operand_size_prefix || r->repeat_prefix == 0xf2)
			r->form |= X86_IMM_16;
		break;
	default: /* ae */
		if (modrm_reg(modrm) == 4 && r->repeat_prefix == 0xf3 && !r->operand_size_prefix)
			r->kind = X86_INSN_PTWRITE;
		/* UMWAIT, TPAUSE */
		if (modrm >> 3 == 0x1e &&
		    (r->repeat_prefix ? r->repeat_prefix == 0xf2 : r->operand_size_prefix))
			r->wait = X86_SLEEP;
	}
}

static ALWAYS_INLINE void read_two_byte_opcode(struct reader *r)
{
	uint8_t opcode = *r->at++;

	r->form = x86_two_byte_forms[opcode];
	r->kind = x86_two_byte_kinds[opcode];
	if (unlikely(r->form == X86_FORM_SPECIAL))
		classify_two_byte_special(r, opcode);
}

/* EVEX map 4 holds the integer instructions that APX promoted, with their old immediates. */
static uint8_t promoted_form(uint8_t opcode, uint8_t modrm)
{
	switch (opcode) {
	case 0x24: /* SHLD */
	case 0x2c: /* SHRD */
	case 0x6b:
	case 0x80:
	case 0x83:
	case 0xc0:
	case 0xc1:
		return X86_FORM_MODRM | X86_IMM_8;
	case 0x69:
	case 0x81:
		return X86_FORM_MODRM | X86_IMM_16_32;
	case 0xf6:
	case 0xf7:
		return unary_group_form(opcode, modrm);
	default:
		return X86_FORM_MODRM;
	}
}

/* The form of an opcode in a VEX or EVEX map. */
static uint8_t vector_form(unsigned map, uint8_t opcode)
{
	switch (map) {
	case 1:
		if (opcode == 0x77) /* VZEROUPPER, VZEROALL */
			return X86_IMM_NONE;
		if (x86_two_byte_forms[opcode] == (X86_FORM_MODRM | X86_IMM_8))
			return X86_FORM_MODRM | X86_IMM_8;
		return X86_FORM_MODRM;
	case 2:
	case 5:
	case 6:
		return X86_FORM_MODRM;
	case 3:
		return X86_FORM_MODRM | X86_IMM_8;
	case 7: /* MSRs by number */
		return X86_FORM_MODRM | X86_IMM_32;
	default:
		return X86_FORM_INVALID;
	}
}

static uint8_t xop_form(unsigned map)
{
	switch (map) {
	case 8:
		return X86_FORM_MODRM | X86_IMM_8;
	case 9:
		return X86_FORM_MODRM;
	case 10:
		return X86_FORM_MODRM | X86_IMM_32;
	default:
		return X86_FORM_INVALID;
	}
}

/* The payload of VEX (c4, c5) or EVEX (62), and the opcode after it. */
static ALWAYS_INLINE void read_vector_opcode(struct reader *r, uint8_t escape)
{
	const uint8_t *payload = r->at;

	if (r->mode != X86_MODE_64 && !modrm_is_register(payload[0])) {
		r->form = X86_FORM_MODRM; /* LES, LDS, BOUND */
	} else if (escape == 0xc5) {
		r->form = vector_form(1, payload[1]);
		r->at += 2;
	} else if (escape == 0xc4) {
		r->form = vector_form(payload[0] & 0x1f, payload[2]);
		r->at += 3;
	} else if ((payload[0] & 7) == 4 && r->mode == X86_MODE_64) {
		r->rex = payload[1] & 0x80 ? REX_W : 0;
		r->operand_size_prefix = (payload[1] & 3) == 1;
		r->form = promoted_form(payload[3], payload[4]);
		r->at += 4;
	} else {
		r->form = vector_form(payload[0] & 7, payload[3]);
		r->at += 4;
	}
}

static ALWAYS_INLINE void read_rex2_opcode(struct reader *r)
{
	uint8_t opcode = r->at[1];
	unsigned row = opcode >> 4;

	r->rex = *r->at++;
	if (r->rex & REX2_MAP_0F) {
		read_two_byte_opcode(r);
		if (row == 0x3 || row == 0x8)
			r->form = X86_FORM_INVALID;
		return;
	}
	r->at++;
	r->form = x86_one_byte_forms[opcode];
	r->kind = x86_one_byte_kinds[opcode];
	if (opcode == 0xa1 && !(r->rex & REX_W)) { /* JMPABS */
		r->kind = X86_INSN_JUMP_INDIRECT;
		r->form = X86_IMM_64;
	} else if (opcode == 0xff) {
		classify_group_ff(r, *r->at);
	} else if (opcode == 0xf6 || opcode == 0xf7) {
		r->form = unary_group_form(opcode, *r->at);
	} else if (opcode == 0x8f) {
		r->form = X86_FORM_MODRM;
	} else if (row == 0x4 || row == 0x7 || row == 0xa || row == 0xe ||
		   (r->form & X86_FORM_INVALID)) {
		r->form = X86_FORM_INVALID;
	}
}

static ALWAYS_INLINE void read_opcode(struct reader *r)
{
	uint8_t opcode = *r->at++;

	r->form = x86_one_byte_forms[opcode];
	r->kind = x86_one_byte_kinds[opcode];
	r->wait = x86_one_byte_waits[r->repeat_prefix != 0][opcode];
	if (likely(r->form != X86_FORM_SPECIAL))
		return;
	switch (opcode) {
	case 0x0f:
		read_two_byte_opcode(r);
		break;
	case 0xff:
		classify_group_ff(r, *r->at);
		break;
	case 0xf6:
	case 0xf7:
		r->form = unary_group_form(opcode, *r->at);
		break;
	case 0x8f: /* POP, or XOP */
		if ((*r->at & 0x1f) < 8) {
			r->form = X86_FORM_MODRM;
		} else {
			r->form = xop_form(*r->at & 0x1f);
			r->at += 3;
		}
		break;
	case 0xd5: /* REX2, or AAD */
		if (r->mode == X86_MODE_64)
			read_rex2_opcode(r);
		else
			r->form = X86_IMM_8;
		break;
	default:
		read_vector_opcode(r, opcode);
	}
}

/* The size of ModRM together with the SIB byte and the displacement that it calls for. */
static ALWAYS_INLINE unsigned modrm_size(const struct reader *r)
{
	static const uint8_t displacement_sizes[4] = { 0, 1, 4, 0 };
	unsigned mod = r->at[0] >> 6, rm = r->at[0] & 7;
	bool has_sib = rm == 4;
	unsigned base = has_sib ? r->at[1] & 7 : rm;

	if (mod == 3)
		return 1;
	if (unlikely(address_size(r) == 2))
		return mod == 0 && rm == 6 ? 3 : 1 + mod;
	return 1u + has_sib + (mod == 0 && base == 5 ? 4u : displacement_sizes[mod]);
}

static ALWAYS_INLINE unsigned immediate_size(const struct reader *r)
{
	unsigned immediate = r->form & X86_FORM_IMMEDIATE;
	unsigned word = has_16_bit_operands(r) ? 2 : 4;

	if (immediate <= X86_IMM_64)
		return immediate;
	switch (immediate) {
	case X86_IMM_16_32:
		return word;
	case X86_IMM_BRANCH: /* Intel ignores the prefix in 64-bit mode; AMD does not */
		return r->mode == X86_MODE_64 ? 4 : word;
	case X86_IMM_16_32_64:
		return r->rex & REX_W ? 8 : word;
	case X86_IMM_ADDRESS:
		return address_size(r);
	default:
		return word + 2;
	}
}

static int32_t signed_little_endian(const uint8_t *bytes, unsigned size)
{
	if (size == 1)
		return (int8_t)bytes[0];
	if (size == 2)
		return (int16_t)(bytes[0] | bytes[1] << 8);
	return (int32_t)(bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
			 (uint32_t)bytes[3] << 24);
}

/* MAX_BYTES_INSPECTED bytes at `code` can be read, of which `size` are real. */
static enum x86_decode_result decode(const uint8_t *code, size_t size, enum x86_mode mode,
				     struct x86_insn *insn)
{
	struct reader r = { .at = code, .mode = mode };
	unsigned invalid_forms = X86_FORM_INVALID | (mode == X86_MODE_64 ? X86_FORM_NOT_64 : 0);

	read_prefixes(&r);
	read_opcode(&r);

	size_t length = (size_t)(r.at - code);

	if (unlikely(r.form & invalid_forms))
		return length > size && size < X86_MAX_INSN_LENGTH ? X86_TRUNCATED : X86_INVALID;
	if (r.form & X86_FORM_MODRM)
		length += modrm_size(&r);

	unsigned immediate = immediate_size(&r);

	length += immediate;
	if (unlikely(length > MIN(size, X86_MAX_INSN_LENGTH)))
		return size < X86_MAX_INSN_LENGTH ? X86_TRUNCATED : X86_INVALID;
	*insn = (struct x86_insn){ .length = (uint8_t)length, .kind = r.kind, .wait = r.wait };
	if (r.kind >= X86_INSN_JUMP && r.kind <= X86_INSN_CONDITIONAL)
		insn->displacement = signed_little_endian(r.at, immediate);
	return X86_DECODED;
}

static NO_INLINE enum x86_decode_result decode_padded(const uint8_t *code, size_t size,
						      enum x86_mode mode, struct x86_insn *insn)
{
	uint8_t padded[MAX_BYTES_INSPECTED] = { 0 };

	if (size)
		memcpy(padded, code, size);
	return decode(padded, size, mode, insn);
}

enum x86_decode_result x86_insn_decode(const uint8_t *code, size_t size, enum x86_mode mode,
				       struct x86_insn *insn)
{
	if (unlikely(size < MAX_BYTES_INSPECTED))
		return decode_padded(code, size, mode, insn);
	return decode(code, size, mode, insn);
}
