#include "decoder/machine/kernel.h"

#include "decoder/machine/bpf_code.h"

#define LOWEST_ADDRESS_64 BIT(63)
#define LOWEST_ADDRESS_32 UINT64_C(0xc0000000) /* the usual split */
#define PAGE_OFFSET_BITS UINT64_C(0xfff)
/* Farther than any kernel's first byte lies before its reference symbol. */
#define MAX_REFERENCE_DISTANCE BIT(24)

/* With page-table isolation, Linux 4.15 to 4.19 mapped its entry code again for each CPU. */
static const char trampoline_name[] = "__entry_SYSCALL_64_trampoline";

static bool is_kernel_proper(const struct change *change)
{
	return change->kind == CHANGE_KERNEL_MAP && !change->map.image &&
	       image_kind_of_path(change->name, true) == IMAGE_KERNEL &&
	       !string_equal(change->name, trampoline_name);
}

static bool is_32_bit(const char *arch)
{
	static const char *const prefixes[] = { "i386",	 "i486",  "i586", "i686",
						"armv5", "armv6", "armv7" };

	for (size_t i = 0; arch && i < ARRAY_SIZE(prefixes); i++)
		if (strncmp(arch, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return arch && string_equal(arch, "arm");
}

/*
 * Old recorders began the map at the first symbol of all, which is a per-CPU variable near 0. One
 * that may not see addresses writes zeros throughout.
 */
static struct map_change repair_map(struct map_change map, uint64_t lowest_address)
{
	uint64_t end = add_saturating(map.start, map.size);

	if (map.pgoff > map.start && map.pgoff - map.start > MAX_REFERENCE_DISTANCE)
		map.start = map.pgoff & ~PAGE_OFFSET_BITS;
	else if (!map.start)
		map.start = lowest_address;
	map.size = (end > map.start ? end : UINT64_MAX) - map.start;
	return map;
}

static bool map_code(struct kernel *kernel, struct mapping mapping)
{
	mapping.executable = true;
	mapping.patches = ARENA_NEW(&kernel->arena, struct patches);
	return mapping.image && mapping.patches && vector_push(&kernel->patches, mapping.patches) &&
	       address_space_map(kernel->space, mapping);
}

static bool map_kernel_proper(struct kernel *kernel, const struct binaries *binaries,
			      const struct change *change, const struct perf_file *file)
{
	struct map_change map = repair_map(change->map, kernel->lowest_address);
	struct image_spec spec = {
		.kind = IMAGE_KERNEL,
		.path = change->name,
		.build_id = binaries_build_id(binaries, &map, KERNEL_NAME),
		.start = map.pgoff, /* so that offsets are addresses, wherever the map starts */
		.size = map.start + map.size - map.pgoff,
		.pgoff = map.pgoff,
		.kcore_dir = file ? file->kcore_dir : NULL,
		.release = file ? file->features.os_release : NULL,
	};
	struct mapping mapping = { .start = map.start, .end = map.start + map.size };

	spec.evidence.is_running = binaries_kernel_is_running(binaries, spec.build_id);
	if (map.start <= UINT32_MAX && map.start >= BIT(30))
		kernel->lowest_address = map.start;
	/* A kcore has more than the recorded map spans, such as modules that nothing announced. */
	if (kernel->has_kcore) {
		mapping.start = MIN(mapping.start, kernel->lowest_address);
		mapping.end = UINT64_MAX;
	}
	mapping.pgoff = mapping.start;
	mapping.name = KERNEL_NAME;
	mapping.image = kernel->image = image_store_get(binaries->store, &spec);
	return map_code(kernel, mapping);
}

bool kernel_init(struct kernel *kernel, struct spaces *spaces, const struct binaries *binaries,
		 const struct journal *journal, const struct perf_file *file, bool assumed)
{
	static const struct change unrecorded = { .name = KERNEL_NAME };
	bool is_narrow = file && is_32_bit(file->features.arch);

	*kernel = (struct kernel){
		.space = spaces_add(spaces, -1, NULL, NULL),
		.lowest_address = is_narrow ? LOWEST_ADDRESS_32 : LOWEST_ADDRESS_64,
		.has_kcore = file && file->kcore_dir,
	};
	if (!kernel->space)
		return false;
	vector_for_each(change, &journal->changes)
		if (is_kernel_proper(change))
			return map_kernel_proper(kernel, binaries, change, file);
	if (assumed || kernel->has_kcore)
		return map_kernel_proper(kernel, binaries, &unrecorded, file);
	return true;
}

static bool map_module(struct kernel *kernel, const struct binaries *binaries,
		       const struct change *change)
{
	struct mapping mapping = mapping_of_change(change);
	struct image_spec spec = {
		.kind = IMAGE_MODULE,
		.path = change->name,
		.build_id = binaries_build_id(binaries, &change->map, change->name),
		.start = change->map.start,
		.size = change->map.size,
		.kernel = kernel->image,
	};

	/* On 32-bit Arm, modules lie just below the kernel. */
	if (mapping.start < kernel->lowest_address &&
	    kernel->lowest_address - mapping.start <= 2 * MAX_REFERENCE_DISTANCE)
		kernel->lowest_address = mapping.start;
	mapping.pgoff = 0;
	mapping.image = image_store_get(binaries->store, &spec);
	return map_code(kernel, mapping);
}

static bool apply_map(struct kernel *kernel, const struct binaries *binaries,
		      const struct change *change)
{
	struct mapping mapping = mapping_of_change(change);

	if (mapping.image)
		return map_code(kernel, mapping);
	if (is_kernel_proper(change) || !mapping.start) /* done already, or its address is hidden */
		return true;
	if (!string_equal(change->name, trampoline_name))
		return map_module(kernel, binaries, change);
	mapping.image = kernel->image;
	mapping.name = KERNEL_NAME;
	return !kernel->image || map_code(kernel, mapping);
}

static bool add_code(struct kernel *kernel, const struct binaries *binaries,
		     const struct change *change)
{
	struct mapping mapping = mapping_of_change(change);
	struct bytes code = { NULL, 0 };

	if (!mapping.image) {
		/* The kcore was copied at the start, so it has only what was there by then. */
		if (kernel->has_kcore && change->time == 0)
			code = image_code_at(kernel->image, mapping.start);
		mapping.image = image_of_kernel_code(binaries->store, change, code);
	}
	return map_code(kernel, mapping);
}

static bool remove_code(struct kernel *kernel, const struct change *change)
{
	const struct mapping *code =
		address_space_find(kernel->space, change->map.start, END_OF_TIME);

	if (!code || image_kind(code->image) != IMAGE_BYTES)
		return true;
	return address_space_unmap(kernel->space, code->start, code->end, change->time);
}

static struct bytes slice(struct bytes bytes, size_t start, uint64_t max_size)
{
	if (start >= bytes.size)
		return (struct bytes){ NULL, 0 };
	return (struct bytes){ bytes.data + start, (size_t)MIN(bytes.size - start, max_size) };
}

/* A poke that only removes bytes changes nothing: they cannot run again until they are replaced. */
static bool apply_poke(struct kernel *kernel, const struct change *change)
{
	const struct poke_change *poke = &change->poke;

	for (size_t done = 0; done < poke->after.size;) {
		uint64_t address = poke->address + done;
		const struct mapping *code =
			address_space_find(kernel->space, address, END_OF_TIME);

		if (!code) {
			kernel->stray_pokes++;
			break;
		}

		struct patch patch = {
			.time = change->time,
			.version = ++kernel->last_version,
			.offset = mapping_offset_of(code, address),
			.before = slice(poke->before, done, code->end - address),
			.after = slice(poke->after, done, code->end - address),
		};

		if (!patches_add(code->patches, &patch) ||
		    !address_space_touch(kernel->space, change->time))
			return false;
		done += patch.after.size;
	}
	return true;
}

/*
 * Under retbleed=stuff, Linux aims a call at the NOPs before a function, and first puts a `sarq $5`
 * of a per-CPU variable there. Only the call is recorded. Which variable it is does not matter
 * here.
 */
static bool presume_call_thunk(struct kernel *kernel, const struct change *change)
{
	enum { CALL = 0xe8, JUMP = 0xe9, ALIGNMENT = 16, NOP = 0x90 };
	static const uint8_t relative[] = { 0x65, 0x48, 0xc1, 0x3d, 0, 0, 0, 0, 5 };
	static const uint8_t absolute[] = { 0x65, 0x48, 0xc1, 0x3c, 0x25, 0, 0, 0, 0, 5 };
	struct cursor c = cursor_over(change->poke.after, HOST_IS_BIG_ENDIAN);
	uint8_t opcode = cursor_u8(&c);
	uint64_t target =
		change->poke.address + change->poke.after.size + (uint64_t)(int32_t)cursor_u32(&c);
	size_t size = -target % ALIGNMENT;

	if ((opcode != CALL && opcode != JUMP) || cursor_overran(&c) || cursor_left(&c) ||
	    !kernel->has_kcore || (size != sizeof(relative) && size != sizeof(absolute)))
		return true;

	struct bytes padding = slice(image_code_at(kernel->image, target), 0, size);
	struct change thunk = *change;

	if (padding.size < size || padding.data[0] != NOP ||
	    memcmp(padding.data, padding.data + 1, size - 1) != 0)
		return true;
	kernel->presumed_thunks++;
	thunk.poke = (struct poke_change){
		target, padding, { size == sizeof(relative) ? relative : absolute, size }
	};
	return apply_poke(kernel, &thunk);
}

bool kernel_apply(struct kernel *kernel, const struct binaries *binaries,
		  const struct change *change)
{
	switch (change->kind) {
	case CHANGE_KERNEL_MAP:
		return apply_map(kernel, binaries, change);
	case CHANGE_KERNEL_CODE_ADDED:
		return add_code(kernel, binaries, change);
	case CHANGE_KERNEL_CODE_REMOVED:
		return remove_code(kernel, change);
	case CHANGE_POKE:
		return presume_call_thunk(kernel, change) && apply_poke(kernel, change);
	default:
		return true;
	}
}

void kernel_seal(struct kernel *kernel)
{
	vector_for_each(patches, &kernel->patches)
		patches_seal(*patches);
}

void kernel_deinit(struct kernel *kernel)
{
	vector_for_each(patches, &kernel->patches)
		patches_deinit(*patches);
	vector_deinit(&kernel->patches);
	arena_deinit(&kernel->arena);
}
