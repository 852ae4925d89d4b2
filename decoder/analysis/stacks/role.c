#include "decoder/analysis/stacks/role.h"

#include <fnmatch.h>

static const struct {
	const char *pattern;
	enum function_role role;
} named_roles[] = {
	{ "*.cold", ROLE_COLD_PART },
	{ "*.cold.[0-9]*", ROLE_COLD_PART },
	{ "*setjmp", ROLE_SETJMP },
	{ "*longjmp", ROLE_LONGJMP },
	{ "*longjmp_chk", ROLE_LONGJMP },
	{ "_Unwind_RaiseException", ROLE_UNWINDER },
	{ "_Unwind_Resume*", ROLE_UNWINDER },
	{ "_Unwind_ForcedUnwind", ROLE_UNWINDER },
	{ "*swapcontext", ROLE_SWITCHER },
	{ "__x86_indirect_*thunk*", ROLE_STUB },
	{ "__llvm_retpoline_*", ROLE_STUB },
	{ "*_return_thunk", ROLE_STUB },
	{ "__SCT__*", ROLE_STUB }, /* Linux's static calls */
};

/* Matching is slow, and most names have none of the patterns' fixed parts. */
static bool may_match(const char *name)
{
	return (name[0] == '_' && name[1] != 'Z') || strstr(name, ".cold") || strstr(name, "jmp") ||
	       strstr(name, "swapcontext") || strstr(name, "_thunk");
}

/* Every linker's header pushes a word of the GOT and jumps through the next. */
static bool is_plt_header(const struct function *function)
{
	enum { PUSH_SIZE = 6, MODRM_PUSH = 0x35, MODRM_JUMP = 0x25, VIA_EBX = 0x86, BND = 0xf2 };
	uint8_t code[16] = { 0 };

	image_read(function->image, function->start, code, sizeof(code));
	for (const uint8_t *push = code; push + PUSH_SIZE + 3 <= code + sizeof(code); push++) {
		const uint8_t *jump = push + PUSH_SIZE + (push[PUSH_SIZE] == BND);

		if (push[0] == 0xff && jump[0] == 0xff &&
		    ((push[1] == MODRM_PUSH && jump[1] == MODRM_JUMP) ||
		     (push[1] == (MODRM_PUSH ^ VIA_EBX) && jump[1] == (MODRM_JUMP ^ VIA_EBX))))
			return true;
	}
	return false;
}

enum function_role function_role(const struct function *function)
{
	if (function->kind != FUNCTION_SYMBOL && is_plt_header(function))
		return ROLE_PLT_HEADER;
	if (function->kind == FUNCTION_PLT)
		return ROLE_STUB;
	if (function->kind != FUNCTION_SYMBOL)
		return ROLE_ORDINARY;

	const char *name = function_linkage_name(function);

	if (!may_match(name))
		return ROLE_ORDINARY;
	for (size_t i = 0; i < ARRAY_SIZE(named_roles); i++)
		if (fnmatch(named_roles[i].pattern, name, 0) == 0)
			return named_roles[i].role;
	return ROLE_ORDINARY;
}

struct code_point code_point_in(const struct function *function, enum function_role role,
				uint64_t offset, uint64_t address)
{
	struct code_point point = { function, address, offset, (uint8_t)role,
				    offset == function->entry };

	/* A stripped dynamic linker has neither a symbol nor unwind rules for its entry point. */
	if ((point.is_entry || function->kind == FUNCTION_UNKNOWN) &&
	    image_kind(function->image) == IMAGE_ELF && image_starts_at(function->image, offset))
		point.role = ROLE_PROGRAM_START;
	return point;
}

bool function_is_part_of(const struct function *part, const struct function *whole)
{
	if (!part || !whole || part->image != whole->image)
		return false;

	const char *name = function_linkage_name(part), *stem = function_linkage_name(whole);
	size_t length = strlen(stem);

	return strncmp(name, stem, length) == 0 && strncmp(name + length, ".cold", 5) == 0;
}
