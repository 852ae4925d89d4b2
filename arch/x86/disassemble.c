#include "arch/x86/disassemble.h"

#include <pthread.h>
#include <stdlib.h>

#include "arch/x86/zydis.h"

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
	struct zydis *zydis;
};

/* Instructions without operands that both libraries reject or take for older ones. */
static const struct newer_insn {
	const char *code, *name;
} newer_insns[] = {
	{ "\x0f\x01\xc6", "wrmsrns" },	   { "\xf3\x0f\x09", "wbnoinvd" },
	{ "\xf2\x0f\x01\xca", "erets" },   { "\xf3\x0f\x01\xca", "eretu" },
	{ "\xf2\x0f\x01\xd9", "vmgexit" }, { "\xf3\x0f\x01\xd9", "vmgexit" },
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
	if (status == CS_ERR_MEM)
		error_format_no_memory(err);
	else if (status != CS_ERR_OK)
		error_format(err, ERROR_UNSUPPORTED, "cannot start capstone's x86 disassembler: %s",
			     cs_strerror(status));
	else if ((disassembler->zydis = zydis_create(err)))
		return disassembler;
	x86_disassembler_destroy(disassembler);
	return NULL;
}

void x86_disassembler_destroy(struct x86_disassembler *disassembler)
{
	if (!disassembler)
		return;
	for (size_t i = 0; i < MODE_COUNT; i++)
		engine_deinit(&disassembler->engines[i]);
	zydis_destroy(disassembler->zydis);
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

/* Capstone overlooks an operand size that comes before REP, where assemblers put it. */
static struct bytes put_rep_first(struct bytes code, uint8_t copy[static X86_MAX_INSN_LENGTH])
{
	static const uint8_t others[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67 };
	size_t rep = 0;

	while (rep < code.size && memchr(others, code.data[rep], sizeof(others)))
		rep++;
	if (rep == code.size || (code.data[rep] != 0xf2 && code.data[rep] != 0xf3))
		return code;
	memcpy(copy, code.data, code.size);
	memcpy(copy + 1, code.data, rep);
	copy[0] = code.data[rep];
	return (struct bytes){ copy, code.size };
}

bool x86_disassemble(struct x86_disassembler *disassembler, struct bytes code, uint64_t address,
		     enum x86_mode mode, struct text *out)
{
	if (add_newer(code, out))
		return true;

	enum zydis_reading reading =
		zydis_disassemble(disassembler->zydis, code, address, mode, out);
	uint8_t copy[X86_MAX_INSN_LENGTH];
	const cs_insn *insn;

	if (reading == ZYDIS_SPELLED)
		return true;
	if (reading == ZYDIS_CLASSIC &&
	    (insn = engine_run(&disassembler->engines[mode], put_rep_first(code, copy), address)))
		return add_insn(out, insn->mnemonic, insn->op_str);
	text_add(out, ".byte");
	for (size_t i = 0; i < code.size; i++) {
		text_add(out, i ? ", 0x" : " 0x");
		text_add_hex(out, code.data[i], 2, '0');
	}
	return false;
}
