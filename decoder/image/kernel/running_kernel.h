/* The kernel that runs on this machine, for recordings that were made under it. */
#pragma once

#include "decoder/image/elf/file.h"

/* Whether it has this build-id, in hexadecimal. */
bool running_kernel_has_id(const char *build_id);
/* Opens a copy of its vdso. False if it has none, or memory ran out. */
bool running_kernel_open_vdso(struct elf_file *file);
