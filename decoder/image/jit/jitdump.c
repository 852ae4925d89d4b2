/* jit-PID.dump: the code that a JIT compiler generated, with its names and times. */
#include "decoder/image/jit/jitdump.h"

#include "base/map.h"
#include "decoder/image/contents.h"

enum {
	JITDUMP_MAGIC = 0x4a695444,
	JITDUMP_HEADER_SIZE = 40,
	JITDUMP_ARCH_TIMESTAMP = 1 << 0,
	JIT_RECORD_HEADER_SIZE = 16,
	JIT_CODE_PREFIX_SIZE = 16, /* pid, tid, and the address again */
};

bool jitdump_read_header(struct cursor *c, struct jitdump_header *header)
{
	uint32_t magic = cursor_u32(c);

	c->swapped = magic != JITDUMP_MAGIC;
	if (c->swapped && __builtin_bswap32(magic) != JITDUMP_MAGIC)
		return false;
	cursor_skip(c, 4); /* version */

	uint64_t size = cursor_u32(c);

	header->machine = cursor_u32(c);
	header->padding = cursor_u32(c);
	header->pid = cursor_u32(c);
	cursor_skip(c, 8); /* time */
	header->times_are_tsc = cursor_u64(c) & JITDUMP_ARCH_TIMESTAMP;
	cursor_skip(c, size - JITDUMP_HEADER_SIZE);
	return !cursor_overran(c);
}

bool jitdump_read_record(struct cursor *c, struct jitdump_record *record)
{
	record->type = cursor_u32(c);

	uint64_t size = cursor_u32(c);

	record->time = cursor_u64(c);
	record->body = cursor_split(c, size - JIT_RECORD_HEADER_SIZE);
	return !cursor_overran(c);
}

bool jitdump_read_code(struct cursor *body, struct jitdump_code *code)
{
	cursor_skip(body, JIT_CODE_PREFIX_SIZE);
	code->address = cursor_u64(body);

	uint64_t size = cursor_u64(body);

	code->index = cursor_u64(body);
	code->name = cursor_string(body);
	code->bytes = cursor_bytes(body, size);
	return code->bytes.size;
}

DEFINE_U64_MAP(loads_by_index, struct jit_load);

struct jitdump_reader {
	struct bytes file;
	VECTOR(struct jit_load) loads;
	struct loads_by_index by_index; /* by the compiler's number for the code, for moves */
	struct symbols *symbols;
	bool failed;
};

static void read_load(struct jitdump_reader *reader, struct jitdump_record *record)
{
	struct jitdump_code code;

	if (!jitdump_read_code(&record->body, &code))
		return;

	struct jit_load load = { record->time, code.address, code.bytes.size,
				 (uint64_t)(code.bytes.data - reader->file.data) };
	struct jit_load *known = loads_by_index_insert(&reader->by_index, code.index);

	if (known)
		*known = load;
	reader->failed =
		!known || !vector_push(&reader->loads, load) ||
		!vector_push(reader->symbols, symbol_generated(load.offset, load.size, code.name));
}

static void read_move(struct jitdump_reader *reader, struct jitdump_record *record)
{
	struct cursor *c = &record->body;
	struct jit_load load = { record->time };

	cursor_skip(c, JIT_CODE_PREFIX_SIZE + 8); /* and the old address */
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
	struct jitdump_record record;

	if (!jitdump_read_record(&rest, &record))
		return false;
	if (record.type == JIT_CODE_LOAD)
		read_load(reader, &record);
	if (record.type == JIT_CODE_MOVE)
		read_move(reader, &record);
	if (cursor_overran(&record.body) || reader->failed)
		return false;
	*c = rest;
	return true;
}

void contents_read_jitdump(struct contents *contents, struct search *search, const char *path)
{
	if (!search_open_plain(search, path, &contents->plain))
		return;

	struct jitdump_reader reader = { .file = contents->plain.bytes,
					 .symbols = &contents->listed };
	struct cursor c = cursor_over(reader.file, false);
	struct jitdump_header header;

	if (!jitdump_read_header(&c, &header)) {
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
	contents->jit.pid = header.pid;
	contents->jit.times_are_tsc = header.times_are_tsc;
	contents->jit.items = reader.loads.items;
	contents->jit.count = reader.loads.count;
	contents->jit.unread_size = unread_size;
	if (unread_size)
		contents_note_damage(
			contents,
			search_printf(
				search,
				"%s: cut short or damaged at offset 0x%zx, so later code is missing",
				path, reader.file.size - unread_size),
			"");
}
