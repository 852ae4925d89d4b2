/*
 * What the kernel does, whether its code is traced or not. The pauses around its records exceed
 * the error of a decoder's clock, which only ticks at each MTC.
 */
#pragma once

#include "tests/ptgen/machine/cpu.h"

/* The task of the CPU runs for the first time. */
void os_start_task(struct cpu *cpu, const struct tasks *tasks);
/* A system call or an interrupt takes effect, and decides `must_switch`. */
void os_service(struct cpu *cpu, const struct tasks *tasks);
void os_exit_task(struct cpu *cpu);

/* The task that has been ready longest, or else the idle task. */
struct task *os_pick_task(struct cpu *cpu, const struct tasks *tasks);
/* The three steps of a switch to cpu->next. */
void os_announce_switch_out(struct cpu *cpu);
void os_switch(struct cpu *cpu);
void os_announce_switch_in(struct cpu *cpu);
/* Waits for an interrupt. */
void os_halt(struct cpu *cpu);

void os_start_trace(struct cpu *cpu);
void os_stop_trace(struct cpu *cpu);
