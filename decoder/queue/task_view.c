#include "decoder/queue/task_view.h"

struct code_view_key task_view_move(struct task_view *view, const struct address_space *space,
				    uint64_t time, uint64_t *until)
{
	uint64_t user_change = address_space_next_change(space, time);
	uint64_t kernel_change =
		address_space_next_change(machine_kernel_space(view->trace->machine), time);

	view->space = space;
	view->time = time;
	view->recent[0].mapping = view->recent[1].mapping = NULL;
	*until = MIN(user_change, kernel_change);
	return (struct code_view_key){ { (uintptr_t)space, user_change, kernel_change } };
}

static const struct mapping *if_executable(const struct mapping *mapping)
{
	return mapping && mapping->executable ? mapping : NULL;
}

static const struct mapping *find_mapping(const struct task_view *view, uint64_t address)
{
	return if_executable(
		machine_find_mapping(view->trace->machine, view->space, address, view->time));
}

/*
 * Code did run there, so our clock must be off. A coarse one lags behind the record of a new
 * mapping. Without any, the final maps are used, and those are of the last program alone.
 */
static const struct mapping *presume_mapping(const struct task_view *view, uint64_t address)
{
	const struct address_space *space = view->space;
	const struct mapping *mapping = NULL;

	if (address >= view->trace->kernel_start)
		return NULL;
	if (view->time != END_OF_TIME)
		return if_executable(address_space_find_later(space, address, view->time));
	while (!mapping && (space = address_space_before_exec(space)))
		mapping = if_executable(address_space_find(space, address, END_OF_TIME));
	return mapping;
}

enum code_result task_view_find(struct task_view *view, uint64_t address, struct code_place *place)
{
	struct recent_place *recent = &view->recent[address >= view->trace->kernel_start];

	if (recent->mapping && mapping_holds(recent->mapping, address)) {
		*place = recent->place;
		return CODE_FOUND;
	}

	const struct mapping *mapping = find_mapping(view, address);

	place->presumed = !mapping;
	if (!mapping && !(mapping = presume_mapping(view, address)))
		return CODE_MISSING;

	uint32_t version = mapping_code_version(mapping, view->time);

	if (!version && !image_origin(mapping->image)->has_code)
		return mapping_set_add(&view->quality->without_code, mapping) ? CODE_MISSING
									      : CODE_NO_MEMORY;
	place->region = regions_get(view->trace->regions, mapping, version);
	place->bias = mapping->start - mapping->pgoff;
	if (!place->region ||
	    (place->presumed && !mapping_set_add(&view->quality->presumed, mapping)))
		return CODE_NO_MEMORY;
	if (!place->presumed)
		*recent = (struct recent_place){ mapping, *place };
	return CODE_FOUND;
}

bool task_view_is_mapped(const struct task_view *view, uint64_t address)
{
	return find_mapping(view, address) || presume_mapping(view, address);
}

bool task_view_is_filtered_out(const struct task_view *view, uint64_t address)
{
	const struct address_filters *filters = &view->trace->filters;

	if (!filters->count)
		return false;
	if (address >= view->trace->kernel_start)
		return address_filters_exclude(filters, NULL, address);

	const struct mapping *mapping = find_mapping(view, address);

	return mapping &&
	       address_filters_exclude(filters, mapping->name, mapping_offset_of(mapping, address));
}
