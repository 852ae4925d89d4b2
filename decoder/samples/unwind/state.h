/* What an unwinder knows of one frame: some registers, and the recorded copy of the stack. */
#pragma once

#include "base/cursor.h"

/* By their DWARF numbers. That leaves out vector registers, which no rule for a caller needs. */
enum { UNWIND_REGISTERS = 33 };

struct unwind_registers {
	uint64_t known; /* a bit for each */
	uint64_t values[UNWIND_REGISTERS];
};

static inline bool unwind_register_get(const struct unwind_registers *registers, uint64_t number,
				       uint64_t *value)
{
	if (number >= UNWIND_REGISTERS || !(registers->known & BIT(number)))
		return false;
	*value = registers->values[number];
	return true;
}

static inline void unwind_register_set(struct unwind_registers *registers, unsigned number,
				       uint64_t value)
{
	registers->known |= BIT(number);
	registers->values[number] = value;
}

struct stack_copy {
	struct cursor bytes;
	uint64_t start; /* the address of the first */
	unsigned word_size;
	bool ran_out; /* a read lay beyond the end */
};

static inline bool stack_copy_read(struct stack_copy *copy, uint64_t address, uint64_t *value)
{
	struct cursor c = cursor_window(copy->bytes, address - copy->start, copy->word_size);

	*value = copy->word_size == 4 ? cursor_u32(&c) : cursor_u64(&c);
	if (cursor_overran(&c) && address >= copy->start)
		copy->ran_out = true;
	return !cursor_overran(&c);
}
