/* Calls from inlined functions. The tests find lines by the words in their comments. */
static volatile int sink;

__attribute__((noinline)) void leaf(void)
{
	for (int i = 0; i < 50; i++)
		sink++;
}

static inline __attribute__((always_inline)) void inner(void)
{
	leaf(); /* from inner */
	sink++;
}

static inline __attribute__((always_inline)) void outer(void)
{
	sink++;
	inner(); /* from outer */
}

__attribute__((noinline)) void other(void)
{
	inner(); /* from other */
}

int main(void)
{
	for (int i = 0; i < 100; i++) {
		outer(); /* from main */
		leaf();	 /* directly */
		other();
		other();
	}
	return 0;
}
