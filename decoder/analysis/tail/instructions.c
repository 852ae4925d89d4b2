#include "decoder/analysis/tail/instructions.h"

#include <ctype.h>

#include "base/string.h"
#include "decoder/flow/path.h"
#include "decoder/image/symbols/function.h"

void insn_reader_deinit(struct insn_reader *reader)
{
	x86_disassembler_destroy(reader->disassembler);
	text_deinit(&reader->text);
}

const char *insn_text_at(struct insn_reader *reader, struct place place)
{
	uint8_t code[X86_MAX_INSN_LENGTH];
	size_t size = image_read(place.image, place.offset, code, sizeof(code));
	enum x86_mode mode = image_address_bits(place.image) == 32 ? X86_MODE_32 : X86_MODE_64;
	struct x86_insn insn;

	text_clear(&reader->text);
	if (x86_insn_decode(code, size, mode, &insn) == X86_DECODED)
		x86_disassemble(reader->disassembler, (struct bytes){ code, insn.length },
				place.address, mode, &reader->text);
	return text_string(&reader->text);
}

/* Whether it starts with one of the words in `list`, each of which a space follows. */
static bool starts_with_any(const char *text, const char *list)
{
	for (size_t length; (length = strcspn(list, " ")); list += length + 1)
		if (!strncmp(text, list, length))
			return true;
	return false;
}

static const char *first_operand(const char *text)
{
	text += strcspn(text, " ");
	return text + !!*text;
}

static const char *last_operand(const char *text)
{
	const char *space = strrchr(text, ' ');

	return space ? space + 1 : "";
}

/* These write no register but their last operand, and fault only on memory. */
static bool is_simple(const char *text)
{
	return starts_with_any(text,
			       "mov lea add sub and or xor not neg inc dec sh sa ro cmov set ") &&
	       !starts_with(text, "leave") && *last_operand(text);
}

static bool writes_no_operand(const char *text)
{
	return starts_with_any(text, "j test cmp nop endbr ") && !starts_with(text, "cmpxchg");
}

enum fault_risk insn_fault_risk(const char *text)
{
	if (starts_with_any(text, "ud0 ud1 ud2 hlt int3 "))
		return ALWAYS_FAULTS;
	if (starts_with_any(text, "leaq leal nop endbr pause ") ||
	    (*text == 'j' && !strchr(text, '*')))
		return CANNOT_FAULT;
	if (!is_simple(text) && !writes_no_operand(text))
		return MAY_FAULT;
	/* A binary's own variables can always be read. */
	if (strstr(text, "(%rip)") && (writes_no_operand(text) || !strchr(last_operand(text), '(')))
		return CANNOT_FAULT;
	if (strpbrk(text, "(:*"))
		return MAY_FAULT;
	/* A bare number is an address. */
	return isdigit(*first_operand(text)) || isdigit(*last_operand(text)) ? MAY_FAULT
									     : CANNOT_FAULT;
}

bool insn_uses_stack(const char *text)
{
	return starts_with_any(text, "push call ") || strstr(text, "(%rsp") ||
	       strstr(text, "(%rbp");
}

enum { NO_REGISTER = -1, PART_OF_REGISTER = -2 };

/* A number for a register of 32 or 64 bits. */
static int register_of(const char *operand)
{
	static const char names[][3] = { "ax", "cx", "dx", "bx", "sp", "bp", "si", "di" };
	size_t length = strcspn(operand, ",");
	char *end;

	if (*operand != '%' || strcspn(operand, ":)") < length || operand[1] == 'x')
		return NO_REGISTER;
	if (operand[1] == 'r' && isdigit(operand[2])) {
		int number = (int)strtol(operand + 2, &end, 10);

		return *end == 'b' || *end == 'w' ? PART_OF_REGISTER : number;
	}
	for (size_t i = 0; length == strlen("%eax") && i < ARRAY_SIZE(names); i++)
		if (starts_with(operand + 2, names[i]))
			return (int)i;
	return PART_OF_REGISTER;
}

/*
 * Goes back over one instruction, after which register `*source` had the number. True if the search
 * goes on; otherwise `*number` has been set, if it can be known.
 */
static bool look_back(const char *text, int *source, int32_t *number)
{
	int from = register_of(first_operand(text)), to = register_of(last_operand(text));
	bool is_move = starts_with_any(text, "movl movq movslq ");

	if (writes_no_operand(text) || starts_with_any(text, "push call ret "))
		return true;
	if ((!is_simple(text) && !starts_with(text, "popq")) || to == PART_OF_REGISTER)
		return false;
	if (to != *source)
		return true;
	if (starts_with(text, "xor") && from == to)
		*number = 0;
	else if (is_move && *first_operand(text) == '$')
		*number = (int32_t)MAX(strtol(first_operand(text) + 1, NULL, 0) % INT32_MAX, -1);
	*source = from;
	return is_move && from >= 0;
}

int32_t syscall_number_after(struct insn_reader *reader, const struct block_graph *graph,
			     struct step_span span)
{
	enum { MOST_STEPS = 32 };
	uint64_t syscall_at = 0;
	int32_t number = -1;
	int source = register_of("%rax");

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
			if (place.offset != syscall_at &&
			    !look_back(insn_text_at(reader, place), &source, &number))
				return number;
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
