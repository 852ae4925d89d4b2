#include "decoder/image/jit/index.h"

#include "decoder/image/jit/jitdump.h"

/*
 * V8 signs the header's padding, and adds to the address of each line the size of an ELF header, to
 * make up for a mistake that perf no longer makes.
 */
#define V8_PADDING 0xdeadbeef
enum { V8_LINE_BIAS = 0x40 };

/* Walks a JIT_CODE_DEBUG_INFO. Each entry holds from its address up to that of the next. */
struct line_walk {
	struct cursor c;
	uint64_t code_address, left;
	uint64_t distance; /* from the start of the code */
	const char *file;
	uint32_t line;
};

static struct line_walk walk_lines(const struct jit_index *index, struct bytes lines)
{
	struct line_walk walk = { cursor_over(lines, index->swapped) };

	walk.code_address = cursor_u64(&walk.c);
	walk.left = cursor_u64(&walk.c);
	return walk;
}

static bool next_line(struct line_walk *walk)
{
	if (!walk->left)
		return false;
	walk->distance = cursor_u64(&walk->c) - walk->code_address;
	walk->line = cursor_u32(&walk->c);
	cursor_skip(&walk->c, 4); /* a discriminator, or a column */

	const char *file = cursor_string(&walk->c);

	if (strcmp(file, "\xff") != 0) /* the same as before */
		walk->file = file;
	walk->left -= !cursor_overran(&walk->c);
	return !cursor_overran(&walk->c);
}

static bool is_file_name(const char *name)
{
	while ((uint8_t)*name >= ' ')
		name++;
	return !*name;
}

/* Node.js 20 writes freed memory for some file names, which puts the later entries out of step. */
static bool has_sound_lines(const struct jit_index *index, const struct jit_function *function)
{
	struct line_walk walk = walk_lines(index, function->lines);
	uint64_t limit = function->end - function->start + V8_LINE_BIAS;

	for (struct line_walk last = walk; next_line(&walk); last = walk)
		if (walk.distance < last.distance || walk.distance > limit || !walk.file ||
		    (walk.file != last.file && !is_file_name(walk.file)))
			return false;
	return !cursor_overran(&walk.c) && walk.code_address == function->address;
}

static void check_lines(struct jit_index *index, struct jit_function *function)
{
	struct line_walk walk = walk_lines(index, function->lines);

	if (!has_sound_lines(index, function)) {
		function->lines = (struct bytes){ 0 };
		index->damaged_lines++;
	} else if (next_line(&walk) && walk.distance < index->line_bias) {
		index->line_bias = 0; /* a V8 that adds nothing */
	}
}

/* The specification puts .eh_frame_hdr first, but perf and the compilers put it last. */
static struct bytes read_eh_frame(struct cursor *body)
{
	uint64_t size = cursor_u64(body), header_size = cursor_u64(body);

	cursor_skip(body, 8); /* how much of it is mapped */
	return cursor_bytes(body, size - header_size);
}

bool jit_index_init(struct jit_index *index, struct bytes dump)
{
	struct cursor c = cursor_over(dump, false);
	struct jit_function next = { 0 }; /* its records come before its load */
	struct jitdump_header header;
	struct jitdump_record record;
	struct jitdump_code code;

	*index = (struct jit_index){ 0 };
	if (!jitdump_read_header(&c, &header))
		return true;
	index->machine = (uint16_t)header.machine;
	index->swapped = c.swapped;
	index->line_bias = header.padding == V8_PADDING ? V8_LINE_BIAS : 0;
	while (jitdump_read_record(&c, &record)) {
		if (record.type == JIT_CODE_DEBUG_INFO)
			next.lines = cursor_bytes(&record.body, cursor_left(&record.body));
		if (record.type == JIT_CODE_UNWINDING_INFO)
			next.eh_frame = read_eh_frame(&record.body);
		if (record.type != JIT_CODE_LOAD)
			continue;
		if (jitdump_read_code(&record.body, &code) &&
		    (next.lines.size || next.eh_frame.size)) {
			next.start = (uint64_t)(code.bytes.data - dump.data);
			next.end = next.start + code.bytes.size;
			next.address = code.address;
			if (next.lines.size)
				check_lines(index, &next);
			if (!vector_push(&index->functions, next))
				return false;
		}
		next = (struct jit_function){ 0 };
	}
	return true;
}

void jit_index_deinit(struct jit_index *index)
{
	vector_deinit(&index->functions);
}

static size_t first_ending_after(const struct jit_index *index, uint64_t offset)
{
	return PARTITION_POINT(i, index->functions.count, index->functions.items[i].end <= offset);
}

static uint64_t offset_of(const struct jit_index *index, const struct jit_function *function,
			  const struct line_walk *walk)
{
	return MIN(function->start + walk->distance - index->line_bias, function->end);
}

static bool add_rows(const struct jit_index *index, const struct jit_function *function,
		     struct source_rows *out)
{
	struct line_walk walk = walk_lines(index, function->lines);

	for (bool has_more = next_line(&walk); has_more;) {
		struct source_row row = { offset_of(index, function, &walk), function->end,
					  walk.file, walk.line, true };

		if ((has_more = next_line(&walk)))
			row.end = offset_of(index, function, &walk);
		if (*row.file && row.start < row.end && !vector_push(out, row))
			return false;
	}
	return true;
}

bool jit_index_add_rows(const struct jit_index *index, struct source_rows *out)
{
	vector_for_each(function, &index->functions)
		if (!add_rows(index, function, out))
			return false;
	return true;
}

bool jit_index_open_rules(const struct jit_index *index, uint64_t offset, struct elf_file *file,
			  uint64_t *address)
{
	size_t i = first_ending_after(index, offset);

	if (i == index->functions.count || offset < index->functions.items[i].start)
		return false;

	const struct jit_function *function = &index->functions.items[i];
	/* The rules find their code by lying behind it, at the next multiple of eight bytes. */
	uint64_t padded_size = (function->end - function->start + 7) / 8 * 8;

	*address = function->address + offset - function->start;
	return function->eh_frame.size && !index->swapped &&
	       elf_file_init_section(file, index->machine, ".eh_frame",
				     function->address + padded_size, function->eh_frame);
}
