/* What was recorded: a file with its overview, and the words that both forms of `info` use. */
#pragma once

#include "decoder/analysis/info/overview.h"
#include "decoder/format/writer.h"

struct info {
	struct perf_file *file;
	struct overview overview;
};

/* Reads the records, and gives `out` the warnings. Call info_deinit() even after a failure. */
bool info_init(struct info *info, const char *path, struct writer *out, struct error *err);
void info_deinit(struct info *info);

struct loss_kind {
	const char *key;
	size_t offset;		  /* in struct overview_losses */
	const char *label, *cure; /* the cure may be NULL */
};

/* Ended by a zeroed one. */
extern const struct loss_kind loss_kinds[];

static inline uint64_t loss_count(const struct overview *overview, const struct loss_kind *kind)
{
	return *(const uint64_t *)(const void *)((const char *)&overview->losses + kind->offset);
}

const char *info_form_name(const struct perf_file *file);
