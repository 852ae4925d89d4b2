/* Ever shorter forms of a function's name. Each can still be given to --symbols. */
#pragma once

#include "decoder/image/symbols/name_syntax.h"

enum { GREATEST_BREVITY = 9 };

/*
 * With a `brevity` of 0 the name is whole. Template arguments go first, the innermost before the
 * others; then outer scopes; then parameters, which are there to tell overloads apart.
 */
void short_name_add(struct text *text, struct span name, unsigned brevity);
