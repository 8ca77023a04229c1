// SPDX-License-Identifier: BSD-2-Clause
/* Event lists, in both syntaxes. What is accepted must be whole, and have labels. */
#include <assert.h>
#include <errno.h>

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

/* Whether the first event has a name that nothing knows. */
static bool is_unknown(struct catalog *catalog, const char *text)
{
	struct event event = {};
	struct error *err = catalog_resolve(catalog, text, NULL, &event);
	bool unknown = err && err->errnum == ENOENT;

	error_free(err);
	event_deinit(&event);
	return unknown;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct catalog *catalog;
	const struct machine *machine = fuzz_machine("rig");
	scoped_mem char *text = fuzz_text(data, size);
	scoped(events) struct events events = {};

	catalog = catalog ?: catalog_new(machine, NULL);
	/* The search for a hint is slow, so only some inputs go on to it. */
	if (is_unknown(catalog, text) && size % 16 > 1)
		return 0;
	if (fuzz_succeeded(
		    catalog_parse(catalog, text, size % 4 ? SYNTAX_PERF : SYNTAX_LIBPFM, &events)))
		assert(events.n);
	vec_for_each(event, &events)
		check_event(event, machine);
	return 0;
}
