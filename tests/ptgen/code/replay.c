#include "tests/ptgen/code/replay.h"

#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"

static struct bytes take_part(struct cursor *file, uint64_t count, size_t item_size)
{
	struct bytes part = cursor_array(file, count, item_size);

	cursor_skip(file, -part.size % 8);
	return part;
}

struct replay *replay_open(const char *path)
{
	struct replay *replay = NEW(struct replay);
	struct log_footer *footer = &replay->footer;
	struct cursor file = cursor_little_endian(file_read(path));
	struct cursor end =
		cursor_window(file, cursor_left(&file) - sizeof(*footer), sizeof(*footer));

	cursor_copy(&end, footer, sizeof(*footer));
	replay->path = path;
	replay->stream = cursor_little_endian(take_part(&file, footer->stream_bytes, 1));
	replay->maps = (const void *)take_part(&file, footer->maps, sizeof(struct log_map)).data;
	replay->logged_blocks =
		(const void *)take_part(&file, footer->blocks, sizeof(struct log_block)).data;
	replay->events =
		(const void *)take_part(&file, footer->events, sizeof(struct log_event)).data;
	replay->lengths = take_part(&file, footer->lengths, 1).data;
	replay->generated_code = take_part(&file, footer->code_bytes, 1).data;
	if (memcmp(footer->magic, LOG_MAGIC, sizeof(footer->magic)) != 0 || !footer->stream_bytes ||
	    cursor_left(&file) != sizeof(*footer))
		fatal("%s is not a complete execution log", path);
	return replay;
}

void replay_place(struct replay *replay, struct layout *layout, int pid, struct binaries *binaries,
		  struct random *random)
{
	replay->layout = layout;
	for (size_t i = layout->mappings.count; i < replay->footer.maps; i++) {
		const struct log_map *map = &replay->maps[i];

		if (map->kind == LOG_ANONYMOUS_MEMORY)
			layout_place_anonymous(layout, map);
		else if (map->kind == LOG_GENERATED_FUNCTION)
			layout_place_function(layout, map, replay->generated_code, binaries, pid);
		else
			layout_place_file(layout, replay->maps, binaries_open(binaries, map->path),
					  random);
	}
	replay->blocks = allocate_zeroed(replay->footer.blocks, sizeof(struct block));
}

/* On first use: a log also lists blocks that only other threads ran. */
static void prepare_block(struct replay *replay, uint64_t number)
{
	const struct log_block *logged = &replay->logged_blocks[number];
	const struct mapping *mapping = &replay->layout->mappings.items[logged->map];
	const struct log_map *map = &replay->maps[logged->map];
	uint64_t base = map->kind == LOG_GENERATED_FUNCTION ? map->offset : mapping->offset;

	block_init(&replay->blocks[number], mapping, logged->offset - base,
		   (struct bytes){ replay->lengths + logged->first_length, logged->instructions });
}

static uint64_t read_number(struct cursor *stream)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(stream);

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return number;
}

const struct block *replay_next_block(struct replay *replay)
{
	replay->blocks_read++;
	if (!cursor_left(&replay->stream))
		return NULL;

	uint64_t number = read_number(&replay->stream);

	if (number >= replay->footer.blocks)
		fatal("%s is damaged", replay->path);

	const struct block *block = &replay->blocks[number];

	if (!block->binary)
		prepare_block(replay, number);
	if (replay->footer.has_stack_slots && branch_touches_stack(block->branch)) {
		uint64_t zigzag = read_number(&replay->stream);

		replay->stack_slot += zigzag >> 1 ^ -(zigzag & 1);
	}
	return block;
}

const struct log_event *replay_next_event(struct replay *replay)
{
	const struct log_event *event = &replay->events[replay->events_read];

	if (replay->events_read == replay->footer.events ||
	    event->blocks_executed >= replay->blocks_read)
		return NULL;
	replay->events_read++;
	return event;
}

const struct log_event *replay_peek_stop(struct replay *replay)
{
	for (; replay->stops_read < replay->footer.events; replay->stops_read++) {
		const struct log_event *event = &replay->events[replay->stops_read];

		if (event->kind >= LOG_KILLS)
			return event->blocks_executed <= replay->blocks_read ? event : NULL;
	}
	return NULL;
}

const struct log_event *replay_take_stop(struct replay *replay, enum log_event_kind kind)
{
	const struct log_event *event = replay_peek_stop(replay);

	if (!event || event->kind != kind)
		return NULL;
	replay->stops_read++;
	return event;
}
