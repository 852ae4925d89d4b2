/*
 * A qemu-user plugin that logs the blocks that an x86-64 program executes:
 *
 *	qemu-x86_64 -cpu max -plugin ptlog.so[,stacks=on],out=FILE PROGRAM...
 */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "tests/ptgen/code/branch.h"
#include "tests/ptgen/plugin/exec.h"
#include "tests/ptgen/plugin/faults.h"
#include "tests/ptgen/plugin/log_writer.h"
#include "tests/ptgen/support/fatal.h"

EXPORTED const int qemu_plugin_version = 1;

/* The numbers of x86-64, whatever the host is. qemu refuses clone3, so libc falls back on clone. */
enum system_call {
	GUEST_MMAP = 9,
	GUEST_MUNMAP = 11,
	GUEST_SIGACTION = 13,
	GUEST_SIGRETURN = 15,
	GUEST_CLONE = 56,
	GUEST_FORK = 57,
	GUEST_VFORK = 58,
	GUEST_EXECVE = 59,
	GUEST_EXIT = 60,
	GUEST_WAIT4 = 61,
	GUEST_PRCTL = 157,
	GUEST_FUTEX = 202,
	GUEST_EXIT_GROUP = 231,
	GUEST_WAITID = 247,
};

enum { GUEST_PR_SET_VMA = 0x53564d41 };
enum { MAX_THREADS = 1024, LONGEST_INSTRUCTION = 15 };

struct translated_block {
	uint64_t first, last; /* addresses of instructions */
	uint32_t number;
	bool ends_in_rep;
	enum branch_kind branch;
};

struct thread {
	struct log_writer *log; /* NULL until it runs, and after it has ended */
	struct translated_block *previous;
	int64_t system_call; /* the latest */
	struct log_map map_in_progress;
	const char *fork_in_progress; /* the path of the child's log */
};

/* qemu passes nothing of the plugin's own to most callbacks, so this has to be global. */
static struct {
	pthread_mutex_t code_lock;
	struct code_table code;
	uintptr_t guest_base;
	bool logs_stack_slots;
	/* Threads are born one at a time: a clone takes the turn, and its child gives it back. */
	sem_t turn_to_clone;
	const char *newborn_path;
	struct thread threads[MAX_THREADS]; /* by qemu's vcpu number */
} process = { .code_lock = PTHREAD_MUTEX_INITIALIZER };

static __thread struct thread *this_thread;

static void begin_thread(struct thread *thread)
{
	this_thread = thread;
	*thread = (struct thread){ .log = log_writer_create(process.newborn_path) };
	sem_post(&process.turn_to_clone);
}

static void end_thread(struct thread *thread)
{
	pthread_mutex_lock(&process.code_lock);
	log_writer_destroy(TAKE(thread->log), &process.code, process.logs_stack_slots);
	pthread_mutex_unlock(&process.code_lock);
}

/* A signal has come with the thread at `ip`. One that it has sent itself is no fault. */
static void log_signal(struct thread *thread, uint64_t ip)
{
	const struct translated_block *block = thread->previous;

	if (block->first <= ip && ip <= block->last) {
		if (process.logs_stack_slots && branch_touches_stack(block->branch))
			log_stack_slot(thread->log, 0);
		log_event(thread->log, LOG_FAULT, ip - block->first);
	} else if (block->branch != SYSTEM_CALL || thread->system_call == GUEST_SIGRETURN) {
		log_event(thread->log, LOG_WILD_BRANCH, ip);
	}
	thread->previous = NULL;
}

static void end_all_threads(plugin_id id, void *unused)
{
	if (this_thread->log)
		end_thread(this_thread);
	for (size_t i = 0; i < MAX_THREADS; i++) {
		if (!process.threads[i].log)
			continue;
		log_event(process.threads[i].log, LOG_KILLED, host_time());
		end_thread(&process.threads[i]);
	}
}

static void note_killing(void)
{
	for (size_t i = 0; i < MAX_THREADS; i++)
		if (process.threads[i].log && &process.threads[i] != this_thread) {
			log_event(this_thread->log, LOG_KILLS, 0);
			return;
		}
}

static void on_death(uint64_t ip)
{
	note_killing();
	log_signal(this_thread, ip);
	end_all_threads(0, NULL);
}

/* qemu lists an instruction that crosses a page with the block before it, but runs it alone. */
static void drop_last_instruction(struct translated_block *block)
{
	pthread_mutex_lock(&process.code_lock);

	struct log_block *entry = &process.code.blocks.items[block->number];

	if (block->last && entry->instructions > 1) {
		entry->instructions--;
		block->last = 0;
	}
	pthread_mutex_unlock(&process.code_lock);
}

static void on_execute(unsigned vcpu, void *data)
{
	struct translated_block *block = data;
	struct thread *thread = &process.threads[vcpu];
	uint64_t ip;

	if (vcpu >= MAX_THREADS)
		fatal("the program has more than %d threads", MAX_THREADS);
	if (!thread->log)
		begin_thread(thread);
	if (thread->previous && faults_is_handling(process.guest_base, block->first, &ip))
		log_signal(thread, ip);
	if (thread->previous && block->first == thread->previous->last) {
		/* qemu enters a REP instruction anew for each iteration; it retires once. */
		if (thread->previous->ends_in_rep)
			return;
		drop_last_instruction(thread->previous);
	}
	thread->previous = block;
	log_block(thread->log, block->number);
}

static void on_call_or_return(unsigned vcpu, uint32_t access, uint64_t address, void *data)
{
	const struct translated_block *block = data;

	/*
	 * qemu 7.2 goes on to report accesses here as it delivers a signal, and a call through
	 * memory also loads its target.
	 */
	if (block == process.threads[vcpu].previous &&
	    qemu_plugin_mem_is_store(access) == branch_is_call(block->branch))
		log_stack_slot(process.threads[vcpu].log, address);
}

/*
 * qemu 7.2 keeps the callbacks of a call or return for later instructions that have none, even
 * after the first new thread has made it free them. So every instruction gets a callback of its
 * own.
 */
static void watch_stack(struct qemu_block *source, struct translated_block *block,
			bool last_uses_it)
{
	size_t count = qemu_plugin_tb_n_insns(source);

	for (size_t i = 0; i < count; i++) {
		bool wanted = last_uses_it && i == count - 1;

		qemu_plugin_register_vcpu_mem_cb(
			qemu_plugin_tb_get_insn(source, i), on_call_or_return, QEMU_NO_REGISTERS,
			wanted ? QEMU_LOADS_AND_STORES : QEMU_NO_ACCESSES, block);
	}
}

static void on_translate(plugin_id id, struct qemu_block *source)
{
	struct qemu_insn *first = qemu_plugin_tb_get_insn(source, 0);
	struct qemu_insn *last =
		qemu_plugin_tb_get_insn(source, qemu_plugin_tb_n_insns(source) - 1);
	struct translated_block *block = NEW(struct translated_block);
	size_t length = qemu_plugin_insn_size(last);
	uint8_t code[LONGEST_INSTRUCTION + 2] = { 0 }; /* `last` may be cut off at a page's end */

	memcpy(code, qemu_plugin_insn_data(last), length);
	block->first = qemu_plugin_insn_vaddr(first);
	block->last = qemu_plugin_insn_vaddr(last);
	block->ends_in_rep = length && is_rep_string(code, length);
	block->branch = branch_kind_of(code);

	pthread_mutex_lock(&process.code_lock);
	block->number = code_table_add_block(&process.code, source);
	process.guest_base = (uintptr_t)qemu_plugin_insn_haddr(first) - block->first;
	pthread_mutex_unlock(&process.code_lock);

	qemu_plugin_register_vcpu_tb_exec_cb(source, on_execute, QEMU_NO_REGISTERS, block);
	if (process.logs_stack_slots)
		watch_stack(source, block, branch_touches_stack(block->branch));
}

static void before_mmap(struct thread *thread, uint64_t size, uint64_t protection, uint64_t flags,
			int fd, uint64_t offset)
{
	AUTO_FREE char *link = format_string("/proc/self/fd/%d", fd);
	struct log_map *map = &thread->map_in_progress;

	*map = (struct log_map){ .offset = offset,
				 .kind = flags & MAP_ANONYMOUS ? LOG_ANONYMOUS_MEMORY
							       : LOG_MAPPED_FILE };
	if ((protection & PROT_EXEC) && (map->kind == LOG_ANONYMOUS_MEMORY ||
					 readlink(link, map->path, sizeof(map->path) - 1) > 0))
		map->end = size;
}

static void after_mmap(struct thread *thread, int64_t address)
{
	struct log_map *map = &thread->map_in_progress;

	if (!map->end || address < 0)
		return;
	map->start = address;
	map->end += address;
	pthread_mutex_lock(&process.code_lock);
	log_event(thread->log, LOG_MMAP, code_table_add_map(&process.code, map));
	pthread_mutex_unlock(&process.code_lock);
}

/* A program announces code that it has generated by naming its memory. */
static void name_memory(struct thread *thread, uint64_t address, uint64_t size, uint64_t name)
{
	struct bytes code = { (const uint8_t *)(process.guest_base + address), size };
	const char *function = (const char *)(process.guest_base + name);

	pthread_mutex_lock(&process.code_lock);
	log_event(thread->log, LOG_MMAP,
		  code_table_add_function(&process.code, function, address, code));
	pthread_mutex_unlock(&process.code_lock);
}

static void before_clone(struct thread *thread, bool makes_thread)
{
	if (makes_thread) {
		while (sem_wait(&process.turn_to_clone))
			continue;
		process.newborn_path = log_child(thread->log, LOG_THREAD);
	} else {
		thread->fork_in_progress = log_child(thread->log, LOG_FORK);
	}
}

static void begin_process(const char *log_path)
{
	memset(process.threads, 0, sizeof(process.threads));
	pthread_mutex_init(&process.code_lock, NULL);
	sem_init(&process.turn_to_clone, 0, 0);
	process.code.inherited_maps = process.code.maps.count;
	process.newborn_path = log_path;
}

static void after_clone(struct thread *thread, int64_t result)
{
	const char *forked_log = TAKE(thread->fork_in_progress);

	if (result < 0)
		fatal("the program could not start a thread or process");
	if (forked_log && result == 0)
		begin_process(forked_log);
}

static void before_exec(struct thread *thread, uint64_t path, uint64_t arguments,
			uint64_t environment)
{
	/* An exec that will fail, as in a search of the PATH, is a system call like any other. */
	if (access((const char *)(process.guest_base + path), X_OK))
		return;

	const char *log_path = log_child(thread->log, LOG_EXEC);

	end_all_threads(0, NULL);
	exec_under_qemu(process.guest_base, path, arguments, environment, log_path);
}

static void on_system_call(plugin_id id, unsigned vcpu, int64_t number, uint64_t a1, uint64_t a2,
			   uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7,
			   uint64_t a8)
{
	struct thread *thread = &process.threads[vcpu];

	thread->system_call = number;
	switch (number) {
	case GUEST_MMAP:
		before_mmap(thread, a2, a3, a4, (int)a5, a6);
		break;
	case GUEST_SIGACTION:
		if (a2)
			faults_note_handler(a1, (const void *)(process.guest_base + a2));
		break;
	case GUEST_EXIT_GROUP:
		note_killing();
		break;
	case GUEST_MUNMAP:
		pthread_mutex_lock(&process.code_lock);
		code_table_unmap(&process.code, a1, a1 + a2);
		pthread_mutex_unlock(&process.code_lock);
		break;
	case GUEST_CLONE:
	case GUEST_FORK:
	case GUEST_VFORK:
		before_clone(thread, number == GUEST_CLONE && (a1 & CLONE_THREAD));
		break;
	case GUEST_PRCTL:
		if (a1 == GUEST_PR_SET_VMA && a5)
			name_memory(thread, a3, a4, a5);
		break;
	case GUEST_EXECVE:
		before_exec(thread, a1, a2, a3);
		break;
	case GUEST_EXIT:
		end_thread(thread);
		break;
	}
}

static void on_system_call_return(plugin_id id, unsigned vcpu, int64_t number, int64_t result)
{
	struct thread *thread = &process.threads[vcpu];

	switch (number) {
	case GUEST_MMAP:
		after_mmap(thread, result);
		break;
	case GUEST_CLONE:
	case GUEST_FORK:
	case GUEST_VFORK:
		after_clone(thread, result);
		break;
	case GUEST_WAIT4:
	case GUEST_WAITID:
	case GUEST_FUTEX:
		if (thread->log) /* or another thread has ended the process */
			log_event(thread->log, LOG_WAIT, host_time());
		break;
	}
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv)
{
	char folder[PATH_MAX];

	process.logs_stack_slots = argc && !strcmp(argv[0], "stacks=on");
	if (argc != 1 + process.logs_stack_slots || strncmp(argv[argc - 1], "out=", 4) != 0)
		fatal("usage: -plugin ptlog.so[,stacks=on],out=FILE");

	const char *out = argv[argc - 1] + strlen("out=");

	if (!getcwd(folder, sizeof(folder)))
		fatal("cannot find the current folder");
	begin_process(format_string("%s/%s", out[0] == '/' ? "" : folder, out));
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
	qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
	qemu_plugin_register_vcpu_syscall_ret_cb(id, on_system_call_return);
	qemu_plugin_register_atexit_cb(id, end_all_threads, NULL);
	faults_watch_death(on_death);
	return 0;
}
