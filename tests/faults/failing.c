#include "tests/faults/failing.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/map.h"
#include "base/string.h"

void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *memory) __asm__("__libc_free");

enum { MOST_FRAMES = 32, MOST_IN_USE = 1 << 16, ALIGNMENT = 16, NONSENSE = 0xdb };

static struct failing_plan *_Atomic followed;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_unwinding; /* which allocates the first time */

static struct block {
	void *memory;
	size_t size;
	struct site site;
	bool is_forgiven;
} in_use[MOST_IN_USE];
static size_t in_use_count;

static struct site site_at(void *address)
{
	struct dl_find_object object;

	if (_dl_find_object(address, &object) != 0)
		return (struct site){ "unknown code" };

	const char *name = basename(object.dlfo_link_map->l_name);

	return (struct site){ !*name || starts_with(name, "libptdecode") ? NULL : name,
			      (uintptr_t)address - object.dlfo_link_map->l_addr };
}

static bool is_c_library(struct site site)
{
	return site.library && starts_with(site.library, "libc.");
}

static int list_callers(void **frames, int most)
{
	if (is_unwinding)
		return 0;
	is_unwinding = true;

	int count = backtrace(frames, most);

	is_unwinding = false;
	return count;
}

/* That keeps blocks for itself, and can leak one when another allocation fails. */
static bool is_in_newlocale(void *address)
{
	Dl_info info;

	return (uintptr_t)address - (uintptr_t)newlocale < 4096 && dladdr(address, &info) &&
	       info.dli_saddr == (void *)newlocale;
}

/* `caller` is on the stack. */
static struct site site_from(void *caller)
{
	struct site site = site_at(caller);
	void *frames[MOST_FRAMES];
	bool is_reached = false;

	for (int i = 0, count = is_c_library(site) ? list_callers(frames, MOST_FRAMES) : 0;
	     i < count && is_c_library(site); i++)
		if (is_in_newlocale(frames[i]))
			break;
		else if ((is_reached |= frames[i] == caller))
			site = site_at(frames[i]);
	return site;
}

struct site calling_site(void)
{
	void *frames[MOST_FRAMES];
	int count = list_callers(frames, MOST_FRAMES), i = 0;

	while (i + 1 < count && !is_c_library(site_at(frames[i])))
		i++;
	return site_from(frames[i]);
}

/* Those from `caller` outwards, and then zeros. */
static void list_sites(void *caller, struct site *sites, size_t most)
{
	void *frames[MOST_FRAMES];
	int count = list_callers(frames, MOST_FRAMES), i = 0;

	while (i < count && frames[i] != caller)
		i++;
	for (size_t n = 0; n < most; n++)
		sites[n] = i < count ? site_at(frames[i++]) : (struct site){ 0 };
}

static bool fails(void *caller)
{
	struct failing_plan *plan = followed;
	long number = plan ? ++plan->count : 0;
	struct site sites[MOST_FRAMES];

	if (!plan)
		return false;
	if (number >= MOST_ALLOCATIONS)
		abort();
	if (plan->depth) {
		list_sites(caller, sites, plan->depth);
		plan->callers[number] = hash_bytes(sites, plan->depth * sizeof(*sites));
	}
	if (number < plan->first || number > plan->last)
		return false;
	if (number == plan->first)
		list_sites(caller, plan->culprit, ARRAY_SIZE(plan->culprit));
	plan->library = site_from(caller).library ?: plan->library;
	errno = ENOMEM;
	return true;
}

static void *remember(void *memory, size_t size, void *caller)
{
	struct block block = { memory, size, site_from(caller) };

	pthread_mutex_lock(&lock);
	if (in_use_count == MOST_IN_USE)
		abort();
	in_use[in_use_count++] = block;
	pthread_mutex_unlock(&lock);
	return memory;
}

/* Returns its size. What is not in use is being freed twice. */
static size_t look_up(void *memory, bool forgets)
{
	pthread_mutex_lock(&lock);

	size_t i = in_use_count;

	while (i && in_use[i - 1].memory != memory)
		i--;
	if (!i--)
		abort();

	size_t size = in_use[i].size;

	if (forgets)
		memmove(&in_use[i], &in_use[i + 1], (--in_use_count - i) * sizeof(*in_use));
	pthread_mutex_unlock(&lock);
	return size;
}

static void *allocate(size_t alignment, size_t size, void *caller)
{
	void *memory = fails(caller) ? NULL : real_memalign(alignment, size);

	return memory ? remember(memory, size, caller) : NULL;
}

/* Other libraries must find these. */
#pragma GCC visibility push(default)

#define CALLER __builtin_return_address(0)

void *malloc(size_t size)
{
	return allocate(ALIGNMENT, size, CALLER);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return allocate(alignment, size, CALLER);
}

void *calloc(size_t nmemb, size_t size)
{
	void *memory = allocate(ALIGNMENT, nmemb * size, CALLER);

	return memory ? memset(memory, 0, nmemb * size) : NULL;
}

void free(void *ptr)
{
	if (ptr)
		real_free(memset(ptr, NONSENSE, look_up(ptr, true)));
}

void *realloc(void *ptr, size_t size)
{
	void *memory = allocate(ALIGNMENT, size, CALLER);

	if (memory && ptr) {
		memcpy(memory, ptr, MIN(size, look_up(ptr, false)));
		free(ptr);
	}
	return memory;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	void *memory = fails(CALLER)
			       ? MAP_FAILED
			       : (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);

	return memory == MAP_FAILED ? memory : remember(memory, len, CALLER);
}

__typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

int munmap(void *addr, size_t len)
{
	look_up(addr, true);
	return (int)syscall(SYS_munmap, addr, len);
}

void failing_follow(struct failing_plan *plan)
{
	followed = plan;
}

void failing_forgive(void)
{
	for (size_t i = 0; i < in_use_count; i++)
		in_use[i].is_forgiven = true;
}

bool failing_find_leak(bool only_ours, struct site *site)
{
	for (size_t i = 0; i < in_use_count; i++) {
		*site = in_use[i].site;
		/* The dynamic linker's blocks stay with the stacks of threads that have ended. */
		if (!in_use[i].is_forgiven &&
		    (!site->library || (!only_ours && !starts_with(site->library, "ld-"))))
			return true;
	}
	return false;
}
