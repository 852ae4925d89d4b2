/* Changes that libFuzzer seldom makes by itself. Only the fuzzers link this. */
#include <ctype.h>
#include <string.h>
#include <sys/prctl.h>

#include "tests/fuzz/target.h"
#include "tests/unit/support/random.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
int LLVMFuzzerInitialize(int *argc, char ***argv);

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	/* Clearing a huge page takes longer than most runs. */
	return prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

/* Puts a number near a power of two, or near the top, into an aligned field. */
static void set_field(uint8_t *data, size_t size, uint64_t *random)
{
	size_t width = (size_t)2 << random_below(random, 3);
	uint64_t value = random_below(random, 3) ? BIT(random_below(random, 8 * width)) : 0;

	value += random_below(random, 17) - UINT64_C(8);
	memcpy(data + width * random_below(random, size / width), &value, width);
}

/* Replaces the next run of digits. */
static size_t set_digits(uint8_t *data, size_t size, size_t capacity, uint64_t *random)
{
	static const char *const numbers[] = {
		"0",	"18446744073709551615", "9223372036854775808", "4294967296",
		"-1",	"2147483648",		"ffffffffffffffff",    "1e308",
		"null",
	};
	const char *number = numbers[random_below(random, ARRAY_SIZE(numbers))];
	size_t length = strlen(number), start = random_below(random, size), end;

	while (start < size && !isdigit(data[start]))
		start++;
	for (end = start; end < size && isxdigit(data[end]);)
		end++;
	if (start == end || size + length > capacity)
		return size;
	memmove(data + start + length, data + end, size - end);
	memcpy(data + start, number, length); /* NOLINT(bugprone-not-null-terminated-result) */
	return size - (end - start) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	uint64_t random = seed;
	uint32_t kind = size < 8 ? UINT32_MAX : random_below(&random, 16);

	if (kind < 2)
		data[size - 1] = (uint8_t)random_below(&random, 256); /* see take_choice() */
	else if (kind < 6)
		set_field(data, size, &random);
	else if (kind < 7)
		return set_digits(data, size, capacity, &random);
	else
		return LLVMFuzzerMutate(data, size, capacity);
	return size;
}
