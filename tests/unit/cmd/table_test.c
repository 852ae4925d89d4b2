#include "cmd/output/table.h"

#include "base/cleanup.h"
#include "tests/unit/support/test.h"

static void assert_table(struct terminal terminal, const char *expected)
{
	AUTO(table_deinit) struct table table = { 0 };
	struct output out = { .terminal = terminal,
			      .writer.styles = terminal.colour ? terminal_styles : NULL };

	table_add_column(&table, (struct table_column){ "N", .align_right = true });
	table_add_column(&table, (struct table_column){ "Name", .shortening = SHORTEN_END });
	table_add_column(&table, (struct table_column){ "X" });
	table_printf(&table, "%d", 100);
	table_add(&table, "a name that is rather long");
	table_add(&table, NULL);
	table_add(&table, "1");
	table_add(&table, "漢e\xcc\x81\t");
	table_add(&table, "x");
	table_style_last(&table, STYLE_RED);
	table_print(&table, &out);
	assert_string_equal(text_string(&out.text), expected);
	text_deinit(&out.text);
}

static void a_table_is_cut_and_coloured_only_on_a_terminal(void **state)
{
	assert_table((struct terminal){ 0 }, "  N  Name                        X\n"
					     "100  a name that is rather long\n"
					     "  1  漢e\xcc\x81\\x09                     x\n");
	assert_table((struct terminal){ .columns = 22, .colour = true },
		     "  \033[1mN\033[0m  \033[1mName\033[0m            \033[1mX\033[0m\n"
		     "100  a name that...\n"
		     "  1  漢e\xcc\x81\\x09         \033[31mx\033[0m\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_table_is_cut_and_coloured_only_on_a_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
