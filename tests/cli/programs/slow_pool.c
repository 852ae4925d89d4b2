/* Three threads, and three rare slow paths. The comments mark the lines that the tests expect. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct item {
	struct item *next;
	int key;
};

static struct item items[3000];
static _Atomic long total;

static inline struct item *search(struct item *item, int key)
{
	while (item->key != key) /* searches */
		item = item->next;
	return item;
}

__attribute__((noinline)) static void look_up(int job)
{
	total += search(items, job % 400 == 123 ? 2999 : job % 8)->key;
}

__attribute__((noinline)) static void back_off(void)
{
	nanosleep(&(struct timespec){ 0, 1000 }, NULL);
	total++;
}

static void audit(void)
{
	for (int i = 0; i < 3000; i++)
		if (items[i].key != i)
			abort();
}

__attribute__((noinline)) static void commit(int job)
{
	total += job;
	if (job % 500 == 250)
		audit(); /* audits */
}

__attribute__((noinline)) static void submit(int job)
{
	if (job % 600 == 99)
		back_off(); /* backs off */
	total++;
}

static void *serve(void *unused)
{
	for (int job = 0; job < 2000; job++) {
		look_up(job);
		commit(job);
		submit(job);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[3];

	for (int i = 0; i < 3000; i++)
		items[i] = (struct item){ &items[(i + 1) % 3000], i };
	for (int i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, serve, NULL);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
}
