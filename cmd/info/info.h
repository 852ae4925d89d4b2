/* The two forms of `ptdecode info`, and what they share. */
#pragma once

#include "cmd/output/output.h"
#include "decoder/analysis/info/overview.h"

/* Lists of tasks and of binaries are cut after `top` rows. */
void info_print_text(struct output *out, const struct perf_file *file,
		     const struct overview *overview, uint64_t top);
void info_print_json(struct output *out, const struct perf_file *file,
		     const struct overview *overview, uint64_t top);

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
