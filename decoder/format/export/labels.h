/* What functions and threads are called in an export: one line of valid UTF-8 each. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "decoder/image/symbols/function.h"
#include "decoder/queue/block_counts.h"

struct label {
	const struct function *function; /* NULL for code in no known binary */
	const char *text;
	uint32_t length;
	uint32_t number; /* counts from 0, in the order of first use */
};

DEFINE_U64_MAP(label_map, struct label);

/* Zeroed, it is ready for use. Running out of memory is remembered, and gives an empty label. */
struct labels {
	char separator; /* if set, it is written as \xNN wherever a name has it */
	struct label_map known;
	struct arena storage;
	struct text scratch;
	bool failed;
};

void labels_deinit(struct labels *labels);

/* "parse"; with no symbol "libc.so.6+0x3c10", "[libc.so.6]" or "[unknown]". */
struct label label_of(struct labels *labels, const struct function *function);
/* These two are valid until the next use of `labels`. The second is "comm" or "comm/tid". */
const char *label_of_text(struct labels *labels, const char *text);
const char *label_of_cpu_task(struct labels *labels, const struct cpu_task *cpu_task,
			      bool with_tid);
