/* Any bytes for one of the smaller parsers. The last byte chooses which. */
#include "arch/x86/cpu.h"
#include "arch/x86/disassemble.h"
#include "base/cleanup.h"
#include "base/container_index.h"
#include "base/lines.h"
#include "base/mapped_file.h"
#include "decoder/format/display.h"
#include "decoder/image/dwarf/inlined.h"
#include "decoder/image/elf/landing_pad.h"
#include "decoder/image/find/manifest.h"
#include "decoder/image/jit/jit.h"
#include "decoder/image/store.h"
#include "decoder/image/symbols/label.h"
#include "decoder/image/symbols/symbol.h"
#include "decoder/machine/machine.h"
#include "decoder/query/image_list.h"
#include "decoder/samples/filter.h"
#include "decoder/samples/name_pattern.h"
#include "decoder/samples/unwind/rules.h"
#include "decoder/synth/itrace.h"
#include "perfdata/tracing.h"
#include "tests/fuzz/harness.h"

enum { MOST_FUNCTIONS = 24 };

static void destroy_store(struct image_store **store)
{
	image_store_destroy(*store);
}

#define AUTO_STORE(name, ...) \
	AUTO(destroy_store)   \
	struct image_store *name = create_store((struct image_search){ __VA_ARGS__ })

static struct image_store *create_store(struct image_search search)
{
	struct error err;

	enter_scratch_folder();
	search.symfs = (const char *[]){ "." };
	search.symfs_count = 1;
	search.buildid_dir = "";
	return image_store_create(&search, &err);
}

static void unwind_from(struct unwind_site place)
{
	AUTO(unwind_cache_deinit) struct unwind_cache cache = { 0 };
	const struct unwind_rules *rules = unwind_cache_rules(&cache, place);
	static const uint8_t stack[64] = { 8 };
	struct unwind_registers registers = { .known = BIT(17) - 1 };
	struct stack_copy memory = { cursor_over((struct bytes){ stack, sizeof(stack) }, false), 0,
				     8 };

	if (rules)
		unwind_rules_apply(rules, 7, &registers, &memory);
}

static void ask_about(struct image *image, uint64_t offset)
{
	uint8_t code[X86_MAX_INSN_LENGTH];
	struct source_copies copies = { 0 };
	uint64_t other;

	image_read(image, offset, code, sizeof(code));
	image_perf_symbol_at(image, offset);
	image_variable_at(image, offset);
	image_offset_to_address(image, offset, &other);
	image_landing_pad(image, offset, &other);
	image_source_at(image, offset);
	image_inlined_call_at(image, offset);
	image_source_copies(image, offset, &copies);
	vector_deinit(&copies);
	unwind_from((struct unwind_site){ image, offset });
}

/* Whatever the file says, the functions must tile the image. */
static void explore(struct image *image)
{
	AUTO(sentence_deinit) struct sentence explanation = { 0 };
	size_t count, rows;
	const struct function *functions = image_functions(image, &count);

	require(count && functions[0].start == 0 && functions[count - 1].end == UINT64_MAX);
	for (size_t i = 0; i < count; i++) {
		require(functions[i].start < functions[i].end);
		require(!i || functions[i].start == functions[i - 1].end);
		require(image_function_at(image, functions[i].start) == &functions[i]);
		if (i >= MOST_FUNCTIONS)
			continue;
		require(function_name(&functions[i]) && function_label(&functions[i]));
		ask_about(image, functions[i].start + (functions[i].end - functions[i].start) / 2);
	}
	image_find_function(image, "main");
	image_source_rows(image, &rows);
	image_explain(image, &explanation);
}

static void as_elf(struct bytes input)
{
	AUTO_STORE(store);

	write_scratch_file("app", input);
	explore(image_store_get(store, &(struct image_spec){ IMAGE_ELF, "/app" }));
}

/* The rest of the units of the seeds' two programs, by itself or as a package. */
static void as_split_dwarf(struct bytes input)
{
	AUTO(text_deinit) struct text path = { 0 };

	enter_scratch_folder();
	write_scratch_file("library.dwo", input);
	write_scratch_file("skeleton.dwp", input);
	for (int version = 4; version <= 5; version++) {
		AUTO(mapped_file_deinit) struct mapped_file program;
		AUTO_STORE(store);
		struct error err;

		text_clear(&path);
		text_printf(&path, "%s/skeleton-%d", getenv("FUZZ_ROOT") ?: "", version);
		require(mapped_file_init(&program, text_string(&path), &err));
		write_scratch_file("skeleton", program.bytes);
		explore(image_store_get(store, &(struct image_spec){ IMAGE_ELF, "/skeleton" }));
	}
}

static void as_jitdump(struct bytes input)
{
	AUTO_STORE(store);
	struct image *image =
		image_store_get(store, &(struct image_spec){ IMAGE_JITDUMP, "/jit-7.dump" });

	write_scratch_file("jit-7.dump", input);

	const struct jit_loads *loads = image_jit_loads(image);

	for (size_t i = 0; i < loads->count; i++)
		require(image_code_at(image, loads->items[i].offset).size >= loads->items[i].size);
	explore(image);
}

static void as_perf_map(struct bytes input)
{
	AUTO_STORE(store);

	write_scratch_file("tmp/perf-7.map", input);
	explore(image_store_get(store,
				&(struct image_spec){ IMAGE_ANONYMOUS, "//anon", .pid = 7 }));
}

static void explore_kernel(struct image_search search)
{
	AUTO(destroy_store) struct image_store *store = create_store(search);
	struct image *kernel =
		image_store_get(store, &(struct image_spec){ IMAGE_KERNEL, "[kernel.kallsyms]_text",
							     .pgoff = 0xffffffff81000000 });

	explore(kernel);
	explore(image_store_get(store,
				&(struct image_spec){ IMAGE_MODULE, "[snd]", .kernel = kernel,
						      .start = 0xffffffffc0000000, .size = 4096 }));
}

static void as_kallsyms(struct bytes input)
{
	write_scratch_file("kallsyms", input);
	explore_kernel((struct image_search){ .kallsyms = "kallsyms" });
}

static void as_vmlinux(struct bytes input)
{
	write_scratch_file("kernel", input);
	explore_kernel((struct image_search){ .vmlinux = "kernel" });
}

static void as_image_list(struct bytes input)
{
	AUTO_STORE(store);
	struct error err;
	struct machine *machine = machine_create(NULL, store, &err);

	if (image_list_apply(input, store, machine, &err))
		require(machine_seal(machine, &err));
	machine_destroy(machine);
}

static void as_tracing_data(struct bytes input)
{
	AUTO(perf_tracepoints_deinit) struct perf_tracepoints tracepoints = { 0 };
	AUTO(arena_deinit) struct arena arena = { 0 };
	struct perf_tracepoint_field field;
	bool damaged;

	require(perf_tracepoints_load(&tracepoints, input, &arena, &damaged));
	require(perf_tracepoints_load_names(&tracepoints, input, &arena));
	map_for_each(entry, &tracepoints)
		perf_tracepoint_field(&entry->value, "next_pid", &field);
}

static void as_manifest(struct bytes input)
{
	AUTO(manifest_deinit) struct manifest manifest;
	struct error err;

	if (!manifest_init(&manifest, input, &(struct container_index){ 0 }, &err))
		return;
	vector_for_each(entry, &manifest.entries)
		require(manifest_find(&manifest, entry->role, entry->id, entry->name));
}

/* An instruction needs all of its bytes, and no others. */
static void as_instruction(struct bytes input)
{
	static struct x86_disassembler *disassembler;
	AUTO(text_deinit) struct text text = { 0 };
	struct x86_insn insn, alone;
	struct error err;

	require(disassembler || (disassembler = x86_disassembler_create(&err)));
	for (enum x86_mode mode = X86_MODE_64; mode <= X86_MODE_16; mode++) {
		if (x86_insn_decode(input.data, input.size, mode, &insn) != X86_DECODED)
			continue;
		require(insn.length && insn.length <= MIN(input.size, X86_MAX_INSN_LENGTH));

		AUTO_FREE uint8_t *code = memcpy(malloc(insn.length), input.data, insn.length);

		require(x86_insn_decode(code, insn.length, mode, &alone) == X86_DECODED);
		require(alone.length == insn.length && alone.kind == insn.kind &&
			alone.displacement == insn.displacement);
		require(x86_insn_decode(code, insn.length - 1, mode, &alone) == X86_TRUNCATED);
		x86_disassemble(disassembler, (struct bytes){ code, insn.length }, 0, mode, &text);
	}
}

static const char *terminated(struct text *copy, struct bytes input)
{
	text_add_bytes(copy, input.data, input.size);
	return text_string(copy);
}

static void as_option_value(struct bytes input)
{
	AUTO(text_deinit) struct text copy = { 0 };
	const char *value = terminated(&copy, input);
	AUTO(filter_deinit) struct filter filter = { 0 };
	AUTO(time_windows_deinit) struct time_windows windows = { 0 };
	struct x86_cpu cpu;
	struct error err;

	if (x86_cpu_parse_cpuid(value, &cpu) || x86_cpu_parse_model(value, &cpu))
		x86_cpu_microarchitecture(&cpu);
	itrace_parse(&(struct itrace){ 0 }, value, &err);
	id_set_add_list(&filter.cpus, value, &err);
	if (!strstr(value, "file://")) {
		name_set_add_list(&filter.comms, value, &err);
		name_set_add_functions(&filter.symbols, value, &err);
		name_set_add_events(&filter.events, value, &err);
	}
	if (time_filter_add(&filter.time, value, &err))
		time_windows_init(&windows, &filter.time, (struct time_window){ 1, BIT(62) }, 1,
				  &err);
}

/* The first byte is the width of a column. */
static void as_name(struct bytes input)
{
	AUTO(text_deinit) struct text copy = { 0 }, shown = { 0 }, fitted = { 0 };
	const char *name = terminated(&copy, input);
	size_t width = (uint8_t)name[0] % 64;

	display_add(&shown, name);
	for (enum shortening how = SHORTEN_END; how <= SHORTEN_SYMBOL; how++) {
		text_clear(&fitted);
		display_add_fitted(&fitted, text_string(&shown), width, how);
		require(display_width(text_string(&fitted)) <= width);
	}
}

/* A typed name, a line break and a symbol. */
static void as_function_name(struct bytes input)
{
	AUTO(text_deinit) struct text copy = { 0 };
	AUTO(arena_deinit) struct arena arena = { 0 };
	const char *text = terminated(&copy, input), *symbol = strchrnul(text, '\n');
	const char *typed = arena_strndup(&arena, text, (size_t)(symbol - text));
	AUTO_FREE char *plain = symbol_demangle(symbol += !!*symbol);
	struct name_pattern pattern;
	struct name_parts name;
	enum name_fit fit;

	require(name_pattern_init(&pattern, typed, &arena) &&
		name_parts_init(&name, plain ?: symbol, symbol, "", &arena) &&
		name_pattern_fit(&pattern, &name, &arena, &fit));
}

/* make-seeds and the inputs in found/ depend on the order, so add to the end. */
static void (*const parsers[16])(struct bytes input) = {
	as_elf,	       as_vmlinux,	as_jitdump,	  as_perf_map,	  as_kallsyms,
	as_image_list, as_tracing_data, as_manifest,	  as_instruction, as_option_value,
	as_name,       as_split_dwarf,	as_function_name,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };
	size_t choice = take_choice(&input, ARRAY_SIZE(parsers));
	/* So that the byte after the input is out of bounds. */
	uint8_t *copy = input.size ? memcpy(malloc(input.size), data, input.size) : NULL;

	if (copy && parsers[choice])
		parsers[choice]((struct bytes){ copy, input.size });
	free(copy);
	return 0;
}
