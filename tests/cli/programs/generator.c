/*
 * generator MEMORY FORMAT: generates a loop, runs it, and prints its own pid. MEMORY is `anonymous`
 * or `memfd`. FORMAT is `map` or `dump`, which is written to the current folder; `reuse` is a dump
 * in which a second function takes the place of the first. With `fork`, parent and child each
 * add another function to a map, at the same address.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, RUN = PROT_READ | PROT_EXEC, WRITE = PROT_READ | PROT_WRITE };

static const uint8_t loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 }; /* dec %rdi; jnz; ret */

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void begin_dump(FILE *file)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 62, 0, getpid() };

	fwrite(header, sizeof(header), 1, file);
	(void)mmap(NULL, PAGE, RUN, MAP_PRIVATE, fileno(file), 0);
}

static void add_load(FILE *file, void *code, const char *name)
{
	const uint64_t rest[] = { now(), 0, (uintptr_t)code, (uintptr_t)code, sizeof(loop), *name };
	const uint32_t head[] = { 0, 8 + sizeof(rest) + strlen(name) + 1 + sizeof(loop) };

	fwrite(head, sizeof(head), 1, file);
	fwrite(rest, sizeof(rest), 1, file);
	fwrite(name, strlen(name) + 1, 1, file);
	fwrite(loop, sizeof(loop), 1, file);
}

static void run(void *code)
{
	/* The kernel tells of the memory again each time, as under a compiler that keeps W^X. */
	mprotect(code, PAGE, PROT_READ);
	mprotect(code, PAGE, RUN);
	((void (*)(long))code)(40000000);
}

static int run_in_child(FILE *parents, uint8_t *code)
{
	uint8_t *later = code + sizeof(loop);
	char path[32];

	memcpy(later, loop, sizeof(loop));
	mprotect(code, PAGE, RUN);
	fprintf(parents, "%lx %zx never\n", (long)later, sizeof(loop));
	fclose(parents);
	if (fork())
		return wait(NULL) < 0;
	snprintf(path, sizeof(path), "perf-%d.map", getpid());

	FILE *own = fopen(path, "w");

	fprintf(own, "%lx %zx in_child\n", (long)later, sizeof(loop));
	((void (*)(long))code)(40000000);
	((void (*)(long))later)(40000000);
	return fclose(own);
}

int main(int count, char **words)
{
	int fd = strcmp(words[1], "memfd") == 0 ? memfd_create("code", 0) : -1;
	int forks = strcmp(words[2], "fork") == 0, is_map = forks || strcmp(words[2], "map") == 0;
	char path[32];

	if (fd >= 0 && ftruncate(fd, PAGE) != 0)
		return 1;

	void *text =
		mmap(NULL, PAGE, WRITE, fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);
	void *code = fd < 0 ? text : mmap(NULL, PAGE, RUN, MAP_SHARED, fd, 0);

	memcpy(text, loop, sizeof(loop));
	snprintf(path, sizeof(path), is_map ? "perf-%d.map" : "jit-%d.dump", getpid());

	FILE *file = fopen(path, "w+");

	if (is_map) {
		fprintf(file, "%lx %zx generated\n", (long)code, sizeof(loop));
	} else {
		begin_dump(file);
		add_load(file, code, "generated");
	}
	if (forks)
		return run_in_child(file, code);
	run(code);
	if (strcmp(words[2], "reuse") == 0) {
		add_load(file, code, "later");
		run(code);
	}
	printf("%d\n", getpid());
	return fclose(file);
}
