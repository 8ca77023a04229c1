// SPDX-License-Identifier: BSD-2-Clause
#include "tests/unit/support/fuzz.h"

#include "pmu/event/listing.h"

/* libFuzzer passes no context from one input to the next. */
static struct machine *machine;

static void remove_machine(void)
{
	fixture_free(machine);
}

struct machine *fuzz_machine(const char *name)
{
	if (!machine) {
		machine = fixture_new(name);
		atexit(remove_machine);
	}
	return machine;
}

/*
 * The hint for an unknown name comes from a listing of all events, which takes as long as a hundred
 * other inputs. So a fuzzer is linked with a short one in its place.
 */
typeof(catalog_list) list_a_few __asm__("__wrap_catalog_list");

struct error *list_a_few(struct catalog *catalog, const char *pattern, struct listing *listing)
{
	static const char *const names[] = { "cycles", "L1-dcache-load-misses",
					     "inst_retired.any" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		vec_push(listing, (typeof(*listing->at)){ .name = str_dup(names[i]) });
	return NULL;
}
