/*
 * The program of the demo recording: one process sorts numbers, while its child counts primes and
 * computes a Fibonacci number. It uses no library, so its binary holds nothing but this file.
 */
enum { SYS_FORK = 57, SYS_EXIT = 60, SYS_WAIT4 = 61 };
enum { NUMBERS = 600, PRIME_LIMIT = 6000 };

static long system_call(long number, long argument)
{
	register long no_usage __asm__("r10") = 0;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(argument), "S"(0L), "d"(0L), "r"(no_usage)
			 : "rcx", "r11", "memory");
	return number;
}

static unsigned next_random(unsigned *state)
{
	*state = *state * 1103515245 + 12345;
	return *state >> 16;
}

static void fill(unsigned *numbers, int count)
{
	unsigned state = 1;

	for (int i = 0; i < count; i++)
		numbers[i] = next_random(&state);
}

static void swap(unsigned *a, unsigned *b)
{
	unsigned kept = *a;

	*a = *b;
	*b = kept;
}

static void insertion_sort(unsigned *numbers, int count)
{
	for (int i = 1; i < count; i++)
		for (int j = i; j > 0 && numbers[j - 1] > numbers[j]; j--)
			swap(&numbers[j - 1], &numbers[j]);
}

static int partition(unsigned *numbers, int count)
{
	int smaller = 0;

	for (int i = 0; i < count - 1; i++)
		if (numbers[i] < numbers[count - 1])
			swap(&numbers[i], &numbers[smaller++]);
	swap(&numbers[smaller], &numbers[count - 1]);
	return smaller;
}

static void quicksort(unsigned *numbers, int count)
{
	if (count < 2)
		return;

	int pivot = partition(numbers, count);

	quicksort(numbers, pivot);
	quicksort(numbers + pivot + 1, count - pivot - 1);
}

static int sort_both_ways(void)
{
	unsigned slowly[NUMBERS], quickly[NUMBERS];

	fill(slowly, NUMBERS);
	fill(quickly, NUMBERS);
	insertion_sort(slowly, NUMBERS);
	quicksort(quickly, NUMBERS);
	return slowly[NUMBERS / 2] == quickly[NUMBERS / 2];
}

static int is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return 0;
	return 1;
}

static int count_primes(unsigned limit)
{
	int primes = 0;

	for (unsigned number = 2; number < limit; number++)
		primes += is_prime(number);
	return primes;
}

static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(void)
{
	if (system_call(SYS_FORK, 0) == 0)
		return count_primes(PRIME_LIMIT) != 783 || fibonacci(20) != 6765;

	int agree = sort_both_ways();

	system_call(SYS_WAIT4, -1);
	return !agree;
}

__attribute__((force_align_arg_pointer)) void _start(void)
{
	system_call(SYS_EXIT, main());
}
