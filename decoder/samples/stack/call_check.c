#include "decoder/samples/stack/call_check.h"

enum { MOST_FUNCTIONS_SEARCHED = 16 };

const struct function *known_function_at(struct place place)
{
	const struct function *function =
		place.image ? image_function_at(place.image, place.offset) : NULL;

	return function && function->kind != FUNCTION_UNKNOWN ? function : NULL;
}

static enum x86_mode mode_of(struct image *image)
{
	return image_address_bits(image) == 32 ? X86_MODE_32 : X86_MODE_64;
}

bool insn_at(struct place place, struct x86_insn *insn)
{
	struct bytes code = image_code_at(place.image, place.offset);

	return code.size &&
	       x86_insn_decode(code.data, code.size, mode_of(place.image), insn) == X86_DECODED;
}

enum call_verdict check_call_site(struct place site, uint64_t target)
{
	struct x86_insn insn;

	if (!site.image || !image_code_at(site.image, site.offset).size)
		return UNDECIDABLE;
	if (!insn_at(site, &insn))
		return CONTRADICTED;
	if (insn.kind == X86_INSN_CALL_INDIRECT)
		return CONFIRMED;

	/* The low half decides, so that 32-bit code may wrap around. */
	uint32_t end = (uint32_t)site.address + insn.length;

	return insn.kind == X86_INSN_CALL && end + (uint32_t)insn.displacement == (uint32_t)target
		       ? CONFIRMED
		       : CONTRADICTED;
}

static void add_exit(struct function_exits *exits, const struct function *from, uint64_t offset)
{
	if (from->start <= offset && offset < from->end)
		return;

	const struct function *target = image_function_at(from->image, offset);

	for (size_t i = 0; i < exits->count; i++)
		if (exits->targets[i] == target)
			return;
	if (exits->count == ARRAY_SIZE(exits->targets) || target->kind == FUNCTION_UNKNOWN)
		exits->is_open = true;
	else
		exits->targets[exits->count++] = target;
}

static struct function_exits find_exits(const struct function *function)
{
	struct bytes code = image_code_at(function->image, function->start);
	enum x86_mode mode = mode_of(function->image);
	struct x86_insn insn = { .kind = X86_INSN_RETURN };
	/* A retpoline jumps by returning. */
	struct function_exits exits = {
		.is_open = strstr(function_linkage_name(function), "_thunk") != NULL,
	};

	for (uint64_t at = 0; at < function->end - function->start; at += insn.length) {
		if (at >= code.size ||
		    x86_insn_decode(code.data + at, code.size - at, mode, &insn) != X86_DECODED) {
			exits.is_open = true;
			return exits;
		}
		if (insn.kind == X86_INSN_JUMP || insn.kind == X86_INSN_CONDITIONAL)
			add_exit(&exits, function,
				 function->start + at + insn.length + (uint64_t)insn.displacement);
		exits.is_open |= insn.kind == X86_INSN_JUMP_INDIRECT;
	}
	if (insn.kind == X86_INSN_PLAIN || insn.kind == X86_INSN_CONDITIONAL)
		add_exit(&exits, function, function->end);
	return exits;
}

/* The result lasts until the next call. NULL if memory ran out. */
static const struct function_exits *exits_of(struct call_checker *checker,
					     const struct function *function)
{
	struct function_exits *exits = function_exit_map_find(&checker->exits, (uintptr_t)function);

	if (!exits && (exits = function_exit_map_insert(&checker->exits, (uintptr_t)function)))
		*exits = find_exits(function);
	checker->failed |= !exits;
	return exits;
}

bool is_stub_of(const struct function *stub, const struct function *function)
{
	if (stub->kind != FUNCTION_PLT)
		return false;

	const char *wanted = function_linkage_name(stub), *name = function_linkage_name(function);
	size_t length = strcspn(wanted, "@");

	return strcspn(name, "@") == length && !memcmp(name, wanted, length);
}

enum call_verdict check_link(struct call_checker *checker, const struct function *called,
			     const struct function *running)
{
	if (!called || !running)
		return UNDECIDABLE;
	if (called == running)
		return CONFIRMED;

	const struct function *reached[MOST_FUNCTIONS_SEARCHED] = { called };
	size_t count = 1;
	bool is_open = false;

	for (size_t next = 0; next < count; next++) {
		if (reached[next] == running || is_stub_of(reached[next], running))
			return CONFIRMED;

		const struct function_exits *exits = exits_of(checker, reached[next]);

		is_open |= !exits || exits->is_open;
		for (size_t i = 0; exits && i < exits->count; i++) {
			size_t known = 0;

			while (known < count && reached[known] != exits->targets[i])
				known++;
			if (known == ARRAY_SIZE(reached))
				is_open = true;
			else if (known == count)
				reached[count++] = exits->targets[i];
		}
	}
	return is_open ? UNDECIDABLE : CONTRADICTED;
}

bool abandons_calls(const struct function *function)
{
	const char *name = function ? function_linkage_name(function) : "";

	return strstr(name, "longjmp") || strstr(name, "setcontext") ||
	       strstr(name, "swapcontext") || strstr(name, "_Unwind_R") ||
	       !strncmp(name, "execve", strlen("execve"));
}

void call_checker_deinit(struct call_checker *checker)
{
	function_exit_map_deinit(&checker->exits);
}
