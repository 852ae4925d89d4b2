#include "base/pool.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/reserve.h"

struct pool_thread {
	struct pool *pool;
	pthread_t handle;
};

struct pool {
	pthread_mutex_t lock;
	pthread_cond_t job_submitted, job_done;
	struct job *first, **end; /* those that nobody has begun, and their last link */
	bool closing;
	locale_t locale;	      /* of the thread that made the pool */
	unsigned workers, started;    /* both count the owner */
	struct pool_thread threads[]; /* by worker number; the owner's is unused */
};

/* Runs the waiting job at `link`. The lock is held on entry and on return, but not in between. */
static void run_job(struct pool *pool, struct job **link, unsigned worker)
{
	struct job *job = *link;

	if (!(*link = job->next))
		pool->end = link;

	bool wakes_next = pool->first && worker != POOL_OWNER;

	pthread_mutex_unlock(&pool->lock);
	if (wakes_next)
		pthread_cond_signal(&pool->job_submitted);
	job->run(job, worker);
	pthread_mutex_lock(&pool->lock);
	job->done = true;
	pthread_cond_signal(&pool->job_done);
}

static void *work(void *argument)
{
	struct pool_thread *thread = argument;
	struct pool *pool = thread->pool;

	uselocale(pool->locale);
	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->first)
			run_job(pool, &pool->first, (unsigned)(thread - pool->threads));
		else
			pthread_cond_wait(&pool->job_submitted, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* Under `ulimit -v`, the address space that threads merely reserve must not crowd out the work. */
static unsigned affordable_workers(unsigned wanted)
{
	const size_t stack_size = 8 << 20;

	if (!reserve_is_limited())
		return wanted;
	return (unsigned)MIN(wanted, MAX(reserve_allowance() / (2 * stack_size), 1));
}

struct pool *pool_create(unsigned wanted)
{
	unsigned workers = affordable_workers(wanted);
	struct pool *pool = calloc(1, sizeof(*pool) + workers * sizeof(pool->threads[0]));

	if (!pool)
		return NULL;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->job_submitted, NULL);
	pthread_cond_init(&pool->job_done, NULL);
	pool->workers = MAX(workers, 1);
	pool->started = 1;
	pool->locale = uselocale(NULL);
	pool->end = &pool->first;
	return pool;
}

void pool_destroy(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->job_submitted);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned i = 1; i < pool->started; i++)
		pthread_join(pool->threads[i].handle, NULL);
	pthread_cond_destroy(&pool->job_done);
	pthread_cond_destroy(&pool->job_submitted);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

unsigned pool_workers(const struct pool *pool)
{
	return pool->workers;
}

/* If the system has no thread to give, those that there are do the work. */
/* Signals are the program's to take, on its own threads. Only faults cannot be left to those. */
static void start_thread(struct pool *pool)
{
	static const int faults[] = { SIGBUS, SIGFPE, SIGILL, SIGSEGV };
	struct pool_thread *thread = &pool->threads[pool->started];
	pthread_attr_t attributes;
	sigset_t blocked;

	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	thread->pool = pool;
	pthread_attr_init(&attributes);
	if (pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
	    pthread_create(&thread->handle, &attributes, work, thread) == 0)
		pool->started++;
	pthread_attr_destroy(&attributes);
}

void pool_submit(struct pool *pool, struct job *job)
{
	job->next = NULL;
	job->done = false;
	pthread_mutex_lock(&pool->lock);

	/* Waking is slow, so the owner wakes one thread only, and that one wakes the next. */
	bool wakes_first = !pool->first;

	*pool->end = job;
	pool->end = &job->next;
	pthread_mutex_unlock(&pool->lock);
	if (wakes_first)
		pthread_cond_signal(&pool->job_submitted);
	if (pool->started < pool->workers)
		start_thread(pool);
}

void pool_wait(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	while (!job->done) {
		struct job **link = &pool->first;

		while (job->is_brief && *link && !(*link)->is_brief)
			link = &(*link)->next;
		if (*link)
			run_job(pool, link, POOL_OWNER);
		else
			pthread_cond_wait(&pool->job_done, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

unsigned pool_allowed_cores(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
		return (unsigned)CPU_COUNT(&allowed);

	/* The mask does not fit a cpu_set_t. */
	long online = sysconf(_SC_NPROCESSORS_ONLN);

	return online > 0 ? (unsigned)online : 1;
}
