#include "decoder/format/export/stacks/flamegraph_page.h"

enum node_flag { HAS_SECOND = 1, HAS_CALLS = 2, HAS_INFERRED = 4, FLAG_BITS = 3 };

/* Defines `name` as the text of some files, which the Makefile lists as prerequisites. */
#define FILE_TEXT(file) ".incbin \"decoder/format/export/stacks/flamegraph/" file "\"\n"
#define EMBED(name, files)                                                          \
	__asm__(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection"); \
	extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_body, FILE_TEXT("page.html"));
EMBED(page_style, FILE_TEXT("page.css") FILE_TEXT("graph.css"));
EMBED(page_script, FILE_TEXT("model.js") FILE_TEXT("colours.js") FILE_TEXT("graph.js")
			   FILE_TEXT("data.js") FILE_TEXT("view.js"));
EMBED(costs_script, FILE_TEXT("costs.js"));
EMBED(changes_script, FILE_TEXT("changes.js"));

/* Five bits to a character, the lowest first. One of the first 32 says that more follow. */
static void add_number(struct text *text, uint64_t value)
{
	for (; value >= 32; value >>= 5)
		text_add_char(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"[value % 32]);
	text_add_char(text, "abcdefghijklmnopqrstuvwxyz6789+-"[value]);
}

void flame_add_node(struct text *nodes, struct flame_node node)
{
	add_number(nodes, node.depth << FLAG_BITS | (node.second ? HAS_SECOND : 0) |
				  (node.calls ? HAS_CALLS : 0) |
				  (node.inferred ? HAS_INFERRED : 0));
	add_number(nodes, node.name);
	add_number(nodes, node.first);
	if (node.second)
		add_number(nodes, node.second);
	if (node.calls)
		add_number(nodes, node.calls);
	if (node.inferred)
		add_number(nodes, node.inferred);
}

/* With no "<" in it, no name can end the script that holds the JSON. */
static void add_inert(struct text *text, const char *json)
{
	for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
		text_add_bytes(text, json, (size_t)(bracket - json));
		text_add(text, "\\u003c");
	}
	text_add(text, json);
}

/* They become one module, which has all that they import. */
static void add_modules(struct text *text, const char *modules)
{
	for (const char *import; (import = strstr(modules, "\nimport "));
	     modules = strchr(import + 1, '\n'))
		text_add_bytes(text, modules, (size_t)(import - modules));
	text_add(text, modules);
}

void flame_add_page(struct text *page, const char *data, enum flame_look look)
{
	text_printf(page, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">",
		    page_body, page_style);
	add_inert(page, data);
	text_add(page, "</script>\n<script type=\"module\">\n");
	add_modules(page, page_script);
	add_modules(page, look == FLAME_COSTS ? costs_script : changes_script);
	text_add(page, "</script>\n");
}
