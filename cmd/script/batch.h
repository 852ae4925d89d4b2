/*
 * Lines that are yet to be printed, in their order. One thread fills a batch, and any may print it.
 * A zeroed batch is empty and ready for use.
 */
#pragma once

#include "cmd/script/printer.h"

struct batch_item;

struct batch {
	VECTOR(struct batch_item) items;
	size_t weight;	   /* about how many lines those make */
	struct text ready; /* the user adds the lines that cannot wait */
	struct arena copies;
	const struct task *last_task; /* among the copies */
};

void batch_clear(struct batch *batch);
void batch_deinit(struct batch *batch);

/* These copy all but paths and their outlines. False if memory ran out. */
bool batch_add_sample(struct batch *batch, const struct sample *sample);
bool batch_add_span(struct batch *batch, const struct sample_span *span,
		    const struct recipe *recipe);
bool batch_add_passage(struct batch *batch, const struct sample_passage *passage);

/* If memory runs out, `text` has failed. */
void batch_print(const struct batch *batch, struct printer *printer, struct text *text);
