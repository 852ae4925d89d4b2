/*
 * A pool of threads that begin jobs in the order of their submission, but see `is_brief`.
 *
 * One thread owns the pool: it alone submits and waits, and while it waits it runs jobs too. So a
 * pool of N workers starts N - 1 threads, one with each of the first jobs, and a pool of one starts
 * none. Jobs must not wait.
 */
#pragma once

#include "base/compiler.h"

struct pool;

/* Embed this in the job's own struct. It stays the submitter's, and in place until waited for. */
struct job {
	/* No two jobs run at once with the same `worker`, which is below pool_workers(). */
	void (*run)(struct job *job, unsigned worker);
	/* While it waits for such a job, the owner begins no long one: others would run dry. */
	bool is_brief;
	/* The rest is the pool's. */
	struct job *next;
	bool done;
};

/* The worker number of the owning thread. */
enum { POOL_OWNER = 0 };

/* NULL if memory ran out. Where address space is scarce, it has fewer workers. */
struct pool *pool_create(unsigned wanted);
/* Every submitted job must have been waited for. */
void pool_destroy(struct pool *pool);

unsigned pool_workers(const struct pool *pool);
void pool_submit(struct pool *pool, struct job *job);
/* Returns once `job` has run. What it wrote is then visible to the caller. */
void pool_wait(struct pool *pool, struct job *job);

/* How many cores this process may run on. */
unsigned pool_allowed_cores(void);
