// SPDX-License-Identifier: BSD-2-Clause
/*
 * The files of the kernel's layout. Input that starts with a bracket is a JSON table, input that
 * starts like an index is one, and any other is a mapfile. A table's index must read back the same.
 */
#include <assert.h>

#include "pmu/event/kernel_map.h"
#include "pmu/event/model_folder.h"
#include "pmu/event/vendor_list.h"
#include "pmu/metric/kernel.h"
#include "pmu/metric/tree.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/fuzz.h"

static struct machine *the_machine;

static void remove_fixture(void)
{
	fixture_free(the_machine);
}

static void use_entries(struct entry_table *table)
{
	const struct list_style style = { .from_kernel = true, .vendor = VENDOR_INTEL };
	struct metric_table metrics = {};
	struct vendor_list events = {};

	vec_for_each(entry, table) {
		assert(str_equal(table->at[entry_table_find(table, entry->name)].name,
				 entry->name));
		if (!fuzz_succeeded(entry_parse(entry)))
			continue;
		fuzz_succeeded(vendor_list_add_entry(&events, entry->json, style));
		fuzz_succeeded(kernel_metric_add(entry->json, entry->file, &metrics));
	}
	vec_for_each(def, &metrics) {
		struct threshold threshold = {};
		scoped_mem double *values = NULL;

		threshold_bind(def, &metrics, &threshold);
		values = mem_new(threshold.names.n, double);
		threshold_judge(&threshold, values);
		threshold_deinit(&threshold);
	}
	vendor_list_deinit(&events);
	metric_table_deinit(&metrics);
}

/* Returns the number of entries, or NO_INDEX if the index is refused. Takes @text. */
static size_t use_index(char *text)
{
	struct entry_table table = {};
	size_t count = fuzz_succeeded(index_parse(text, "index", &table)) ? table.n : NO_INDEX;

	if (count != NO_INDEX)
		use_entries(&table);
	entry_table_deinit(&table);
	return count;
}

static void use_table(const char *text)
{
	scoped(model_folder) struct model_folder folder = {};
	scoped(json) struct json_object *root = NULL;

	if (!fuzz_succeeded(json_text_parse(text, &root)) ||
	    !fuzz_succeeded(model_folder_add(&folder, "table", root, NULL)))
		return;
	for (int part = 0; part < NR_PARTS; part++) {
		size_t count;

		entry_table_sort(&folder.parts[part]);
		count = use_index(index_format(&folder.parts[part]));
		assert(count == folder.parts[part].n);
	}
}

static void use_mapfile(const char *text)
{
	scoped(kernel_map) struct kernel_map map = {};
	struct error *err = kernel_map_parse(text, &map);

	assert(!err || str_after(err->cause, "line "));
	if (!err)
		kernel_map_find(&map, the_machine, NULL);
	error_free(err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_mem char *text = fuzz_text(data, size);

	if (!the_machine) {
		the_machine = fixture_new("server");
		atexit(remove_fixture);
	}
	if (*text == '[')
		use_table(text);
	else if (str_after(text, "hstat-index"))
		use_index(take_ptr(&text));
	else
		use_mapfile(text);
	return 0;
}
