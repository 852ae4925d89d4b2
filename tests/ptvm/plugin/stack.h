/*
 * The true call stack of a task, kept by the stack slots of calls rather than by pairing them with
 * returns. A zeroed one is empty.
 */
#pragma once

#include "base/vector.h"

struct frame {
	uint64_t return_ip;
	uint64_t slot; /* where that was pushed; 0 for an entry to the kernel */
};

struct stack {
	VECTOR(struct frame) frames;
	uint64_t user_page_table, user_rsp; /* at the last entry from user space; or 0 */
};

/* Drops the frames that the stack pointer has left. */
void stack_prune(struct stack *stack, uint64_t rsp);
void stack_call(struct stack *stack, uint64_t return_ip, uint64_t rsp);
void stack_return(struct stack *stack, uint64_t to);
void stack_enter_kernel(struct stack *stack, uint64_t return_ip, uint64_t rsp, uint64_t page_table);
void stack_leave_kernel(struct stack *stack, uint64_t to, uint64_t rsp, uint64_t page_table);
/* `copy` is empty. */
void stack_copy(struct stack *copy, const struct stack *stack);
