/* Three threads, each with work of its own, start together and are joined. */
#include <pthread.h>
#include <stdint.h>

static void *multiply(void *barrier)
{
	uintptr_t value = 1;

	pthread_barrier_wait(barrier);
	for (volatile unsigned i = 1; i < 8000; i++)
		value = value * i % 1000003;
	return (void *)value;
}

static void *follow_collatz(void *barrier)
{
	uintptr_t steps = 0;

	pthread_barrier_wait(barrier);
	for (unsigned start = 1; start < 250; start++)
		for (unsigned n = start; n > 1; steps++)
			n = n % 2 ? 3 * n + 1 : n / 2;
	return (void *)steps;
}

static uintptr_t fibonacci(unsigned n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void *recurse(void *barrier)
{
	pthread_barrier_wait(barrier);
	return (void *)fibonacci(18);
}

int main(void)
{
	void *(*const jobs[3])(void *) = { multiply, follow_collatz, recurse };
	pthread_t threads[3];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, 3);
	for (int i = 0; i < 3; i++)
		if (pthread_create(&threads[i], NULL, jobs[i], &barrier))
			return 1;
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
