#include "decoder/image/dwarf/own_sources.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/string.h"

/* A path with one of these in it is another's. One that begins with '^' must be at its start. */
static const char *const others_folders[] = {
	/* Installed headers and libraries, and the sources of a distribution's packages. */
	"/usr/include/", "/usr/lib/", "/usr/lib32/", "/usr/lib64/", "/usr/libx32/",
	"/usr/local/include/", "^/lib/", "^/lib32/", "^/lib64/", "^/usr/src/debug/", "^/nix/store/",
	"^/build/glibc-",
	/* gcc and clang, wherever they are installed or were built. */
	"/include/c++/", "/lib/gcc/", "/lib/clang/", "/libstdc++-v3/", "/libgcc/", "/<built-in>",
	/* Rust: upstream's builds and Debian's, and crates. */
	"^/rustc/", "^/rust/deps/", "^/usr/src/rustc-", "^/build/rustc-", "/lib/rustlib/",
	"/library/core/src/", "/library/alloc/src/", "/library/std/src/", "cargo/registry/",
	"cargo/git/",
	/* Go, and package managers for C++. */
	"^/usr/local/go/", "/pkg/mod/", "/.conan/", "/.conan2/", "/vcpkg_installed/", "/_deps/"
};

static bool is_others(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(others_folders); i++) {
		const char *folder = others_folders[i];

		if (*folder == '^' ? starts_with(path, folder + 1) : !!strstr(path, folder))
			return true;
	}
	return false;
}

/* Takes out "." and "..", and puts a slash after each part. `path` has room for one more byte. */
static void normalize(char *path)
{
	char *start = path + (*path == '/'), *out = start;
	const char *end = path + strlen(path);

	for (const char *part = start; part < end;) {
		size_t length = strcspn(part, "/");

		if (length == 2 && starts_with(part, "..")) {
			for (out -= out > start; out > start && out[-1] != '/';)
				out--;
		} else if (length > (*part == '.')) {
			out = (char *)memmove(out, part, length) + length;
			*out++ = '/';
		}
		part += length + 1;
	}
	*out = 0;
}

void own_sources_deinit(struct own_sources *own)
{
	vector_for_each(folder, &own->folders)
		free(*folder);
	vector_deinit(&own->folders);
}

static bool add_folder(struct own_sources *own, const char *parent, const char *name, int length)
{
	char *folder;

	if (!vector_reserve(&own->folders, 1) ||
	    asprintf(&folder, "%s%s%.*s/", parent, *parent ? "/" : "", length, name) < 0)
		return false;
	normalize(folder);
	return vector_push(&own->folders, folder);
}

bool own_sources_add_list(struct own_sources *own, const char *list, struct error *err)
{
	AUTO_FREE char *here = getcwd(NULL, 0);
	const char *rest = list;

	if (!here)
		return error_set(err, ERROR_ARGUMENT, "cannot tell the current folder: %m");
	do {
		int length = (int)strcspn(rest, ",");

		if (!length)
			return error_set(err, ERROR_ARGUMENT, "the list '%s' has an empty name",
					 list);
		if (!add_folder(own, "", rest, length) ||
		    (*rest != '/' && !add_folder(own, here, rest, length)))
			return error_no_memory(err);
		rest += length;
	} while (*rest++);
	return true;
}

bool image_may_be_own(const struct image *image)
{
	enum image_kind kind = image_kind(image);

	return kind != IMAGE_KERNEL && kind != IMAGE_MODULE && kind != IMAGE_VDSO &&
	       kind != IMAGE_BYTES && !is_others(image_name(image));
}

bool image_is_installed_program(const struct image *image)
{
	const char *path = image_name(image);

	path += starts_with(path, "/usr/") ? strlen("/usr") : 0;
	return starts_with(path, "/bin/") || starts_with(path, "/sbin/") ||
	       starts_with(path, "/libexec/");
}

static bool has_folder(const char *path, const char *folder)
{
	for (const char *at = path; (at = strstr(at, folder)); at++)
		if (at == path || at[-1] == '/')
			return true;
	return false;
}

bool source_is_own(const struct own_sources *own, const struct image *image, const char *file)
{
	char path[PATH_MAX];

	if (!file || strlen(file) + 2 > sizeof(path))
		return false;
	normalize(memcpy(path, file, strlen(file) + 1));

	bool may_be = image_may_be_own(image) && !is_others(path);

	vector_for_each(folder, &own->folders)
		if (**folder == '/' ? starts_with(path, *folder)
				    : may_be && **folder && has_folder(path, *folder))
			return true;
	return may_be && !own->folders.count;
}
