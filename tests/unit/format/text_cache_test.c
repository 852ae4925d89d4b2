#include "decoder/format/script/text_cache.h"

#include <inttypes.h>
#include <pthread.h>

#include "tests/unit/support/test.h"

static struct text_key key_of(uint64_t number)
{
	return (struct text_key){ { number, 0, 0, 1 } };
}

/* The piece is the number, right-aligned in `size` columns. */
static const struct cached_text *add(struct text_cache *cache, struct text_draft *draft,
				     uint64_t number, unsigned size)
{
	struct text_key key = key_of(number);

	text_add_decimal(text_cache_start(draft, &key), number, size, ' ');
	return text_cache_finish(cache, draft);
}

static const struct cached_text *find(const struct text_cache *cache, uint64_t number)
{
	struct text_key key = key_of(number);

	return text_cache_find(cache, &key);
}

static void assert_piece(const struct cached_text *piece, uint64_t number, unsigned size)
{
	struct text expected = { 0 };

	text_printf(&expected, "%*" PRIu64, (int)size, number);
	assert_non_null(piece);
	assert_int_equal(piece->size, size);
	assert_memory_equal(piece->bytes, expected.data, size);
	text_deinit(&expected);
}

static void fill_and_clear(unsigned size)
{
	struct text_cache cache;
	struct text_draft draft = { 0 }, idle = { 0 };
	uint64_t count = 1;

	assert_true(text_cache_init(&cache));
	add(&cache, &idle, 0, size);
	while (!text_cache_is_full(&cache))
		add(&cache, &draft, count++, size);
	assert_piece(add(&cache, &draft, count, size), count, size);
	assert_null(find(&cache, count));
	for (uint64_t number = 0; number + 1 < count; number += 7)
		assert_piece(find(&cache, number), number, size);

	/* The room that a draft had left must not be given out twice. */
	text_cache_clear(&cache);
	assert_null(find(&cache, 1));
	for (uint64_t number = 0; number < 100; number++)
		add(&cache, number % 2 ? &idle : &draft, number, size);
	for (uint64_t number = 0; number < 100; number++)
		assert_piece(find(&cache, number), number, size);
	text_deinit(&draft.text);
	text_deinit(&idle.text);
	text_cache_deinit(&cache);
}

static void a_full_cache_still_makes_pieces_and_can_start_again(void **state)
{
	fill_and_clear(7);
	fill_and_clear(3001);
	fill_and_clear(40000);
}

enum { SHARED_PIECES = 20000, SHARED_SIZE = 50 };

static void *add_missing(void *cache)
{
	struct text_draft draft = { 0 };

	for (uint64_t number = 0; number < SHARED_PIECES; number++)
		if (!find(cache, number))
			add(cache, &draft, number, SHARED_SIZE);
	text_deinit(&draft.text);
	return NULL;
}

static void threads_may_add_the_same_pieces_at_once(void **state)
{
	struct text_cache cache;
	pthread_t threads[4];

	assert_true(text_cache_init(&cache));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, add_missing, &cache), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	for (uint64_t number = 0; number < SHARED_PIECES; number++)
		assert_piece(find(&cache, number), number, SHARED_SIZE);
	text_cache_deinit(&cache);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_full_cache_still_makes_pieces_and_can_start_again),
		cmocka_unit_test(threads_may_add_the_same_pieces_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
