#include "decoder/samples/stack/roots.h"

#include "decoder/image/symbols/function.h"

static const char *const first_functions[] = {
	"main",		"_start", "_dl_start_user", "__libc_start_main", "__libc_start_call_main",
	"start_thread", "clone",  "clone3",	    "__clone",		 "__clone3",
};

bool is_start_of_thread(struct image *image, uint64_t offset)
{
	const char *name = function_linkage_name(image_function_at(image, offset));

	for (size_t i = 0; i < ARRAY_SIZE(first_functions); i++) {
		const char *first = first_functions[i];

		if (name[0] != first[0])
			continue;

		size_t length = strlen(first);

		if (!strncmp(name, first, length) && (!name[length] || name[length] == '@'))
			return true;
	}
	return false;
}
