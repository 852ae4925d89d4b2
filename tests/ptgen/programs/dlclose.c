/* Loads each library in the arguments, calls its `work` and unloads it before the next. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		unsigned (*work)(unsigned) = library ? dlsym(library, "work") : 0;

		if (!work || !work(2000) || dlclose(library))
			return 1;
	}
	return 0;
}
