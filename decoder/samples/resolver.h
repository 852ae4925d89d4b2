/* From the addresses in one sample after another to their mappings, through a small cache. */
#pragma once

#include "base/map.h"
#include "decoder/machine/machine.h"
#include "decoder/samples/sample.h"

enum { RESOLVER_CACHE_SIZE = 2048 };

/* Set `machine` and `by_cpumode` in a zeroed one. */
struct resolver {
	const struct machine *machine;
	/* As perf does: look where the mode says, though skid can put an address elsewhere. */
	bool by_cpumode;

	/* Of the sample at hand; the user sets them. */
	const struct address_space *space;
	uint64_t when;

	struct resolved {
		const struct address_space *space;
		const struct mapping *mapping;
		uint64_t since, until;
	} cache[RESOLVER_CACHE_SIZE];
};

const struct mapping *resolver_look_up(struct resolver *resolver, const struct address_space *space,
				       uint64_t address, struct resolved *slot);

/* NULL if nothing held the address, and for those of guests and hypervisors. */
static inline const struct mapping *resolver_find(struct resolver *resolver,
						  enum perf_cpumode cpumode, uint64_t address)
{
	if (unlikely(cpumode > PERF_CPUMODE_USER))
		return NULL;

	/* All tasks share the kernel's entries, whose space is NULL. */
	const struct address_space *space = cpumode == PERF_CPUMODE_KERNEL ? NULL : resolver->space;
	uint64_t hash = hash_u64((address >> 12) + (uintptr_t)space);
	struct resolved *slot = &resolver->cache[hash % RESOLVER_CACHE_SIZE];

	if (likely(slot->space == space && slot->since <= resolver->when &&
		   resolver->when < slot->until && mapping_holds(slot->mapping, address)))
		return slot->mapping;
	return resolver_look_up(resolver, space, address, slot);
}

static inline struct place resolver_place(struct resolver *resolver, enum perf_cpumode cpumode,
					  uint64_t address)
{
	return place_in(resolver_find(resolver, cpumode, address), address);
}

/* The executable mapping that held a user's address, or NULL. */
static inline const struct mapping *resolver_find_code(struct resolver *resolver, uint64_t address)
{
	const struct mapping *mapping = resolver_find(resolver, PERF_CPUMODE_USER, address);

	return mapping && mapping->executable ? mapping : NULL;
}
