// SPDX-License-Identifier: BSD-2-Clause
/* Intel's JSON event lists. Each event that loads must be found by its name. */
#include <assert.h>

#include "pmu/event/vendor_list.h"
#include "tests/unit/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_mem char *text = fuzz_text(data, size);
	scoped(json) struct json_object *root = NULL;
	struct vendor_list list = {};

	if (fuzz_succeeded(json_text_parse(text, &root)))
		fuzz_succeeded(vendor_list_add(&list, root));
	vec_for_each(event, &list)
		assert(event->terms && vendor_list_find(&list, event->name) == event);
	vendor_list_deinit(&list);
	return 0;
}
