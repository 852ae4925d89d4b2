#include "base/huge_pages.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *huge_pages_advise(void *memory, size_t size)
{
	if (memory)
		madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

void *huge_pages_alloc(size_t count, size_t item_size)
{
	size_t size;

	if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 2)
		return NULL;
	if (size < HUGE_PAGE / 2)
		return malloc(MAX(size, 1));
	size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
	return huge_pages_advise(aligned_alloc(HUGE_PAGE, size), size);
}
