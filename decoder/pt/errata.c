#include "decoder/pt/errata.h"

#include <string.h>

/* Models of family 6. */
static const struct {
	enum erratum erratum;
	uint8_t models[32];
} affected[] = {
	{ ERRATUM_BDM64, { 0x3d, 0x47, 0x4f, 0x56 } },
	{ ERRATUM_SKD007, { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 } },
	{ ERRATUM_SKD022, { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x55, 0x66, 0x6a, 0x6c, 0x7d,
			    0x7e, 0x8c, 0x8d, 0xa7, 0xa8, 0x8f, 0xcf, 0xad, 0xae, 0x97, 0x9a,
			    0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5, 0xbd, 0xc5, 0xc6, 0xcc } },
	{ ERRATUM_SKZ84, { 0x55, 0x6a, 0x6c, 0x8f, 0xcf, 0xad, 0xae } },
	{ ERRATUM_LATE_FUP, { 0x5c } },
};

enum { FAMILY_DIAMOND_RAPIDS = 19 };

unsigned errata_of(const struct x86_cpu *cpu)
{
	unsigned errata = 0;

	if (cpu->vendor != X86_VENDOR_INTEL)
		return 0;
	if (cpu->family == FAMILY_DIAMOND_RAPIDS)
		return ERRATUM_SKD022 | ERRATUM_SKZ84;
	if (cpu->family != 6 || !cpu->model)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(affected); i++)
		if (memchr(affected[i].models, cpu->model, sizeof(affected[i].models)))
			errata |= affected[i].erratum;
	return errata;
}
