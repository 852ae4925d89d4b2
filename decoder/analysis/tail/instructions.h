/* What the instructions at a thread's end tell. */
#pragma once

#include "arch/x86/effects.h"
#include "decoder/analysis/tail/last_steps.h"
#include "decoder/samples/sample.h"

struct insn_code {
	struct bytes code; /* none if there is no instruction */
	enum x86_mode mode;
};

/* The place must have an image. */
struct insn_code insn_code_at(struct place place);

/* The number of the system call that ends the steps, if they load it as a constant; or else -1. */
int32_t syscall_number_after(const struct block_graph *graph, struct step_span span);
/* "futex". NULL but for those in which threads often wait or end. */
const char *syscall_name(int32_t number);
