/* The other library for dlclose.c. */
unsigned work(unsigned limit);

static int is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return 0;
	return 1;
}

unsigned work(unsigned limit)
{
	unsigned primes = 0;

	for (unsigned number = 2; number < limit / 2; number++)
		primes += is_prime(number);
	return primes;
}
