/* One of two libraries for dlclose.c, which have different code at the same offsets. */
unsigned work(unsigned limit);

static unsigned add_digits(unsigned number)
{
	return number ? number % 10 + add_digits(number / 10) : 0;
}

unsigned work(unsigned limit)
{
	unsigned sum = 0;

	while (limit)
		sum += add_digits(limit-- % 100);
	return sum;
}
