#include "decoder/samples/offcore.h"

#include "base/cleanup.h"

enum core_pmu { BIG_CORES, SMALL_CORES, LOW_POWER_CORES, NOT_A_CORE };
enum { CACHE_LAST_LEVEL = 2, CACHE_NODE = 6 };

static enum core_pmu core_pmu_of(const struct perf_event *event)
{
	static const struct {
		const char *name;
		enum core_pmu pmu;
	} names[] = {
		{ "cpu", BIG_CORES },
		{ "cpu_core", BIG_CORES },
		{ "cpu_atom", SMALL_CORES },
		{ "cpu_lowpower", LOW_POWER_CORES },
	};

	for (size_t i = 0; event->pmu && i < ARRAY_SIZE(names); i++)
		if (strcmp(event->pmu, names[i].name) == 0)
			return names[i].pmu;
	return event->attr.type == PERF_TYPE_RAW || event->attr.type == PERF_TYPE_HW_CACHE
		       ? BIG_CORES
		       : NOT_A_CORE;
}

/* With no CPUID, Intel is presumed unless the architecture rules it out. */
static bool may_be_intel(const struct perf_features *features)
{
	const char *arch = features->arch;

	if (features->cpuid)
		return features->cpu.vendor == X86_VENDOR_INTEL;
	return !arch || strstr(arch, "86");
}

struct extra_setting extra_setting_of(const struct perf_file *file, const struct perf_event *event)
{
	const struct perf_attr *attr = &event->attr;
	enum core_pmu pmu = core_pmu_of(event);
	struct extra_setting setting = { .value = attr->config1 };

	if (pmu == NOT_A_CORE || attr->type == PERF_TYPE_HARDWARE || !may_be_intel(&file->features))
		return setting;
	setting.design = core_design_of(&file->features.cpu, pmu != BIG_CORES);
	if (attr->type == PERF_TYPE_HW_CACHE) {
		uint8_t cache = (uint8_t)attr->config;

		setting.is_hidden =
			setting.design && (cache == CACHE_LAST_LEVEL || cache == CACHE_NODE);
		setting.use = setting.is_hidden ? EXTRA_OFFCORE : EXTRA_UNUSED;
		return setting;
	}
	/* On an unknown core the code alone proves nothing. */
	if (setting.design || setting.value)
		setting.use = core_extra_use(setting.design, (uint16_t)attr->config);
	if (setting.use == EXTRA_OFFCORE && !setting.value &&
	    core_shares_offcore_registers(setting.design) && !bits_of(attr->config, 63, 48)) {
		setting.value = bits_of(attr->config, 47, 32);
		setting.is_early_encoding = setting.value;
	}
	return setting;
}

/* A set of registers: those of one CPU or core, or EVERYWHERE for an event that follows a task. */
enum { EVERYWHERE = -1 };

struct claim {
	enum core_pmu pmu;
	int64_t owner;
	uint64_t mask;
};

static uint64_t bank_of(struct claim claim)
{
	return (uint64_t)claim.owner * NOT_A_CORE + claim.pmu;
}

static uint64_t claim_hash(struct claim claim)
{
	return hash_combine(bank_of(claim), claim.mask);
}

static bool claim_equal(struct claim a, struct claim b)
{
	return bank_of(a) == bank_of(b) && a.mask == b.mask;
}

DEFINE_MAP(claim_set, struct claim, const struct core_design *, claim_hash, claim_equal);
DEFINE_U64_MAP(bank_loads, unsigned);

static int64_t owner_of(const struct perf_file *file, const struct core_design *design, int32_t cpu)
{
	const struct perf_features *features = &file->features;

	if (cpu < 0)
		return EVERYWHERE;
	if (core_shares_offcore_registers(design) && (size_t)cpu < features->cpus.count &&
	    features->cpus.items[cpu].sibling_set >= 0)
		return (int64_t)BIT(32) + features->cpus.items[cpu].sibling_set;
	return cpu;
}

static bool add_claims(const struct perf_file *file, const struct perf_event *event,
		       struct claim_set *claims)
{
	struct extra_setting setting = extra_setting_of(file, event);

	if (setting.use != EXTRA_OFFCORE || !setting.design || setting.is_hidden)
		return true;
	for (size_t i = 0; i < MAX(event->id_count, 1); i++) {
		const struct perf_id *id =
			event->id_count ? perf_events_find_id(&file->events, event->ids[i]) : NULL;
		struct claim claim = { core_pmu_of(event),
				       owner_of(file, setting.design, id ? id->cpu : -1),
				       setting.value };
		const struct core_design **design = claim_set_insert(claims, claim);

		if (!design)
			return false;
		*design = setting.design;
	}
	return true;
}

static struct claim everywhere(struct claim claim)
{
	claim.owner = EVERYWHERE;
	return claim;
}

static unsigned load_of(const struct bank_loads *loads, struct claim claim)
{
	const unsigned *load = bank_loads_find(loads, bank_of(claim));

	return load ? *load : 0;
}

bool offcore_find_shortage(const struct perf_file *file, struct offcore_shortage *shortage)
{
	AUTO(claim_set_deinit) struct claim_set claims = { 0 };
	AUTO(bank_loads_deinit) struct bank_loads loads = { 0 };

	*shortage = (struct offcore_shortage){ 0 };
	vector_for_each(event, &file->events)
		if (!add_claims(file, event, &claims))
			return false;
	map_for_each(claim, &claims) {
		unsigned *load = bank_loads_insert(&loads, bank_of(claim->key));

		if (!load)
			return false;
		*load += claim->key.owner == EVERYWHERE ||
			 !claim_set_find(&claims, everywhere(claim->key));
	}
	map_for_each(claim, &claims) {
		unsigned registers = core_offcore_registers(claim->value);
		unsigned masks = load_of(&loads, everywhere(claim->key));

		if (claim->key.owner != EVERYWHERE)
			masks += load_of(&loads, claim->key);
		if (masks > registers && masks > shortage->masks)
			*shortage = (struct offcore_shortage){
				masks, registers, core_shares_offcore_registers(claim->value)
			};
	}
	return true;
}
