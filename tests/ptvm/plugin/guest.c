#include "tests/ptvm/plugin/guest.h"

#include <inttypes.h>
#include <string.h>

#include "tests/ptgen/support/fatal.h"

enum { CPU_INTERRUPT_NMI = 0x200 };

/* GLib's GByteArray. */
struct byte_array {
	uint8_t *data;
	unsigned size;
};

struct byte_array *g_byte_array_new(void);
void g_byte_array_unref(struct byte_array *array);

extern __thread void *current_cpu;
int x86_cpu_gdb_read_register(void *cpu, struct byte_array *value, int number);
int cpu_memory_rw_debug(void *cpu, uint64_t address, void *bytes, size_t size, bool write);
void async_run_on_cpu(void *cpu, void (*run)(void *cpu, uint64_t data), uint64_t data);
void cpu_interrupt(void *cpu, int mask);
void cpu_exit(void *cpu);
void tb_flush(void *cpu);
void icount_update(void *cpu);
int64_t icount_get(void);

uint64_t guest_register(enum guest_register number)
{
	struct byte_array *bytes = g_byte_array_new();
	uint64_t value = 0;

	x86_cpu_gdb_read_register(current_cpu, bytes, number);
	memcpy(&value, bytes->data, bytes->size);
	g_byte_array_unref(bytes);
	return value;
}

uint64_t guest_page_table(void)
{
	return guest_register(CR3) & ~UINT64_C(0xfff);
}

void guest_read(uint64_t address, void *to, size_t size)
{
	if (cpu_memory_rw_debug(current_cpu, address, to, size, false))
		fatal("cannot read the guest's memory at %#" PRIx64, address);
}

void guest_write(uint64_t address, void *from, size_t size)
{
	if (cpu_memory_rw_debug(current_cpu, address, from, size, true))
		fatal("cannot write the guest's memory at %#" PRIx64, address);
}

uint64_t guest_tsc(void)
{
	void *cpu = current_cpu;

	icount_update(cpu);
	current_cpu = NULL; /* or qemu refuses to tell in mid-block */

	uint64_t now = icount_get();

	current_cpu = cpu;
	return now;
}

static void interrupt(void *cpu, uint64_t mask)
{
	cpu_interrupt(cpu, mask);
}

void guest_raise_nmi(void)
{
	async_run_on_cpu(current_cpu, interrupt, CPU_INTERRUPT_NMI);
}

void guest_yield(void)
{
	cpu_exit(current_cpu);
}

void guest_forget_code(void)
{
	tb_flush(current_cpu);
}
