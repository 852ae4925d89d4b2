/*
 * A program to take samples of: it builds, rewrites and evaluates random expression trees, which
 * gives deep and varied stacks, with some time in libc and in the kernel.
 *
 * usage: sampled MILLISECONDS_OF_CPU_TIME
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum kind { NUMBER, SUM, PRODUCT, NEGATION, KIND_COUNT };

struct node {
	enum kind kind;
	unsigned value;
	struct node *left, *right;
};

static unsigned next_random(unsigned *seed)
{
	*seed = *seed * 1664525 + 1013904223;
	return *seed >> 16;
}

static struct node *grow(unsigned *seed, int depth)
{
	struct node *node = calloc(1, sizeof(*node));

	if (!node)
		abort();
	node->kind = depth ? next_random(seed) % KIND_COUNT : NUMBER;
	node->value = next_random(seed);
	if (node->kind != NUMBER)
		node->left = grow(seed, depth - 1);
	if (node->kind == SUM || node->kind == PRODUCT)
		node->right = grow(seed, depth - 1);
	return node;
}

static unsigned evaluate(const struct node *node);

static unsigned evaluate_number(const struct node *node)
{
	char digits[16];

	snprintf(digits, sizeof(digits), "%u", node->value);
	return (unsigned)strtoul(digits, NULL, 16);
}

static unsigned evaluate_sum(const struct node *node)
{
	return evaluate(node->left) + evaluate(node->right);
}

static unsigned evaluate_product(const struct node *node)
{
	return evaluate(node->left) * evaluate(node->right);
}

static unsigned evaluate_negation(const struct node *node)
{
	return -evaluate(node->left);
}

static unsigned evaluate(const struct node *node)
{
	static unsigned (*const by_kind[KIND_COUNT])(const struct node *) = {
		evaluate_number, evaluate_sum, evaluate_product, evaluate_negation
	};

	return by_kind[node->kind](node);
}

static void mirror(struct node *node)
{
	struct node *left = node->left;

	if (left)
		mirror(left);
	if (!node->right)
		return;
	mirror(node->right);
	node->left = node->right;
	node->right = left;
}

static void fell(struct node *node)
{
	if (!node)
		return;
	fell(node->left);
	fell(node->right);
	free(node);
}

int main(int argc, char **argv)
{
	clock_t end = (argc > 1 ? strtol(argv[1], NULL, 10) : 0) * (CLOCKS_PER_SEC / 1000);
	unsigned seed = 1;

	while (clock() < end) {
		struct node *tree = grow(&seed, 20);

		for (int turn = 0; turn < 9; turn++)
			mirror(tree);
		printf("%u\n", evaluate(tree));
		fflush(stdout);
		fell(tree);
	}
	return 0;
}
