#include <inttypes.h>

#include "base/cleanup.h"
#include "decoder/image/image_private.h"

static bool copy_string(struct arena *arena, const char **string)
{
	return !*string || (*string = arena_strdup(arena, *string));
}

static bool copy_bytes(struct arena *arena, struct bytes *bytes)
{
	bytes->data = bytes->size ? arena_copy(arena, bytes->data, bytes->size) : NULL;
	return bytes->data || !bytes->size;
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is "[snd_pcm]". */
static const char *module_name(struct arena *arena, const char *path)
{
	const char *base = path_base_name(path), *suffix = strstr(base, ".ko");
	char *name = suffix ? arena_printf(arena, "[%.*s]", (int)(suffix - base), base)
			    : arena_strdup(arena, base);

	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool copy_extents(struct arena *arena, struct extents *extents)
{
	size_t size = extents->count * sizeof(*extents->items);

	extents->items = size ? arena_copy(arena, extents->items, size) : NULL;
	return extents->items || !size;
}

static bool name_image(struct image *image)
{
	const char *path = image->spec.path;

	image->name = image->spec.kind == IMAGE_KERNEL
			      ? arena_strndup(&image->strings, path, strcspn(path, "]") + 1)
			      : path;
	if (!image->name)
		return false;
	image->short_name = image->spec.kind == IMAGE_MODULE ? module_name(&image->strings, path)
							     : path_base_name(image->name);
	image->search.build_id =
		arena_strdup(&image->strings, hex_id_of(image->spec.build_id).digits);
	image->search.name = image->spec.kind == IMAGE_ANONYMOUS
				     ? arena_printf(&image->strings, "/tmp/perf-%" PRIu32 ".map",
						    image->spec.pid)
				     : image->name;
	return image->short_name && image->search.build_id && image->search.name;
}

struct image *image_create(const struct image_spec *spec, struct search_path *search_path,
			   uint32_t number)
{
	struct image *image = malloc(sizeof(*image));

	if (!image)
		return NULL;

	struct arena *strings = &image->strings;
	struct image_spec *copy = &image->spec;

	*image = (struct image){
		.spec = *spec,
		.number = number,
		.everything = { .end = UINT64_MAX, .image = image },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.search = { .search_path = search_path, .strings = strings, .spec = copy },
		.label_lock = PTHREAD_MUTEX_INITIALIZER,
		.dwarf_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (copy_string(strings, &copy->path) && copy_string(strings, &copy->kcore_dir) &&
	    copy_string(strings, &copy->release) && copy_string(strings, &copy->symbol) &&
	    copy_bytes(strings, &copy->build_id) && copy_bytes(strings, &copy->code) &&
	    copy_bytes(strings, &copy->evidence.listed_ids) &&
	    copy_extents(strings, &copy->evidence.code) && name_image(image))
		return image;
	image_destroy(image);
	return NULL;
}

static void drop_part(struct image *image, enum image_part part)
{
	switch (part) {
	case PART_CONTENTS:
		contents_deinit(&image->contents);
		image->contents = (struct contents){ 0 };
		search_deinit(&image->search);
		image->search.offered_end = 0;
		image->search.failed = false;
		break;
	case PART_FUNCTIONS:
		function_table_deinit(&image->functions);
		vector_deinit(&image->symbols);
		elf_file_deinit(&image->embedded);
		break;
	case PART_NAMES:
		symbol_names_deinit(&image->names);
		break;
	case PART_SYMBOL_ORDER:
		free(TAKE(image->symbol_order));
		break;
	case PART_LABELS:
		label_table_destroy(TAKE(image->labels));
		break;
	case PART_VARIABLES:
		function_table_deinit(&image->variables);
		break;
	case PART_PERF_SYMBOLS:
		perf_table_deinit(&image->perf_symbols);
		break;
	default:
		vector_deinit(&image->exceptions);
	}
	image->is_ready[part] = image->is_suspect[part] = false;
}

void image_recover(struct image *image)
{
	for (enum image_part part = 0; part < PART_COUNT; part++)
		if (image->is_suspect[part])
			drop_part(image, part);
}

void image_destroy(struct image *image)
{
	debug_info_destroy(image->debug_info);
	for (enum image_part part = 0; part < PART_COUNT; part++)
		drop_part(image, part);
	arena_deinit(&image->strings);
	pthread_mutex_destroy(&image->lock);
	pthread_mutex_destroy(&image->dwarf_lock);
	free(image);
}

void image_build_part(struct image *image, enum image_part part, bool (*build)(struct image *))
{
	if (part != PART_CONTENTS)
		image_contents(image);
	pthread_mutex_lock(&image->lock);
	if (!image->is_ready[part]) {
		int outer = shortage_watch();

		if (!build(image))
			errno = ENOMEM;
		image->is_suspect[part] = shortage_end_watch(image_shortage(image), outer);
		image->is_ready[part] = true;
	}
	pthread_mutex_unlock(&image->lock);
}

void image_note_no_memory(struct image *image)
{
	errno = ENOMEM;
	shortage_check(image_shortage(image));
}

static bool load(struct image *image)
{
	static void (*const loaders[])(struct contents *, const struct image_spec *,
				       struct search *) = {
		[IMAGE_ELF] = load_elf,		  [IMAGE_VDSO] = load_vdso,
		[IMAGE_KERNEL] = load_kernel,	  [IMAGE_ANONYMOUS] = load_perf_map,
		[IMAGE_JITDUMP] = load_jitdump,	  [IMAGE_BYTES] = load_bytes,
		[IMAGE_RAW_FILE] = load_raw_file,
	};
	const struct image_spec *spec = &image->spec;
	struct contents *contents = &image->contents;
	struct image_origin *origin = &contents->origin;
	struct search *search = &image->search;

	if (spec->kind == IMAGE_MODULE)
		load_module(contents, spec, image->short_name,
			    spec->kernel ? image_contents(spec->kernel) : NULL, search);
	else
		loaders[spec->kind](contents, spec, search);
	if (origin->status == IMAGE_NOT_NEEDED) {
		struct trust failure = search_failure(search);

		origin->status = failure.status;
		origin->mismatch = failure.mismatch;
	}
	origin->build_id = *search->build_id ? search->build_id : contents->elf.id.digits;
	origin->has_code = contents->flat.size || contents->memory;
	origin->places = search->places.items;
	origin->place_count = search->places.count;
	return !search->failed;
}

const struct contents *image_contents(struct image *image)
{
	image_need(image, PART_CONTENTS, load);
	return &image->contents;
}

enum image_kind image_kind(const struct image *image)
{
	return image->spec.kind;
}

bool image_is_kernel(const struct image *image)
{
	return image_kind(image) == IMAGE_KERNEL || image_kind(image) == IMAGE_MODULE;
}

const char *image_name(const struct image *image)
{
	return image->name;
}

const char *image_short_name(const struct image *image)
{
	return image->short_name;
}

enum image_status image_status(const struct image *image)
{
	return image->is_ready[PART_CONTENTS] ? image->contents.origin.status : IMAGE_NOT_NEEDED;
}

uint32_t image_number(const struct image *image)
{
	return image->number;
}

const struct image_origin *image_origin(struct image *image)
{
	return &image_contents(image)->origin;
}

int image_compare(struct image *a, struct image *b)
{
	if (a == b || !a || !b)
		return COMPARE(a != NULL, b != NULL);

	int order = strcmp(image_name(a), image_name(b));

	return order ? order : strcmp(image_origin(a)->build_id, image_origin(b)->build_id);
}

bool image_is_uncertain_at(struct image *image, uint64_t offset, uint64_t *until)
{
	const struct contents *contents = image_contents(image);
	const struct offset_ranges *ranges = &contents->uncertain;
	size_t i = PARTITION_POINT(k, ranges->count, ranges->items[k].end <= offset);

	*until = UINT64_MAX;
	if (i == ranges->count)
		return !ranges->count && contents->origin.mismatch && contents->origin.file;

	bool is_inside = ranges->items[i].start <= offset;

	*until = is_inside ? ranges->items[i].end : ranges->items[i].start;
	return is_inside;
}

bool image_was_executable(const struct image *image)
{
	const struct image_spec *spec = &image->spec;

	return spec->kind == IMAGE_ELF ? spec->evidence.code.count > 0
				       : spec->kind != IMAGE_ANONYMOUS || spec->pid;
}

const struct jit_loads *image_jit_loads(struct image *image)
{
	return &image_contents(image)->jit;
}

/* Where nothing lay when it was copied, a kcore has zeros or int3s. Both would decode. */
static struct bytes unless_hole(struct bytes code)
{
	enum { LONGEST_PADDING = 63, INT3 = 0xcc };
	bool is_hole = code.size > LONGEST_PADDING && (!code.data[0] || code.data[0] == INT3) &&
		       memcmp(code.data, code.data + 1, LONGEST_PADDING) == 0;

	return is_hole ? (struct bytes){ 0 } : code;
}

struct bytes image_code_at(struct image *image, uint64_t offset)
{
	const struct contents *contents = image_contents(image);
	struct cursor c = cursor_over(contents->flat, false);

	if (contents->memory)
		return unless_hole(
			elf_bytes_at_address(contents->memory, offset - contents->memory_bias));
	cursor_skip(&c, offset);
	return cursor_bytes(&c, cursor_left(&c));
}

size_t image_read(struct image *image, uint64_t offset, void *buffer, size_t size)
{
	struct bytes code = image_code_at(image, offset);

	size = MIN(size, code.size);
	if (size)
		memcpy(buffer, code.data, size);
	return size;
}

bool image_offset_to_address(struct image *image, uint64_t offset, uint64_t *address)
{
	const struct contents *contents = image_contents(image);
	uint64_t unused;

	if (contents->placement.file)
		return elf_offset_to_address(&contents->elf, offset, address);
	*address = offset - contents->placement.bias;
	return elf_address_to_offset(&contents->elf, *address, &unused);
}

bool image_address_to_offset(struct image *image, uint64_t address, uint64_t *offset)
{
	const struct contents *contents = image_contents(image);

	return elf_address_to_offset(&contents->elf, address, offset) &&
	       placement_to_offset(contents->placement, address, offset);
}

bool image_text_address(struct image *image, uint64_t *address)
{
	vector_for_each(segment, &image_contents(image)->elf.segments) {
		*address = segment->address;
		if (segment->is_executable)
			return true;
	}
	return false;
}

static const struct elf_file *any_elf(struct image *image)
{
	const struct contents *contents = image_contents(image);

	return contents->memory ? contents->memory : &contents->elf;
}

bool image_starts_at(struct image *image, uint64_t offset)
{
	uint64_t entry = any_elf(image)->header.e_entry, address;

	return entry && image_offset_to_address(image, offset, &address) && address == entry;
}

unsigned image_machine(struct image *image)
{
	return any_elf(image)->header.e_machine;
}

unsigned image_address_bits(struct image *image)
{
	const struct elf_file *file = any_elf(image);

	return !file->elf ? 0 : elf_file_is_64_bit(file) ? 64 : 32;
}
