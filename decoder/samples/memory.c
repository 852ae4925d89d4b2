#include "decoder/samples/memory.h"

bool memory_from_fields(const struct perf_sample *fields, struct sample_memory *memory)
{
	/* The kernel writes an address of 0 where it has none. */
	*memory = (struct sample_memory){
		.has_address = fields->addr != 0,
		.has_physical_address = fields->phys_addr != 0,
		.has_data_source = fields->present & PERF_SAMPLE_DATA_SRC,
		.address = fields->addr,
		.physical_address = fields->phys_addr,
		.data_source = fields->data_src,
		.page_size = fields->data_page_size,
		.latency = fields->weight,
		.instruction_latency = fields->weight2,
		.retire_latency = fields->weight3,
	};
	return memory->has_address || memory->has_physical_address || memory->has_data_source ||
	       memory->latency || memory->instruction_latency || memory->retire_latency;
}
