/* Each program is the kernel's bpf_prog_info, with its pointers made offsets into the data after
 * it. */
#include "perfdata/feature_parsers.h"

/* Where the members of bpf_prog_info lie. */
enum {
	INFO_ID = 4,
	INFO_CODE_SIZE = 16,
	INFO_CODE = 24,
	INFO_NAME = 64,
	INFO_NAME_SIZE = 16,
	INFO_ADDRESS_COUNT = 104,
	INFO_ADDRESSES = 112,
	INFO_FUNCTION_SIZES = 120,
	INFO_NEEDED = 128,
};

/* The bits that say which arrays were saved: the code, the addresses and the functions' sizes. */
enum { NEEDED_ARRAYS = 1 << 0 | 1 << 3 | 1 << 4 };

static uint32_t u32_at(struct cursor c, size_t offset)
{
	cursor_skip(&c, offset);
	return cursor_u32(&c);
}

static struct cursor array_at(struct cursor info, size_t offset, struct cursor data, uint64_t size)
{
	cursor_skip(&info, offset);
	return cursor_window(data, cursor_u64(&info), size);
}

static bool add_functions(struct cursor *c, struct cursor info, struct cursor data,
			  struct perf_file *file)
{
	uint64_t count = u32_at(info, INFO_ADDRESS_COUNT);
	struct cursor code = array_at(info, INFO_CODE, data, u32_at(info, INFO_CODE_SIZE));
	struct cursor addresses = array_at(info, INFO_ADDRESSES, data, count * sizeof(uint64_t));
	struct cursor sizes = array_at(info, INFO_FUNCTION_SIZES, data, count * sizeof(uint32_t));
	struct perf_bpf_function function = {
		.program_id = u32_at(info, INFO_ID),
		.program_name = arena_strndup(&file->arena, (const char *)info.at + INFO_NAME,
					      INFO_NAME_SIZE),
	};

	if (!function.program_name)
		return false;
	for (; count && !cursor_overran(c); count--) {
		function.address = cursor_u64(&addresses);
		function.code = cursor_bytes(&code, cursor_u32(&sizes));
		if (cursor_overran(&addresses) || cursor_overran(&sizes) || cursor_overran(&code))
			cursor_fail(c);
		if (!feature_push(c, &file->features.bpf_functions, function))
			return false;
	}
	return true;
}

bool feature_parse_bpf_programs(struct cursor *c, struct perf_file *file)
{
	feature_for_each_item(c) {
		uint32_t info_size = cursor_u32(c);
		uint32_t data_size = cursor_u32(c);
		uint64_t arrays = cursor_u64(c);
		struct cursor info = cursor_split(c, info_size);
		struct cursor data = cursor_split(c, data_size);

		if (cursor_left(&info) >= INFO_NEEDED &&
		    (arrays & NEEDED_ARRAYS) == NEEDED_ARRAYS &&
		    !add_functions(c, info, data, file))
			return false;
	}
	return true;
}
