#include "decoder/image/find/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "base/cleanup.h"

struct debuginfod {
	pthread_mutex_t lock; /* a client suits one thread at a time */
	void *client;
	void (*end)(void *client);
	/* A size of 0 says that the id is a string. They give a descriptor, or -errno. */
	int (*find[DEBUGINFOD_KINDS])(void *client, const char *id, int size, char **path);
};

static bool start_client(struct debuginfod *servers, struct error *err)
{
	/* It is never closed: the libraries that it loads in turn leave handlers behind. */
	void *library = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return error_set(err, ERROR_UNSUPPORTED, "%s; install libdebuginfod", dlerror());

	void *(*begin)(void) = dlsym(library, "debuginfod_begin");

	servers->end = dlsym(library, "debuginfod_end");
	servers->find[DEBUGINFOD_EXECUTABLE] = dlsym(library, "debuginfod_find_executable");
	servers->find[DEBUGINFOD_DEBUG_FILE] = dlsym(library, "debuginfod_find_debuginfo");
	if (begin && servers->end && servers->find[DEBUGINFOD_EXECUTABLE] &&
	    servers->find[DEBUGINFOD_DEBUG_FILE])
		servers->client = begin();
	return servers->client ||
	       error_set(err, ERROR_UNSUPPORTED, "libdebuginfod does not start; install it again");
}

struct debuginfod *debuginfod_create(struct error *err)
{
	AUTO_FREE struct debuginfod *servers = malloc(sizeof(*servers));

	if (!servers) {
		error_format_no_memory(err);
		return NULL;
	}
	*servers = (struct debuginfod){ .lock = PTHREAD_MUTEX_INITIALIZER };
	return start_client(servers, err) ? TAKE(servers) : NULL;
}

void debuginfod_destroy(struct debuginfod *servers)
{
	if (!servers)
		return;
	servers->end(servers->client);
	pthread_mutex_destroy(&servers->lock);
	free(servers);
}

char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id)
{
	char *path = NULL;

	pthread_mutex_lock(&servers->lock);

	AUTO_CLOSE int fd = servers->find[kind](servers->client, build_id, 0, &path);

	pthread_mutex_unlock(&servers->lock);
	if (fd >= 0)
		return path;
	errno = -fd;
	return NULL;
}
