/*
 * A qemu plugin that is the Intel PT hardware behind module/softpt.c, and writes the truth:
 *
 *	qemu-system-x86_64 -icount shift=0 -plugin ptvm.so,out=FOLDER ...
 */
#include "tests/ptgen/support/fatal.h"
#include "tests/ptvm/plugin/cpu.h"
#include "tests/ptvm/plugin/guest.h"

EXPORTED const int qemu_plugin_version = 1;

enum { BLOCKS_PER_TRACED_TURN = 256, BLOCKS_PER_OTHER_TURN = 16384 };

/* qemu passes no context to its callbacks. With -icount, all of them run on one thread. */
static struct {
	const char *folder;
	struct truth *truth; /* during a recording */
	struct handlers handlers;
	struct cpu cpus[MAX_CPUS], *running;
	uint64_t begun; /* instructions of the running block; translated code counts them */
	unsigned block_count;
} machine;

/* Code is instrumented only during a recording; the rest of the guest's life runs at full speed. */
static void begin_recording(const struct ptvm_request *first)
{
	handlers_read(&machine.handlers);
	machine.truth = truth_create(machine.folder, first->label);
	for (unsigned i = 0; i < MAX_CPUS; i++) {
		struct cpu *cpu = &machine.cpus[i];

		cpu->number = i;
		cpu->request = *first;
		cpu->truth = machine.truth;
		cpu->handlers = &machine.handlers;
	}
	guest_forget_code();
}

static void end_recording(void)
{
	truth_destroy(machine.truth);
	machine.truth = NULL;
	for (unsigned i = 0; i < MAX_CPUS; i++) {
		machine.cpus[i].truth = NULL;
		machine.cpus[i].task = NULL;
		machine.cpus[i].task_address = 0;
	}
	guest_forget_code();
}

static void serve(struct cpu *cpu, uint64_t ip)
{
	uint64_t address = guest_register(RDI);
	struct ptvm_request request;

	guest_read(address, &request, sizeof(request));
	if (request.op == PTVM_START) {
		if (!machine.truth)
			begin_recording(&request);
		cpu_start(cpu, &request);
	} else if (request.op == PTVM_STOP) {
		cpu_stop(cpu, ip, &request);
		guest_write(address, &request, sizeof(request));
	} else if (machine.truth) {
		end_recording();
	}
}

/* qemu 7.2 lets a busy CPU starve the others. */
static void take_turns(unsigned number, void *unused)
{
	unsigned turn = machine.truth ? BLOCKS_PER_TRACED_TURN : BLOCKS_PER_OTHER_TURN;

	if (!(++machine.block_count & (turn - 1)))
		guest_yield();
}

static void on_execute(unsigned number, void *data)
{
	const struct block *block = data;
	struct cpu *cpu = &machine.cpus[number];
	uint64_t now = guest_tsc() - block->count;

	if (machine.running) {
		machine.running->begun = machine.begun;
		machine.running->ended += machine.begun;
	}
	cpu_end_block(cpu, block, now);
	if (block->is_request)
		serve(cpu, block->start);
	cpu_begin_block(cpu, block, now);
	machine.running = cpu;
	machine.begun = 0;
	take_turns(number, NULL);
}

static void on_translate(plugin_id id, struct qemu_block *code)
{
	if (!machine.truth && !block_is_request(code)) {
		qemu_plugin_register_vcpu_tb_exec_cb(code, take_turns, QEMU_NO_REGISTERS, NULL);
		return;
	}
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(code); i++)
		qemu_plugin_register_vcpu_insn_exec_inline(qemu_plugin_tb_get_insn(code, i),
							   QEMU_ADD_U64, &machine.begun, 1);
	qemu_plugin_register_vcpu_tb_exec_cb(code, on_execute, QEMU_READS_REGISTERS,
					     block_create(code, &machine.handlers));
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv)
{
	if (argc != 1 || strncmp(argv[0], "out=", 4) != 0 || qemu_plugin_n_max_vcpus() > MAX_CPUS)
		fatal("usage: -plugin ptvm.so,out=FOLDER, with at most %d CPUs", MAX_CPUS);
	machine.folder = format_string("%s", argv[0] + 4);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
	return 0;
}
