/*
 * Where the program faulted or died. qemu's plugin interface tells neither, so this reads the
 * registers through functions that Debian's qemu exports beyond it.
 */
#pragma once

#include "base/compiler.h"

/* Calls `on_death` on the thread that a signal such as SIGSEGV or SIGABRT is about to end. */
void faults_watch_death(void (*on_death)(uint64_t ip));

/* The program calls sigaction(). `action` is the host's address of the new one. */
void faults_note_handler(uint64_t signal, const void *action);
/* Whether the block at `address` begins the handler of a fault; if so, gives the address of that.
 */
bool faults_is_handling(uintptr_t guest_base, uint64_t address, uint64_t *ip);
