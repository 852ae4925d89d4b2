#include "view/files.h"

#include <string.h>

#include "base/compiler.h"

/* The Makefile lists them all. */
#ifndef PAGE_FILES
#define PAGE_FILES "view/page/index.html"
#endif

/* The name and the text of each file, as strings, and then an empty name. */
__asm__(".pushsection .rodata\n"
	"page_files:\n"
	".irp file, " PAGE_FILES "\n"
	".asciz \"\\file\"\n"
	".incbin \"\\file\"\n"
	".byte 0\n"
	".endr\n"
	".byte 0\n"
	".popsection");
extern const char page_files[] __attribute__((visibility("hidden")));

static const char *type_of(const char *name)
{
	const char *ending = strrchr(name, '.');

	return strcmp(ending, ".js") == 0    ? "text/javascript; charset=utf-8"
	       : strcmp(ending, ".css") == 0 ? "text/css; charset=utf-8"
	       : strcmp(ending, ".svg") == 0 ? "image/svg+xml"
					     : "text/html; charset=utf-8";
}

struct page_file page_file_find(const char *name)
{
	for (const char *each = page_files; *each;) {
		const char *text = each + strlen(each) + 1;

		if (strcmp(each, name) == 0)
			return (struct page_file){ text, type_of(each) };
		each = text + strlen(text) + 1;
	}
	return (struct page_file){ 0 };
}
