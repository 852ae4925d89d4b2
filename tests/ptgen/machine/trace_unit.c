#include "tests/ptgen/machine/trace_unit.h"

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
	MODE_32_BIT = 0x0299,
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
	if (unit->overflowing)
		return;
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

static void put_mode(struct trace_unit *unit)
{
	put(unit, unit->in_32bit_code ? MODE_32_BIT : MODE_64_BIT, 2, 0);
	unit->last_mode_was_32bit = unit->in_32bit_code;
}

static bool mode_has_changed(const struct trace_unit *unit)
{
	return unit->in_32bit_code != unit->last_mode_was_32bit;
}

/* TSC, TMA and CBR. */
static void put_clocks(struct trace_unit *unit)
{
	const struct trace_config *config = &unit->config;
	uint64_t tsc = unit->now * config->tsc_ratio / config->core_ratio;
	uint64_t crystal = tsc / config->tsc_per_crystal_tick;
	uint64_t remainder = tsc % config->tsc_per_crystal_tick;

	put_cyc(unit, unit->now);
	if (!config->no_tsc)
		put(unit, TSC | tsc << 8, 8, 2);
	if (!config->no_tsc && !config->no_mtc)
		put(unit, TMA | (crystal & 0xffff) << 16 | remainder << 40, 7, 2);
	put(unit, CBR | config->core_ratio << 16, 4, 0);
}

void trace_sync_point(struct trace_unit *unit, uint64_t ip)
{
	if (unit->output.length < unit->next_psb || unit->overflowing)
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
		put_mode(unit);
		put_ip(unit, FUP, ip, false);
	} else if (unit->last_mode_was_32bit) {
		unit->owes_mode = true; /* to a decoder that starts here */
	}
	if (unit->config.traces_kernel)
		put_pip(unit);
	put_clocks(unit);
	put(unit, PSBEND, 2, 0);
	while (unit->next_psb <= unit->output.length)
		unit->next_psb += UINT64_C(2048) << unit->config.psb_period;
}

static uint64_t cycles_per_mtc(const struct trace_config *config)
{
	return (config->tsc_per_crystal_tick << config->mtc_period) * config->core_ratio /
	       config->tsc_ratio;
}

static void skip_to(struct trace_unit *unit, uint64_t now)
{
	uint64_t period = cycles_per_mtc(&unit->config);

	unit->now = now;
	unit->next_mtc = unit->config.no_mtc ? UINT64_MAX : (now / period + 1) * period;
}

void trace_enable(struct trace_unit *unit, uint64_t now)
{
	skip_to(unit, now);
	unit->last_cyc = now - 1;
	unit->return_depth = 0;
	unit->enabled = unit->owes_mode = true;
	if (unit->output.length >= unit->next_psb)
		trace_sync_point(unit, 0);
	else
		put_clocks(unit);
}

void trace_wake(struct trace_unit *unit, uint64_t now)
{
	flush_tnt(unit);
	skip_to(unit, now);
	unit->last_cyc = now - 1;
	put_clocks(unit);
}

void trace_drain(struct trace_unit *unit)
{
	flush_tnt(unit);
	text_repeat(&unit->output, PAD, -unit->output.length % 16);
}

void trace_forget_output(struct trace_unit *unit)
{
	unit->next_psb -= MIN(unit->next_psb, unit->output.length);
	unit->psb_offsets.count = 0;
	text_clear(&unit->output);
}

void trace_disable(struct trace_unit *unit)
{
	trace_drain(unit);
	unit->enabled = false;
}

void trace_advance(struct trace_unit *unit, uint64_t now)
{
	while (unit->next_mtc <= now && unit->enabled) {
		uint64_t period = cycles_per_mtc(&unit->config);

		unit->now = unit->next_mtc;
		unit->next_mtc += period;
		begin_timed(unit);
		put(unit, MTC | unit->now / period << 8, 2, 0);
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
	if (unit->config.every_return_pops && unit->return_depth)
		unit->return_depth--;
	else /* Decoders differ on whether this RET pops, so rely on nothing older. */
		unit->return_depth = 0;
	trace_target(unit, ip);
}

void trace_target(struct trace_unit *unit, uint64_t ip)
{
	begin_timed(unit);
	if (mode_has_changed(unit))
		put_mode(unit);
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
	if (unit->owes_mode || mode_has_changed(unit))
		put_mode(unit);
	put_ip(unit, TIP_PGE, ip, !unit->owes_mode);
	unit->owes_mode = false;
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

void trace_begin_overflow(struct trace_unit *unit)
{
	flush_tnt(unit);
	unit->overflowing = true;
}

void trace_overflow(struct trace_unit *unit, uint64_t now, uint64_t ip)
{
	flush_tnt(unit);
	unit->overflowing = false;
	skip_to(unit, now);
	unit->return_depth = 0;
	unit->last_ip = 0;
	put_cyc(unit, now);
	put(unit, OVF, 2, 0);
	if (unit->in_traced_code)
		put_ip(unit, FUP, ip, false);
}

uint64_t trace_next_psb(const struct trace_unit *unit, uint64_t offset)
{
	vector_for_each(psb, &unit->psb_offsets)
		if (*psb >= offset)
			return *psb;
	return unit->output.length;
}
