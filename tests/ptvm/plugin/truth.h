/*
 * What ran during one recording. FOLDER/LABEL.truth.zst gets a line "cpu tid address" for each
 * traced instruction. For a sample of them, FOLDER/LABEL.stacks.zst gets the same line with the
 * return addresses.
 */
#pragma once

#include "tests/ptvm/plugin/stack.h"

enum { MAX_CPUS = 8 };

struct task {
	uint64_t address; /* of its task_struct */
	int tid;
	struct stack stack;
};

struct truth;

struct truth *truth_create(const char *folder, const char *label);
/* Completes the files. */
void truth_destroy(struct truth *truth);

/* The result belongs to `truth`. */
struct task *truth_task(struct truth *truth, uint64_t address, int tid);
/* The task has just entered the kernel. */
void truth_system_call(struct truth *truth, const struct task *task, uint64_t number);
/* A task that has not been in user space is about to leave the kernel for `to`. */
void truth_inherit(struct truth *truth, struct task *task, uint64_t to, uint64_t rsp);
void truth_add(struct truth *truth, unsigned cpu, const struct task *task, uint64_t ip);
