/* Generates three functions and calls each. The third replaces the first, at the same address. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

/* Linux's call for naming anonymous memory, which the plugin takes for "a function is loaded". */
enum { SET_VMA = 0x53564d41, SET_VMA_NAME = 0 };

/* A loop of `padding` NOPs, a DEC and a JNZ, and then a RET. */
static void compile_and_call(uint8_t *code, const char *name, int padding, int turns)
{
	const uint8_t tail[] = { 0xff, 0xcf, 0x75, (uint8_t) - (padding + 4), 0xc3 };

	memset(code, 0x90, padding);
	memcpy(code + padding, tail, sizeof(tail));
	prctl(SET_VMA, SET_VMA_NAME, code, padding + sizeof(tail), name);
	((void (*)(int))code)(turns);
}

int main(void)
{
	uint8_t *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return 1;
	compile_and_call(page, "first", 8, 1000);
	compile_and_call(page + 256, "second", 3, 3000);
	compile_and_call(page, "third", 18, 2000);
	return 0;
}
