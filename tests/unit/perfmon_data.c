// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tests/unit/support/encoded.h"
#include "tests/unit/support/fixture.h"
#include "util/json_file.h"

/*
 * Every event in Intel's own lists, which are not part of hstat. The codes are worked out here from
 * the bit positions in Intel's manual, and not from any PMU's format files.
 */

#define LOAD_LATENCY_MSR 0x3f6

static const char *perfmon_dir(void)
{
	const char *dir = getenv("HSTAT_TEST_PERFMON") ?: TOP_SRCDIR "/../shared/data/perfmon";

	if (access(dir, R_OK)) {
		print_message(
			"skipped: set HSTAT_TEST_PERFMON to a copy of github.com/intel/perfmon\n");
		skip();
	}
	return dir;
}

static const char *text(struct json_object *entry, const char *key)
{
	return json_object_get_string(json_object_object_get(entry, key)) ?: "0";
}

static uint64_t number(struct json_object *entry, const char *key)
{
	return strtoull(text(entry, key), NULL, 0);
}

static void check_core_event(struct json_object *entry, const struct event *event)
{
	static const uint64_t fixed[] = { 0, 0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2 };
	const struct encoding *enc = event->encodings.at;
	uint64_t config = number(entry, "EventCode") | number(entry, "UMask") << 8 |
			  number(entry, "EdgeDetect") << 18 | number(entry, "Invert") << 23 |
			  number(entry, "CounterMask") << 24 | number(entry, "Equal") << 36 |
			  number(entry, "UMaskExt") << 40;

	if (str_after(text(entry, "Counter"), "Fixed")) {
		assert_in_range(config >> 8, 1, ARRAY_SIZE(fixed) - 1);
		config = fixed[config >> 8];
	}
	assert_int_equal(enc->code.type, enc->pmu->type);
	assert_int_equal(enc->code.config, config);
	assert_int_equal(enc->code.config1, number(entry, "MSRValue"));
}

static void check_uncore_event(struct json_object *entry, const struct event *event)
{
	/* The list numbers them read, write, total for the first controller, then for the second.
	 */
	static const uint64_t free_running[] = { 0x20ff, 0x30ff, 0x10ff };
	uint64_t config = number(entry, "EventCode") | number(entry, "UMask") << 8;
	const char *unit = text(entry, "Unit");
	scoped_mem char *pmu = str_fmt("uncore_%s", str_equal(unit, "NCU") ? "c" : unit);

	if (str_equal(text(entry, "CounterType"), "FIXED"))
		config = 0xff;
	if (str_equal(text(entry, "CounterType"), "FREERUN")) {
		config = free_running[number(entry, "Counter") % 3];
		str_replace(&pmu,
			    str_fmt("uncore_imc_free_running_%d", number(entry, "Counter") > 2));
	}
	vec_for_each(enc, &event->encodings) {
		assert_int_equal(strncasecmp(enc->pmu->name, pmu, strlen(pmu)), 0);
		assert_int_equal(enc->code.config, config);
	}
}

static void check_list(struct catalog *catalog, const struct pmu *core, const char *file)
{
	scoped_mem char *path = str_fmt("%s/%s.json", perfmon_dir(), file);
	scoped(json) struct json_object *root = NULL;
	struct json_object *entries;

	assert_no_error(json_file_read(path, SIZE_MAX, &root));
	entries = json_object_object_get(root, "Events");
	assert_true(json_object_array_length(entries) > 20);
	for (size_t i = 0; i < json_object_array_length(entries); i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);
		struct event event;
		struct error *err =
			catalog_resolve(catalog, text(entry, "EventName"), core, &event);

		if (number(entry, "MSRIndex") == LOAD_LATENCY_MSR) {
			assert_error_has(err, EOPNOTSUPP, "PEBS");
			continue;
		}
		assert_no_error(err);
		(core ? check_core_event : check_uncore_event)(entry, &event);
		event_deinit(&event);
	}
}

/* @files has the list of each core PMU, in their order, then the uncore list, then NULL. */
static void check_machine(const char *name, const char *const files[])
{
	const char *dir = perfmon_dir();
	scoped(fixture) struct machine *machine = fixture_new(name);
	scoped(catalog) struct catalog *catalog = catalog_new(machine, dir);
	size_t i;

	for (i = 0; files[i]; i++)
		check_list(catalog, i < machine->cores.n ? machine->cores.at[i] : NULL, files[i]);
	assert_int_equal(i, machine->cores.n + 1);
}

static void every_event_of_alder_lake(void **state)
{
	check_machine("alderlake", (const char *const[]){ "ADL/events/alderlake_gracemont_core",
							  "ADL/events/alderlake_goldencove_core",
							  "ADL/events/alderlake_uncore", NULL });
}

static void every_event_of_meteor_lake(void **state)
{
	check_machine("meteorlake", (const char *const[]){ "MTL/events/meteorlake_crestmont_core",
							   "MTL/events/meteorlake_redwoodcove_core",
							   "MTL/events/meteorlake_uncore", NULL });
}

static void every_event_of_arrow_lake(void **state)
{
	check_machine("arrowlake-h", (const char *const[]){ "ARL/events/arrowlake_skymont_core",
							    "ARL/events/arrowlake_lioncove_core",
							    "ARL/events/arrowlake_crestmont_core",
							    "ARL/events/arrowlake_uncore", NULL });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_of_alder_lake),
		cmocka_unit_test(every_event_of_meteor_lake),
		cmocka_unit_test(every_event_of_arrow_lake),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
