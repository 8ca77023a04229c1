// SPDX-License-Identifier: BSD-2-Clause
/* Event lists, in both syntaxes. What is accepted must be whole, and have labels. */
#include <assert.h>

#include "pmu/event/catalog.h"
#include "tests/unit/support/fuzz.h"

static void check_event(struct event *event, const struct machine *machine)
{
	assert(event->name && event->encodings.n);
	event_restrict_to_user(event);
	vec_for_each(enc, &event->encodings) {
		scoped_mem char *label = event_label(event, enc, machine, true);

		assert(*label && enc->unit && enc->scale > 0);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct catalog *catalog;
	const struct machine *machine = fuzz_machine("rig");
	scoped_mem char *text = fuzz_text(data, size);
	scoped(events) struct events events = {};

	catalog = catalog ?: catalog_new(machine, NULL);
	if (fuzz_succeeded(
		    catalog_parse(catalog, text, size % 4 ? SYNTAX_PERF : SYNTAX_LIBPFM, &events)))
		assert(events.n);
	vec_for_each(event, &events)
		check_event(event, machine);
	return 0;
}
