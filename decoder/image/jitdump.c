/* jit-PID.dump: the code that a JIT compiler generated, with its names and times. */
#include "base/map.h"
#include "decoder/image/contents.h"

/* From tools/perf/Documentation/jitdump-specification.txt. */
enum {
	JITDUMP_MAGIC = 0x4a695444,
	JITDUMP_HEADER_SIZE = 40,
	JITDUMP_ARCH_TIMESTAMP = 1 << 0,
	JIT_RECORD_HEADER_SIZE = 16,
	JIT_CODE_LOAD = 0,
	JIT_CODE_MOVE = 1,
};

DEFINE_U64_MAP(loads_by_index, struct jit_load);

struct jitdump_reader {
	struct bytes file;
	VECTOR(struct jit_load) loads;
	struct loads_by_index by_index; /* by the compiler's number for the code, for moves */
	struct symbols *symbols;
	bool failed;
};

static void read_load(struct jitdump_reader *reader, struct cursor *c, struct jit_load load)
{
	load.address = cursor_u64(c);
	load.size = cursor_u64(c);

	uint64_t index = cursor_u64(c);
	const char *name = cursor_string(c);
	struct bytes code = cursor_bytes(c, load.size);

	if (cursor_overran(c) || !load.size)
		return;
	load.offset = (uint64_t)(code.data - reader->file.data);

	struct jit_load *known = loads_by_index_insert(&reader->by_index, index);

	if (known)
		*known = load;
	reader->failed =
		!known || !vector_push(&reader->loads, load) ||
		!vector_push(reader->symbols, symbol_generated(load.offset, load.size, name));
}

static void read_move(struct jitdump_reader *reader, struct cursor *c, struct jit_load load)
{
	cursor_skip(c, 8); /* the old address */
	load.address = cursor_u64(c);
	cursor_skip(c, 8); /* the size, which cannot change */

	const struct jit_load *known = loads_by_index_find(&reader->by_index, cursor_u64(c));

	if (cursor_overran(c) || !known)
		return;
	load.size = known->size;
	load.offset = known->offset;
	reader->failed = !vector_push(&reader->loads, load);
}

/* False, with `c` where it was, if the record is damaged or cut short. */
static bool read_record(struct jitdump_reader *reader, struct cursor *c)
{
	struct cursor rest = *c;
	uint32_t type = cursor_u32(&rest), size = cursor_u32(&rest);
	struct jit_load load = { .time = cursor_u64(&rest) };
	struct cursor body = cursor_split(&rest, (uint64_t)size - JIT_RECORD_HEADER_SIZE);

	if (type == JIT_CODE_LOAD || type == JIT_CODE_MOVE) {
		cursor_skip(&body, 16); /* pid, tid, and the address again */
		(type == JIT_CODE_LOAD ? read_load : read_move)(reader, &body, load);
	}
	if (cursor_overran(&body) || reader->failed)
		return false;
	*c = rest;
	return true;
}

static bool read_header(struct cursor *c, struct jit_loads *jit)
{
	uint32_t magic = cursor_u32(c);

	c->swapped = magic != JITDUMP_MAGIC;
	if (c->swapped && __builtin_bswap32(magic) != JITDUMP_MAGIC)
		return false;
	cursor_skip(c, 4); /* version */

	uint64_t size = cursor_u32(c);

	cursor_skip(c, 8); /* machine and padding */
	jit->pid = cursor_u32(c);
	cursor_skip(c, 8); /* time */
	jit->times_are_tsc = cursor_u64(c) & JITDUMP_ARCH_TIMESTAMP;
	cursor_skip(c, size - JITDUMP_HEADER_SIZE);
	return !cursor_overran(c);
}

void load_jitdump(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	search_add_recorded(search, spec->path, "");

	const char *path = search_open_plain(search, &contents->plain);
	struct jitdump_reader reader = { .file = contents->plain.bytes,
					 .symbols = &contents->listed };
	struct cursor c = cursor_over(reader.file, false);

	if (!path)
		return;
	if (!read_header(&c, &contents->jit)) {
		search_refuse(search, path, "is not a jitdump");
		return;
	}
	while (read_record(&reader, &c))
		;

	size_t unread_size = cursor_left(&c);

	loads_by_index_deinit(&reader.by_index);
	search->failed |= reader.failed;
	contents_found(contents, search, path);
	contents->flat = reader.file;
	contents->jit.items = reader.loads.items;
	contents->jit.count = reader.loads.count;
	contents->jit.unread_size = unread_size;
	if (unread_size)
		contents->origin.damage = search_printf(
			search,
			"%s: cut short or damaged at offset 0x%zx, so later code is missing", path,
			reader.file.size - unread_size);
}
