/*
 * What the targets share: files for the code under test to open, and commands run in this process.
 */
#pragma once

#include "base/cursor.h"
#include "tests/fuzz/target.h"

/* Takes off the last byte, which chooses among `count` things to do with the others. */
static inline size_t take_choice(struct bytes *input, size_t count)
{
	return input->size ? input->data[--input->size] % count : 0;
}

bool is_json(struct bytes text);

/* Makes an empty folder the current one, once. It has a folder `tmp`, and is removed at exit. */
void enter_scratch_folder(void);
/* Replaces a file in that folder. */
void write_scratch_file(const char *name, struct bytes bytes);

/*
 * Runs a command, given as words with one space between them. It must end with a result or an
 * error, and unless it is meant to print bytes, print nothing that a terminal would act on. With
 * --json it must print JSON, and with --csv rows of one length. The result is what it printed,
 * which lasts until the next run; none after an error.
 */
struct bytes run_command(const char *format, ...) PRINTF_LIKE(1, 2);
