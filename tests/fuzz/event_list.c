// SPDX-License-Identifier: BSD-2-Clause
/* Intel's JSON event lists. Each event that loads must be found by its name. */
#include <assert.h>

#include "pmu/event/event_list.h"
#include "tests/unit/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_mem char *text = fuzz_text(data, size);
	scoped(json) struct json_object *root = NULL;
	struct event_list list = {};

	if (fuzz_succeeded(json_text_parse(text, &root)))
		fuzz_succeeded(event_list_add(&list, root));
	vec_for_each(event, &list)
		assert(event->terms && event_list_find(&list, event->name) == event);
	event_list_deinit(&list);
	return 0;
}
