#include "decoder/samples/unwind/expression.h"

#include <dwarf.h>

struct operands {
	uint64_t items[16];
	size_t count;
	bool failed;
};

static void push(struct operands *stack, uint64_t value)
{
	if (stack->count == ARRAY_SIZE(stack->items))
		stack->failed = true;
	else
		stack->items[stack->count++] = value;
}

static uint64_t peek(struct operands *stack, size_t depth)
{
	if (depth < stack->count)
		return stack->items[stack->count - 1 - depth];
	stack->failed = true;
	return 0;
}

static uint64_t pop(struct operands *stack)
{
	uint64_t value = peek(stack, 0);

	stack->count -= stack->count > 0;
	return value;
}

/* Takes two operands and leaves one. */
static void combine(struct operands *stack, uint8_t atom)
{
	uint64_t b = pop(stack), a = pop(stack);
	int order = COMPARE((int64_t)a, (int64_t)b);
	const struct {
		uint8_t atom;
		uint64_t value;
	} results[] = {
		{ DW_OP_plus, a + b },
		{ DW_OP_minus, a - b },
		{ DW_OP_mul, a * b },
		{ DW_OP_and, a & b },
		{ DW_OP_or, a | b },
		{ DW_OP_xor, a ^ b },
		{ DW_OP_shl, b < 64 ? a << b : 0 },
		{ DW_OP_shr, b < 64 ? a >> b : 0 },
		{ DW_OP_eq, order == 0 },
		{ DW_OP_ne, order != 0 },
		{ DW_OP_lt, order < 0 },
		{ DW_OP_le, order <= 0 },
		{ DW_OP_gt, order > 0 },
		{ DW_OP_ge, order >= 0 },
	};
	size_t i = 0;

	while (i < ARRAY_SIZE(results) && results[i].atom != atom)
		i++;
	if (i < ARRAY_SIZE(results))
		push(stack, results[i].value);
	else
		stack->failed = true;
}

static void push_register(struct operands *stack, const struct unwind_registers *registers,
			  uint64_t number, uint64_t addend)
{
	uint64_t value = 0;

	if (!unwind_register_get(registers, number, &value))
		stack->failed = true;
	push(stack, value + addend);
}

bool unwind_expression_evaluate(struct unwind_expression expression,
				const struct unwind_registers *registers, uint64_t cfa,
				struct stack_copy *memory, uint64_t *result)
{
	struct operands stack = { .count = 0 };

	for (size_t i = 0; i < expression.count && !stack.failed; i++) {
		const Dwarf_Op *op = &expression.ops[i];
		uint64_t value;

		switch (op->atom) {
		case DW_OP_lit0 ... DW_OP_lit31:
			push(&stack, (uint64_t)(op->atom - DW_OP_lit0));
			break;
		case DW_OP_const1u ... DW_OP_consts:
			push(&stack, op->number);
			break;
		case DW_OP_breg0 ... DW_OP_breg31:
			push_register(&stack, registers, (uint64_t)(op->atom - DW_OP_breg0),
				      op->number);
			break;
		case DW_OP_bregx:
			push_register(&stack, registers, op->number, op->number2);
			break;
		case DW_OP_regx:
			push_register(&stack, registers, op->number, 0);
			break;
		case DW_OP_call_frame_cfa:
			push(&stack, cfa);
			break;
		case DW_OP_plus_uconst:
			push(&stack, pop(&stack) + op->number);
			break;
		case DW_OP_deref:
			stack.failed |= !stack_copy_read(memory, pop(&stack), &value);
			push(&stack, value);
			break;
		case DW_OP_dup:
		case DW_OP_over:
			push(&stack, peek(&stack, op->atom == DW_OP_over));
			break;
		case DW_OP_drop:
			pop(&stack);
			break;
		case DW_OP_nop:
		case DW_OP_stack_value:
			break;
		default:
			combine(&stack, op->atom);
		}
	}
	*result = pop(&stack);
	return !stack.failed;
}
