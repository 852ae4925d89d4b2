/*
 * Gets the debug sections of a file into the state that libdw needs. That changes the file's libelf
 * handle, which nothing else may be using.
 */
#pragma once

#include <elfutils/libdw.h>

#include "decoder/image/elf/file.h"

/* An object that was compiled with -gsplit-dwarf=single has both. */
enum debug_part { DEBUG_MAIN, DEBUG_SPLIT };

/* Unpacks the sections of one part, and hides all others. False if one cannot be unpacked. */
bool debug_sections_prepare(struct elf_file *file, enum debug_part part);

/* The section ".debug_" `name`, which GNU's old way of compressing calls ".zdebug_" `name`. */
struct elf_section debug_section_named(const struct elf_file *file, const char *name);
/* Over its bytes, once it is prepared. */
struct cursor debug_section_cursor(const struct elf_file *file, const char *name);
