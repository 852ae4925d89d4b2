/*
 * The registers, memory and clock of the guest's running CPU. The plugin interface of qemu 7.2 has
 * none of these, so this uses functions that Debian's build exports for qemu's loadable modules.
 */
#pragma once

#include "base/compiler.h"

/* The numbers are gdb's. */
enum guest_register { RAX = 0, RSI = 4, RDI = 5, RSP = 7, CS = 18, CR3 = 29 };

uint64_t guest_register(enum guest_register number);
uint64_t guest_page_table(void);
void guest_read(uint64_t address, void *to, size_t size);
void guest_write(uint64_t address, void *from, size_t size);
/* At the end of the running block. */
uint64_t guest_tsc(void);

void guest_raise_nmi(void);
/* Lets the next CPU run. */
void guest_yield(void);
/* Makes qemu translate all code again. */
void guest_forget_code(void);

static inline bool is_kernel(uint64_t address)
{
	return address >> 63;
}
