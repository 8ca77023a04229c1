// SPDX-License-Identifier: BSD-2-Clause
/* docs/quality.md has each notice's code, with its effect, and no others. */
#include <setjmp.h>

#include "plan/notice.h"
#include "util/file.h"

#include <cmocka.h>

static void the_table_of_codes_is_complete(void **state)
{
	scoped_mem char *page = NULL;
	const char *table;
	size_t rows = 0;

	assert_null(file_read_text(TOP_SRCDIR "/docs/quality.md", 1 << 20, &page));
	table = strstr(page, "| code | effect |");
	assert_non_null(table);
	for (enum notice_code code = 0; code < NR_NOTICE_CODES; code++) {
		scoped_mem char *row = str_fmt("\n| `%s` | %s%s | ", notice_name(code),
					       quality_name(notice_effect(code)),
					       notice_interrupts_rows(code) ? "" : ", quiet");

		if (!strstr(table, row))
			fail_msg("docs/quality.md needs a row that starts with%s", row);
	}
	for (const char *row = table; (row = strstr(row + 1, "\n| `"));)
		rows++;
	assert_int_equal(rows, NR_NOTICE_CODES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_of_codes_is_complete),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
