/*
 * Holds recorded calls against the code. Passing shows that a call is possible, and not that it
 * happened. A zeroed checker is ready for use.
 */
#pragma once

#include "arch/x86/insn.h"
#include "base/map.h"
#include "decoder/image/symbols/function.h"
#include "decoder/samples/sample.h"

enum call_verdict { CONFIRMED, UNDECIDABLE, CONTRADICTED };

/* How a function can be left other than by a call or a return. */
struct function_exits {
	bool is_open; /* by ways that cannot be followed too */
	uint8_t count;
	const struct function *targets[15];
};

DEFINE_U64_MAP(function_exit_map, struct function_exits);

struct call_checker {
	struct function_exit_map exits;
	bool failed; /* memory ran out */
};

/* NULL where neither a symbol nor unwind information gives a function's bounds. */
const struct function *known_function_at(struct place place);
/* False if the place, which has an image, holds no instruction. */
bool insn_at(struct place place, struct x86_insn *insn);
/* Whether `stub` is a PLT entry with the function's name. */
bool is_stub_of(const struct function *stub, const struct function *function);

/* Whether there is a call at `site` that can lead to the address `target`. */
enum call_verdict check_call_site(struct place site, uint64_t target);
/* Whether a call of `called` can arrive in `running` by jumps alone. Either may be NULL. */
enum call_verdict check_link(struct call_checker *checker, const struct function *called,
			     const struct function *running);
/* Whether it is one of those that end calls without returning from them, such as longjmp. */
bool abandons_calls(const struct function *function);
void call_checker_deinit(struct call_checker *checker);
