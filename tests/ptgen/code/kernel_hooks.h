/*
 * Marks that vmlinux.S puts on its instructions to steer the simulation. They
 * live in the section .ptgen_hooks as (address, kind, argument) triples.
 */
#pragma once

/* On a branch: */
#define HOOK_ODDS 1	  /* taken with this probability, in percent */
#define HOOK_IF_RESCHED 2 /* taken if the cpu should switch tasks */
#define HOOK_ONE_OF 3	  /* goes to any entry of this 0-terminated table */
/* Acted on before the instruction executes: */
#define HOOK_EXEC 4	  /* the task's program is loaded */
#define HOOK_SERVICE 5	  /* the system call or interrupt takes effect */
#define HOOK_SCHEDULE 6	  /* the scheduler is entered, which takes a while */
#define HOOK_PICK 7	  /* the next task is chosen */
#define HOOK_SWITCH_OUT 8 /* the switch-out record is stamped */
#define HOOK_CR3 9	  /* the address space has just changed */
#define HOOK_SWITCH_TO 10 /* the next task owns the cpu from here on */
#define HOOK_SWITCH_IN 11 /* the switch-in record is stamped */
#define HOOK_WAKE 12	  /* the cpu was halted until an interrupt */
