/* The causes of slow calls in words, for text, JSON and the library alike. */
#pragma once

#include "base/format/human.h"
#include "base/text.h"
#include "decoder/analysis/latency/causes.h"

struct cause_writer {
	struct text *text;
	/* Names are made harmless, and shortened to so many columns. With 0 they stay as they are.
	 */
	size_t name_width;
};

/* "path", "loop" and so on. */
const char *cause_kind_name(enum cause_kind kind);
/* "1.50 us" or "1,500 instructions" */
struct human human_measure(uint64_t value, enum latency_measure measure);

/* "sweep (inlined in lookup), entered at srv.cc:19, which 5 of 5,000 calls do" */
void cause_add_description(struct cause_writer out, const struct cause *cause, uint64_t calls);
/* "srv.cc:19 in lookup", "lookup+0x1a" without a line, or only "lookup" */
void cause_add_place(struct cause_writer out, const struct cause_frame *frame);
/* "serve srv.cc:33 > lookup srv.cc:19 > sweep", with only the ends of what libraries add */
void cause_add_stack(struct cause_writer out, const struct cause *cause);
