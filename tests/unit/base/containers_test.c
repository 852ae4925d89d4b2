#include "base/arena.h"
#include "base/map.h"
#include "tests/unit/support/test.h"

static uint64_t worst_hash(uint64_t key)
{
	return UINT64_MAX;
}

DEFINE_U64_MAP(numbers, uint64_t);
DEFINE_STRING_MAP(words, int);
DEFINE_MAP(colliding, uint64_t, uint64_t, worst_hash, u64_equal);

static void a_vector_keeps_its_items_as_it_grows(void **state)
{
	VECTOR(int) squares = { 0 };
	int i = 0;

	for (int n = 0; n < 1000; n++)
		assert_true(vector_push(&squares, n * n));
	vector_for_each(square, &squares) {
		assert_int_equal(*square, i * i);
		i++;
	}
	assert_int_equal(i, 1000);
	assert_int_equal(PARTITION_POINT(n, squares.count, squares.items[n] < 50), 8);
	assert_int_equal(PARTITION_POINT(n, squares.count, squares.items[n] >= 0), 1000);
	assert_true(vector_extend_to(&squares, 5000));
	assert_int_equal(*vector_last(&squares), 0);
	vector_deinit(&squares);
}

static void a_vector_that_cannot_grow_is_unchanged(void **state)
{
	VECTOR(uint64_t) v = { 0 };

	assert_true(vector_push(&v, 7));
	assert_false(vector_reserve(&v, SIZE_MAX / 4));
	assert_false(vector_reserve(&v, SIZE_MAX));
	assert_int_equal(v.count, 1);
	assert_int_equal(v.items[0], 7);
	vector_deinit(&v);
}

static void a_map_lists_its_entries_in_the_order_of_insertion(void **state)
{
	struct numbers map = { 0 };

	assert_null(numbers_find(&map, 0));
	for (uint64_t i = 0; i < 20000; i++)
		*numbers_insert(&map, (i % 10000) << 40) += i;
	assert_int_equal(map.entries.count, 10000);
	for (uint64_t i = 0; i < 10000; i++) {
		assert_int_equal(map.entries.items[i].key, i << 40);
		assert_int_equal(*numbers_find(&map, i << 40), 2 * i + 10000);
	}
	numbers_clear(&map);
	assert_int_equal(*numbers_insert(&map, BIT(40)), 0);
	assert_null(numbers_find(&map, BIT(41)));
	numbers_deinit(&map);
}

static void keys_with_one_hash_stay_apart(void **state)
{
	struct colliding map = { 0 };

	for (uint64_t i = 0; i < 100; i++)
		*colliding_insert(&map, i) = i;
	for (uint64_t i = 0; i < 100; i++)
		assert_int_equal(*colliding_find(&map, i), i);
	assert_null(colliding_find(&map, 100));
	colliding_deinit(&map);
}

static void strings_are_keys_by_their_contents(void **state)
{
	struct words map = { 0 };
	char copy[] = "a key of more than eight bytes";

	*words_insert(&map, "a key of more than eight bytes") = 1;
	assert_int_equal(*words_find(&map, copy), 1);
	assert_null(words_find(&map, ""));
	words_deinit(&map);
}

static void an_arena_hands_out_zeroed_aligned_memory_that_stays(void **state)
{
	struct arena arena = { 0 };
	const char *first = arena_printf(&arena, "%s-%d", "name", 1);

	for (size_t size = 1; size < 4 << 20; size *= 3) {
		uint8_t *memory = arena_alloc(&arena, size, 1);

		assert_int_equal((uintptr_t)memory % _Alignof(max_align_t), 0);
		assert_int_equal(memory[0] | memory[size - 1], 0);
		memset(memory, 0xff, size);
		assert_string_equal(arena_strndup(&arena, "abcdef", 2), "ab");
	}
	assert_string_equal(first, "name-1");
	assert_null(arena_alloc(&arena, SIZE_MAX / 2 + 2, 2));
	arena_reset(&arena);
	assert_int_equal(*ARENA_NEW(&arena, uint64_t), 0);
	arena_deinit(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_vector_keeps_its_items_as_it_grows),
		cmocka_unit_test(a_vector_that_cannot_grow_is_unchanged),
		cmocka_unit_test(a_map_lists_its_entries_in_the_order_of_insertion),
		cmocka_unit_test(keys_with_one_hash_stay_apart),
		cmocka_unit_test(strings_are_keys_by_their_contents),
		cmocka_unit_test(an_arena_hands_out_zeroed_aligned_memory_that_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
