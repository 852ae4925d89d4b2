/* The records other than samples that perf script can show, and the header that it can print. */
#pragma once

#include "decoder/format/script/printer.h"

struct shown_records {
	bool maps, tasks, switches, losses;
};

static inline bool shows_any_records(const struct shown_records *shown)
{
	return shown->maps || shown->tasks || shown->switches || shown->losses;
}

/* Adds the line of a record, if it is of a kind that is shown. */
void print_record(struct printer *printer, const struct shown_records *shown,
		  const struct perf_record *record, struct text *text);

/* header.c */
void print_header(const struct perf_file *file, struct text *text);
/* attributes.c: ", NAME = VALUE" for each that is not 0. */
void print_attributes(const struct perf_attr *attr, struct text *text);
