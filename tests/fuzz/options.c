// SPDX-License-Identifier: BSD-2-Clause
/* Takes each input as HSTAT_OPTIONS, and as each value of an option that has a syntax of its own.
 */
#include <assert.h>

#include "cli/invocation.h"
#include "cli/options.h"
#include "count/code/names.h"
#include "output/cgroup_identity.h"
#include "output/doc/ranking.h"
#include "tests/unit/support/fuzz.h"

static void try_preset(const char *text)
{
	scoped(invocation) struct invocation invocation = {};

	setenv("HSTAT_OPTIONS", text, true);
	fuzz_succeeded(invocation_parse(&invocation, 2, (char *[]){ "hstat", "true", NULL }));
}

static void try_time(const char *text)
{
	int ms;

	if (fuzz_succeeded(option_ms(text, 1, &ms)))
		assert(ms >= 1);
}

/* The text is also a title, since users name events. */
static void try_sort(const char *text)
{
	scoped(table) struct table table = {};
	struct sort_order order;

	table_add_title(&table, ALIGN_LEFT, text);
	table_titles(&table, ">IPC P|>IPC E");
	for (int row = 0; row < 2; row++) {
		table_add(&table, ALIGN_LEFT, "%s", row ? text : "a");
		table_add_number(&table, row, 0, QUALITY_EXACT);
		table_add_absent(&table);
		table_end_row(&table);
	}
	if (!fuzz_succeeded(sort_order_parse(&table, text, &order)))
		return;
	assert(order.column < table_nr_columns(&table));
	table_sort(&table, order);
}

static void try_functions(const char *text)
{
	scoped(patterns) struct patterns patterns = {};

	if (fuzz_succeeded(patterns_parse(text, &patterns)))
		vec_for_each(pattern, &patterns)
			function_matches(pattern->glob, "_ZN3geo5solveEi.part.0");
	free(function_name(text, NAME_BARE));
}

static void try_cgroup(const char *path)
{
	scoped(cgroup_identity) struct cgroup_identity identity = cgroup_identify(path);

	assert(!identity.container_id || strstr(path, identity.container_id));
	assert(!identity.unit || *identity.unit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_mem char *text = fuzz_text(data, size);

	try_preset(text);
	try_time(text);
	try_sort(text);
	try_functions(text);
	try_cgroup(text);
	return 0;
}
