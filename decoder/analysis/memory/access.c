#include "decoder/analysis/memory/access.h"

/* Whether an address or a latency alone shows a load or store. Page faults have them too. */
static bool may_be_access(const struct sample *sample)
{
	const struct sample_details *details = sample->details;

	/*
	 * PEBS has a data address in every record, but defines it only for events of memory. In a
	 * trace, a latency is the hardware's own word that it timed an access.
	 */
	if (sample->source == SOURCE_PEBS)
		return sample->event->attr.type != PERF_TYPE_HARDWARE ||
		       (!details->record && details->memory->latency);
	return sample->source == SOURCE_IBS_OP;
}

bool access_of_sample(const struct machine *machine, const struct sample *sample,
		      struct access *access)
{
	const struct sample_memory *memory = sample->details->memory;

	if (!memory)
		return false;

	struct data_source source =
		data_source_unpack(memory->has_data_source ? memory->data_source : 0);
	const char *op = data_op_name(source.op);

	if (!op && !(may_be_access(sample) &&
		     (memory->has_address || memory->has_physical_address || memory->latency)))
		return false;

	bool is_shared =
		machine_is_kernel_address(machine, memory->address) || sample->task->pid < 0;

	*access = (struct access){
		.sample = sample,
		.memory = memory,
		.op = op,
		.is_store = source.op & DATA_OP_STORE,
		.is_locked = source.lock & DATA_LOCKED,
		.outcome = data_source_outcome(source),
		.process = is_shared ? -1 : (int64_t)thread_id_of(sample->task, 0).process,
	};
	return true;
}

static struct data_place variable_at(struct image *image, uint64_t offset)
{
	const struct function *variable = image_variable_at(image, offset);

	return (struct data_place){ image, variable,
				    .offset = variable ? offset - variable->entry : 0 };
}

static struct data_place variable_in(const struct mapping *mapping, uint64_t address)
{
	if (!mapping || image_kind(mapping->image) == IMAGE_ANONYMOUS)
		return (struct data_place){ 0 };
	return variable_at(mapping->image, mapping_offset_of(mapping, address));
}

static struct data_place kernel_place(const struct machine *machine, uint64_t address)
{
	struct image *kernel = machine_kernel_image(machine);
	struct data_place place = kernel ? variable_at(kernel, address) : (struct data_place){ 0 };

	return (struct data_place){ place.variable ? kernel : NULL, place.variable, "[kernel]",
				    place.offset };
}

struct data_place access_data_place(const struct machine *machine, const struct access *access)
{
	if (!access->memory->has_address)
		return (struct data_place){ 0 };

	const struct sample *sample = access->sample;
	const struct address_space *space = sample->task->space;
	uint64_t address = access->memory->address;
	uint64_t when = sample->details->record ? sample->details->record->when : sample->time;
	const struct mapping *mapping = machine_find_mapping(machine, space, address, when);

	/* The kernel's map may cover only its code. */
	if (!mapping)
		return machine_is_kernel_address(machine, address) ? kernel_place(machine, address)
								   : (struct data_place){ 0 };

	struct data_place place = variable_in(mapping, address);

	/* What of .bss does not fit into a file's last page is anonymous memory just behind it. */
	if (!place.image) {
		place = variable_in(machine_find_mapping(machine, space, mapping->start - 1, when),
				    address);
		if (!place.variable)
			place.image = NULL;
	}
	place.region = mapping->name;
	return place;
}

const char *data_place_name(const struct data_place *place)
{
	if (place->variable)
		return function_name(place->variable);
	return place->region ? place->region : "[unknown]";
}
