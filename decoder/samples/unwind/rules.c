#include "decoder/samples/unwind/rules.h"

#include <dwarf.h>

#include "decoder/image/dwarf/cfi.h"

struct compilation {
	struct unwind_cache *cache;
	const struct unwind_rules *rules;
};

static void *keep(struct unwind_cache *cache, void *allocated)
{
	cache->failed |= !allocated;
	return allocated;
}

/* `count` is not 0. The commonest forms need no expression. */
static struct unwind_rule compile_rule(struct unwind_cache *cache, const Dwarf_Op *ops,
				       size_t count)
{
	uint8_t last = ops[count - 1].atom;
	struct unwind_rule rule = { .is_address = last != DW_OP_stack_value && last != DW_OP_regx };
	size_t length = count - (last == DW_OP_stack_value);

	if (length == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < UNWIND_REGISTERS) {
		rule.base = (uint8_t)ops[0].number;
		rule.offset = ops[0].number2;
	} else if (ops[0].atom == DW_OP_call_frame_cfa &&
		   (length == 1 || (length == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		rule.base = UNWIND_CFA;
		rule.offset = length == 2 ? ops[1].number : 0;
	} else {
		rule.expression.ops =
			keep(cache, arena_copy(&cache->arena, ops, count * sizeof(*ops)));
		rule.expression.count = rule.expression.ops ? count : 0;
	}
	return rule;
}

static bool compile(Dwarf_Frame *frame, void *context)
{
	struct compilation *compilation = context;
	struct unwind_cache *cache = compilation->cache;
	struct unwind_rule saved[UNWIND_REGISTERS];
	struct unwind_rules head = { 0 };
	int return_register = dwarf_frame_info(frame, NULL, NULL, &head.is_signal_frame);
	Dwarf_Op *ops, scratch[3];
	size_t count;

	if (return_register < 0 || return_register >= UNWIND_REGISTERS ||
	    dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
		return false;
	head.return_register = (uint8_t)return_register;
	head.cfa = compile_rule(cache, ops, count);
	head.cfa.is_address = false;

	/*
	 * A register that is undefined keeps its value here. libdw says that of any that has no
	 * rule and that it does not know to be preserved, and it overlooks rbx.
	 */
	for (int number = 0; number < UNWIND_REGISTERS; number++) {
		if (dwarf_frame_register(frame, number, scratch, &ops, &count) != 0)
			continue;
		if (count) {
			saved[head.count] = compile_rule(cache, ops, count);
			saved[head.count++].target = (uint8_t)number;
		} else if (ops && number == return_register) {
			head.is_outermost = true;
		}
	}

	size_t size = head.count * sizeof(*saved);
	struct unwind_rules *rules =
		keep(cache, arena_alloc(&cache->arena, 1, sizeof(head) + size));

	if (rules) {
		*rules = head;
		memcpy(rules->saved, saved, size);
	}
	compilation->rules = rules;
	return rules;
}

const struct unwind_rules *unwind_cache_rules(struct unwind_cache *cache, struct unwind_site place)
{
	const struct unwind_rules **known = unwind_rule_map_find(&cache->rules, place);
	struct compilation compilation = { cache };

	if (likely(known))
		return *known;
	image_with_frame(place.image, place.offset, compile, &compilation);
	known = keep(cache, unwind_rule_map_insert(&cache->rules, place));
	if (known)
		*known = compilation.rules;
	return compilation.rules;
}

void unwind_cache_deinit(struct unwind_cache *cache)
{
	unwind_rule_map_deinit(&cache->rules);
	arena_deinit(&cache->arena);
}

static bool evaluate(const struct unwind_rule *rule, const struct unwind_registers *registers,
		     uint64_t cfa, struct stack_copy *memory, uint64_t *value)
{
	*value = cfa;
	if (unlikely(rule->expression.count)) {
		if (!unwind_expression_evaluate(rule->expression, registers, cfa, memory, value))
			return false;
	} else if (rule->base != UNWIND_CFA && !unwind_register_get(registers, rule->base, value)) {
		return false;
	}
	*value += rule->offset;
	return !rule->is_address || stack_copy_read(memory, *value, value);
}

bool unwind_rules_apply(const struct unwind_rules *rules, unsigned stack_register,
			struct unwind_registers *registers, struct stack_copy *memory)
{
	uint64_t cfa, values[UNWIND_REGISTERS], found = 0;

	if (!evaluate(&rules->cfa, registers, 0, memory, &cfa))
		return false;
	for (size_t i = 0; i < rules->count; i++)
		if (evaluate(&rules->saved[i], registers, cfa, memory, &values[i]))
			found |= BIT(i);

	unwind_register_set(registers, stack_register, cfa);
	for (size_t i = 0; i < rules->count; i++) {
		const struct unwind_rule *rule = &rules->saved[i];
		/*
		 * Compilers leave a rule in force after its register has been popped. The slot is
		 * then below the stack pointer, where the copy starts, and the register is
		 * restored.
		 */
		bool was_popped = rule->base == UNWIND_CFA && cfa + rule->offset < memory->start &&
				  rule->target != rules->return_register;

		if (found & BIT(i))
			unwind_register_set(registers, rule->target, values[i]);
		else if (!was_popped)
			registers->known &= ~BIT(rule->target);
	}
	return true;
}
