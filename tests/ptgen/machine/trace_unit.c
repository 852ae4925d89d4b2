#include "tests/ptgen/machine/trace_unit.h"

#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"

/* How packets begin, with the first byte lowest. */
enum {
	PAD = 0x00,
	TIP_PGD = 0x01,
	TIP = 0x0d,
	TIP_PGE = 0x11,
	TSC = 0x19,
	FUP = 0x1d,
	MTC = 0x59,
	MODE_64_BIT = 0x0199,
	MODE_NO_TRANSACTION = 0x2099,
	CBR = 0x0302,
	PSBEND = 0x2302,
	PIP = 0x4302,
	TMA = 0x7302,
	OVF = 0xf302,
};

#define HALF_PSB 0x8202820282028202
#define PSB_SIZE 16

static void pad_to(struct trace_unit *unit, unsigned byte_in_word)
{
	if (!unit->config.dense)
		text_repeat(&unit->output, PAD, (byte_in_word - unit->output.length) % 8);
}

/*
 * Writes a packet where a Skylake core would. A short one never straddles
 * an 8-byte word. A long one starts `lead` bytes before a word's end and has
 * the following word to itself.
 */
static void put(struct trace_unit *unit, uint64_t bytes, unsigned length, unsigned lead)
{
	if (lead)
		pad_to(unit, 8 - lead);
	else if (unit->output.length % 8 + length > 8)
		pad_to(unit, 0);
	text_add_bytes(&unit->output, &bytes, length);
	if (lead)
		pad_to(unit, 0);
}

static void put_cyc(struct trace_unit *unit, uint64_t time)
{
	if (!unit->config.cyc || time <= unit->last_cyc)
		return;

	uint64_t count = time - unit->last_cyc, bytes = (count & 31) << 3 | (count > 31) << 2 | 3;
	unsigned length = 1;

	for (count >>= 5; count; count >>= 7)
		bytes |= ((count & 127) << 1 | (count > 127)) << 8 * length++;
	put(unit, bytes, length, 0);
	unit->last_cyc = time;
}

static void flush_tnt(struct trace_unit *unit)
{
	if (!unit->tnt)
		return;
	put_cyc(unit, unit->tnt_time);
	put(unit, unit->tnt << 1, 1, 0);
	unit->tnt = 0;
}

/* What precedes every packet that can carry a cycle count. */
static void begin_timed(struct trace_unit *unit)
{
	flush_tnt(unit);
	put_cyc(unit, unit->now);
}

static void put_ip(struct trace_unit *unit, uint8_t opcode, uint64_t ip, bool compress)
{
	uint64_t changed = ip ^ unit->last_ip;

	if (compress && !(changed >> 16))
		put(unit, opcode | 1 << 5 | ip << 8, 3, 0);
	else if (compress && !(changed >> 32))
		put(unit, opcode | 2 << 5 | ip << 8, 5, 0);
	else
		put(unit, opcode | 3 << 5 | ip << 8, 7, 1); /* 48 bits, sign-extended */
	unit->last_ip = ip;
}

static void put_pip(struct trace_unit *unit)
{
	put(unit, PIP | unit->cr3 >> 5 << 17, 8, 2);
}

static void put_mode_64bit(struct trace_unit *unit)
{
	put(unit, MODE_64_BIT, 2, 0);
}

/* TSC, TMA and CBR. */
static void put_clocks(struct trace_unit *unit)
{
	uint64_t tsc = tsc_at(unit->now);

	put_cyc(unit, unit->now);
	put(unit, TSC | tsc << 8, 8, 2);
	put(unit,
	    TMA | (tsc / TSC_PER_CRYSTAL_TICK & 0xffff) << 16 | (tsc % TSC_PER_CRYSTAL_TICK) << 40,
	    7, 2);
	put(unit, CBR | CORE_RATIO << 16, 4, 0);
}

void trace_sync_point(struct trace_unit *unit, uint64_t ip)
{
	if (unit->output.length < unit->next_psb)
		return;
	flush_tnt(unit);
	put(unit, HALF_PSB, 8, 0);
	put(unit, HALF_PSB, 8, 0);
	ALLOCATED(vector_push(&unit->psb_offsets, unit->output.length - PSB_SIZE));
	unit->last_ip = 0;
	unit->return_depth = 0;
	if (unit->in_traced_code) {
		pad_to(unit, 3);
		put(unit, MODE_NO_TRANSACTION, 2, 0);
		put_mode_64bit(unit);
		put_ip(unit, FUP, ip, false);
	}
	if (unit->config.traces_kernel)
		put_pip(unit);
	put_clocks(unit);
	put(unit, PSBEND, 2, 0);
	while (unit->next_psb <= unit->output.length)
		unit->next_psb += UINT64_C(2048) << unit->config.psb_period;
}

static void skip_to(struct trace_unit *unit, uint64_t now)
{
	unit->now = now;
	unit->next_mtc = (now / CYCLES_PER_MTC + 1) * CYCLES_PER_MTC;
}

void trace_enable(struct trace_unit *unit, uint64_t now)
{
	skip_to(unit, now);
	unit->last_cyc = now - 1;
	unit->return_depth = 0;
	unit->enabled = unit->newly_enabled = true;
	if (unit->output.length >= unit->next_psb)
		trace_sync_point(unit, 0);
	else
		put_clocks(unit);
}

void trace_drain(struct trace_unit *unit)
{
	flush_tnt(unit);
	text_repeat(&unit->output, PAD, -unit->output.length % 16);
}

void trace_disable(struct trace_unit *unit)
{
	trace_drain(unit);
	unit->enabled = false;
}

void trace_advance(struct trace_unit *unit, uint64_t now)
{
	while (unit->next_mtc <= now && unit->enabled) {
		unit->now = unit->next_mtc;
		unit->next_mtc += CYCLES_PER_MTC;
		begin_timed(unit);
		put(unit, MTC | unit->now / CYCLES_PER_MTC << 8, 2, 0);
		if (!unit->in_traced_code)
			trace_sync_point(unit, 0);
	}
	unit->now = now;
}

void trace_conditional(struct trace_unit *unit, bool taken)
{
	if (!unit->tnt) {
		unit->tnt = 1;
		unit->tnt_time = unit->now;
	}
	unit->tnt = unit->tnt << 1 | taken;
	if (unit->tnt >> 6)
		flush_tnt(unit);
}

void trace_call(struct trace_unit *unit, uint64_t return_ip)
{
	unit->returns[++unit->return_top % COMPRESSED_RETURN_DEPTH] = return_ip;
	if (unit->return_depth < COMPRESSED_RETURN_DEPTH)
		unit->return_depth++;
}

void trace_return(struct trace_unit *unit, uint64_t ip)
{
	if (!unit->config.noretcomp && unit->return_depth &&
	    unit->returns[unit->return_top-- % COMPRESSED_RETURN_DEPTH] == ip) {
		unit->return_depth--;
		trace_conditional(unit, true);
		return;
	}
	/* Decoders differ on whether this RET pops, so rely on nothing older. */
	unit->return_depth = 0;
	trace_target(unit, ip);
}

void trace_target(struct trace_unit *unit, uint64_t ip)
{
	begin_timed(unit);
	put_ip(unit, TIP, ip, true);
}

void trace_interrupt(struct trace_unit *unit, uint64_t ip)
{
	begin_timed(unit);
	put_ip(unit, FUP, ip, false);
}

void trace_enter(struct trace_unit *unit, uint64_t ip)
{
	begin_timed(unit);
	if (unit->newly_enabled)
		put_mode_64bit(unit);
	put_ip(unit, TIP_PGE, ip, !unit->newly_enabled);
	unit->newly_enabled = false;
	unit->in_traced_code = true;
}

void trace_leave(struct trace_unit *unit)
{
	begin_timed(unit);
	put(unit, TIP_PGD, 1, 0);
	unit->in_traced_code = false;
}

void trace_address_space(struct trace_unit *unit, uint64_t cr3)
{
	unit->cr3 = cr3;
	begin_timed(unit);
	put_pip(unit);
}

void trace_overflow(struct trace_unit *unit, uint64_t now, uint64_t ip)
{
	flush_tnt(unit);
	skip_to(unit, now);
	unit->return_depth = 0;
	put_cyc(unit, now);
	put(unit, OVF, 2, 0);
	put_ip(unit, FUP, ip, false);
}

uint64_t trace_next_psb(const struct trace_unit *unit, uint64_t offset)
{
	vector_for_each(psb, &unit->psb_offsets)
		if (*psb >= offset)
			return *psb;
	return unit->output.length;
}
