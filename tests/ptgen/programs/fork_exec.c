/* One child runs the code that it inherited. Another execs the command in the arguments. */
#include <sys/wait.h>
#include <unistd.h>

static void count_in_child(void)
{
	for (volatile int i = 0; i < 10000; i++)
		continue;
}

static void count_in_parent(void)
{
	for (volatile int i = 0; i < 15000; i++)
		continue;
}

int main(int argc, char **argv)
{
	int status, failures = 0;

	if (fork() == 0) {
		count_in_child();
		_exit(0);
	}
	if (fork() == 0) {
		count_in_child();
		execv(argv[1], argv + 1);
		_exit(1);
	}
	count_in_parent();
	while (wait(&status) > 0)
		failures += status != 0;
	return failures;
}
