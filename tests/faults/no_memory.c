/*
 * A library to preload, which makes an allocation or a mapping fail, in other libraries too.
 *
 * FAIL_FROM and FAIL_TO are the numbers of the first and the last to fail, counted from 1. CALLERS
 * names a file that gets a line for each: "mapping", or the addresses of an allocation's nearest
 * callers.
 */
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc's own allocator. dlsym() could not find it without allocating. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

enum { OWN_FRAMES = 2, CALLERS = 2 };

static long first, last;
static int callers_fd = -1;
static atomic_long *calls; /* of the process and its children together */
static bool is_armed;

static long number_in(const char *name)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void arm(void)
{
	const char *path = getenv("CALLERS");
	void *frame;

	calls = (void *)syscall(SYS_mmap, NULL, sizeof(*calls), PROT_READ | PROT_WRITE,
				MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	first = number_in("FAIL_FROM");
	last = number_in("FAIL_TO");
	if (path) {
		callers_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
		backtrace(&frame, 1); /* the first call allocates */
	}
	is_armed = true;
}

static void note(const char *line, int length)
{
	if (write(callers_fd, line, length) != length)
		abort();
}

__attribute__((noinline)) static bool fails(bool is_mapping)
{
	if (!is_armed)
		return false;
	if (callers_fd >= 0 && is_mapping) {
		note("mapping\n", 8);
	} else if (callers_fd >= 0) {
		void *frames[OWN_FRAMES + CALLERS];
		int count = backtrace(frames, OWN_FRAMES + CALLERS);
		char line[CALLERS * 32];
		int length = 0;

		for (int i = OWN_FRAMES; i < count; i++)
			length += snprintf(line + length, 32, "%p ", frames[i]);
		line[length++] = '\n';
		note(line, length);
	}

	long number = ++*calls;

	if (number < first || number > last)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails(false) ? NULL : real_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails(false) ? NULL : real_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails(false) ? NULL : real_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return fails(false) ? NULL : real_memalign(alignment, size);
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	return fails(true) ? MAP_FAILED
			   : (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
}
