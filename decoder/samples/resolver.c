#include "decoder/samples/resolver.h"

const struct mapping *resolver_look_up(struct resolver *resolver, const struct address_space *space,
				       uint64_t address, struct resolved *slot)
{
	const struct machine *machine = resolver->machine;
	const struct address_space *owner = space ? space : machine_kernel_space(machine);
	uint64_t when = resolver->when;
	const struct mapping *mapping = address_space_find(owner, address, when);

	if (mapping) {
		if (mapping->executable)
			*slot = (struct resolved){ space, mapping,
						   address_space_last_change(owner, when),
						   address_space_next_change(owner, when) };
		return mapping;
	}
	if (resolver->by_cpumode && (!space || machine_is_kernel_address(machine, address)))
		return NULL;
	return machine_find_sampled_mapping(machine, resolver->space, address, when);
}
