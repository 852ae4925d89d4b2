#include "arch/x86/cpu.h"

#include "base/lines.h"

static const char *const vendor_ids[] = {
	[X86_VENDOR_UNKNOWN] = "",
	[X86_VENDOR_INTEL] = "GenuineIntel",
	[X86_VENDOR_AMD] = "AuthenticAMD",
	[X86_VENDOR_HYGON] = "HygonGenuine",
};

/* The first row that matches counts. */
struct model_range {
	const char *name;
	uint16_t family;
	uint8_t first_model, last_model;
	uint8_t first_stepping;
};

static const struct model_range intel_models[] = {
	{ "Core 2", 6, 0x0f, 0x0f },
	{ "Core 2", 6, 0x16, 0x17 },
	{ "Core 2", 6, 0x1d, 0x1d },
	{ "Nehalem", 6, 0x1a, 0x1a },
	{ "Nehalem", 6, 0x1e, 0x1f },
	{ "Nehalem", 6, 0x2e, 0x2e },
	{ "Westmere", 6, 0x25, 0x25 },
	{ "Westmere", 6, 0x2c, 0x2c },
	{ "Westmere", 6, 0x2f, 0x2f },
	{ "Sandy Bridge", 6, 0x2a, 0x2a },
	{ "Sandy Bridge", 6, 0x2d, 0x2d },
	{ "Ivy Bridge", 6, 0x3a, 0x3a },
	{ "Ivy Bridge", 6, 0x3e, 0x3e },
	{ "Haswell", 6, 0x3c, 0x3c },
	{ "Haswell", 6, 0x3f, 0x3f },
	{ "Haswell", 6, 0x45, 0x46 },
	{ "Broadwell", 6, 0x3d, 0x3d },
	{ "Broadwell", 6, 0x47, 0x47 },
	{ "Broadwell", 6, 0x4f, 0x4f },
	{ "Broadwell", 6, 0x56, 0x56 },
	{ "Cooper Lake", 6, 0x55, 0x55, 10 },
	{ "Cascade Lake", 6, 0x55, 0x55, 5 },
	{ "Skylake", 6, 0x4e, 0x4e },
	{ "Skylake", 6, 0x55, 0x55 },
	{ "Skylake", 6, 0x5e, 0x5e },
	{ "Kaby Lake or Coffee Lake", 6, 0x8e, 0x8e },
	{ "Kaby Lake or Coffee Lake", 6, 0x9e, 0x9e },
	{ "Comet Lake", 6, 0xa5, 0xa6 },
	{ "Cannon Lake", 6, 0x66, 0x66 },
	{ "Ice Lake", 6, 0x6a, 0x6a },
	{ "Ice Lake", 6, 0x6c, 0x6c },
	{ "Ice Lake", 6, 0x7d, 0x7e },
	{ "Lakefield", 6, 0x8a, 0x8a },
	{ "Tiger Lake", 6, 0x8c, 0x8d },
	{ "Rocket Lake", 6, 0xa7, 0xa7 },
	{ "Sapphire Rapids", 6, 0x8f, 0x8f },
	{ "Emerald Rapids", 6, 0xcf, 0xcf },
	{ "Granite Rapids", 6, 0xad, 0xae },
	{ "Alder Lake", 6, 0x97, 0x97 },
	{ "Alder Lake", 6, 0x9a, 0x9a },
	{ "Raptor Lake", 6, 0xb7, 0xb7 },
	{ "Raptor Lake", 6, 0xba, 0xba },
	{ "Raptor Lake", 6, 0xbf, 0xbf },
	{ "Meteor Lake", 6, 0xaa, 0xaa },
	{ "Meteor Lake", 6, 0xac, 0xac },
	{ "Arrow Lake", 6, 0xb5, 0xb5 },
	{ "Arrow Lake", 6, 0xc5, 0xc6 },
	{ "Lunar Lake", 6, 0xbd, 0xbd },
	{ "Panther Lake", 6, 0xcc, 0xcc },
	{ "Diamond Rapids", 19, 0x01, 0x01 },
	{ "Bonnell", 6, 0x1c, 0x1c },
	{ "Bonnell", 6, 0x26, 0x26 },
	{ "Saltwell", 6, 0x27, 0x27 },
	{ "Saltwell", 6, 0x35, 0x36 },
	{ "Silvermont", 6, 0x37, 0x37 },
	{ "Silvermont", 6, 0x4a, 0x4a },
	{ "Silvermont", 6, 0x4d, 0x4d },
	{ "Silvermont", 6, 0x5a, 0x5a },
	{ "Airmont", 6, 0x4c, 0x4c },
	{ "Airmont", 6, 0x75, 0x75 },
	{ "Goldmont", 6, 0x5c, 0x5c },
	{ "Goldmont", 6, 0x5f, 0x5f },
	{ "Goldmont Plus", 6, 0x7a, 0x7a },
	{ "Tremont", 6, 0x86, 0x86 },
	{ "Tremont", 6, 0x96, 0x96 },
	{ "Tremont", 6, 0x9c, 0x9c },
	{ "Gracemont", 6, 0xbe, 0xbe },
	{ "Sierra Forest", 6, 0xaf, 0xaf },
	{ "Grand Ridge", 6, 0xb6, 0xb6 },
	{ "Clearwater Forest", 6, 0xdd, 0xdd },
	{ "Knights Landing", 6, 0x57, 0x57 },
	{ "Knights Mill", 6, 0x85, 0x85 },
};

static const struct model_range amd_models[] = {
	{ "K10", 0x10, 0x00, 0xff },
	{ "Bobcat", 0x14, 0x00, 0xff },
	{ "Bulldozer family", 0x15, 0x00, 0xff },
	{ "Jaguar", 0x16, 0x00, 0xff },
	{ "Zen", 0x17, 0x00, 0x2f },
	{ "Zen", 0x17, 0x50, 0x5f },
	{ "Zen 2", 0x17, 0x30, 0xaf },
	{ "Zen 3", 0x19, 0x00, 0x0f },
	{ "Zen 3", 0x19, 0x20, 0x5f },
	{ "Zen 4", 0x19, 0x10, 0x1f },
	{ "Zen 4", 0x19, 0x60, 0xaf },
	{ "Zen 5", 0x1a, 0x00, 0x2f },
	{ "Zen 5", 0x1a, 0x40, 0x4f },
	{ "Zen 5", 0x1a, 0x60, 0x7f },
};

/* Takes what comes before the next `separator`, and the separator, off `*text`. */
static struct bytes take_field(const char **text, char separator)
{
	const char *end = strchrnul(*text, separator);
	struct bytes field = { (const uint8_t *)*text, (size_t)(end - *text) };

	*text = *end && end[1] ? end + 1 : end;
	return field;
}

static bool take_number(const char **text, char separator, bool hex, uint64_t max, uint64_t *value)
{
	hex |= strncmp(*text, "0x", 2) == 0;

	struct bytes field = take_field(text, separator);

	return (hex ? word_to_hex(field, value) : word_to_decimal(field, value)) && *value <= max;
}

static bool parse_numbers(enum x86_vendor vendor, const char *text, char separator,
			  struct x86_cpu *cpu)
{
	uint64_t family, model, stepping = X86_STEPPING_UNKNOWN;
	bool hex = separator == '-';

	*cpu = (struct x86_cpu){ 0 };
	if (!take_number(&text, separator, false, UINT16_MAX, &family) ||
	    !take_number(&text, separator, hex, UINT8_MAX, &model) ||
	    (*text && !take_number(&text, separator, hex, 15, &stepping)) || *text)
		return false;
	*cpu = (struct x86_cpu){ vendor, (uint16_t)family, (uint8_t)model, (uint8_t)stepping };
	return true;
}

bool x86_cpu_parse_cpuid(const char *cpuid, struct x86_cpu *cpu)
{
	char separator = strchr(cpuid, ',') ? ',' : '-';
	struct bytes name = take_field(&cpuid, separator);
	enum x86_vendor vendor = X86_VENDOR_UNKNOWN;

	for (unsigned i = 0; i < ARRAY_SIZE(vendor_ids); i++)
		if (name.size == strlen(vendor_ids[i]) &&
		    memcmp(name.data, vendor_ids[i], name.size) == 0)
			vendor = i;
	return parse_numbers(vendor, cpuid, separator, cpu);
}

bool x86_cpu_parse_model(const char *text, struct x86_cpu *cpu)
{
	return parse_numbers(X86_VENDOR_INTEL, text, '/', cpu);
}

static const char *find_model(const struct model_range *rows, size_t count,
			      const struct x86_cpu *cpu)
{
	unsigned stepping = cpu->stepping == X86_STEPPING_UNKNOWN ? 0 : cpu->stepping;

	for (const struct model_range *row = rows; row < rows + count; row++)
		if (row->family == cpu->family && row->first_model <= cpu->model &&
		    cpu->model <= row->last_model && row->first_stepping <= stepping)
			return row->name;
	return NULL;
}

const char *x86_cpu_microarchitecture(const struct x86_cpu *cpu)
{
	if (cpu->vendor == X86_VENDOR_INTEL)
		return find_model(intel_models, ARRAY_SIZE(intel_models), cpu);
	if (cpu->vendor == X86_VENDOR_AMD)
		return find_model(amd_models, ARRAY_SIZE(amd_models), cpu);
	return NULL;
}
