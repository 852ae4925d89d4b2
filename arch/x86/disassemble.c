#include "arch/x86/disassemble.h"

#include <pthread.h>
#include <stdlib.h>

/* Capstone has a type of the same name as ours. */
#define x86_insn capstone_x86_insn
#include <capstone.h>
#undef x86_insn

enum { MODE_COUNT = X86_MODE_16 + 1 };

struct x86_disassembler {
	struct engine {
		csh handle;
		cs_insn *result;
	} engines[MODE_COUNT];
};

/* Instructions without operands that capstone 4 rejects or takes for older ones. */
static const struct newer_insn {
	const char *code, *name;
} newer_insns[] = {
	{ "\xf3\x0f\x1e\xfa", "endbr64" },   { "\xf3\x0f\x1e\xfb", "endbr32" },
	{ "\x0f\x01\xee", "rdpkru" },	     { "\x0f\x01\xef", "wrpkru" },
	{ "\x0f\x01\xe8", "serialize" },     { "\x0f\x01\xc5", "pconfig" },
	{ "\x0f\x01\xc6", "wrmsrns" },	     { "\x0f\x01\xfa", "monitorx" },
	{ "\x0f\x01\xfb", "mwaitx" },	     { "\x0f\x01\xfc", "clzero" },
	{ "\x0f\x01\xfd", "rdpru" },	     { "\xf3\x0f\x09", "wbnoinvd" },
	{ "\xf3\x0f\x01\xe8", "setssbsy" },  { "\xf3\x0f\x01\xea", "saveprevssp" },
	{ "\xf2\x0f\x01\xe8", "xsusldtrk" }, { "\xf2\x0f\x01\xe9", "xresldtrk" },
	{ "\xf3\x0f\x01\xec", "uiret" },     { "\xf3\x0f\x01\xed", "testui" },
	{ "\xf3\x0f\x01\xee", "clui" },	     { "\xf3\x0f\x01\xef", "stui" },
	{ "\xf2\x0f\x01\xca", "erets" },     { "\xf3\x0f\x01\xca", "eretu" },
	{ "\x66\x0f\x01\xcc", "tdcall" },    { "\x66\x0f\x01\xcf", "seamcall" },
};

/* Likewise those with one operand, encoded as: prefix, optional REX, 0f, opcode, ModRM. */
static const struct newer_unary_insn {
	uint8_t prefix, opcode, modrm_reg;
	bool takes_memory;
	const char *name, *name_with_rex_w;
} newer_unary_insns[] = {
	{ 0xf3, 0xae, 4, true, "ptwritel", "ptwriteq" },
	{ 0xf3, 0xae, 5, false, "incsspd", "incsspq" },
	{ 0xf3, 0x1e, 1, false, "rdsspd", "rdsspq" },
	{ 0x66, 0xae, 6, false, "tpause", "tpause" },
	{ 0xf2, 0xae, 6, false, "umwait", "umwait" },
};

static cs_err engine_init(struct engine *engine, enum x86_mode mode, size_t syntax)
{
	static const cs_mode modes[MODE_COUNT] = {
		[X86_MODE_64] = CS_MODE_64,
		[X86_MODE_32] = CS_MODE_32,
		[X86_MODE_16] = CS_MODE_16,
	};
	cs_err status = cs_open(CS_ARCH_X86, modes[mode], &engine->handle);

	if (status == CS_ERR_OK)
		status = cs_option(engine->handle, CS_OPT_SYNTAX, syntax);
	if (status != CS_ERR_OK)
		return status;
	engine->result = cs_malloc(engine->handle);
	return engine->result ? CS_ERR_OK : CS_ERR_MEM;
}

static void engine_deinit(struct engine *engine)
{
	if (engine->result)
		cs_free(engine->result, 1);
	if (engine->handle)
		cs_close(&engine->handle);
}

/* NULL unless capstone agrees that `code` is exactly one instruction. */
static const cs_insn *engine_run(const struct engine *engine, struct bytes code, uint64_t address)
{
	bool is_known =
		cs_disasm_iter(engine->handle, &code.data, &code.size, &address, engine->result);

	return is_known && !code.size ? engine->result : NULL;
}

/* Capstone fills and sorts global tables on first use, without a lock. */
static void warm_up(void)
{
	static const size_t syntaxes[] = { CS_OPT_SYNTAX_ATT, CS_OPT_SYNTAX_INTEL };
	static const uint8_t add_to_al[] = { 0x04, 0x01 };

	for (size_t i = 0; i < ARRAY_SIZE(syntaxes); i++) {
		struct engine engine = { 0 };

		if (engine_init(&engine, X86_MODE_64, syntaxes[i]) == CS_ERR_OK)
			engine_run(&engine, (struct bytes){ add_to_al, sizeof(add_to_al) }, 0);
		engine_deinit(&engine);
	}
}

struct x86_disassembler *x86_disassembler_create(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct x86_disassembler *disassembler = calloc(1, sizeof(*disassembler));
	cs_err status = disassembler ? CS_ERR_OK : CS_ERR_MEM;

	pthread_once(&once, warm_up);
	for (unsigned mode = 0; mode < MODE_COUNT && status == CS_ERR_OK; mode++)
		status = engine_init(&disassembler->engines[mode], mode, CS_OPT_SYNTAX_ATT);
	if (status == CS_ERR_OK)
		return disassembler;
	x86_disassembler_destroy(disassembler);
	error_format(err, "cannot start capstone's x86 disassembler: %s", cs_strerror(status));
	return NULL;
}

void x86_disassembler_destroy(struct x86_disassembler *disassembler)
{
	for (size_t i = 0; disassembler && i < MODE_COUNT; i++)
		engine_deinit(&disassembler->engines[i]);
	free(disassembler);
}

static bool add_insn(struct text *out, const char *name, const char *operands)
{
	text_printf(out, "%s%s%s", name, *operands ? " " : "", operands);
	return true;
}

static bool add_newer(struct bytes code, struct text *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(newer_insns); i++)
		if (code.size == strlen(newer_insns[i].code) &&
		    memcmp(code.data, newer_insns[i].code, code.size) == 0)
			return add_insn(out, newer_insns[i].name, "");
	return false;
}

/* The operand is spelled by capstone, as that of a NOT with the same REX and ModRM. */
static bool add_newer_unary(const struct engine *engine, struct bytes code, enum x86_mode mode,
			    struct text *out)
{
	enum { REX_W = 0x08, NOT_OPCODE = 0xf7, MODRM_REG = 0x38, NOT_MODRM_REG = 2 << 3 };
	struct cursor c = cursor_little_endian(code);
	uint8_t prefix = cursor_u8(&c), escape = cursor_u8(&c), rex = 0;

	if (mode == X86_MODE_64 && (escape & 0xf0) == 0x40) {
		rex = escape;
		escape = cursor_u8(&c);
	}

	uint8_t opcode = cursor_u8(&c), modrm = cursor_u8(&c);
	uint8_t proxy[X86_MAX_INSN_LENGTH] = { rex, NOT_OPCODE,
					       (uint8_t)((modrm & ~MODRM_REG) | NOT_MODRM_REG) };
	size_t skipped = rex ? 0 : 1;
	struct bytes proxy_code = { proxy + skipped, 3 + cursor_left(&c) - skipped };

	if (escape != 0x0f || cursor_overran(&c) || code.size > X86_MAX_INSN_LENGTH)
		return false;
	cursor_copy(&c, proxy + 3, cursor_left(&c));
	for (size_t i = 0; i < ARRAY_SIZE(newer_unary_insns); i++) {
		const struct newer_unary_insn *row = &newer_unary_insns[i];

		if (row->prefix != prefix || row->opcode != opcode ||
		    row->modrm_reg != (modrm & MODRM_REG) >> 3 ||
		    (modrm < 0xc0 && !row->takes_memory))
			continue;

		const cs_insn *insn = engine_run(engine, proxy_code, 0);

		return insn &&
		       add_insn(out, rex & REX_W ? row->name_with_rex_w : row->name, insn->op_str);
	}
	return false;
}

bool x86_disassemble(struct x86_disassembler *disassembler, struct bytes code, uint64_t address,
		     enum x86_mode mode, struct text *out)
{
	const struct engine *engine = &disassembler->engines[mode];

	if (add_newer(code, out) || add_newer_unary(engine, code, mode, out))
		return true;

	const cs_insn *insn = engine_run(engine, code, address);

	if (insn)
		return add_insn(out, insn->mnemonic, insn->op_str);
	text_add(out, ".byte");
	for (size_t i = 0; i < code.size; i++) {
		text_add(out, i ? ", 0x" : " 0x");
		text_add_hex(out, code.data[i], 2, '0');
	}
	return false;
}
