#include "decoder/samples/ibs.h"

#include "perfdata/data_source.h"

enum { RAW_CYCLES = 0x76, RAW_MICRO_OPS = 0xc1 };

static bool is_on_pmu(const struct perf_event *event, const char *name)
{
	return event->pmu && strcmp(event->pmu, name) == 0;
}

static bool is_forwarded(const struct perf_file *file, const struct perf_attr *attr)
{
	bool qualifies = attr->type == PERF_TYPE_RAW
				 ? attr->config == RAW_CYCLES || attr->config == RAW_MICRO_OPS
				 : attr->type == PERF_TYPE_HARDWARE && attr->config == 0;

	return qualifies && (attr->precise_ip == 1 || attr->precise_ip == 2) &&
	       file->features.cpu.vendor == X86_VENDOR_AMD;
}

bool ibs_recognises_op(const struct perf_file *file, const struct perf_event *event)
{
	return is_on_pmu(event, "ibs_op") || is_forwarded(file, &event->attr);
}

bool ibs_recognises_fetch(const struct perf_file *file, const struct perf_event *event)
{
	return is_on_pmu(event, "ibs_fetch");
}

bool ibs_mode_of(const struct perf_file *file, const struct perf_event *event,
		 struct ibs_mode *mode)
{
	const struct perf_attr *attr = &event->attr;
	uint64_t config = attr->config, period = bits_of(config, 15, 0) * 16;

	*mode = (struct ibs_mode){ .cpu = file->features.cpu };
	if (ibs_recognises_fetch(file, event)) {
		mode->unit = IBS_FETCH;
		mode->is_randomised = config & BIT(57);
		mode->l3_misses_only = config & BIT(59);
	} else if (is_on_pmu(event, "ibs_op")) {
		mode->counts_micro_ops = config & BIT(19);
		mode->l3_misses_only = config & BIT(16);
		mode->latency_threshold = (uint32_t)bits_of(attr->config1, 11, 0);
		period |= bits_of(config, 26, 20) << 20;
	} else {
		mode->is_forwarded = is_forwarded(file, attr);
		mode->counts_micro_ops = config == RAW_MICRO_OPS;
		return mode->is_forwarded;
	}
	mode->period = attr->sample_period ? 0 : period;
	return true;
}

const char *ibs_counted_name(const struct ibs_mode *mode)
{
	if (mode->unit == IBS_FETCH)
		return "fetches";
	return mode->counts_micro_ops ? "micro_ops" : "cycles";
}

void ibs_read(const struct ibs_mode *mode, struct sample *sample, struct ibs_sample *ibs,
	      struct sample_quality *quality)
{
	const struct perf_sample *fields = sample->details->fields;

	ibs->mode = mode;
	ibs->has_registers = false;
	if (fields->present & PERF_SAMPLE_RAW) {
		struct cursor raw = cursor_over(fields->raw, sample->details->record->swapped);

		ibs->has_registers =
			ibs_registers_read(mode->unit, raw, &mode->cpu, &ibs->registers);
		quality->ibs_bad_registers += !ibs->has_registers || ibs->registers.is_short;
	}
	if (!sample->has_period && mode->period) {
		sample->period = mode->period;
		sample->has_period = true;
	}
	if (ibs->has_registers && ibs_value(&ibs->registers, IBS_RIP_INVALID))
		sample->exact_ip = false;
	if (mode->unit == IBS_FETCH && !sample->ip.address && ibs_invents_fetches(&mode->cpu))
		sample->exact_ip = false;
	quality->ibs_inexact += sample->has_ip && !sample->exact_ip;
}

enum generation { BEFORE_ZEN4 = 1, SINCE_ZEN4 = 2, ANY_GENERATION = 3 };

/* What IBS_SOURCE means for a load that missed L2. */
static const struct supplier {
	uint8_t source, generations;
	uint16_t places;
	uint8_t level, hops;
	bool remote;
	bool is_memory; /* it is remote if IBS_REMOTE_NODE says so */
	bool can_be_modified;
} suppliers[] = {
	{ 3, ANY_GENERATION, DATA_PLACE_LOCAL_RAM, DATA_LEVEL_RAM, .is_memory = true },
	{ 7, ANY_GENERATION, DATA_PLACE_IO, DATA_LEVEL_IO },
	{ 2, BEFORE_ZEN4, DATA_PLACE_L3 | DATA_PLACE_NEAR_CACHE, DATA_LEVEL_ANY_CACHE,
	  DATA_HOPS_SAME_NODE, .can_be_modified = true },
	{ 4, BEFORE_ZEN4, DATA_PLACE_FAR_CACHE, DATA_LEVEL_ANY_CACHE, DATA_HOPS_SAME_SOCKET, true },
	{ 1, SINCE_ZEN4, DATA_PLACE_L3, DATA_LEVEL_L3, .can_be_modified = true },
	{ 2, SINCE_ZEN4, DATA_PLACE_NEAR_CACHE, DATA_LEVEL_ANY_CACHE, DATA_HOPS_SAME_NODE, true,
	  .can_be_modified = true },
	{ 5, SINCE_ZEN4, DATA_PLACE_FAR_CACHE, DATA_LEVEL_ANY_CACHE, DATA_HOPS_SAME_SOCKET, true,
	  .can_be_modified = true },
	{ 6, SINCE_ZEN4, 0, DATA_LEVEL_PERSISTENT, .is_memory = true },
	{ 8, SINCE_ZEN4, 0, DATA_LEVEL_CXL, .is_memory = true },
};

static const struct supplier *supplier_of(const struct ibs_registers *registers)
{
	unsigned generation =
		registers->capabilities & IBS_HAS_ZEN4_FIELDS ? SINCE_ZEN4 : BEFORE_ZEN4;
	uint64_t source = ibs_value(registers, IBS_SOURCE);

	for (size_t i = 0; i < ARRAY_SIZE(suppliers); i++)
		if (suppliers[i].source == source && (suppliers[i].generations & generation))
			return &suppliers[i];
	return NULL;
}

static bool is_known_clear(const struct ibs_registers *registers, enum ibs_field flag)
{
	uint64_t value;

	return ibs_get(registers, flag, &value) && !value;
}

static void set_hit(struct data_source *data, uint16_t places, uint8_t level)
{
	data->places = places ? places | DATA_PLACE_HIT : 0;
	data->level = level;
}

static void set_supplier(struct data_source *data, const struct ibs_registers *registers,
			 const struct supplier *supplier)
{
	bool is_remote_memory = supplier->is_memory && ibs_value(registers, IBS_REMOTE_NODE);

	set_hit(data, is_remote_memory && supplier->places ? DATA_PLACE_NEAR_RAM : supplier->places,
		supplier->level);
	data->remote = supplier->remote || is_remote_memory;
	data->hops = is_remote_memory ? DATA_HOPS_SAME_SOCKET : supplier->hops;
	if (supplier->can_be_modified && is_known_clear(registers, IBS_HIT_OWNED))
		data->snoop = DATA_SNOOP_MODIFIED;
}

static void set_level(struct data_source *data, const struct ibs_registers *registers)
{
	const struct supplier *supplier = supplier_of(registers);

	if (ibs_value(registers, IBS_UNCACHEABLE) &&
	    !(supplier && supplier->level == DATA_LEVEL_IO))
		set_hit(data, DATA_PLACE_UNCACHED, DATA_LEVEL_UNCACHED);
	else if (is_known_clear(registers, IBS_L1_MISS))
		set_hit(data, DATA_PLACE_L1, DATA_LEVEL_L1);
	else if (is_known_clear(registers, IBS_L2_MISS))
		set_hit(data, DATA_PLACE_L2, DATA_LEVEL_L2);
	else if (supplier)
		set_supplier(data, registers, supplier);
	else if (ibs_value(registers, IBS_JOINED_EARLIER_MISS))
		set_hit(data, DATA_PLACE_FILL_BUFFER, DATA_LEVEL_FILL_BUFFER);
}

static uint8_t tlb_of(const struct ibs_registers *registers)
{
	if (is_known_clear(registers, IBS_L1_TLB_MISS))
		return DATA_TLB_L1 | DATA_TLB_HIT;
	if (is_known_clear(registers, IBS_L2_TLB_MISS))
		return DATA_TLB_L2 | DATA_TLB_HIT;
	return ibs_value(registers, IBS_L2_TLB_MISS) ? DATA_TLB_L2 | DATA_TLB_MISS
						     : DATA_NOT_AVAILABLE;
}

static bool is_access(const struct ibs_registers *registers)
{
	return ibs_value(registers, IBS_LOAD) || ibs_value(registers, IBS_STORE);
}

uint64_t ibs_data_source(const struct ibs_registers *registers)
{
	struct data_source data = {
		.op = DATA_NOT_AVAILABLE,
		.places = DATA_NOT_AVAILABLE,
		.level = DATA_LEVEL_UNKNOWN,
		.snoop = DATA_NOT_AVAILABLE,
		.lock = ibs_value(registers, IBS_LOCKED) ? DATA_LOCKED : DATA_NOT_AVAILABLE,
		.tlb = DATA_NOT_AVAILABLE,
	};

	if (is_access(registers)) {
		data.op = ibs_value(registers, IBS_LOAD) ? DATA_OP_LOAD : DATA_OP_STORE;
		data.tlb = tlb_of(registers);
		set_level(&data, registers);
	}
	return data_source_pack(data);
}

bool ibs_add_memory(const struct ibs_sample *ibs, struct sample_memory *memory)
{
	const struct ibs_registers *registers = &ibs->registers;

	if (!ibs->has_registers || !is_access(registers))
		return false;
	/* Kernels before 6.1 write these fields when asked to, but with nothing in them. */
	if (!memory->has_data_source || !data_op_name(data_source_unpack(memory->data_source).op))
		memory->data_source = ibs_data_source(registers);
	memory->has_data_source = true;
	if (!memory->has_address)
		memory->has_address = ibs_get(registers, IBS_LINEAR_ADDRESS, &memory->address);
	if (!memory->has_physical_address)
		memory->has_physical_address =
			ibs_get(registers, IBS_PHYSICAL_ADDRESS, &memory->physical_address);
	if (!memory->page_size)
		memory->page_size = ibs_value(registers, IBS_PAGE_SIZE);
	if (!memory->latency)
		memory->latency = ibs_value(registers, IBS_MISS_LATENCY);
	return true;
}
