/*
 * What one process, or the kernel, had mapped at each time. A new mapping replaces what it
 * overlaps; what is left on either side becomes a mapping of its own. An exec begins a new space.
 * Any thread may ask, and a lookup takes logarithmic time.
 */
#pragma once

#include "decoder/machine/mapping.h"

struct address_space;

/* Executable or data; NULL if nothing held the address. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address,
					 uint64_t time);

/*
 * The first mapping to take `address` after `time`, or NULL; a piece of the one that has it then
 * does not count. A trace's clock can lag behind the record that announces its code.
 */
const struct mapping *address_space_find_later(const struct address_space *space, uint64_t address,
					       uint64_t time);

/*
 * The first time after `time` at which executable mappings or their code versions may change, or
 * END_OF_TIME. Lookups of code can be cached until then.
 */
uint64_t address_space_next_change(const struct address_space *space, uint64_t time);
/* The last such time up to and including `time`, or 0. */
uint64_t address_space_last_change(const struct address_space *space, uint64_t time);

/* Whether the recorder gave up reading its maps, or those that it inherited. */
bool address_space_timed_out(const struct address_space *space);

/* The space that an exec replaced with this one, or NULL. */
const struct address_space *address_space_before_exec(const struct address_space *space);
