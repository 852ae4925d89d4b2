/*
 * The places at which a call can spend time, numbered from 1 in the order in which they are met.
 * A site is known by an instruction and not by a block, since an interrupt cuts a block in two.
 * For one thread.
 */
#pragma once

#include "base/map.h"
#include "decoder/flow/block.h"
#include "decoder/flow/path.h"
#include "decoder/image/symbols/function.h"

enum { NO_SITE = 0 };

enum site_kind {
	/* The code up to the last instruction of a block, by the way that it then went. */
	SITE_NOT_TAKEN,
	SITE_TAKEN,
	SITE_CALL,   /* with all that `callee` ran */
	SITE_CALLER, /* only a link in a stack */
	/* In the rest, the thread runs nothing of its own. They have a stack. */
	SITE_WAIT,
	SITE_SYSCALL,
	SITE_UNTRACED,
	SITE_INTERRUPT, /* `callee` is the handler, if the kernel is traced; likewise the next */
	SITE_PREEMPTION,
	SITE_KIND_COUNT,
};

struct site {
	const struct function *function, *callee;
	uint64_t offset;
	uint32_t caller; /* a SITE_CALLER, or NO_SITE */
	uint32_t kind;	 /* enum site_kind */
};

struct site_facts {
	uint32_t block;	   /* of a branch: the first that was seen to end with it */
	bool is_recursive; /* of a call: it was made again before it had returned */
};

/* What a call spent at a site. */
struct site_cost {
	uint32_t site;
	uint32_t outer; /* the recorder's */
	uint64_t count, ns, instructions;
};

static inline uint64_t site_hash(struct site site)
{
	return hash_combine((uintptr_t)site.function + site.offset * SITE_KIND_COUNT + site.kind,
			    (uintptr_t)site.callee + site.caller);
}

static inline bool site_equal(struct site a, struct site b)
{
	return a.function == b.function && a.callee == b.callee && a.offset == b.offset &&
	       a.caller == b.caller && a.kind == b.kind;
}

DEFINE_MAP(site_map, struct site, struct site_facts, site_hash, site_equal);

struct step_sites {
	uint32_t branch; /* NO_SITE until the step has been looked at */
	uint32_t instructions;
	uint32_t call; /* the latest that it has made */
};

/* Zero it and set `graph`. */
struct sites {
	const struct block_graph *graph;
	struct site_map all;
	VECTOR(struct step_sites) steps;
};

void sites_deinit(struct sites *sites);

/* One more than the highest number. */
static inline size_t sites_end(const struct sites *sites)
{
	return sites->all.entries.count + 1;
}

static inline const struct site *sites_get(const struct sites *sites, uint32_t number)
{
	return &sites->all.entries.items[number - 1].key;
}

static inline struct site_facts *sites_facts(const struct sites *sites, uint32_t number)
{
	return &sites->all.entries.items[number - 1].value;
}

static inline bool sites_know_step(const struct sites *sites, uint32_t step)
{
	return step < sites->steps.count && sites->steps.items[step].branch;
}

/* These three give NO_SITE if memory ran out. */
uint32_t sites_add(struct sites *sites, struct site site);
/* Fills in its entry among the `steps`. */
uint32_t sites_add_step(struct sites *sites, uint32_t step);

/* The step must have been added. */
static inline uint32_t sites_add_call(struct sites *sites, uint32_t step,
				      const struct function *callee)
{
	struct step_sites *known = &sites->steps.items[step];

	if (likely(known->call && sites_get(sites, known->call)->callee == callee))
		return known->call;

	const struct site *branch = sites_get(sites, known->branch);

	return known->call = sites_add(sites, (struct site){ branch->function, callee,
							     branch->offset, .kind = SITE_CALL });
}
