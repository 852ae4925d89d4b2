/*
 * Prints samples on all of a pool's workers, and writes them in the order in which they came. They
 * are gathered in batches, of which only a few are under way, so a slow reader holds all up and
 * memory stays bounded. Only the pool's owner may call these functions.
 */
#pragma once

#include "cmd/output/output.h"
#include "cmd/script/printer.h"

struct press;

/* It borrows all three. NULL on failure. */
struct press *press_create(const struct script_style *style, struct pool *pool, struct output *out,
			   struct error *err);
/* Drops what has not been written. Accepts NULL. */
void press_destroy(struct press *press);

/* These are false once the output has failed, or memory has run out, which the output then says. */
bool press_add_sample(struct press *press, const struct sample *sample);
bool press_add_span(struct press *press, const struct sample_span *span);
bool press_add_passage(struct press *press, const struct sample_passage *passage);
/* Writes all that is left. */
bool press_finish(struct press *press);

/*
 * Call this before a path that spans or passages point into is used again. If they have not been
 * printed, it either prints them or exchanges the path and its outline (or NULL) for spare ones.
 */
void press_keep_path(struct press *press, struct path *path, struct outline *outline);

/* For lines that the caller makes: it adds them to this text, and then calls press_move_on(). */
struct text *press_text(struct press *press);
bool press_move_on(struct press *press);
/* The calling thread's. */
struct printer *press_printer(struct press *press);

/* How many samples have been printed, once the press has finished. */
uint64_t press_count(const struct press *press);
