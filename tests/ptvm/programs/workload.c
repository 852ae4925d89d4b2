/*
 * Small workloads that make the kernel do one thing each.
 * Usage: workload NAME..., or workload unprivileged COMMAND...
 */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile long sink;
static volatile int ticks;
static int *volatile nowhere;
static sigjmp_buf escape;
static pthread_barrier_t barrier;

static APART void spin(long n)
{
	while (n--)
		sink += n;
}

static APART void *worker(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < 20; i++) {
		spin(1000);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static APART void threads(void)
{
	char *names[] = { "red", "green", "blue" };
	pthread_t t[3];

	pthread_barrier_init(&barrier, NULL, 3);
	for (int i = 0; i < 3; i++)
		pthread_create(&t[i], NULL, worker, names[i]);
	for (int i = 0; i < 3; i++)
		pthread_join(t[i], NULL);
}

static APART void on_signal(int number)
{
	spin(100);
	ticks++;
	if (number == SIGSEGV)
		siglongjmp(escape, 1);
}

static APART void crash(void)
{
	*nowhere = 1;
}

static APART void signals(void)
{
	signal(SIGALRM, on_signal);
	signal(SIGUSR1, on_signal);
	signal(SIGSEGV, on_signal);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 50 }, { 0, 50 } }, NULL);
	while (ticks < 10)
		spin(1000);
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	for (volatile int i = 0; i < 10; i++) {
		raise(SIGUSR1);
		if (!sigsetjmp(escape, 1))
			crash();
	}
}

static APART void vdso(void)
{
	struct timespec t;

	for (int i = 0; i < 1000; i++) {
		clock_gettime(CLOCK_MONOTONIC, &t);
		sink += time(NULL) + sched_getcpu();
	}
}

/* Faults in user code, and in the kernel with a fix-up from the exception table. */
static APART void faults(void)
{
	char *p = mmap(NULL, 100 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int zero = open("/dev/zero", O_RDONLY);

	for (int i = 0; i < 50; i++) {
		p[i << 12] = 1;
		sink += read(zero, p + ((50 + i) << 12), 64);
		sink += syscall(SYS_uname, 8);
	}
}

static APART void child(void)
{
	spin(1000);
	_exit(0);
}

static APART void forks(void)
{
	for (int i = 0; i < 5; i++) {
		if (!fork())
			child();
		wait(NULL);
		if (!vfork()) {
			execl("/usr/bin/sleep", "sleep", "0", NULL);
			_exit(1);
		}
		wait(NULL);
	}
}

static APART void naps(void)
{
	for (int i = 0; i < 10; i++) {
		usleep(1000);
		spin(1000);
	}
}

static APART void pingpong(void)
{
	int there[2], back[2], pid;
	char c;

	if (pipe(there) || pipe(back))
		exit(1);
	pid = fork();
	for (int i = 0; i < 100; i++)
		if (pid)
			sink += write(there[1], &c, 1) + read(back[0], &c, 1);
		else
			sink += read(there[0], &c, 1) + write(back[1], &c, 1);
	if (!pid)
		_exit(0);
	wait(NULL);
}

/* The filter reads an argument, or the kernel would cache its verdict and never run it. */
static APART void seccomp(void)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 12345, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, filter });
	for (int i = 0; i < 100; i++)
		syscall(SYS_getppid, i & 1 ? 12345 : 0);
}

/* Waits for the end of its input between loading the program and running it. */
static APART void bpf(void)
{
	struct bpf_insn program[] = {
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_ktime_get_ns },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				.insn_cnt = 3,
				.prog_name = "pass",
				.insns = (long)program,
				.license = (long)"MIT" };
	int fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr)), pair[2];
	char c = getchar();

	socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
	if (setsockopt(pair[1], SOL_SOCKET, SO_ATTACH_BPF, &fd, sizeof(fd)))
		perror("bpf");
	for (int i = 0; i < 100; i++)
		sink += write(pair[0], &c, 1) + read(pair[1], &c, 1);
}

static APART void *replace_process(void *unused)
{
	execl("/usr/bin/sleep", "sleep", "0", NULL);
	return NULL;
}

/* The thread takes over the leader's tid. */
static APART void thread_exec(void)
{
	pthread_t t;

	pthread_create(&t, NULL, replace_process, NULL);
	pause();
}

int main(int argc, char **argv)
{
#define ENTRY(f)      \
	{             \
#f, f \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} all[] = {
		ENTRY(threads), ENTRY(signals),	 ENTRY(vdso),	 ENTRY(faults), ENTRY(forks),
		ENTRY(naps),	ENTRY(pingpong), ENTRY(seccomp), ENTRY(bpf),	ENTRY(thread_exec),
	};

	if (argc > 2 && !strcmp(argv[1], "unprivileged"))
		return setuid(1000) || execvp(argv[2], argv + 2);
	while (*++argv)
		for (size_t i = 0; i < sizeof(all) / sizeof(*all); i++)
			if (!strcmp(*argv, all[i].name))
				all[i].run();
	return 0;
}
