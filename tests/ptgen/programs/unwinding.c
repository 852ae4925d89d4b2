/* Leaves functions in the ways that defeat a stack of calls and returns, and then calls
 * checkpoint(). */
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

struct coroutine {
	ucontext_t own, caller;
	char stack[1 << 16];
};

static void checkpoint(void)
{
	__asm__ volatile("");
}

static void dive(jmp_buf surface, int depth)
{
	if (depth)
		dive(surface, depth - 1);
	checkpoint();
	if (!depth)
		longjmp(surface, 1);
}

static void jump_out(void)
{
	jmp_buf surface;

	if (!setjmp(surface))
		dive(surface, 2);
	checkpoint();
}

static void on_signal(int number)
{
	checkpoint();
}

static void take_signal(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	checkpoint();
}

static void yield(struct coroutine *self)
{
	swapcontext(&self->own, &self->caller);
	checkpoint();
}

static void generate(struct coroutine *self)
{
	yield(self);
	checkpoint();
}

static void resume(struct coroutine *coroutine)
{
	swapcontext(&coroutine->caller, &coroutine->own);
	checkpoint();
}

static void switch_stacks(void)
{
	struct coroutine coroutine;

	getcontext(&coroutine.own);
	coroutine.own.uc_stack =
		(stack_t){ .ss_sp = coroutine.stack, .ss_size = sizeof(coroutine.stack) };
	coroutine.own.uc_link = &coroutine.caller;
	makecontext(&coroutine.own, (void (*)(void))generate, 1, &coroutine);
	resume(&coroutine);
	resume(&coroutine);
}

int main(void)
{
	jump_out();
	take_signal();
	switch_stacks();
	checkpoint();
	return 0;
}
