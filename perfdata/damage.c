#include "perfdata/damage.h"

#include <inttypes.h>
#include <stdio.h>

void perf_damage_note(struct perf_damage *damage, enum perf_damage_kind kind, const char *part,
		      uint64_t offset, const char *what)
{
	static const char *const verdicts[] = {
		[PERF_CUT_SHORT] = "cut short", [PERF_UNFINISHED] = "left unfinished",
		[PERF_BAD_RECORD] = "damaged",	[PERF_BAD_COMPRESSION] = "damaged",
		[PERF_BAD_FEATURE] = "damaged",
	};

	if (damage->kind != PERF_INTACT)
		return;
	damage->kind = kind;
	damage->offset = offset;
	snprintf(damage->message, sizeof(damage->message), "%s at offset 0x%" PRIx64 "%s%s: %s",
		 verdicts[kind], offset, part ? " of " : "", part ? part : "", what);
}
