// SPDX-License-Identifier: MIT
/*
 * A PMU called intel_pt whose trace unit is the qemu plugin.  The kernel's perf core and
 * `perf record` treat it as they treat the real one.
 */
#include <asm/nmi.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/vmalloc.h>

#include "tests/ptvm/request.h"

static unsigned long switch_to_address, overflow_period;
static char label[64] = "trace";
module_param(switch_to_address, ulong, 0400);
module_param(overflow_period, ulong, 0600);
module_param_string(label, label, sizeof(label), 0600);

struct ring {
	void *base;
	size_t size;
	bool snapshot;
};

struct unit {
	struct perf_output_handle handle;
	struct ptvm_request request;
	bool on;
};

static DEFINE_PER_CPU(struct unit, units);
static atomic_t rings;
static struct pmu pmu;

/* Stands for native_write_msr().  The jumps make qemu translate the request as a block of its own.
 */
static noinline notrace void softpt_call(struct ptvm_request *request)
{
	asm volatile("jmp 1f; 1: nopl %c1(%%rax); jmp 2f; 2:"
		     :
		     : "D"(request), "i"(PTVM_MAGIC)
		     : "memory");
}

static void softpt_start(struct perf_event *event, int mode)
{
	struct unit *u = this_cpu_ptr(&units);
	struct perf_output_handle *h = &u->handle;
	struct ptvm_request *r = &u->request;
	struct ring *ring = perf_aux_output_begin(h, event);

	event->hw.state = ring ? 0 : PERF_HES_STOPPED;
	if (!ring)
		return;
	r->op = PTVM_START;
	r->config = event->attr.config;
	r->user = !event->attr.exclude_user;
	r->kernel = !event->attr.exclude_kernel;
	r->first = !(event->attach_state & PERF_ATTACH_ITRACE);
	r->buffer = (unsigned long)ring->base;
	r->size = ring->size;
	r->head = h->head & (ring->size - 1);
	r->room = ring->snapshot ? ~0ULL : h->size;
	r->wakeup = ring->snapshot ? ~0ULL : h->wakeup - h->head;
	r->overflow_period = overflow_period;
	r->task = (unsigned long)current;
	r->tid_offset = offsetof(struct task_struct, pid);
	r->switch_to = switch_to_address;
	if (r->first)
		memcpy(r->label, label, sizeof(label));
	event->attach_state |= PERF_ATTACH_ITRACE;
	softpt_call(r);
	WRITE_ONCE(u->on, true);
}

static void softpt_stop(struct perf_event *event, int mode)
{
	struct unit *u = this_cpu_ptr(&units);
	struct ptvm_request *r = &u->request;
	struct ring *ring;

	WRITE_ONCE(u->on, false);
	if (event->hw.state == PERF_HES_STOPPED)
		return;
	event->hw.state = PERF_HES_STOPPED;
	r->op = PTVM_STOP;
	softpt_call(r);
	ring = perf_get_aux(&u->handle);
	if (r->full)
		perf_aux_output_flag(&u->handle, PERF_AUX_FLAG_TRUNCATED);
	if (ring->snapshot)
		u->handle.head = (r->head + r->written) & (ring->size - 1);
	perf_aux_output_end(&u->handle, ring->snapshot ? ring->size : r->written);
}

static int softpt_interrupt(unsigned int type, struct pt_regs *regs)
{
	struct unit *u = this_cpu_ptr(&units);
	struct perf_event *event = u->handle.event;

	if (READ_ONCE(u->on)) {
		softpt_stop(event, PERF_EF_UPDATE);
		softpt_start(event, 0);
	}
	return NMI_HANDLED;
}

static int softpt_add(struct perf_event *event, int mode)
{
	if (this_cpu_ptr(&units)->handle.event)
		return -EBUSY;
	event->hw.state = PERF_HES_STOPPED;
	if (!(mode & PERF_EF_START))
		return 0;
	softpt_start(event, 0);
	return event->hw.state ? -EINVAL : 0;
}

static void softpt_read(struct perf_event *event)
{
}

static int softpt_event_init(struct perf_event *event)
{
	return event->attr.type == pmu.type ? 0 : -ENOENT;
}

static void *softpt_setup_aux(struct perf_event *event, void **addresses, int n, bool snapshot)
{
	struct page **pages = kvcalloc(n, sizeof(*pages), GFP_KERNEL | __GFP_NOFAIL);
	struct ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL | __GFP_NOFAIL);
	int i;

	for (i = 0; i < n; i++)
		pages[i] = virt_to_page(addresses[i]);
	*ring = (struct ring){ vmap(pages, n, VM_MAP, PAGE_KERNEL), n * PAGE_SIZE, snapshot };
	kvfree(pages);
	if (!ring->base) {
		kfree(ring);
		return NULL;
	}
	atomic_inc(&rings);
	return ring;
}

static void softpt_free_aux(void *ring)
{
	static struct ptvm_request finish = { .op = PTVM_FINISH };

	vunmap(((struct ring *)ring)->base);
	kfree(ring);
	if (atomic_dec_and_test(&rings))
		softpt_call(&finish);
}

#define TEXT(name, text)                                                                \
	(&(&(struct perf_pmu_events_attr){ .attr = __ATTR(name, 0444, show_text, NULL), \
					   .event_str = text })                         \
		  ->attr.attr)

static ssize_t show_text(struct device *dev, struct device_attribute *a, char *page)
{
	return sprintf(page, "%s\n", container_of(a, struct perf_pmu_events_attr, attr)->event_str);
}

static struct attribute *formats[] = {
	TEXT(pt, "config:0"),
	TEXT(cyc, "config:1"),
	TEXT(mtc, "config:9"),
	TEXT(tsc, "config:10"),
	TEXT(noretcomp, "config:11"),
	TEXT(branch, "config:13"),
	TEXT(mtc_period, "config:14-17"),
	TEXT(cyc_thresh, "config:19-22"),
	TEXT(psb_period, "config:24-27"),
	NULL,
};

static struct attribute *caps[] = {
	TEXT(mtc, "1"),
	TEXT(mtc_periods, "249"),
	TEXT(psb_cyc, "1"),
	TEXT(psb_periods, "3f"),
	TEXT(cycle_thresholds, "1"),
	TEXT(topa_multiple_entries, "1"),
	NULL,
};

static struct attribute *timing[] = { TEXT(max_nonturbo_ratio, __stringify(PTVM_RATIO)), NULL };

static const struct attribute_group *groups[] = {
	&(struct attribute_group){ .name = "format", .attrs = formats },
	&(struct attribute_group){ .name = "caps", .attrs = caps },
	&(struct attribute_group){ .attrs = timing },
	NULL,
};

static struct pmu pmu = {
	.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
	.task_ctx_nr = perf_sw_context,
	.attr_groups = groups,
	.event_init = softpt_event_init,
	.add = softpt_add,
	.del = softpt_stop,
	.start = softpt_start,
	.stop = softpt_stop,
	.read = softpt_read,
	.setup_aux = softpt_setup_aux,
	.free_aux = softpt_free_aux,
};

static int __init softpt_init(void)
{
	return register_nmi_handler(NMI_LOCAL, softpt_interrupt, 0, "softpt")
		       ?: perf_pmu_register(&pmu, "intel_pt", -1);
}

module_init(softpt_init);
MODULE_DESCRIPTION("Intel PT from a qemu plugin");
MODULE_LICENSE("Dual MIT/GPL");
