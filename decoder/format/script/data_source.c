/* The field data_src: where a load or store was served, in perf's words. */
#include "perfdata/data_source.h"
#include "decoder/format/script/parts.h"

/* perf cuts the field here. */
enum { LONGEST = 99 };

/* Adds "A or B" for the bits that have names, and tells whether any alternative is there by now. */
static bool add_alternatives(struct text *text, uint64_t bits, const char *const *names, bool any)
{
	for (; bits; bits &= bits - 1) {
		const char *name = names[__builtin_ctzll(bits)];

		if (!name)
			continue;
		text_add(text, any ? " or " : "");
		text_add(text, name);
		any = true;
	}
	return any;
}

/* The name of the lowest bit, or else `otherwise`. */
static void add_first(struct text *text, uint64_t bits, const char *const *names,
		      const char *otherwise)
{
	text_add(text, bits ? names[__builtin_ctzll(bits)] : otherwise);
}

/* In a level and in a TLB access, bit 1 means a hit and bit 2 a miss. */
static void add_outcome(struct text *text, size_t start, uint64_t bits)
{
	text_add(text, text->length == start ? "N/A" : "");
	text_add(text, bits & BIT(1) ? " hit" : "");
	text_add(text, bits & BIT(2) ? " miss" : "");
}

static void add_level(struct text *text, struct data_source source)
{
	static const char *const by_bit[14] = {
		"N/A",
		NULL,
		NULL,
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	static const char *const by_number[16] = {
		NULL, "L1",  "L2",  "L3",	 "L4",	    "L5",  "L6",   "L7",
		"L8", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM", "PMEM", "N/A",
	};
	static const char *const by_hops[8] = { NULL, "core, same node ", "node, same socket ",
						"socket, same board ", "board " };
	size_t start = text->length;

	text_add(text, source.remote ? "Remote " : "");
	add_alternatives(text, BIT(source.hops), by_hops, false);
	add_alternatives(text, BIT(source.level), by_number,
			 add_alternatives(text, source.hops ? 0 : source.places, by_bit, false));
	add_outcome(text, start, source.places);
}

static void add_description(struct text *text, struct data_source source)
{
	static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
	static const char *const tlbs[] = { "N/A", NULL, NULL, "L1", "L2", "Walker", "Fault" };
	static const char *const locks[] = { "N/A", "Yes" };
	static const char *const blocks[] = { " N/A", " Data", " Addr", " Data Addr" };
	uint64_t snoop = source.snoop | (uint64_t)source.more_snoop << 5;

	text_add(text, " |OP ");
	add_first(text, source.op, operations, "No");
	text_add(text, "|LVL ");
	add_level(text, source);
	text_add(text, "|SNP ");
	add_alternatives(text, snoop ? snoop : 1, snoops, false);
	text_add(text, "|TLB ");

	size_t start = text->length;

	add_alternatives(text, source.tlb, tlbs, false);
	add_outcome(text, start, source.tlb);
	text_add(text, "|LCK ");
	add_first(text, source.lock, locks, "No");
	text_add(text, "|BLK ");
	text_add(text, blocks[source.blocked & DATA_NOT_AVAILABLE ? 0 : source.blocked >> 1]);
}

void print_data_source(struct line *line)
{
	uint64_t source = line_fields(line)->data_src;
	size_t *width = &line->printer->data_source_width;
	struct text *text = line->text;
	size_t start = text->length;

	text_add_hex(text, source, 16, ' ');
	add_description(text, data_source_unpack(source));
	text->length = MIN(text->length, start + LONGEST);
	/* A trace's samples all have the same, and any printer may print them. */
	if (!line->sample->details)
		return;
	*width = MAX(*width, text->length - start);
	pad_since(text, start, *width);
}
