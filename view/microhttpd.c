#include "view/microhttpd.h"

#include <dlfcn.h>

bool microhttpd_load(struct microhttpd *library, struct error *err)
{
	void *handle = dlopen("libmicrohttpd.so.12", RTLD_LAZY | RTLD_LOCAL);
	bool is_whole = handle;

#define FIND(name) is_whole = is_whole && (library->name = dlsym(handle, "MHD_" #name));
	MICROHTTPD_FUNCTIONS(FIND)
#undef FIND
	return is_whole ||
	       error_set(err, ERROR_UNSUPPORTED, "%s; install libmicrohttpd", dlerror());
}
