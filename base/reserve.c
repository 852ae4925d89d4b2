#include "base/reserve.h"

#include <sys/mman.h>
#include <sys/resource.h>

void *reserve_zeroed(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

void *reserve_zeroed_huge(size_t size)
{
	const size_t huge_page = 2 << 20;

	if (size % huge_page)
		return reserve_zeroed(size);

	char *room = reserve_zeroed(size + huge_page);

	if (!room)
		return NULL;

	size_t lead = -(uintptr_t)room % huge_page;

	if (lead)
		munmap(room, lead);
	munmap(room + lead + size, huge_page - lead);
	madvise(room + lead, size, MADV_HUGEPAGE);
	return room + lead;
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
