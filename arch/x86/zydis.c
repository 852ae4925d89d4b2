#include "arch/x86/zydis.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct zydis {
	void *library;
	typeof(ZydisDecoderDecodeFull) *decode;
	typeof(ZydisMnemonicGetString) *name_of_mnemonic;
	typeof(ZydisRegisterGetString) *name_of_register;
	ZydisDecoder decoders[X86_MODE_16 + 1];
};

static bool load(struct zydis *zydis)
{
	static const struct {
		ZydisMachineMode mode;
		ZydisStackWidth width;
	} machines[] = {
		[X86_MODE_64] = { ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64 },
		[X86_MODE_32] = { ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32 },
		[X86_MODE_16] = { ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16 },
	};
	typeof(ZydisDecoderInit) *init;
	char soname[32];

	snprintf(soname, sizeof(soname), "libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
		 ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
	if (!(zydis->library = dlopen(soname, RTLD_NOW | RTLD_LOCAL)) ||
	    !(init = dlsym(zydis->library, "ZydisDecoderInit")) ||
	    !(zydis->decode = dlsym(zydis->library, "ZydisDecoderDecodeFull")) ||
	    !(zydis->name_of_mnemonic = dlsym(zydis->library, "ZydisMnemonicGetString")) ||
	    !(zydis->name_of_register = dlsym(zydis->library, "ZydisRegisterGetString")))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		init(&zydis->decoders[i], machines[i].mode, machines[i].width);
	return true;
}

struct zydis *zydis_create(struct error *err)
{
	struct zydis *zydis = calloc(1, sizeof(*zydis));

	errno = 0;
	if (zydis && load(zydis))
		return zydis;
	if (zydis && errno != ENOMEM)
		error_format(err, ERROR_SYSTEM, "cannot disassemble: %s; install Zydis", dlerror());
	else
		error_format_no_memory(err);
	zydis_destroy(zydis);
	return NULL;
}

void zydis_destroy(struct zydis *zydis)
{
	if (zydis && zydis->library)
		dlclose(zydis->library);
	free(zydis);
}

/* An instruction on its way to becoming text. */
struct spelling {
	const struct zydis *zydis;
	struct text *out;
	uint64_t address;
	ZydisDecodedInstruction insn;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static void add_register(const struct spelling *spelling, ZydisRegister name)
{
	text_add_char(spelling->out, '%');
	text_add(spelling->out, spelling->zydis->name_of_register(name));
}

static void add_number(struct text *out, uint64_t number)
{
	text_add(out, number > 9 ? "0x" : "");
	text_add_hex(out, number, 0, ' ');
}

static uint64_t low_bits(uint64_t value, unsigned count)
{
	return value & UINT64_MAX >> (64 - count);
}

static unsigned broadcast_factor(const struct spelling *spelling,
				 const ZydisDecodedOperand *operand)
{
	const ZydisDecodedInstructionAvx *avx = &spelling->insn.avx;

	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || !avx->broadcast.mode ||
	    avx->broadcast.is_static)
		return 0;
	return 2u << (avx->broadcast.mode - ZYDIS_BROADCAST_MODE_1_TO_2);
}

static void add_memory(const struct spelling *spelling, const ZydisDecodedOperandMem *memory)
{
	struct text *out = spelling->out;
	uint64_t displacement = (uint64_t)memory->disp.value;

	if (spelling->insn.attributes & ZYDIS_ATTRIB_HAS_SEGMENT && memory->segment) {
		add_register(spelling, memory->segment);
		text_add_char(out, ':');
	}
	if (!memory->base && !memory->index) {
		add_number(out, low_bits(displacement, spelling->insn.address_width));
		return;
	}
	if (displacement) {
		text_add(out, memory->disp.value < 0 ? "-" : "");
		add_number(out, memory->disp.value < 0 ? -displacement : displacement);
	}
	text_add_char(out, '(');
	if (memory->base)
		add_register(spelling, memory->base);
	if (memory->index) {
		text_add(out, ", ");
		add_register(spelling, memory->index);
	}
	if (memory->index && memory->scale > 1)
		text_printf(out, ", %d", memory->scale);
	text_add_char(out, ')');
}

static void add_operand(const struct spelling *spelling, const ZydisDecodedOperand *operand)
{
	const ZydisDecodedInstruction *insn = &spelling->insn;
	uint64_t value = operand->imm.value.u;
	struct text *out = spelling->out;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		add_register(spelling, operand->reg.value);
	} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
		add_memory(spelling, &operand->mem);
	} else if (operand->imm.is_relative) {
		text_printf(
			out, "0x%" PRIx64,
			low_bits(spelling->address + insn->length + value, insn->operand_width));
	} else {
		text_add_char(out, '$');
		add_number(out, low_bits(value, insn->operand_width));
	}
	if (broadcast_factor(spelling, operand))
		text_printf(out, "{1to%u}", broadcast_factor(spelling, operand));
}

/* In the order of AT&T: immediates, rounding, sources, and the destination with its mask. */
static void add_operands(const struct spelling *spelling)
{
	static const char *const roundings[] = { "{sae}", "{rn-sae}", "{rd-sae}", "{ru-sae}",
						 "{rz-sae}" };
	const ZydisDecodedInstructionAvx *avx = &spelling->insn.avx;
	bool owes_rounding = avx->has_sae || avx->rounding.mode;
	const char *separator = " ";
	struct text *out = spelling->out;

	for (size_t i = spelling->insn.operand_count_visible; i--;) {
		const ZydisDecodedOperand *operand = &spelling->operands[i];

		if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
			continue;
		if (owes_rounding && operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    operand->reg.value > ZYDIS_REGISTER_R15) {
			text_printf(out, "%s%s", separator, roundings[avx->rounding.mode]);
			separator = ", ";
			owes_rounding = false;
		}
		text_add(out, separator);
		add_operand(spelling, operand);
		separator = ", ";
	}
	if (avx->mask.reg > ZYDIS_REGISTER_K0)
		text_printf(out, " {%%k%d}", avx->mask.reg - ZYDIS_REGISTER_K0);
	if (spelling->insn.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && spelling->insn.raw.evex.z)
		text_add(out, " {z}");
}

static const char *integer_suffix(unsigned bits)
{
	return bits == 64 ? "q" : bits == 32 ? "l" : bits == 16 ? "w" : "b";
}

/* The size of the operand in memory, where no register tells it. */
static const char *size_suffix(const struct spelling *spelling)
{
	const ZydisDecodedOperand *source = spelling->operands;

	while (source < spelling->operands + spelling->insn.operand_count_visible &&
	       source->type != ZYDIS_OPERAND_TYPE_MEMORY)
		source++;

	unsigned width = spelling->insn.operand_width;
	bool is_sized =
		source->type == ZYDIS_OPERAND_TYPE_MEMORY && !broadcast_factor(spelling, source);

	switch (spelling->insn.mnemonic) {
	case ZYDIS_MNEMONIC_PTWRITE:
	case ZYDIS_MNEMONIC_PUSH:
		return integer_suffix(width);
	case ZYDIS_MNEMONIC_CRC32:
		return integer_suffix(spelling->operands[1].size);
	case ZYDIS_MNEMONIC_CVTSI2SD ... ZYDIS_MNEMONIC_CVTSI2SS:
	case ZYDIS_MNEMONIC_VCVTSI2SD ... ZYDIS_MNEMONIC_VCVTSI2SS:
	case ZYDIS_MNEMONIC_VCVTUSI2SD ... ZYDIS_MNEMONIC_VCVTUSI2SS:
		return is_sized ? integer_suffix(source->size) : "";
	case ZYDIS_MNEMONIC_PCMPESTRI ... ZYDIS_MNEMONIC_PCMPESTRM:
	case ZYDIS_MNEMONIC_VPCMPESTRI ... ZYDIS_MNEMONIC_VPCMPESTRM:
		return width == 64 ? "q" : "";
	case ZYDIS_MNEMONIC_VCVTDQ2PH:
	case ZYDIS_MNEMONIC_VCVTNEPS2BF16:
	case ZYDIS_MNEMONIC_VCVTPD2DQ:
	case ZYDIS_MNEMONIC_VCVTPD2PS:
	case ZYDIS_MNEMONIC_VCVTPD2UDQ:
	case ZYDIS_MNEMONIC_VCVTPS2PHX:
	case ZYDIS_MNEMONIC_VCVTQQ2PS:
	case ZYDIS_MNEMONIC_VCVTTPD2DQ:
	case ZYDIS_MNEMONIC_VCVTTPD2UDQ:
	case ZYDIS_MNEMONIC_VCVTUDQ2PH:
	case ZYDIS_MNEMONIC_VCVTUQQ2PS:
		return !is_sized || source->size == 512 ? "" : source->size == 256 ? "y" : "x";
	case ZYDIS_MNEMONIC_VCVTPD2PH:
	case ZYDIS_MNEMONIC_VCVTQQ2PH:
	case ZYDIS_MNEMONIC_VCVTUQQ2PH:
	case ZYDIS_MNEMONIC_VFPCLASSPD ... ZYDIS_MNEMONIC_VFPCLASSPS:
		return !is_sized ? "" : source->size == 512 ? "z" : source->size == 256 ? "y" : "x";
	default:
		return "";
	}
}

/* The condition that the immediate of a comparison stands for, or NULL. */
static const char *condition_of(const ZydisDecodedInstruction *insn)
{
	static const char *const of_floats[] = {
		"eq",	 "lt",	   "le",     "unord",	 "neq",	   "nlt",    "nle",    "ord",
		"eq_uq", "nge",	   "ngt",    "false",	 "neq_oq", "ge",     "gt",     "true",
		"eq_os", "lt_oq",  "le_oq",  "unord_s",	 "neq_us", "nlt_uq", "nle_uq", "ord_s",
		"eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq",  "gt_oq",  "true_us",
	};
	uint64_t code = insn->raw.imm[0].value.u;
	bool is_legacy = insn->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;

	if (insn->opcode == 0xc2 && insn->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT &&
	    insn->encoding != ZYDIS_INSTRUCTION_ENCODING_XOP && insn->raw.imm[0].size)
		return code < (is_legacy ? 8 : ARRAY_SIZE(of_floats)) ? of_floats[code] : NULL;
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_VPCMPB ... ZYDIS_MNEMONIC_VPCMPD:
	case ZYDIS_MNEMONIC_VPCMPQ ... ZYDIS_MNEMONIC_VPCMPW:
		return code < 8 && code % 4 != 3 ? of_floats[code] : NULL;
	default:
		return NULL;
	}
}

/* The part of 0F 01 in which the ModRM byte and the prefix name the instruction. */
static bool is_system_without_operands(const ZydisDecodedInstruction *insn)
{
	return insn->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
	       insn->opcode_map == ZYDIS_OPCODE_MAP_0F && insn->opcode == 0x01 &&
	       insn->raw.modrm.mod == 3 && insn->mnemonic != ZYDIS_MNEMONIC_SMSW &&
	       insn->mnemonic != ZYDIS_MNEMONIC_LMSW;
}

/* New instructions are made of reserved NOPs, and of prefixes that older processors ignore. */
static bool may_be_newer(const ZydisDecodedInstruction *insn)
{
	if (insn->mnemonic == ZYDIS_MNEMONIC_NOP)
		return insn->opcode_map == ZYDIS_OPCODE_MAP_0F && insn->opcode != 0x1f;
	for (size_t i = 0; is_system_without_operands(insn) && i < insn->raw.prefix_count; i++)
		if (insn->raw.prefixes[i].type != ZYDIS_PREFIX_TYPE_MANDATORY)
			return true;
	return false;
}

static void add_instruction(struct spelling *spelling)
{
	const char *name = spelling->zydis->name_of_mnemonic(spelling->insn.mnemonic);
	const char *condition = condition_of(&spelling->insn);

	/* Assemblers do not agree on the order of the fixed registers of these, and need none. */
	if (is_system_without_operands(&spelling->insn))
		spelling->insn.operand_count_visible = 0;
	if (spelling->insn.mnemonic == ZYDIS_MNEMONIC_SENDUIPI && spelling->operands->size == 32)
		spelling->operands->reg.value += ZYDIS_REGISTER_RAX - ZYDIS_REGISTER_EAX;
	if (condition) {
		const char *type = strstr(name, "cmp") + strlen("cmp");

		text_printf(spelling->out, "%.*s%s%s", (int)(type - name), name, condition, type);
		spelling->insn.operand_count_visible--;
	} else {
		text_printf(spelling->out, "%s%s", name, size_suffix(spelling));
	}
	add_operands(spelling);
}

/* Capstone gives these a wrong size. */
static bool is_misread_with_rex_w(const ZydisDecodedInstruction *insn)
{
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_MOV: /* between a segment register and memory */
		return insn->raw.modrm.mod != 3 && (insn->opcode == 0x8c || insn->opcode == 0x8e);
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_PUSH:
		return insn->raw.prefix_count > 1;
	case ZYDIS_MNEMONIC_IN:
	case ZYDIS_MNEMONIC_INSD:
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_OUT:
	case ZYDIS_MNEMONIC_OUTSD:
	case ZYDIS_MNEMONIC_SYSEXIT:
		return true;
	default:
		return false;
	}
}

/* Capstone 4 misreads many vector instructions, most recent ones, and these few older forms. */
static enum zydis_reading reading_of(const struct spelling *spelling)
{
	const ZydisDecodedInstruction *insn = &spelling->insn;
	bool has_odd_size = insn->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE;

	if (may_be_newer(insn) || (insn->raw.rex.W && is_misread_with_rex_w(insn)))
		return ZYDIS_UNKNOWN;
	switch (insn->mnemonic) {
	case ZYDIS_MNEMONIC_BOUND:
		return ZYDIS_UNKNOWN;
	case ZYDIS_MNEMONIC_INVLPGA:
		return ZYDIS_SPELLED;
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
		return insn->operand_width == 32 ? ZYDIS_SPELLED : ZYDIS_UNKNOWN;
	case ZYDIS_MNEMONIC_LAR:
		return ZYDIS_SPELLED;
	case ZYDIS_MNEMONIC_FISTTP:
		return ZYDIS_CLASSIC;
	case ZYDIS_MNEMONIC_MOVSD:
	case ZYDIS_MNEMONIC_MOVSW:
		if (insn->attributes & ZYDIS_ATTRIB_HAS_REPNE)
			return ZYDIS_UNKNOWN;
		break;
	case ZYDIS_MNEMONIC_CBW:
	case ZYDIS_MNEMONIC_CWD:
	case ZYDIS_MNEMONIC_CWDE:
	case ZYDIS_MNEMONIC_CDQ:
		return insn->stack_width == 16 ? ZYDIS_SPELLED : ZYDIS_CLASSIC;
	case ZYDIS_MNEMONIC_MOVSXD:
		return insn->operand_width == 64 ? ZYDIS_CLASSIC : ZYDIS_SPELLED;
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVZX:
		has_odd_size = spelling->operands[0].size == spelling->operands[1].size;
		return has_odd_size ? ZYDIS_UNKNOWN : ZYDIS_CLASSIC;
	case ZYDIS_MNEMONIC_PUSH:
		has_odd_size &= spelling->operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
		return has_odd_size ? ZYDIS_SPELLED : ZYDIS_CLASSIC;
	case ZYDIS_MNEMONIC_BSWAP:
	case ZYDIS_MNEMONIC_ENTER:
	case ZYDIS_MNEMONIC_LEAVE:
	case ZYDIS_MNEMONIC_FLDENV:
	case ZYDIS_MNEMONIC_FNSAVE:
	case ZYDIS_MNEMONIC_FNSTENV:
	case ZYDIS_MNEMONIC_FRSTOR:
		return has_odd_size ? ZYDIS_UNKNOWN : ZYDIS_CLASSIC;
	case ZYDIS_MNEMONIC_LOOP ... ZYDIS_MNEMONIC_LOOPNE:
	case ZYDIS_MNEMONIC_POPFQ:
	case ZYDIS_MNEMONIC_PUSHFQ:
	case ZYDIS_MNEMONIC_WBINVD:
	case ZYDIS_MNEMONIC_XLAT:
		return insn->raw.prefix_count ? ZYDIS_UNKNOWN : ZYDIS_CLASSIC;
	default:
		break;
	}
	if (insn->raw.imm[0].is_relative &&
	    insn->attributes & (ZYDIS_ATTRIB_HAS_OPERANDSIZE | ZYDIS_ATTRIB_HAS_ADDRESSSIZE))
		return ZYDIS_SPELLED;
	switch (insn->meta.isa_ext) {
	case ZYDIS_ISA_EXT_PADLOCK:
	case ZYDIS_ISA_EXT_BASE:
	case ZYDIS_ISA_EXT_LONGMODE:
	case ZYDIS_ISA_EXT_X87:
	case ZYDIS_ISA_EXT_RTM:
		return ZYDIS_CLASSIC;
	default:
		return ZYDIS_SPELLED;
	}
}

enum zydis_reading zydis_disassemble(const struct zydis *zydis, struct bytes code, uint64_t address,
				     enum x86_mode mode, struct text *out)
{
	struct spelling spelling = { zydis, out, address };

	if (ZYAN_FAILED(zydis->decode(&zydis->decoders[mode], code.data, code.size, &spelling.insn,
				      spelling.operands)) ||
	    spelling.insn.length != code.size)
		return ZYDIS_UNKNOWN;

	enum zydis_reading reading = reading_of(&spelling);

	if (spelling.insn.attributes & ZYDIS_ATTRIB_HAS_NOTRACK)
		text_add(out, "notrack ");
	if (reading == ZYDIS_SPELLED)
		add_instruction(&spelling);
	return reading;
}
