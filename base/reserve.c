#include "base/reserve.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "base/huge_pages.h"

void *reserve_zeroed(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void *reserve_zeroed_huge(size_t size)
{
	return huge_pages_advise(reserve_zeroed(size), size);
}

void reserve_release(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

size_t reserve_allowance(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur > SIZE_MAX)
		return SIZE_MAX / 8;
	return (size_t)limit.rlim_cur / 8;
}
