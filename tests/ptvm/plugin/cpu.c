#include "tests/ptvm/plugin/cpu.h"

#include <inttypes.h>

#include "tests/ptgen/support/fatal.h"
#include "tests/ptvm/plugin/guest.h"

enum {
	DEEP_SLEEP_TICKS = 20000,
	OVERFLOW_BLOCKS = 300,
	LONGEST_INSTRUCTION = 15,
	USER32_CS = 0x23
};

static void set_task(struct cpu *cpu, uint64_t address)
{
	int tid;

	guest_read(address + cpu->request.tid_offset, &tid, sizeof(tid));
	cpu->task_address = address;
	cpu->task = truth_task(cpu->truth, address, tid);
}

static bool emits_packets(const struct cpu *cpu)
{
	return cpu->state == TRACING && cpu->trace.in_traced_code;
}

static void retire(struct cpu *cpu, uint64_t ip)
{
	if (emits_packets(cpu) && !cpu->trace.overflowing)
		truth_add(cpu->truth, cpu->number, cpu->task, ip);
}

/* A branch that can change the privilege level has arrived at `ip`. */
static void far_transfer(struct cpu *cpu, uint64_t ip)
{
	struct trace_unit *trace = &cpu->trace;
	bool is_traced = is_kernel(ip) ? cpu->request.kernel : cpu->request.user;

	if (cpu->state != TRACING)
		return;
	trace->in_32bit_code = !is_kernel(ip) && guest_register(CS) == USER32_CS;
	if (trace->in_traced_code && is_traced)
		trace_target(trace, ip);
	else if (trace->in_traced_code)
		trace_leave(trace);
	else if (is_traced)
		trace_enter(trace, ip);
}

/* The instruction ends at `next`, and has led to `to`. */
static void follow_stack(struct cpu *cpu, struct instruction insn, uint64_t next, uint64_t to,
			 uint64_t rsp)
{
	struct stack *stack = &cpu->task->stack;
	/* Retpolines and the filling of the return buffer call over a few bytes, for good. */
	bool never_returns = insn.branch == DIRECT_CALL && is_kernel(next) && to - next <= 8;

	if (branch_is_call(insn.branch) && !never_returns)
		stack_call(stack, next, rsp);
	if (insn.branch == RETURN)
		stack_return(stack, to);
	if (insn.system != FAR_TRANSFER)
		return;
	if (!is_kernel(next) && is_kernel(to)) {
		stack_enter_kernel(stack, next, rsp, guest_page_table());
		truth_system_call(cpu->truth, cpu->task, guest_register(RAX));
	} else if (is_kernel(next) && to != next) { /* else it only serialises */
		if (!stack->user_page_table)
			truth_inherit(cpu->truth, cpu->task, to, rsp);
		stack_leave_kernel(stack, to, rsp, guest_page_table());
	}
}

static void trace_instruction(struct trace_unit *trace, struct instruction insn, uint64_t next,
			      uint64_t to)
{
	if (branch_is_call(insn.branch) && !insn.calls_next)
		trace_call(trace, next);
	if (insn.branch == CONDITIONAL)
		trace_conditional(trace, to != next);
	else if (insn.branch == RETURN)
		trace_return(trace, to);
	else if (branch_is_indirect(insn.branch))
		trace_target(trace, to);
	else if (insn.system == MOVE_TO_CR3)
		trace_address_space(trace, guest_page_table());
}

/* Where a block was going, and the handlers that were entered in place of that, the last first. */
struct destination {
	uint64_t ip, rsp;
	uint64_t handlers[2]; /* an NMI can come before the first instruction of another handler */
	unsigned handler_count;
};

static bool pushes_error_code(int vector)
{
	return vector == 8 || (vector >= 10 && vector <= 14) || vector == 17 || vector == 21 ||
	       vector == 29 || vector == 30;
}

static struct destination find_destination(const struct cpu *cpu, const struct block *next)
{
	struct destination to = { next->start, guest_register(RSP) };

	for (int vector = next->vector; vector >= 0 && to.handler_count < ARRAY_SIZE(to.handlers);
	     vector = handlers_find(cpu->handlers, to.ip)) {
		struct {
			uint64_t rip, cs, flags, rsp;
		} pushed;

		guest_read(to.rsp + (pushes_error_code(vector) ? 8 : 0), &pushed, sizeof(pushed));
		to.handlers[to.handler_count++] = to.ip;
		to.ip = pushed.rip;
		to.rsp = pushed.rsp;
	}
	return to;
}

static void advance(struct cpu *cpu, uint64_t now)
{
	if (cpu->state == TRACING)
		trace_advance(&cpu->trace, MAX(now, cpu->trace.now));
}

static void enter_handler(struct cpu *cpu, uint64_t from, uint64_t rsp, uint64_t handler)
{
	if (emits_packets(cpu))
		trace_interrupt(&cpu->trace, from);
	stack_enter_kernel(&cpu->task->stack, from, rsp, guest_page_table());
	far_transfer(cpu, handler);
}

/*
 * qemu backs out of an instruction that touches a device, and runs the next instruction without
 * telling plugins. That is meant to be the same one, but an interrupt can come first.
 */
static void enter_handler_unseen(struct cpu *cpu, uint64_t from, uint64_t second_instruction)
{
	for (unsigned length = 1; length <= LONGEST_INSTRUCTION; length++) {
		uint64_t handler = second_instruction - length;

		if (handlers_find(cpu->handlers, handler) >= 0) {
			enter_handler(cpu, from, 0, handler);
			retire(cpu, handler);
			return;
		}
	}
	fatal("no branch leads from %#" PRIx64 " to %#" PRIx64, from, second_instruction);
}

static void follow_block(struct cpu *cpu, const struct block *next, uint64_t now)
{
	struct destination to = find_destination(cpu, next);
	struct instruction last = cpu->block->instructions[cpu->begun - 1];
	struct stack *stack = &cpu->task->stack;
	uint64_t ip = cpu->block->start;

	for (uint64_t i = 0; i + 1 < cpu->begun; ip += cpu->block->instructions[i++].length)
		retire(cpu, ip);
	advance(cpu, cpu->ended);

	bool may_branch = last.branch != NO_BRANCH || last.system == FAR_TRANSFER;

	if (last.system == SOFTWARE_INTERRUPT) {
		to.ip = ip; /* PT shows it as an interrupt before the instruction */
	} else if (!may_branch && to.ip != ip && to.ip != ip + last.length) {
		enter_handler_unseen(cpu, ip, to.ip);
	} else if (to.ip != ip) { /* else it faulted, or is a REP with more to do */
		retire(cpu, ip);
		follow_stack(cpu, last, ip + last.length, to.ip, to.rsp);
		if (last.system == FAR_TRANSFER)
			far_transfer(cpu, to.ip);
		else if (emits_packets(cpu))
			trace_instruction(&cpu->trace, last, ip + last.length, to.ip);
	}
	stack_prune(stack, to.rsp);
	if (cpu->state == TRACING && last.system == HALT && now > cpu->ended + DEEP_SLEEP_TICKS)
		trace_wake(&cpu->trace, now);
	advance(cpu, now);
	for (unsigned i = to.handler_count; i--; to.ip = to.handlers[i])
		enter_handler(cpu, to.ip, to.rsp, to.handlers[i]);
}

/* The bits are those of the formats that the driver lists. */
static struct trace_config config_of(const struct ptvm_request *request)
{
	return (struct trace_config){
		.core_ratio = PTVM_RATIO,
		.tsc_ratio = PTVM_RATIO,
		.tsc_per_crystal_tick = PTVM_TSC_PER_CRYSTAL_TICK,
		.cyc = request->config & BIT(1),
		.no_mtc = !(request->config & BIT(9)),
		.no_tsc = !(request->config & BIT(10)),
		.noretcomp = request->config & BIT(11),
		.mtc_period = bits_of(request->config, 17, 14),
		.psb_period = bits_of(request->config, 27, 24),
		.every_return_pops = true,
		.traces_kernel = request->kernel,
	};
}

void cpu_start(struct cpu *cpu, const struct ptvm_request *request)
{
	cpu->request = *request;
	cpu->state = STARTING;
	if (!cpu->task_address) /* later, `current` lags behind in __switch_to */
		cpu->task_address = request->task;
}

static void enable(struct cpu *cpu, uint64_t ip, uint64_t now)
{
	cpu->state = TRACING;
	cpu->raised_nmi = false;
	set_task(cpu, cpu->task_address);
	stack_prune(&cpu->task->stack, guest_register(RSP));
	cpu->trace.config = config_of(&cpu->request);
	cpu->trace.cr3 = guest_page_table();
	if (cpu->request.first)
		cpu->trace.next_psb = 0;
	trace_enable(&cpu->trace, now);
	far_transfer(cpu, ip);
}

static void fill_buffer(const struct ptvm_request *ring, char *bytes, uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		uint64_t at = (ring->head + done) % ring->size;

		part = MIN(size - done, ring->size - at);
		guest_write(ring->buffer + at, bytes + done, part);
	}
}

void cpu_stop(struct cpu *cpu, uint64_t ip, struct ptvm_request *answer)
{
	struct trace_unit *trace = &cpu->trace;

	if (trace->overflowing)
		trace_overflow(trace, trace->now, ip);
	if (trace->in_traced_code) {
		trace_interrupt(trace, ip);
		trace_leave(trace);
	}
	trace_disable(trace);
	cpu->state = OFF;
	ALLOCATED(!trace->output.failed);
	answer->full = trace->output.length >= cpu->request.room;
	answer->written = MIN(trace->output.length, cpu->request.room);
	fill_buffer(&cpu->request, trace->output.data, answer->written);
	trace_forget_output(trace);
}

void cpu_end_block(struct cpu *cpu, const struct block *next, uint64_t now)
{
	/* Stacks change while tracing is off, too. */
	if (cpu->task)
		follow_block(cpu, next, now);
	if (cpu->state == STARTING)
		enable(cpu, next->start, now);
	if (cpu->truth && next->start == cpu->request.switch_to)
		set_task(cpu, guest_register(RSI));
}

static void overflow_now_and_then(struct cpu *cpu, uint64_t ip)
{
	uint64_t phase = ++cpu->block_count % cpu->request.overflow_period;

	if (!phase)
		trace_begin_overflow(&cpu->trace);
	else if (phase == OVERFLOW_BLOCKS && cpu->trace.overflowing)
		trace_overflow(&cpu->trace, cpu->trace.now, ip);
}

static void watch_buffer(struct cpu *cpu)
{
	uint64_t used = cpu->trace.output.length;

	if (used >= cpu->request.room)
		cpu->state = OFF;
	if (!cpu->raised_nmi && used >= MIN(cpu->request.room, cpu->request.wakeup)) {
		cpu->raised_nmi = true;
		guest_raise_nmi();
	}
}

void cpu_begin_block(struct cpu *cpu, const struct block *block, uint64_t now)
{
	cpu->block = block;
	cpu->ended = now;
	if (cpu->state != TRACING)
		return;
	if (cpu->request.overflow_period)
		overflow_now_and_then(cpu, block->start);
	trace_sync_point(&cpu->trace, block->start);
	watch_buffer(cpu);
}
