#include "tests/ptgen/plugin/faults.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/ptgen/support/fatal.h"

/* As gdb numbers them. */
enum guest_register { RDX = 3, RDI = 5, RSP = 7, RIP = 16 };

/* GLib's GByteArray. */
struct byte_array {
	uint8_t *data;
	unsigned size;
};

struct byte_array *g_byte_array_new(void);
void g_byte_array_unref(struct byte_array *array);

extern __thread void *thread_cpu;
int x86_cpu_gdb_read_register(void *cpu, struct byte_array *value, int number);

static const int fault_signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
static uint64_t handlers[ARRAY_SIZE(fault_signals)];

static uint64_t guest_register(enum guest_register number)
{
	struct byte_array *bytes = g_byte_array_new();
	uint64_t value = 0;

	x86_cpu_gdb_read_register(thread_cpu, bytes, number);
	memcpy(&value, bytes->data, bytes->size);
	g_byte_array_unref(bytes);
	return value;
}

static ssize_t write_message(void *on_death, const char *text, size_t size)
{
	if (memmem(text, size, "uncaught target signal", strlen("uncaught target signal")))
		((void (*)(uint64_t))on_death)(guest_register(RIP));
	return write(STDERR_FILENO, text, size);
}

/* qemu calls no plugin then, but it stops the other threads and prints a message. */
void faults_watch_death(void (*on_death)(uint64_t ip))
{
	FILE *messages =
		fopencookie(on_death, "w", (cookie_io_functions_t){ .write = write_message });

	ALLOCATED(messages);
	setvbuf(messages, NULL, _IOLBF, 0);
	stderr = messages;
}

void faults_note_handler(uint64_t signal, const void *action)
{
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		if (signal == (uint64_t)fault_signals[i])
			memcpy(&handlers[i], action, sizeof(handlers[i]));
}

bool faults_is_handling(uintptr_t guest_base, uint64_t address, uint64_t *ip)
{
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++) {
		/* A handler is entered with its context right above its return address. */
		if (address != handlers[i] || guest_register(RDI) != (uint64_t)fault_signals[i] ||
		    guest_register(RDX) != guest_register(RSP) + sizeof(uint64_t))
			continue;

		const ucontext_t *context = (const void *)(guest_base + guest_register(RDX));

		*ip = context->uc_mcontext.gregs[REG_RIP];
		return true;
	}
	return false;
}
