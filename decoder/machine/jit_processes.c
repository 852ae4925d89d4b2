#include "decoder/machine/jit_processes.h"

#include <stdio.h>

#include "decoder/image/find/trust.h"

/* Each image reads the map again, so further names of memory share the first one's. */
enum { MOST_NAMES = 8 };

struct jit_process {
	struct jit_process *parent; /* if it inherited generated code */
	struct image *inherited;    /* of the nearest ancestor whose map was found */
	VECTOR(struct image *) images;
	int32_t pid;
	uint64_t born, exited;		 /* 0 if that was not recorded */
	struct jit_process *predecessor; /* the last with this pid that generated code */
	uint32_t variant;
	bool has_execed, generates_code, shares_pid, shares_addresses;
	struct extent_list code;
	bool is_weighed;
	struct evidence evidence;
};

void jit_processes_deinit(struct jit_processes *processes)
{
	vector_for_each(process, &processes->all) {
		vector_deinit(&(*process)->code);
		vector_deinit(&(*process)->images);
	}
	vector_deinit(&processes->all);
	vector_deinit(&processes->changes);
	jit_process_map_deinit(&processes->by_pid);
	jit_process_map_deinit(&processes->by_start);
	arena_deinit(&processes->arena);
}

static struct jit_process *find(const struct jit_processes *processes, int32_t pid)
{
	struct jit_process **known = jit_process_map_find(&processes->by_pid, (uint32_t)pid);

	return known ? *known : NULL;
}

static struct jit_process *begin(struct jit_processes *processes, int32_t pid, uint64_t time)
{
	struct jit_process **slot = jit_process_map_insert(&processes->by_pid, (uint32_t)pid);
	struct jit_process *process = ARENA_NEW(&processes->arena, struct jit_process);

	if (!slot || !process || !vector_push(&processes->all, process))
		return NULL;
	*process = (struct jit_process){ .pid = pid, .born = time };
	if (*slot)
		process->predecessor = (*slot)->generates_code ? *slot : (*slot)->predecessor;
	return *slot = process;
}

bool jit_processes_follow(struct jit_processes *processes, const struct change *change)
{
	bool is_leader = change->task.pid == change->task.tid;
	struct jit_process *process;

	if (change->kind == CHANGE_COMM && change->exec) {
		if ((process = find(processes, change->task.pid)))
			process->has_execed = true;
		return begin(processes, change->task.pid, change->time);
	}
	if (change->kind == CHANGE_EXIT && (process = find(processes, change->task.pid)) &&
	    (is_leader || process->exited))
		process->exited = change->time;
	if (change->kind != CHANGE_FORK || !is_leader || change->made_up)
		return true;

	struct jit_process *parent = find(processes, change->parent.pid);

	process = begin(processes, change->task.pid, change->time);
	if (process && parent && (parent->generates_code || parent->parent))
		process->parent = parent;
	return process;
}

static bool note_generated_code(struct jit_processes *processes, struct jit_process *process,
				uint64_t start)
{
	struct jit_process **first = jit_process_map_insert(&processes->by_start, start);

	if (!first)
		return false;
	if (!*first)
		*first = process;
	else if (*first != process)
		(*first)->shares_addresses = process->shares_addresses = true;
	if (!process->generates_code && process->predecessor) {
		process->variant = process->predecessor->variant + 1;
		process->shares_pid = process->predecessor->shares_pid = true;
	}
	return process->generates_code = true;
}

struct jit_process *jit_processes_add_map(struct jit_processes *processes,
					  const struct change *change, bool is_anonymous)
{
	const struct map_change *map = &change->map;
	struct jit_process *process =
		find(processes, change->task.pid) ?: begin(processes, change->task.pid, 0);
	struct extent extent = { map->start, add_saturating(map->start, map->size),
				 .is_generated = is_anonymous };

	if (!process || !change->executable)
		return process;
	if (is_anonymous && !note_generated_code(processes, process, map->start))
		return NULL;
	return vector_push(&process->code, extent) ? process : NULL;
}

/* So that an address can be looked up in them. */
static void join_overlapping(struct extent_list *list)
{
	size_t kept = 0;

	extent_list_settle(list);
	vector_for_each(extent, list) {
		struct extent *last = kept ? &list->items[kept - 1] : NULL;

		if (last && extent->start < last->end) {
			last->end = MAX(last->end, extent->end);
			last->is_generated |= extent->is_generated;
		} else {
			list->items[kept++] = *extent;
		}
	}
	list->count = kept;
}

static bool has_chosen_clock(const struct perf_file *file)
{
	vector_for_each(event, &file->events)
		if (event->attr.use_clockid)
			return file->timed;
	return false;
}

struct evidence jit_process_evidence(const struct jit_processes *processes,
				     struct jit_process *process)
{
	const struct perf_file *file = processes->file;
	const struct wall_clock *clock = processes->clock;
	struct evidence *evidence = &process->evidence;
	char path[sizeof("/tmp/perf-4294967295.map")];
	struct candidate present = { path };

	if (process->is_weighed)
		return *evidence;
	process->is_weighed = true;
	join_overlapping(&process->code);
	*evidence = (struct evidence){
		.variant = process->variant,
		.is_one_of_several = process->shares_pid,
		.is_on_this_machine = clock->is_this_machine,
		.is_seen_starting = process->born,
		.is_seen_to_end = process->exited,
		.born = wall_clock_at(clock, process->born),
		.shares_addresses = process->shares_addresses,
	};
	/* Its own maps are then not all that it had. */
	if (!process->parent)
		evidence->code = (struct extents){ process->code.items, process->code.count };
	if (process->exited && clock->is_this_machine) {
		snprintf(path, sizeof(path), "/tmp/perf-%u.map", (unsigned)process->pid);
		candidate_examine(&present, path);
		evidence->present = present.identity;
		evidence->died = wall_clock_at(clock, process->exited);
	}
	evidence->lacks_chosen_clock = file && !has_chosen_clock(file);
	if (!evidence->lacks_chosen_clock) {
		evidence->first_time = process->born;
		evidence->last_time = process->exited ?: END_OF_TIME;
	}
	evidence->lacks_tsc = file && !(file->timed && file->time_conv.present &&
					file->time_conv.cap_user_time_zero);
	return *evidence;
}

struct image *jit_process_image(struct jit_processes *processes, struct jit_process *process,
				const char *name)
{
	vector_for_each(image, &process->images)
		if (string_equal(image_name(*image), name))
			return *image;
	if (process->images.count == MOST_NAMES)
		return process->images.items[0];

	struct image_spec spec = {
		.kind = IMAGE_ANONYMOUS,
		.path = name,
		.pid = (uint32_t)process->pid,
		.parent = process->inherited,
		.evidence = jit_process_evidence(processes, process),
	};
	struct image *image = image_store_get(processes->store, &spec);

	return image && vector_push(&process->images, image) ? image : NULL;
}

bool jit_processes_find_children(struct jit_processes *processes)
{
	vector_for_each(each, &processes->all) {
		struct jit_process *child = *each, *parent = child->parent;

		if (!parent || child->has_execed)
			continue;

		struct image *own, *above = jit_process_image(processes, parent, "//anon");

		if (!above)
			return false;
		child->inherited = image_origin(above)->file ? above : parent->inherited;
		if (!(own = jit_process_image(processes, child, "//anon")))
			return false;
		if (image_origin(own)->file &&
		    !vector_push(&processes->changes,
				 (struct change){ .time = child->born,
						  .kind = CHANGE_OWN_GENERATED,
						  .task = { child->pid, child->pid },
						  .map.image = own }))
			return false;
	}
	return true;
}
