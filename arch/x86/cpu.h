/* Which processor made a recording. Errata and the meaning of many counters depend on it. */
#pragma once

#include "base/compiler.h"

enum x86_vendor { X86_VENDOR_UNKNOWN, X86_VENDOR_INTEL, X86_VENDOR_AMD, X86_VENDOR_HYGON };

enum { X86_STEPPING_UNKNOWN = 0xff };

/* Family and model include their extended fields. A zeroed one is an unknown processor. */
struct x86_cpu {
	enum x86_vendor vendor;
	uint16_t family;
	uint8_t model;
	uint8_t stepping;
};

/*
 * Reads perf's "GenuineIntel,6,85,7" (decimal) or "GenuineIntel-6-55-7" (model and stepping in
 * hexadecimal); the stepping may be missing. On failure `cpu` is zeroed.
 */
bool x86_cpu_parse_cpuid(const char *cpuid, struct x86_cpu *cpu);
/* Likewise an Intel processor as FAMILY/MODEL[/STEPPING], in decimal or with "0x". */
bool x86_cpu_parse_model(const char *text, struct x86_cpu *cpu);

/* Such as "Cascade Lake" or "Zen 4"; NULL for a model that is not in the table. */
const char *x86_cpu_microarchitecture(const struct x86_cpu *cpu);
