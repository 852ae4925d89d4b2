/* Reading and writing whole files. A failure ends the program. */
#pragma once

#include <stdio.h>

#include "base/cursor.h"
#include "base/text.h"

/* The bytes stay mapped for good. */
struct bytes file_read(const char *path);

/* Creates `folder`/`name`, and the folders above it. */
FILE *file_create(const char *folder, const char *name);
/* Moves the contents of `text` into the file. */
void file_append(FILE *file, struct text *text);
void file_close(FILE *file);

void file_write(const char *folder, const char *name, struct bytes contents);

struct bytes bytes_of_text(const struct text *text);
