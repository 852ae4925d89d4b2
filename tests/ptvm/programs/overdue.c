/*
 * A second thread serves 3,000 requests, of which two are overdue: it then runs retry() and calls
 * on_timeout(). With an argument, the program first sleeps for a recorder to attach.
 */
#include <pthread.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile unsigned sink;

APART static void work(int turns)
{
	while (turns--)
		sink = sink * 3 + 1;
}

APART static void retry(void)
{
	work(500);
	sink++;
}

APART static void on_timeout(void)
{
	usleep(200 * 1000);
	sink++;
}

APART static void serve(int request)
{
	work(100);
	if (request % 1500 == 1400) {
		retry();
		on_timeout(); /* overdue */
	}
	sink++;
}

static void *serve_all(void *unused)
{
	for (int request = 0; request < 3000; request++)
		serve(request);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1)
		sleep(5);
	return pthread_create(&thread, NULL, serve_all, NULL) || pthread_join(thread, NULL);
}
