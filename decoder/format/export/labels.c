#include "decoder/format/export/labels.h"

#include "decoder/format/display.h"
#include "decoder/image/symbols/label.h"

void labels_deinit(struct labels *labels)
{
	label_map_deinit(&labels->known);
	arena_deinit(&labels->storage);
	text_deinit(&labels->scratch);
}

static void add_name(struct labels *labels, const char *name)
{
	struct text *text = &labels->scratch;

	for (const char *end; labels->separator && (end = strchr(name, labels->separator));) {
		const char *part = arena_strndup(&labels->storage, name, (size_t)(end - name));

		text->failed |= !part;
		display_add(text, part ? part : "");
		text_printf(text, "\\x%02x", labels->separator);
		name = end + 1;
	}
	display_add(text, name);
}

static void add_function(struct labels *labels, const struct function *function)
{
	const char *binary = function ? image_short_name(function->image) : "[unknown]";

	if (!function || function->kind == FUNCTION_UNKNOWN) {
		text_add(&labels->scratch, *binary == '[' ? "" : "[");
		add_name(labels, binary);
		text_add(&labels->scratch, *binary == '[' ? "" : "]");
		return;
	}
	if (function->kind != FUNCTION_UNNAMED) {
		add_name(labels, function_label(function));
		return;
	}
	/* In a stack, its caller says more of it than its neighbour does. */
	add_name(labels, binary);
	text_add_char(&labels->scratch, '+');
	add_name(labels, function_name(function));
}

static const char *finish(struct labels *labels)
{
	const char *text = text_string(&labels->scratch);

	labels->failed |= labels->scratch.failed;
	return text;
}

struct label label_of(struct labels *labels, const struct function *function)
{
	struct label *label = label_map_insert(&labels->known, (uintptr_t)function);

	if (label && !label->text) {
		text_clear(&labels->scratch);
		add_function(labels, function);
		*label = (struct label){ function, arena_strdup(&labels->storage, finish(labels)),
					 (uint32_t)labels->scratch.length,
					 (uint32_t)labels->known.entries.count - 1 };
	}
	if (label && label->text)
		return *label;
	labels->failed = true;
	return (struct label){ .text = "" };
}

const char *label_of_text(struct labels *labels, const char *text)
{
	text_clear(&labels->scratch);
	add_name(labels, text);
	return finish(labels);
}

const char *label_of_cpu_task(struct labels *labels, const struct cpu_task *cpu_task, bool with_tid)
{
	label_of_text(labels, cpu_task->comm && *cpu_task->comm ? cpu_task->comm : "[unknown]");
	if (with_tid && cpu_task->tid >= 0)
		text_printf(&labels->scratch, "/%d", cpu_task->tid);
	return finish(labels);
}
