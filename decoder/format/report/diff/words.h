/* What every form of a comparison says, in the same words. Names are added as they are. */
#pragma once

#include "base/format/human.h"
#include "decoder/format/report/diff/comparison.h"

/* A count, or a duration for a clock. */
struct human diff_amount(const struct diff_event *event, uint64_t cost);
/* The same with a sign. */
struct human diff_growth(const struct diff_event *event, double growth);
/* "+1.25%", or "new" if there was nothing before. */
struct human diff_percent(double before, double after);

/* The name in JSON, such as "new_call". */
const char *change_kind_name(enum diff_change_kind kind);
/* "backend now calls snprintf, at s.cc:19" */
void change_add_sentence(struct text *text, const struct diff_change *change);
/* Its two parts. In the first, names are made harmless, and shortened for it to fit. */
void change_add_subject(struct text *text, const struct diff_change *change, size_t width);
void change_add_place(struct text *text, const struct diff_change *change);
/* "from 100 to 200 calls, of 47 instructions each" */
void change_add_figures(struct text *text, const struct diff_event *event,
			const struct diff_change *change);

/* "from 100 to 120 instructions, +20 (+20.00%)", and whether that is noise. */
void diff_add_totals(struct text *text, const struct diff_event *event);
