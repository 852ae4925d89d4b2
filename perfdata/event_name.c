/* A name for an event that the recording does not name. */
#include <inttypes.h>

#include "base/cleanup.h"
#include "base/text.h"
#include "perfdata/load.h"

static const char *const hardware_names[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_names[] = {
	"cpu-clock",	"task-clock",	"page-faults",	    "context-switches", "cpu-migrations",
	"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"
};

static const char *const cache_names[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

/* By operation, then by result. */
static const char *const cache_accesses[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

#define NAME_OR(names, index, unknown) ((index) < ARRAY_SIZE(names) ? (names)[index] : (unknown))

static void add_cache_name(struct text *name, uint64_t config)
{
	uint64_t cache = bits_of(config, 7, 0);
	uint64_t operation = bits_of(config, 15, 8);
	uint64_t result = bits_of(config, 23, 16);

	if (cache >= ARRAY_SIZE(cache_names))
		text_add(name, "unknown-ext-hardware-cache-type");
	else if (operation >= ARRAY_SIZE(cache_accesses))
		text_add(name, "unknown-ext-hardware-cache-op");
	else if (result >= ARRAY_SIZE(cache_accesses[0]))
		text_add(name, "unknown-ext-hardware-cache-result");
	else
		text_printf(name, "%s-%s", cache_names[cache], cache_accesses[operation][result]);
}

static void add_modifiers(struct text *name, const struct perf_attr *attr)
{
	bool limits_rings = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* perf's rule for when the guest setting is worth a letter. */
	bool shows_guest =
		attr->exclude_host || attr->exclude_guest == (limits_rings || attr->precise_ip);
	const struct {
		char letter;
		bool shown;
	} modifiers[] = {
		{ 'k', limits_rings && !attr->exclude_kernel },
		{ 'u', limits_rings && !attr->exclude_user },
		{ 'h', limits_rings && !attr->exclude_hv },
		{ 'p', attr->precise_ip >= 1 },
		{ 'p', attr->precise_ip >= 2 },
		{ 'p', attr->precise_ip >= 3 },
		{ 'H', shows_guest && !attr->exclude_host },
		{ 'G', shows_guest && !attr->exclude_guest },
	};
	size_t bare_length = name->length;

	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++) {
		if (!modifiers[i].shown)
			continue;
		if (name->length == bare_length)
			text_add_char(name, ':');
		text_add_char(name, modifiers[i].letter);
	}
}

const char *perf_attr_make_name(const struct perf_attr *attr, struct arena *arena)
{
	AUTO(text_deinit) struct text name = { 0 };

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		/* The high half names the PMU on hybrid machines. */
		text_add(&name,
			 NAME_OR(hardware_names, (uint32_t)attr->config, "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		text_add(&name, NAME_OR(software_names, attr->config, "unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		add_cache_name(&name, attr->config);
		break;
	case PERF_TYPE_RAW:
		text_printf(&name, "raw 0x%" PRIx64, attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		text_printf(&name, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
			    attr->bp_type & 1 ? "r" : "", attr->bp_type & 2 ? "w" : "",
			    attr->bp_type & 4 ? "x" : "");
		break;
	case PERF_TYPE_TRACEPOINT:
		return "unknown tracepoint";
	default:
		return arena_printf(arena, "unknown attr type: %" PRIu32, attr->type);
	}
	add_modifiers(&name, attr);
	return name.failed ? NULL : arena_strndup(arena, name.data, name.length);
}
