/* Waits, system calls, faults and interrupts that a slow call had more of than usual. */
#include "decoder/analysis/latency/findings_parts.h"
#include "decoder/image/symbols/role.h"

static bool is_fault(const struct node *node)
{
	const struct function *handler = node->site->callee;

	return handler && function_exception(handler) && function_role(handler) != ROLE_NMI;
}

static enum cause_kind kind_of_absence(const struct node *node)
{
	static const enum cause_kind kinds[SITE_KIND_COUNT] = {
		[SITE_WAIT] = CAUSE_WAIT,
		[SITE_SYSCALL] = CAUSE_SYSCALL,
		[SITE_UNTRACED] = CAUSE_UNTRACED,
		[SITE_INTERRUPT] = CAUSE_INTERRUPT,
		[SITE_PREEMPTION] = CAUSE_PREEMPTION,
	};

	if (node->site->kind == SITE_INTERRUPT && node->site->callee &&
	    !image_is_kernel(node->site->callee->image))
		return CAUSE_SIGNAL;
	return is_fault(node) ? CAUSE_FAULT : kinds[node->site->kind];
}

/* A site's stack starts in the outermost open call, which may be that of another function. */
static void take_stack(struct cause_search *search, const struct site *site)
{
	struct call_finding *finding = &search->finding;
	struct cause_place *place = finding->stack + MOST_FINDING_FRAMES;

	do
		*--place = place_of(site);
	while (site->caller && site->function != search->function && place > finding->stack &&
	       (site = sites_get(search->segments->sites, site->caller)));
	finding->depth = (size_t)(finding->stack + MOST_FINDING_FRAMES - place);
	finding->subject = finding->depth - 1;
	memmove(finding->stack, place, finding->depth * sizeof(*place));
}

static void tell_absence(struct cause_search *search, const struct node *node, enum cause_kind kind,
			 double excess)
{
	search->finding = (struct call_finding){
		kind,
		excess,
		.handler = kind == CAUSE_PREEMPTION ? NULL : node->site->callee,
		.calls_that_do = calls_through(search->segments, node),
		.times = node->now.count,
		.usual_times = node->usual.count / (double)search->segments->typical_calls,
	};
	take_stack(search, node->site);
	search->sink->take(search->sink, &search->finding);
}

/* Interrupts fall anywhere, so they count as one. Many at one instruction are rather its faults. */
void search_absences(struct cause_search *search, enum site_kind kind)
{
	const struct segments *segments = search->segments;
	double scale = segments_per_call(segments), stops = 0;
	double rest = -segments->usual_total[kind].cost * scale;
	const struct node *heaviest = NULL;

	vector_for_each(each, &segments->reached) {
		if ((*each)->site->kind != kind)
			continue;
		rest += (*each)->now.cost;
		stops += (*each)->now.count;
	}
	vector_for_each(each, &segments->reached) {
		struct node *node = *each;

		if (node->site->kind != kind)
			continue;
		node->more.cost = MIN(node->now.cost - node->usual.cost * scale, rest);
		if (node->more.cost >= search->least && kind_of_absence(node) < CAUSE_INTERRUPT) {
			tell_absence(search, node, kind_of_absence(node), node->more.cost);
			rest -= node->more.cost;
		} else if (!heaviest || node->more.cost > heaviest->more.cost) {
			heaviest = node;
		}
	}
	if (!heaviest || rest < search->least)
		return;

	bool repeats = kind >= SITE_INTERRUPT && !heaviest->site->callee &&
		       heaviest->now.count >= RARE && 2 * heaviest->now.count > stops;

	tell_absence(search, heaviest, repeats ? CAUSE_FAULT : kind_of_absence(heaviest), rest);
}
