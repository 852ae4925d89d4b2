#include "base/libarchive.h"

#include <dlfcn.h>

bool libarchive_load(struct libarchive *library, struct error *err)
{
	/* It is never closed, so only the first call takes time. */
	void *handle = dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL);
	bool is_whole = handle;

#define FIND(name) is_whole = is_whole && (library->name = dlsym(handle, "archive_" #name));
	LIBARCHIVE_FUNCTIONS(FIND)
#undef FIND
	return is_whole || error_set(err, ERROR_UNSUPPORTED, "%s; install libarchive", dlerror());
}
