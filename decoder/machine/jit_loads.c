#include "decoder/machine/jit_loads.h"

#include "base/cleanup.h"
#include "decoder/image/jit/jit.h"

DEFINE_U64_MAP(dump_set, bool);

static uint64_t time_of_cycles(const struct perf_time_conv *conv, uint64_t cycles)
{
	if (conv->cap_user_time_short)
		cycles = conv->cycles + ((cycles - conv->cycles) & conv->mask);
	return conv->zero +
	       (uint64_t)((unsigned __int128)cycles * conv->mult >> (conv->shift & 63));
}

static bool add_loads(struct journal *journal, const struct perf_file *file,
		      struct change announcement, struct image *dump)
{
	const struct jit_loads *loads = image_jit_loads(dump);
	bool is_timed = !image_origin(dump)->is_untimed;

	journal->doubts.untimed_jitdumps += !is_timed;
	journal->doubts.cut_jitdumps += loads->unread_size > 0;
	for (size_t i = 0; i < loads->count; i++) {
		const struct jit_load *load = &loads->items[i];
		struct change change = announcement;
		uint64_t time = loads->times_are_tsc ? time_of_cycles(&file->time_conv, load->time)
						     : load->time;

		if (is_timed)
			change.time = MAX(time, announcement.time);
		change.executable = true;
		change.map = (struct map_change){ load->address, load->size, load->offset, dump };
		if (!journal_add(journal, change))
			return false;
	}
	return true;
}

bool journal_add_jit_loads(struct journal *journal, const struct perf_file *file)
{
	AUTO(dump_set_deinit) struct dump_set seen = { 0 };

	for (size_t i = 0, recorded = journal->changes.count; i < recorded; i++) {
		struct change change = journal->changes.items[i];
		struct image *dump = change.kind == CHANGE_MAP ? change.map.image : NULL;

		if (!dump || image_kind(dump) != IMAGE_JITDUMP)
			continue;

		bool *is_loaded = dump_set_insert(&seen, (uintptr_t)dump);

		if (!is_loaded || (!*is_loaded && !add_loads(journal, file, change, dump)))
			return false;
		*is_loaded = true;
	}
	return true;
}
