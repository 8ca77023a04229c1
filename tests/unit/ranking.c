// SPDX-License-Identifier: BSD-2-Clause
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "output/doc/ranking.h"
#include "output/doc/terminal.h"

/* With no cycles, the line has no IPC. */
static void add_line(struct table *table, const char *name, int depth, double instructions,
		     double cycles, enum quality quality)
{
	table_add(table, ALIGN_LEFT, "%s", name)->depth = depth;
	table_add_number(table, instructions, 0, quality)->adds_up = true;
	if (cycles)
		table_add_number(table, instructions / cycles, 2, QUALITY_EXACT)->weight = cycles;
	else
		table_add_absent(table);
	table_end_row(table);
}

static void assert_ranked(const char *sort, size_t limit, const char *want)
{
	scoped(table) struct table table = {};
	scoped(buffer) struct buffer out = {};
	scoped_mem char *text = NULL;
	struct sort_order order;

	table_titles(&table, "NAME|>INSN|>IPC P");
	add_line(&table, "idle", 0, 0, 0, QUALITY_EXACT);
	add_line(&table, "b", 0, 100, 400, QUALITY_ESTIMATED);
	add_line(&table, "part", 1, 60, 400, QUALITY_EXACT);
	add_line(&table, "C", 0, 900, 600, QUALITY_EXACT);
	add_line(&table, "a", 0, 20, 10, QUALITY_EXACT);
	assert_null(sort_order_parse(&table, sort, &order));
	table_sort(&table, order);
	table_cut(&table, limit, SUM_REST);
	put_table(&out, &table, "");
	text = buffer_take(&out, NULL);
	assert_string_equal(text, want);
}

static void names_go_upwards_and_parts_stay_with_their_entry(void **state)
{
	assert_ranked("name", 0,
		      "NAME    INSN  IPC P\n"
		      "a         20   2.00\n"
		      "b       ~100   0.25\n"
		      "  part    60   0.15\n"
		      "C        900   1.50\n"
		      "idle       0      -\n");
}

static void the_rest_has_its_own_ratio_and_the_worst_quality(void **state)
{
	assert_ranked("IPC p", 1,
		      "NAME       INSN  IPC P\n"
		      "a            20   2.00\n"
		      "3 others  ~1000   1.00\n");
}

static void a_line_without_a_value_is_last_in_either_order(void **state)
{
	assert_ranked("+ip", 3,
		      "NAME     INSN  IPC P\n"
		      "b        ~100   0.25\n"
		      "  part     60   0.15\n"
		      "C         900   1.50\n"
		      "a          20   2.00\n"
		      "1 other     0      -\n");
}

static void numbers_that_do_not_add_up_leave_a_blank_and_no_dash(void **state)
{
	scoped(table) struct table table = {};

	table_titles(&table, "NAME|>RATE");
	table_add(&table, ALIGN_LEFT, "a");
	table_add_number(&table, 5, 0, QUALITY_EXACT);
	table_end_row(&table);
	table_add(&table, ALIGN_LEFT, "b");
	table_add_absent(&table);
	table_end_row(&table);
	table_cut(&table, 0, SUM_REST_AND_ALL);
	assert_string_equal(table.cells.at[table.cells.n - 2].text, "total");
	assert_string_equal(table.cells.at[table.cells.n - 1].text, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_go_upwards_and_parts_stay_with_their_entry),
		cmocka_unit_test(the_rest_has_its_own_ratio_and_the_worst_quality),
		cmocka_unit_test(a_line_without_a_value_is_last_in_either_order),
		cmocka_unit_test(numbers_that_do_not_add_up_leave_a_blank_and_no_dash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
