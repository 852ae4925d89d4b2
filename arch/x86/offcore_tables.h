/* The facts behind offcore.c, from Intel's manual and its published event lists. */
#pragma once

#include "arch/x86/offcore.h"

/* Some bits of a mask, in words. A list of these ends with a zeroed one. */
struct offcore_term {
	uint64_t bits;
	const char *words;
	const char *label; /* its part of Intel's name for the event, or NULL */
};

enum { MOST_TERM_LISTS = 3 };

struct core_design {
	/* Family 6 model numbers, as strings of bytes. */
	const char *models, *hybrid_models;
	bool is_small; /* which of a hybrid's cores it is */
	const struct extra_code {
		uint16_t code;
		uint8_t use; /* enum extra_use; EXTRA_UNUSED ends the list */
	} * codes;
	/* Between terms with the same bits, the earlier list decides. */
	const struct offcore_term *requests[MOST_TERM_LISTS], *responses[MOST_TERM_LISTS];
	const struct offcore_term *snoops; /* where they have bits of their own */
	uint64_t outstanding; /* the bit that makes the event count cycles of waiting */
	bool shares_registers;
};

/* The last is zeroed. */
extern const struct core_design core_designs[];
/* What holds for a design that is not among those. */
extern const struct extra_code usual_extra_codes[];
