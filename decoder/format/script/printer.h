/* Turns samples into text. Each worker has one. */
#pragma once

#include "arch/x86/disassemble.h"
#include "decoder/format/script/style.h"
#include "decoder/format/script/text_cache.h"
#include "decoder/synth/synth.h"

struct planned_step;
struct planned_run;

struct printer {
	const struct script_style *style;
	const struct dialect *dialect;
	struct x86_disassembler *disassembler; /* NULL unless a field needs it */
	struct text_cache *cache;
	struct text_draft draft;
	struct text scratch;
	struct perf_symbol_memo symbols;
	struct plan {
		VECTOR(struct planned_step) steps;
		VECTOR(struct planned_run) runs;
		size_t done; /* runs */
	} plan;
	uint64_t printed; /* samples */

	/* The start of the last line: up to the time, and with it. */
	struct line_start {
		const char *comm;
		int32_t pid, tid, cpu;
		uint64_t form; /* what else it depends on; 0 if there was no line */
		uint64_t time; /* in the unit that is shown */
		size_t cpu_task_length;
		struct text text;
	} start;

	/* perf widens these columns as it goes, so only one printer may print their fields. */
	size_t indent_width, data_source_width;
};

/* A sample that is being printed. */
struct line {
	struct text *text;
	struct printer *printer;
	const struct sample *sample;
	const struct event_style *event;
	bool is_kept; /* whole, so that its parts are not worth caching */
};

/* A line is its owner, its time and its body. The first two read nothing else of the sample. */
struct dialect {
	void (*add_cpu_task)(struct line *line);
	void (*add_time)(struct line *line);
	void (*add_body)(struct line *line);
	void (*add_gap)(struct text *text, const struct sample_gap *gap);
};

extern const struct dialect perf_dialect, json_dialect;

/* It borrows both. Call printer_deinit() even after a failure. */
bool printer_init(struct printer *printer, const struct script_style *style,
		  struct text_cache *cache, struct error *err);
void printer_deinit(struct printer *printer);

/* These leave the filters on tasks to the caller. If memory runs out, `text` has failed. */
void printer_add_sample(struct printer *printer, const struct sample *sample, struct text *text);

/* Brings printer->start up to date. It can be read in strides, unless it has failed. */
const struct text *printer_start_line(struct printer *printer, const struct sample *sample);

/*
 * sample_runs.c. Runs and batches are printed in two rounds: some are planned, and then each of
 * those is added, in the same order. A plan points to the headers that it was given. Planning is
 * false if memory ran out.
 */
bool printer_plan_run(struct printer *printer, const struct sample_run *run);
bool printer_plan_batch(struct printer *printer, const struct sample_batch *batch);
void printer_add_planned(struct printer *printer, struct text *text);
