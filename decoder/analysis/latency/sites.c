#include "decoder/analysis/latency/sites.h"

void sites_deinit(struct sites *sites)
{
	site_map_deinit(&sites->all);
	vector_deinit(&sites->steps);
}

uint32_t sites_add(struct sites *sites, struct site site)
{
	struct site_facts *facts = site_map_insert(&sites->all, site);

	if (!facts)
		return NO_SITE;
	return (uint32_t)(CONTAINER_OF(facts, struct site_map_entry, value) -
			  sites->all.entries.items) +
	       1;
}

uint32_t sites_add_step(struct sites *sites, uint32_t step)
{
	uint32_t block = step_block(step);
	const struct block_info *info = &sites->graph->infos[block];
	uint32_t site = sites_add(
		sites, (struct site){ info->function, .offset = block_last_offset(info),
				      .kind = step_taken(step) ? SITE_TAKEN : SITE_NOT_TAKEN });

	if (!site || !vector_extend_to(&sites->steps, (size_t)step + 1))
		return NO_SITE;
	sites_facts(sites, site)->block = sites_facts(sites, site)->block ?: block;
	sites->steps.items[step] =
		(struct step_sites){ site, sites->graph->blocks[block].insn_count };
	return site;
}
