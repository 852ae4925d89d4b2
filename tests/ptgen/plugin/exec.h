/* qemu-user would run the program of an exec natively. This starts another qemu for it instead. */
#pragma once

#include <stdint.h>

/*
 * Takes the arguments of execve() as the guest gave them; `guest_base` is the host's address of
 * guest address 0. The new qemu has this one's options up to -plugin, and logs to `log_path`.
 */
_Noreturn void exec_under_qemu(uintptr_t guest_base, uint64_t path, uint64_t arguments,
			       uint64_t environment, const char *log_path);
