#include "decoder/analysis/tail/instructions.h"

#include "decoder/flow/path.h"
#include "decoder/image/symbols/function.h"

struct insn_code insn_code_at(struct place place)
{
	struct insn_code found = { image_code_at(place.image, place.offset),
				   image_address_bits(place.image) == 32 ? X86_MODE_32
									 : X86_MODE_64 };
	struct x86_insn insn;
	bool is_whole =
		x86_insn_decode(found.code.data, found.code.size, found.mode, &insn) == X86_DECODED;

	found.code.size = is_whole ? insn.length : 0;
	return found;
}

/* The register that holds the number, as the search goes back. */
struct number_search {
	int8_t holder;
	int32_t number;
};

/* False if the search ends at this instruction. */
static bool look_back(struct number_search *search, struct place place)
{
	struct x86_effects effects = x86_effects_of(insn_code_at(place).code, X86_MODE_64);

	if (effects.target != search->holder)
		return effects.is_known;
	if (effects.has_constant && effects.constant <= INT32_MAX)
		search->number = (int32_t)effects.constant;
	search->holder = effects.source;
	return search->holder != X86_NO_REGISTER;
}

int32_t syscall_number_after(const struct block_graph *graph, struct step_span span)
{
	enum { MOST_STEPS = 32 };
	struct number_search search = { X86_RAX, -1 };
	uint64_t syscall_at = 0;

	for (size_t i = span.count;
	     i-- && span.count - i <= MOST_STEPS && span.steps[i] != STEP_OF_GAP;) {
		const struct block *block = &graph->blocks[step_block(span.steps[i])];
		const struct block_info *info = &graph->infos[step_block(span.steps[i])];
		struct place place = { 0, info->offset + info->size, info->function->image };

		if (!syscall_at &&
		    (block->last_kind != X86_INSN_SYSCALL || info->mode != X86_MODE_64))
			break;
		for (unsigned insn = block->insn_count; insn--;) {
			place.offset -= block_insn_length(info, insn);
			syscall_at = syscall_at ?: place.offset;
			/* The kernel restarts a call by running that instruction again. */
			if (place.offset != syscall_at && !look_back(&search, place))
				return search.number;
		}
	}
	return -1;
}

const char *syscall_name(int32_t number)
{
	static const char *const names[] = {
		[0] = "read",
		[1] = "write",
		[7] = "poll",
		[15] = "rt_sigreturn",
		[16] = "ioctl",
		[17] = "pread64",
		[18] = "pwrite64",
		[19] = "readv",
		[20] = "writev",
		[23] = "select",
		[24] = "sched_yield",
		[34] = "pause",
		[35] = "nanosleep",
		[42] = "connect",
		[43] = "accept",
		[44] = "sendto",
		[45] = "recvfrom",
		[46] = "sendmsg",
		[47] = "recvmsg",
		[58] = "vfork",
		[59] = "execve",
		[60] = "exit",
		[61] = "wait4",
		[62] = "kill",
		[72] = "fcntl",
		[73] = "flock",
		[74] = "fsync",
		[75] = "fdatasync",
		[128] = "rt_sigtimedwait",
		[130] = "rt_sigsuspend",
		[200] = "tkill",
		[202] = "futex",
		[230] = "clock_nanosleep",
		[231] = "exit_group",
		[232] = "epoll_wait",
		[234] = "tgkill",
		[247] = "waitid",
		[257] = "openat",
		[270] = "pselect6",
		[271] = "ppoll",
		[281] = "epoll_pwait",
		[288] = "accept4",
		[426] = "io_uring_enter",
	};

	return (size_t)number < ARRAY_SIZE(names) ? names[number] : NULL;
}
