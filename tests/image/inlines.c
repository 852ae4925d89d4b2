/* The tests know these line numbers. It is never run. */
volatile int sink;

int walk(void);

static inline __attribute__((always_inline)) void leaf(void)
{
	__asm__ volatile(".globl marker\nmarker: nop"); /* line 8 */
}

static inline __attribute__((always_inline)) void middle(void)
{
	sink = 1;
	leaf(); /* line 14 */
}

int walk(void)
{
	middle(); /* line 19 */
	return sink;
}
