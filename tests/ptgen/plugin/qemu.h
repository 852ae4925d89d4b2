/* The part of qemu's plugin interface (version 1) that is used here. Debian ships no header. */
#pragma once

#include "base/compiler.h"

#define EXPORTED __attribute__((visibility("default")))

typedef uint64_t plugin_id;
struct qemu_block;
struct qemu_insn;

enum { QEMU_NO_REGISTERS = 0, QEMU_READS_REGISTERS = 1 };
enum { QEMU_ADD_U64 = 0 };
enum { QEMU_NO_ACCESSES = 0, QEMU_LOADS_AND_STORES = 3 };

void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct qemu_block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *, void (*)(unsigned, void *), int,
					  void *);
void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_insn *, int, void *, uint64_t);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *,
				      void (*)(unsigned, uint32_t, uint64_t, void *), int, int,
				      void *);
void qemu_plugin_register_vcpu_syscall_cb(plugin_id,
					  void (*)(plugin_id, unsigned, int64_t, uint64_t, uint64_t,
						   uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
						   uint64_t));
void qemu_plugin_register_vcpu_syscall_ret_cb(plugin_id,
					      void (*)(plugin_id, unsigned, int64_t, int64_t));
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *);

int qemu_plugin_n_max_vcpus(void);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *, size_t);
const void *qemu_plugin_insn_data(const struct qemu_insn *);
size_t qemu_plugin_insn_size(const struct qemu_insn *);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *);
char *qemu_plugin_insn_haddr(const struct qemu_insn *);
bool qemu_plugin_mem_is_store(uint32_t);

EXPORTED int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv);
