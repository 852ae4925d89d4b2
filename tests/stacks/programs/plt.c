/* The first call of qsort() binds it, by a call through the PLT; that of lfind() by a jump. */
#include <search.h>

#include "common.h"

static int numbers[] = { 3, 1, 2 };
static size_t count = 3;

FUNCTION int compare(const void *a, const void *b)
{
	checkpoint();
	return *(const int *)a - *(const int *)b;
}

FUNCTION void sort(void)
{
	qsort(numbers, count, sizeof(int), compare);
	checkpoint();
	STAY();
}

FUNCTION void *find(const int *key)
{
	return lfind(key, numbers, &count, sizeof(int), compare);
}

int main(void)
{
	for (int i = 0; i < 2; i++) {
		sort();
		find(&numbers[2]);
	}
	checkpoint();
	return 0;
}
