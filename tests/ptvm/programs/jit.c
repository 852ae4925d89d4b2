/*
 * Compiles three functions, announces them in /tmp/jit-PID.dump and runs them. Each calls tick() in
 * a loop: `first` 100 times, `second` 200 and `third`, which replaces `first`, 300.
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum { JITDUMP_MAGIC = 0x4a695444, TIMES_ARE_TSC = 1, CODE_LOAD = 0, PAGE_BYTES = 4096 };

typedef void repeater(void (*function)(void), int times);

static __attribute__((noipa)) void tick(void)
{
	getppid();
}

static int create_dump(void)
{
	const struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { JITDUMP_MAGIC, 1, sizeof(header), EM_X86_64, 0, getpid(), 0, TIMES_ARE_TSC };
	char path[32];

	snprintf(path, sizeof(path), "/tmp/jit-%d.dump", getpid());

	int dump = open(path, O_RDWR | O_CREAT | O_TRUNC, 0644);

	/* The mapping puts the name of the file into the recording. */
	if (write(dump, &header, sizeof(header)) < 0 ||
	    mmap(NULL, PAGE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE, dump, 0) == MAP_FAILED)
		err(1, "%s", path);
	return dump;
}

static void announce(int dump, char *name, uint8_t *code, size_t size)
{
	struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint8_t *address, *code_address;
		uint64_t code_size, serial;
	} load = { .type = CODE_LOAD,
		   .size = sizeof(load) + strlen(name) + 1 + size,
		   .time = __builtin_ia32_rdtsc(),
		   .pid = getpid(),
		   .tid = gettid(),
		   .address = code,
		   .code_address = code,
		   .code_size = size,
		   .serial = lseek(dump, 0, SEEK_CUR) };
	struct iovec parts[] = { { &load, sizeof(load) },
				 { name, strlen(name) + 1 },
				 { code, size } };

	if (writev(dump, parts, 3) < 0)
		err(1, "jitdump");
}

/* The NOPs make each function's code its own. */
static repeater *compile(int dump, char *name, uint8_t *code, int nops)
{
	/* push %rbx; push %rbp; push %rax; mov %rdi, %rbp; mov %esi, %ebx */
	const uint8_t head[] = { 0x53, 0x55, 0x50, 0x48, 0x89, 0xfd, 0x89, 0xf3 };
	/* call *%rbp; dec %ebx; jnz to the NOPs; pop %rax; pop %rbp; pop %rbx; ret */
	const uint8_t tail[] = { 0xff, 0xd5, 0xff, 0xcb, 0x75, -nops - 6, 0x58, 0x5d, 0x5b, 0xc3 };

	memcpy(code, head, sizeof(head));
	memset(code + sizeof(head), 0x90, nops);
	memcpy(code + sizeof(head) + nops, tail, sizeof(tail));
	announce(dump, name, code, sizeof(head) + nops + sizeof(tail));
	return (repeater *)code;
}

int main(void)
{
	int dump = create_dump();
	uint8_t *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	compile(dump, "first", page, 8)(tick, 100);
	compile(dump, "second", page + 256, 3)(tick, 200);
	compile(dump, "third", page, 18)(tick, 300);
	return 0;
}
