/* What the instructions at a thread's end tell, by their text. */
#pragma once

#include "arch/x86/disassemble.h"
#include "decoder/analysis/tail/last_steps.h"
#include "decoder/samples/sample.h"

/* Running out of memory is remembered in `text`. */
struct insn_reader {
	struct x86_disassembler *disassembler;
	struct text text;
};

void insn_reader_deinit(struct insn_reader *reader);

/* "" if there is no instruction. It lasts until the reader's next use. */
const char *insn_text_at(struct insn_reader *reader, struct place place);

enum fault_risk { CANNOT_FAULT, MAY_FAULT, ALWAYS_FAULTS };

enum fault_risk insn_fault_risk(const char *text);
bool insn_uses_stack(const char *text);

/* The number of the system call that ends the steps, if they load it as a constant; or else -1. */
int32_t syscall_number_after(struct insn_reader *reader, const struct block_graph *graph,
			     struct step_span span);
/* "futex". NULL but for those in which threads often wait or end. */
const char *syscall_name(int32_t number);
