#include "decoder/image/find/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>

#include "base/cleanup.h"

#define LOOK_UP(library, function) ((__typeof__(function) *)dlsym(library, #function))

struct debuginfod {
	pthread_mutex_t lock; /* a client suits one thread at a time */
	debuginfod_client *client;
	__typeof__(debuginfod_end) *end;
	__typeof__(debuginfod_find_executable) *find[DEBUGINFOD_KINDS];
};

static bool start_client(struct debuginfod *servers, struct error *err)
{
	/* It is never closed: the libraries that it loads in turn leave handlers behind. */
	void *library = dlopen(DEBUGINFOD_SONAME, RTLD_NOW | RTLD_LOCAL);

	if (!library)
		return error_set(err, ERROR_UNSUPPORTED, "%s; install libdebuginfod", dlerror());

	__auto_type begin = LOOK_UP(library, debuginfod_begin);

	servers->end = LOOK_UP(library, debuginfod_end);
	servers->find[DEBUGINFOD_EXECUTABLE] = LOOK_UP(library, debuginfod_find_executable);
	servers->find[DEBUGINFOD_DEBUG_FILE] = LOOK_UP(library, debuginfod_find_debuginfo);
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

	/* A size of 0 says that the id is a string. It gives a descriptor, or -errno. */
	AUTO_CLOSE int fd =
		servers->find[kind](servers->client, (const unsigned char *)build_id, 0, &path);

	pthread_mutex_unlock(&servers->lock);
	if (fd >= 0)
		return path;
	errno = -fd;
	return NULL;
}
