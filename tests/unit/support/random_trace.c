#include "tests/unit/support/random_trace.h"

#include "tests/unit/support/random.h"

enum kind {
	NOP,
	LONG_NOP,
	PAUSE,
	BRANCH,
	JUMP,
	CALL,
	RETURN,
	JUMP_INDIRECT,
	CALL_INDIRECT,
	KIND_COUNT
};

static const struct {
	const char *opcode;
	unsigned opcode_size, size, odds;
} forms[KIND_COUNT] = {
	[NOP] = { "\x90", 1, 1, 30 },
	[LONG_NOP] = { "\x0f\x1f\x00", 3, 3, 17 },
	[PAUSE] = { "\xf3\x90", 2, 2, 3 },
	[BRANCH] = { "\x0f\x84", 2, 6, 24 },
	[JUMP] = { "\xe9", 1, 5, 4 },
	[CALL] = { "\xe8", 1, 5, 8 },
	[RETURN] = { "\xc3", 1, 1, 9 },
	[JUMP_INDIRECT] = { "\xff\xe0", 2, 2, 3 },
	[CALL_INDIRECT] = { "\xff\xd0", 2, 2, 2 },
};

enum { MOST_INSNS = 300, PSB_PERIOD = 3000 };

struct machine_state {
	struct random_trace *trace;
	uint64_t seed;
	struct {
		enum kind kind;
		unsigned offset, target;
	} insns[MOST_INSNS];
	struct position {
		unsigned copy, insn;
	} at, returns[64];
	unsigned top, depth, tnt;
	uint64_t last_ip, tsc, mtc;
	size_t next_psb;
};

static unsigned roll(struct machine_state *m, unsigned bound)
{
	return random_below(&m->seed, bound);
}

/* Direct jumps and calls go forward, so that no loop is without packets. */
static void make_program(struct machine_state *m)
{
	for (unsigned i = 0, offset = 0; i < MOST_INSNS; offset += forms[m->insns[i++].kind].size) {
		enum kind kind = 0;

		for (unsigned odds = roll(m, 100); odds >= forms[kind].odds; kind++)
			odds -= forms[kind].odds;
		m->insns[i].kind = i + 2 >= MOST_INSNS ? JUMP_INDIRECT : kind;
		m->insns[i].offset = offset;
		if (i + 2 < MOST_INSNS)
			m->insns[i].target = kind == BRANCH ? roll(m, MOST_INSNS)
							    : i + 2 + roll(m, MOST_INSNS - i - 2);
	}
	for (unsigned i = 0; i < MOST_INSNS; i++) {
		uint8_t *code = m->trace->code + m->insns[i].offset;
		unsigned size = forms[m->insns[i].kind].size;
		uint32_t distance = m->insns[m->insns[i].target].offset - m->insns[i].offset - size;

		memcpy(code, forms[m->insns[i].kind].opcode, forms[m->insns[i].kind].opcode_size);
		for (unsigned at = forms[m->insns[i].kind].opcode_size; at < size;
		     at++, distance >>= 8)
			code[at] = (uint8_t)distance;
	}
}

static void put(struct machine_state *m, uint64_t bytes, unsigned size)
{
	for (; size--; bytes >>= 8)
		text_add_char(&m->trace->packets, (char)bytes);
}

static void flush_bits(struct machine_state *m)
{
	if (m->tnt > 1)
		put(m, m->tnt << 1, 1);
	m->tnt = 1;
	put(m, 0, roll(m, 4) ? 0 : roll(m, 8));
}

static void put_bit(struct machine_state *m, bool taken)
{
	m->tnt = m->tnt << 1 | taken;
	if (m->tnt >> 6)
		flush_bits(m);
}

static void put_position(struct machine_state *m, unsigned opcode)
{
	uint64_t ip = m->trace->addresses[m->at.copy] + m->insns[m->at.insn].offset;

	flush_bits(m);
	if ((ip ^ m->last_ip) >> 16)
		put(m, ip << 8 | 3 << 5 | opcode, 7);
	else
		put(m, ip << 8 | 1 << 5 | opcode, 3);
	m->last_ip = ip;
}

static void put_time(struct machine_state *m)
{
	flush_bits(m);
	put(m, (m->tsc += 10000 + roll(m, 1000)) << 8 | 0x19, 8);
}

/* Mostly of one byte, and seldom of three. */
static void put_cyc(struct machine_state *m)
{
	uint64_t low_bits = roll(m, 32) << 3;

	flush_bits(m);
	if (roll(m, 8))
		put(m, (low_bits & 0x18) | 3, 1);
	else if (roll(m, 50))
		put(m, roll(m, 3) << 9 | low_bits | 7, 2);
	else
		put(m, 0x0300 | low_bits | 7, 3);
}

/* An MTC or a CYC, which counts for nothing until a TMA or a CBR has come, or one that dates the
 * other. */
static void put_fine_time(struct machine_state *m)
{
	unsigned choice = roll(m, 3);

	flush_bits(m);
	if (choice != 0)
		put_cyc(m);
	if (choice != 1)
		put(m, ++m->mtc << 8 | 0x59, 2);
}

static void put_psb(struct machine_state *m)
{
	flush_bits(m);
	put(m, 0x8202820282028202, 8);
	put(m, 0x8202820282028202, 8);
	m->last_ip = m->depth = 0;
	put_time(m);
	put(m, (m->mtc & 0xff) << 16 | 0x7302, 7);
	put(m, 0x00140302, 4);
	put(m, 0x0199, 2);
	put_position(m, 0x1d);
	put(m, 0x2302, 2);
	m->next_psb = m->trace->packets.length + PSB_PERIOD;
}

static void jump_anywhere(struct machine_state *m)
{
	m->at = (struct position){ roll(m, 2), roll(m, MOST_INSNS) };
	put_position(m, 0x0d);
}

static void run_instruction(struct machine_state *m)
{
	unsigned insn = m->at.insn++;
	enum kind kind = m->insns[insn].kind;
	bool taken = roll(m, 2);

	m->trace->runs[m->insns[insn].offset]++;
	if (kind == CALL || kind == CALL_INDIRECT) {
		m->returns[++m->top % 64] = m->at;
		m->depth += m->depth < 64;
	}
	if (kind == BRANCH)
		put_bit(m, taken);
	if (kind == JUMP || kind == CALL || (kind == BRANCH && taken))
		m->at.insn = m->insns[insn].target;
	if (kind == RETURN && m->depth) {
		m->depth--;
		m->at = m->returns[m->top-- % 64];
		if (roll(m, 10)) {
			put_bit(m, true);
			return;
		}
	}
	if (kind >= RETURN)
		jump_anywhere(m);
}

void random_trace_init(struct random_trace *trace, uint64_t seed, unsigned instructions)
{
	struct machine_state m = { .trace = trace, .seed = seed, .tnt = 1, .tsc = 1000 };

	*trace = (struct random_trace){ .addresses = { 0x400000, 0x7f0000001000 } };
	make_program(&m);
	while (instructions--) {
		if (trace->packets.length >= m.next_psb)
			put_psb(&m);
		if (!roll(&m, 2000))
			put_time(&m);
		if (!roll(&m, 100))
			put_fine_time(&m);
		if (seed % 4 < 2 && !roll(&m, 10))
			put_cyc(&m);
		if (!roll(&m, 3000)) {
			put_position(&m, 0x1d);
			jump_anywhere(&m);
		}
		run_instruction(&m);
	}
	put_position(&m, 0x1d);
	put(&m, 0x01, 1);
}
