#include "decoder/image/symbols/role.h"

#include <stdatomic.h>

#include "base/string.h"
#include "decoder/image/image_private.h"

static bool equals(const char *name, const char *text)
{
	return strcmp(name, text) == 0;
}

static bool has_suffix(const char *name, const char *text)
{
	size_t length = strlen(name);

	return length >= strlen(text) && equals(name + length - strlen(text), text);
}

static const struct {
	bool (*matches)(const char *name, const char *text);
	const char *text;
	enum function_role role;
} named_roles[] = {
	{ has_suffix, "setjmp", ROLE_SETJMP },
	{ has_suffix, "longjmp", ROLE_LONGJMP },
	{ has_suffix, "longjmp_chk", ROLE_LONGJMP },
	{ equals, "_Unwind_RaiseException", ROLE_UNWINDER },
	{ starts_with, "_Unwind_Resume", ROLE_UNWINDER },
	{ equals, "_Unwind_ForcedUnwind", ROLE_UNWINDER },
	{ has_suffix, "swapcontext", ROLE_SWITCHER },
	{ starts_with, "runtime.mcall", ROLE_GO_SUSPEND },
	{ starts_with, "runtime.morestack", ROLE_GO_SUSPEND },
	{ starts_with, "runtime.gogo", ROLE_GO_RESUME },
	{ equals, "gogo", ROLE_GO_RESUME },
	{ equals, "__perf_event_task_sched_out", ROLE_SWITCH_OUT },
	{ equals, "asm_exc_nmi", ROLE_NMI },
	{ equals, "arch_rethook_trampoline", ROLE_RETURN_HOOK },
	{ equals, "return_to_handler", ROLE_RETURN_HOOK },
	{ starts_with, "__x86_indirect_", ROLE_STUB },
	{ starts_with, "__llvm_retpoline_", ROLE_STUB },
	{ starts_with, "__SCT__", ROLE_STUB }, /* Linux's static calls */
	{ equals, "__x86_return_thunk", ROLE_RETURN_THUNK },
	{ equals, "srso_return_thunk", ROLE_RETURN_THUNK },
	{ equals, "srso_alias_return_thunk", ROLE_RETURN_THUNK },
	{ equals, "retbleed_return_thunk", ROLE_RETURN_THUNK },
	{ equals, "its_return_thunk", ROLE_RETURN_THUNK },
	{ equals, "call_depth_return_thunk", ROLE_RETURN_THUNK },
	{ equals, "__x86_return_skl", ROLE_RETURN_THUNK }, /* the same, before Linux 6.7 */
};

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
	if (starts_with(name, "_Z"))
		return ROLE_ORDINARY;
	for (size_t i = 0; i < ARRAY_SIZE(named_roles); i++)
		if (named_roles[i].matches(name, named_roles[i].text))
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

struct code_point code_point_in(const struct function *function, uint64_t offset, uint64_t address)
{
	enum function_role role = function_role(function);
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

const char *function_exception(const struct function *function)
{
	const char *name = function_linkage_name(function);

	return starts_with(name, "asm_exc_") ? name + strlen("asm_exc_") : NULL;
}
