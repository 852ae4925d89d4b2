/* What the guest's driver and the qemu plugin say to each other. */
#pragma once

#include <linux/types.h>

/* The guest runs `nopl PTVM_MAGIC(%rax)` with the address of a request in %rdi. */
#define PTVM_MAGIC 0x4d565450

/* With -icount shift=0 the TSC and the core run at 1 GHz. The crystal runs at 25 MHz. */
#define PTVM_RATIO 10
#define PTVM_TSC_PER_CRYSTAL_TICK 40

enum ptvm_op {
	PTVM_START,  /* set TraceEn */
	PTVM_STOP,   /* clear it, and put the new bytes into the buffer */
	PTVM_FINISH, /* the recording is over */
};

struct ptvm_request {
	__u64 op;
	__u64 config, user, kernel; /* of the event */
	__u64 first;		    /* the event's first start, which brings a PSB */
	__u64 buffer, size, head;   /* a ring in the guest's address space */
	__u64 room;		    /* the trace stops after so many bytes ... */
	__u64 wakeup;		    /* ... and raises an NMI after so many */
	__u64 overflow_period;	    /* in blocks, or 0 */
	__u64 written, full;	    /* the answer to PTVM_STOP */

	/* For the truth alone. */
	__u64 task, tid_offset, switch_to;
	char label[64];
};
