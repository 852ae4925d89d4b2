/*
 * Prints samples on all of a pool's workers, and writes them in the order in which they came. They
 * are gathered in jobs, of which only a few are under way, so a slow reader holds all up and
 * memory stays bounded. Only the pool's owner may call these functions.
 */
#pragma once

#include "decoder/format/script/printer.h"
#include "decoder/format/writer.h"

struct parallel_printer;

/* It borrows all three. NULL on failure. */
struct parallel_printer *parallel_printer_create(const struct script_style *style,
						 struct pool *pool, struct writer *out,
						 struct error *err);
/* Drops what has not been written. Accepts NULL. */
void parallel_printer_destroy(struct parallel_printer *parallel);

/* These are false once the writer has failed, or memory has run out, which the writer then says. */
bool parallel_printer_add_sample(struct parallel_printer *parallel, const struct sample *sample);
bool parallel_printer_add_run(struct parallel_printer *parallel, const struct sample_run *run);
bool parallel_printer_add_batch(struct parallel_printer *parallel,
				const struct sample_batch *batch);
/* Writes all that is left. */
bool parallel_printer_finish(struct parallel_printer *parallel);

/*
 * Call this before a path that runs or batches point into is used again. If they have not been
 * printed, it either prints them or exchanges the path and its time index (or NULL) for spare ones.
 */
void parallel_printer_keep_path(struct parallel_printer *parallel, struct path *path,
				struct time_index *time_index);

/* For lines that the caller makes: it adds them to this text, and then calls
 * parallel_printer_move_on(). */
struct text *parallel_printer_text(struct parallel_printer *parallel);
bool parallel_printer_move_on(struct parallel_printer *parallel);
/* The calling thread's. */
struct printer *parallel_printer_own(struct parallel_printer *parallel);

/* How many samples have been printed, once the parallel printer has finished. */
uint64_t parallel_printer_count(const struct parallel_printer *parallel);
