/* Views of plain text, which ask the library nothing. Each has the verdict of `below`. */
#pragma once

#include "cmd/browse/view.h"

/* What shows until the first answer has come. */
struct view *text_view_blank(const struct view *below);
struct view *text_view_of_keys(const struct view *below);
struct view *text_view_of_verdict(const struct view *below);
struct view *text_view_of_command(const struct view *below, const char *command, unsigned columns);
