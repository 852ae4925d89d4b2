/* The fields that show addresses and their names. */
#include "decoder/format/display.h"
#include "decoder/format/script/parts.h"
#include "decoder/image/dwarf/source.h"
#include "decoder/image/symbols/role.h"

enum { ADDRESS_WIDTH = 16, PADDED_BINARY_WIDTH = 50, LEVEL_INDENT = 4 };

/* The ways to show a place. Each also depends on the fields. */
enum place_form {
	FORM_IP,	     /* address, symbol, binary, source */
	FORM_BRANCH_END,     /* the same with no source */
	FORM_FRAME,	     /* whole lines, with an offset for a user's address */
	FORM_INLINED_FRAME,  /* the same, after a line for each function inlined there */
	FORM_INLINED_CALLER, /* the same for a return address, which lies behind its call */
	FORM_TRACED_CALLER,  /* a return address that is named by its call, unlike in perf */
	FORM_LBR_ADDRESS,
	FORM_LBR_SYMBOL,
	FORM_LBR_OFFSET,
};

static const struct function *symbol_at(const struct line *line, const struct place *place)
{
	if (!place->image)
		return NULL;
	if (line->printer->style->has_perfs_names)
		return image_recall_perf_symbol(place->image, place->offset,
						&line->printer->symbols);

	const struct function *function = image_function_at(place->image, place->offset);

	return function->kind == FUNCTION_UNKNOWN ? image_variable_at(place->image, place->offset)
						  : function;
}

static void add_name(struct text *text, const char *name, const struct function *symbol,
		     const struct place *place, bool with_offset)
{
	display_add(text, name);
	if (symbol && with_offset) {
		text_add(text, "+0x");
		text_add_hex(text, place->offset - symbol->entry, 0, ' ');
	}
}

static void add_symbol(struct text *text, const struct function *symbol, const struct place *place,
		       bool with_offset)
{
	add_name(text, symbol ? function_name(symbol) : "[unknown]", symbol, place, with_offset);
}

/* perf knows a module by its path only if the recording has its build-id. */
static const char *name_of_binary(struct image *image)
{
	if (!image)
		return "[unknown]";
	if (image_kind(image) == IMAGE_MODULE && !*image_origin(image)->build_id)
		return image_short_name(image);
	return image_name(image);
}

static void add_binary(const struct line *line, const struct place *place)
{
	struct text *text = line->text;

	text_add_char(text, '(');

	size_t start = text->length;

	display_add(text, name_of_binary(place->image));
	if (line->printer->style->options.pads_binaries) {
		text->length = MIN(text->length, start + PADDED_BINARY_WIDTH - 1);
		pad_since(text, start, PADDED_BINARY_WIDTH);
	}
	text_add_char(text, ')');
}

static void add_source_frame(const struct line *line, const struct source_frame *frame)
{
	const char *slash = strrchr(frame->file, '/');

	text_add(line->text, "\n  ");
	display_add(line->text, slash && !line->printer->style->options.full_source_paths
					? slash + 1
					: frame->file);
	text_add_char(line->text, ':');
	text_add_decimal(line->text, frame->line, 0, ' ');
}

/* `level` counts the inlined functions that have been shown already. */
static void add_source(const struct line *line, const struct place *place, size_t level)
{
	if (!place->image || !line_has(line, FIELD(SRCLINE)))
		return;

	struct source_location source = image_source_at(place->image, place->offset);
	uint64_t address = place->offset;

	if (level < source.count && source.frames[level].file) {
		add_source_frame(line, &source.frames[level]);
		return;
	}
	image_offset_to_address(place->image, place->offset, &address);
	text_add(line->text, "\n  ");
	display_add(line->text, image_short_name(place->image));
	text_add_char(line->text, '[');
	text_add_hex(line->text, address, 0, ' ');
	text_add_char(line->text, ']');
}

static void add_names(const struct line *line, const struct function *symbol,
		      const struct place *place)
{
	if (line_has(line, FIELD(SYM))) {
		text_add_char(line->text, ' ');
		add_symbol(line->text, symbol, place, line_has(line, FIELD(SYMOFF)));
	}
	if (line_has(line, FIELD(DSO))) {
		text_add_char(line->text, ' ');
		add_binary(line, place);
	}
}

static bool is_in_user_file(const struct place *place)
{
	return place->image && image_kind(place->image) != IMAGE_KERNEL &&
	       image_kind(place->image) != IMAGE_MODULE;
}

static void add_frame(const struct line *line, const struct place *place, enum place_form form)
{
	struct text *text = line->text;
	uint64_t shown = is_in_user_file(place) ? place->offset : place->address;
	struct source_location source = { 0 };
	bool is_named_by_call =
		form == FORM_TRACED_CALLER || !line->printer->style->has_perfs_names;
	struct place code = *place;
	size_t level = 0;

	code.offset -= form == FORM_INLINED_CALLER || form == FORM_TRACED_CALLER;
	if (form != FORM_FRAME && form != FORM_TRACED_CALLER && code.image)
		source = image_source_at(code.image, code.offset);
	for (; level + 1 < source.count; level++) {
		const char *name = source.frames[level].function;

		text_add_char(text, '\t');
		text_add_hex(text, shown, ADDRESS_WIDTH, ' ');
		if (line_has(line, FIELD(SYM))) {
			text_add_char(text, ' ');
			add_name(text, name ? name : "??", symbol_at(line, place), place,
				 line_has(line, FIELD(SYMOFF)));
		}
		add_source(line, &code, level);
		text_add(text, " (inlined)\n");
	}
	text_add_char(text, '\t');
	text_add_hex(text, shown, ADDRESS_WIDTH, ' ');
	add_names(line, symbol_at(line, is_named_by_call ? &code : place), place);
	add_source(line, &code, level);
	text_add_char(text, '\n');
}

static void make_place(const struct line *line, const struct place *place, enum place_form form)
{
	switch (form) {
	case FORM_IP:
	case FORM_BRANCH_END:
		text_add_hex(line->text, place->address, ADDRESS_WIDTH, ' ');
		add_names(line, symbol_at(line, place), place);
		if (form == FORM_IP)
			add_source(line, place, 0);
		return;
	case FORM_FRAME:
	case FORM_INLINED_FRAME:
	case FORM_INLINED_CALLER:
	case FORM_TRACED_CALLER:
		add_frame(line, place, form);
		return;
	case FORM_LBR_SYMBOL:
		add_symbol(line->text, symbol_at(line, place), place, true);
		break;
	default:
		text_add(line->text, "0x");
		text_add_hex(line->text, form == FORM_LBR_OFFSET ? place->offset : place->address,
			     0, ' ');
	}
	if (line_has(line, FIELD(DSO)))
		add_binary(line, place);
}

static NO_INLINE const struct cached_text *learn_place(const struct line *line,
						       const struct place *place,
						       enum place_form form, struct text_key key)
{
	struct printer *printer = line->printer;
	struct line aside = *line;

	aside.text = text_cache_start(&printer->draft, &key);
	make_place(&aside, place, form);
	return text_cache_finish(printer->cache, &printer->draft);
}

static ALWAYS_INLINE void add_place(struct line *line, const struct place *place,
				    enum place_form form)
{
	struct text *text = line->text;
	struct text_key key = { { place->address, place->offset, (uintptr_t)place->image,
				  line->event->fields << 4 | form } };

	if (line->is_kept) {
		make_place(line, place, form);
		return;
	}

	const struct cached_text *cached = text_cache_find(line->printer->cache, &key);

	if (unlikely(!cached) && !(cached = learn_place(line, place, form, key))) {
		text->failed = true;
	} else if (text_reserve(text, cached->size + COPY_STRIDE)) {
		copy_in_strides(text->data + text->length, cached->bytes, cached->size, false);
		text->length += cached->size;
	}
}

static enum place_form form_of_frame(const struct line *line, const struct frame *frame)
{
	const struct style_options *options = &line->printer->style->options;
	bool is_repaired = options->repairs_stacks &&
			   (frame->origin == FRAME_TRACED || frame->origin == FRAME_INFERRED);
	/* The first frame of an unwound stack is the sample's own. */
	bool is_unwound = frame->cpumode == PERF_CPUMODE_USER &&
			  line->sample->event->attr.sample_type & PERF_SAMPLE_STACK_USER;

	if (options->inlines == INLINES_NEVER ||
	    (options->inlines == INLINES_IF_UNWOUND && !is_unwound))
		return is_repaired && frame->is_return_address ? FORM_TRACED_CALLER : FORM_FRAME;
	return frame->is_return_address ? FORM_INLINED_CALLER : FORM_INLINED_FRAME;
}

static bool shows_stack(const struct line *line)
{
	return line->sample->stack && line->event->has_stacks;
}

/* In brackets, since the tools that read these lines take the last parentheses for the binary. */
static void add_frame_notes(struct text *text, const struct frame *frame)
{
	bool is_inferred = frame->origin == FRAME_INFERRED || frame->is_doubtful;

	if ((!is_inferred && !frame->made_tail_call) || text->failed)
		return;
	text->length--; /* the newline */
	text_add(text, frame->made_tail_call ? " [tail call]" : "");
	text_add(text, is_inferred ? " [inferred]\n" : "\n");
}

/* Behind a call that never returns lies the next function, so an unwound frame shows the call. */
static struct frame frame_to_show(struct frame frame)
{
	if (frame.origin == FRAME_UNWOUND && frame.is_return_address) {
		frame.place.address--;
		frame.place.offset--;
		frame.is_return_address = false;
	}
	return frame;
}

void print_ip(struct line *line)
{
	const struct stack *stack = line->sample->stack;

	if (!shows_stack(line)) {
		text_add_char(line->text, ' ');
		add_place(line, &line->sample->ip,
			  line->event->is_branch ? FORM_BRANCH_END : FORM_IP);
		return;
	}
	text_add_char(line->text, '\n');

	/* Most frames are recorded ones, and all of those have one form unless inlines are shown.
	 */
	const struct frame recorded = { .origin = FRAME_RECORDED, .cpumode = PERF_CPUMODE_USER };
	bool is_plain = form_of_frame(line, &recorded) == FORM_FRAME;

	for (size_t i = 0; i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];

		if (likely(is_plain && frame->origin == FRAME_RECORDED && !frame->is_doubtful)) {
			add_place(line, &frame->place, FORM_FRAME);
			continue;
		}

		struct frame shown = frame_to_show(*frame);

		add_place(line, &shown.place, form_of_frame(line, &shown));
		add_frame_notes(line->text, frame);
	}
}

static struct place target_of(const struct line *line)
{
	const struct sample *sample = line->sample;
	uint64_t address = line_fields(line)->addr;

	if (sample->trace)
		return sample->trace->to;
	if (!line->event->addr_is_code || !sample->details->record)
		return place_in(NULL, address);
	return place_in(machine_find_sampled_mapping(
				session_machine(line->printer->style->query->session),
				sample->task->space, address, sample->details->record->when),
			address);
}

void print_addr(struct line *line)
{
	struct place target = target_of(line);

	if (line->event->is_branch)
		text_add(line->text, " => ");
	if (line->event->addr_is_code)
		add_place(line, &target, FORM_BRANCH_END);
	else
		text_add_hex(line->text, target.address, ADDRESS_WIDTH, ' ');
}

void print_source_of_branch(struct line *line)
{
	if ((line_has(line, FIELD(IP)) || line->printer->style->options.lists_last_calls) &&
	    !shows_stack(line))
		add_source(line, &line->sample->ip, 0);
}

/* The function that a branch enters or leaves, or NULL. */
static const struct place *subject_of(const struct sample *branch)
{
	unsigned flags = branch->trace ? branch->trace->flags : 0;

	if (flags & (FLAG_CALL | FLAG_TRACE_BEGIN))
		return &branch->trace->to;
	return flags & (FLAG_RETURN | FLAG_TRACE_END) ? &branch->ip : NULL;
}

/*
 * The names' column keeps its width for as long as they fit and are not lost in it. A new width is
 * the fewest whole stops that leave room for one more level.
 */
static size_t column_width(size_t width, size_t used)
{
	enum { STOP = 32, MOST_UNUSED = 52 };
	bool suits = !used || (used <= width && width - used <= MOST_UNUSED);
	size_t stops = (used + LEVEL_INDENT - 1) / STOP + 1;

	return suits ? width : stops * STOP;
}

/* Names what perf lists among the calls as a blank, or as if it were one. False for a call. */
static bool add_other_than_call(const struct line *line)
{
	const struct sample *sample = line->sample;
	unsigned flags = sample->trace ? sample->trace->flags : 0;
	const char *what = flags & FLAG_ASYNC	    ? "interrupted"
			   : flags & FLAG_SYSCALL   ? "system call"
			   : flags & FLAG_TRACE_END ? "out of the traced code"
						    : "call through a null pointer";

	if (!(flags & FLAG_ASYNC) &&
	    (!(flags & (FLAG_TRACE_END | FLAG_CALL)) || sample->trace->to.address))
		return false;

	const struct function *symbol = symbol_at(line, &sample->ip);

	text_repeat(line->text, ' ',
		    (size_t)LEVEL_INDENT * (sample->trace->depth + !(flags & FLAG_CALL)));
	text_printf(line->text, "[%s at ", what);
	if (symbol)
		add_symbol(line->text, symbol, &sample->ip, true);
	else
		text_add_hex(line->text, sample->ip.address, 0, ' ');
	text_add_char(line->text, ']');
	return true;
}

void print_indented_name(struct line *line)
{
	bool is_last_call = line->printer->style->options.lists_last_calls;
	bool ends_retpoline = is_last_call && is_end_of_retpoline(line->sample);
	const struct place *subject =
		ends_retpoline ? &line->sample->trace->to : subject_of(line->sample);
	size_t *width = &line->printer->indent_width;
	struct text *text = line->text;

	if (line_has(line, FIELD(DSO)) && !line_has(line, FIELD(IP) | FIELD(ADDR))) {
		add_binary(line, &line->sample->ip);
		text_add_char(text, '\t');
	}

	size_t start = text->length;

	if (!(is_last_call && add_other_than_call(line)) && subject && subject->address) {
		const struct function *symbol = symbol_at(line, subject);

		if (symbol && !line->printer->style->has_perfs_names &&
		    (ends_retpoline || line->sample->trace->flags & FLAG_CALL) &&
		    function_is_padding(symbol))
			symbol = image_function_at(symbol->image, symbol->end);
		text_repeat(text, ' ', (size_t)LEVEL_INDENT * line->sample->trace->depth);
		if (symbol)
			display_add(text, function_name(symbol));
		else
			text_add_hex(text, subject->address, ADDRESS_WIDTH, ' ');
	}
	if (is_last_call && !line_has(line, FIELD(IP) | FIELD(ADDR)))
		return;
	*width = column_width(*width, text->length - start);
	pad_since(text, start, *width);
}

static void add_branch_facts(struct text *text, const struct perf_branch *branch)
{
	char facts[] = "/-/-/-/";

	if (branch->predicted || branch->mispredicted)
		facts[1] = branch->predicted ? 'P' : 'M';
	if (branch->in_transaction)
		facts[3] = 'X';
	if (branch->aborted)
		facts[5] = 'A';
	text_add_bytes(text, facts, sizeof(facts) - 1);
	text_add_decimal(text, branch->cycles, 0, ' ');
	text_add_char(text, '/');
	text_add(text, branch_type_name(branch));
	text_add_char(text, ' ');
}

static void add_branches(struct line *line, enum place_form form)
{
	const struct sample_branches *branches = branches_of(line->sample);

	for (size_t i = 0; branches && i < branches->count; i++) {
		if (form != FORM_LBR_SYMBOL)
			text_add_char(line->text, ' ');
		add_place(line, &branches->items[i].from, form);
		text_add_char(line->text, '/');
		add_place(line, &branches->items[i].to, form);
		add_branch_facts(line->text, &branches->items[i].recorded);
	}
}

void print_branch_addresses(struct line *line)
{
	add_branches(line, FORM_LBR_ADDRESS);
}

void print_branch_symbols(struct line *line)
{
	add_branches(line, FORM_LBR_SYMBOL);
}

void print_branch_offsets(struct line *line)
{
	add_branches(line, FORM_LBR_OFFSET);
}
