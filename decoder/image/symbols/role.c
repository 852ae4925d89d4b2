#include "decoder/image/symbols/role.h"

#include <fnmatch.h>
#include <stdatomic.h>

#include "base/string.h"
#include "decoder/image/image_private.h"

static const struct {
	const char *pattern;
	enum function_role role;
} named_roles[] = {
	{ "*setjmp", ROLE_SETJMP },
	{ "*longjmp", ROLE_LONGJMP },
	{ "*longjmp_chk", ROLE_LONGJMP },
	{ "_Unwind_RaiseException", ROLE_UNWINDER },
	{ "_Unwind_Resume*", ROLE_UNWINDER },
	{ "_Unwind_ForcedUnwind", ROLE_UNWINDER },
	{ "*swapcontext", ROLE_SWITCHER },
	{ "runtime.mcall*", ROLE_GO_SUSPEND },
	{ "runtime.morestack*", ROLE_GO_SUSPEND },
	{ "runtime.gogo*", ROLE_GO_RESUME },
	{ "gogo", ROLE_GO_RESUME },
	{ "__perf_event_task_sched_out", ROLE_SWITCH_OUT },
	{ "__x86_indirect_*thunk*", ROLE_STUB },
	{ "__llvm_retpoline_*", ROLE_STUB },
	{ "*_return_thunk", ROLE_RETURN_THUNK },
	{ "__x86_return_skl", ROLE_RETURN_THUNK }, /* call_depth_return_thunk, before Linux 6.7 */
	{ "__SCT__*", ROLE_STUB },		   /* Linux's static calls */
};

/* Matching is slow, and most names have none of the patterns' fixed parts. */
static bool may_match(const char *name)
{
	static const char *const starts[] = { "runtime.", "gogo",    "_Unwind_", "__x86_",
					      "__llvm_",  "__SCT__", "__perf_" };

	if (starts_with(name, "_Z"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (name[0] == starts[i][0] && starts_with(name, starts[i]))
			return true;
	return strstr(name, "jmp") || strstr(name, "swapcontext") || strstr(name, "_thunk");
}

/* What leads to the resolver begins by pushing its argument: a number, a word of the GOT or r11. */
static bool leads_to_resolver(const struct function *function)
{
	enum { ENDBR_SIZE = 4 };
	static const char *const pushes[] = { "\x68", "\xff\x35", "\xff\xb3", "\x41\x53", "\x51" };
	char code[ENDBR_SIZE + 3] = { 0 };

	image_read(function->image, function->start, code, sizeof(code) - 1);
	for (size_t i = 0; i < ARRAY_SIZE(pushes); i++)
		if (starts_with(code + (starts_with(code, "\xf3\x0f\x1e") ? ENDBR_SIZE : 0),
				pushes[i]))
			return true;
	return false;
}

bool function_is_padding(const struct function *function)
{
	const char *name = function->kind == FUNCTION_SYMBOL ? function_linkage_name(function) : "";

	return name[0] == '_' && (starts_with(name, "__pfx_") || starts_with(name, "__cfi_")) &&
	       image_kind(function->image) != IMAGE_ELF;
}

static enum function_role find_role(const struct function *function)
{
	if (function->kind == FUNCTION_PLT)
		return leads_to_resolver(function) ? ROLE_PLT_HEADER : ROLE_STUB;
	if (function->kind != FUNCTION_SYMBOL)
		return ROLE_ORDINARY;

	const char *name = function_linkage_name(function), *part = function_part_suffix(function);

	if (function_is_padding(function))
		return ROLE_STUB;
	/* At a function's old address, BOLT leaves a jump to the new one. */
	if (part)
		return strstr(part, ".org") ? ROLE_STUB : ROLE_PART;
	if (!may_match(name))
		return ROLE_ORDINARY;
	for (size_t i = 0; i < ARRAY_SIZE(named_roles); i++)
		if (fnmatch(named_roles[i].pattern, name, 0) == 0)
			return named_roles[i].role;
	return ROLE_ORDINARY;
}

enum function_role function_role(const struct function *function)
{
	/* A cache, as the name is. */
	_Atomic uint8_t *kept = &((struct function *)function)->role;
	uint8_t role = atomic_load_explicit(kept, memory_order_relaxed);

	if (!role) {
		role = (uint8_t)(find_role(function) + 1);
		if (!image_shortage(function->image)->error_number)
			atomic_store_explicit(kept, role, memory_order_relaxed);
	}
	return (enum function_role)(role - 1);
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
	/* With retpolines, every stub of lld goes through the second half of the header. */
	if (role == ROLE_PLT_HEADER && !point.is_entry)
		point.role = ROLE_STUB;
	return point;
}

static size_t length_of_stem(const struct function *function)
{
	const char *name = function_linkage_name(function), *part = function_part_suffix(function);

	return part ? (size_t)(part - name) : strlen(name);
}

bool function_is_part_of(const struct function *part, const struct function *other)
{
	if (!part || !other || part->image != other->image || !function_part_suffix(part))
		return false;

	size_t length = length_of_stem(part);

	return length == length_of_stem(other) &&
	       memcmp(function_linkage_name(part), function_linkage_name(other), length) == 0;
}

bool function_is_go_runtime(const struct function *function)
{
	return function && starts_with(function_linkage_name(function), "runtime.");
}
