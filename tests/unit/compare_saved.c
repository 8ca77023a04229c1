// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <setjmp.h>

#include "output/record_json.h"
#include "util/file.h"

#include <cmocka.h>

#define FIXTURE TOP_SRCDIR "/tests/saved/version-1.json"

#define FILE_WITH(series)                                                                \
	"{'format': 'hstat-runs', 'version': 1, 'time': '', 'machine': {}, 'setup': {}," \
	" 'sides': [{'runs': 2, 'series': [" series "]}]}"
#define SERIES_WITH(values)                                                                    \
	"{'kind': 'event', 'name': 'x', 'unit': '', 'status': 'counted', 'estimated': false, " \
	"'values': " values "}"

/* With ' for ". */
static struct error *parse(const char *text, struct record *record)
{
	scoped_mem char *json = str_dup(text);

	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	return saved_parse(json, "f", record);
}

static const struct series *event(const struct side *side, const char *name, const char *pmu)
{
	const struct series *found =
		side_find(side, &(struct series_id){ SERIES_EVENT, name, pmu });

	assert_non_null(found);
	return found;
}

static void version_1_is_read_for_good(void **state)
{
	scoped(record) struct record record = { 0 };
	const struct side *side;

	assert_null(saved_load(FIXTURE, &record));
	assert_string_equal(facts_get(&record.machine, "core_types"), "cpu_atom 2-3; cpu_core 0-1");
	assert_int_equal(record.sides.n, 1);
	side = record.sides.at;
	assert_string_equal(side->command, "sh -c 'work 600 0; work 400 2'");
	assert_int_equal(side->runs, 3);
	for (size_t run = 0; run < side->runs; run++) {
		assert_true(event(side, "work", NULL)->values.at[run] == 1000);
		assert_true(event(side, "work", "cpu_atom")->values.at[run] == 400);
		assert_true(isnan(event(side, "L1-dcache-load-misses", NULL)->values.at[run]));
	}
	assert_int_equal(event(side, "L1-dcache-load-misses", NULL)->status, STATUS_INCOMPLETE);
	assert_int_equal(event(side, "L1-dcache-load-misses", "cpu_atom")->status,
			 STATUS_NOT_SUPPORTED);
	assert_int_equal(series_quality(event(side, "work", NULL)), QUALITY_EXACT);
	assert_int_equal(series_quality(event(side, "L1-dcache-load-misses", NULL)),
			 QUALITY_INCOMPLETE);
}

#define X(more, values)                                                         \
	"{'kind': 'event', 'name': 'x', 'unit': '', 'status': 'counted', " more \
	", 'values': " values "}"
#define EXACT "'estimated': false"

/* As the first release saved -e A/x/,B/x/. */
#define ONE_EVENT_FOR_EACH(a, b)                                                               \
	FILE_WITH(X(EXACT, "[1, 2]") "," X(EXACT ", 'occurrence': 1", "[10, 20]") "," X(       \
		EXACT ", 'pmu': '" a "'", "[1, 2]") "," X("'estimated': true, 'pmu': '" b "'", \
							  "[10, 20]"))

static void totals_of_one_pmu_each_are_joined_if_they_add_up(void **state)
{
	scoped(record) struct record boxes = { 0 }, unlike = { 0 };

	assert_null(parse(ONE_EVENT_FOR_EACH("imc_0", "imc_1"), &boxes));
	assert_int_equal(boxes.sides.at->series.n, 3);
	assert_true(event(boxes.sides.at, "x", NULL)->values.at[1] == 22);
	assert_int_equal(series_quality(event(boxes.sides.at, "x", NULL)), QUALITY_ESTIMATED);
	assert_null(parse(ONE_EVENT_FOR_EACH("cpu", "arm_dsu_0"), &unlike));
	assert_int_equal(unlike.sides.at->series.n, 4);
	assert_true(event(unlike.sides.at, "x", NULL)->values.at[1] == 2);
}

static void no_part_of_a_file_passes_for_the_whole(void **state)
{
	scoped_mem char *text = NULL;

	assert_null(file_read_text(FIXTURE, SAVED_BYTE_LIMIT, &text));
	for (size_t len = strlen(str_trim(text)); len--;) {
		scoped(record) struct record record = { 0 };
		struct error *err;

		text[len] = '\0';
		err = saved_parse(text, "f", &record);
		assert_non_null(err);
		error_free(err);
	}
}

static void saving_loses_nothing(void **state)
{
	const struct series_id id = { SERIES_EVENT, "a\"b", "p", "c\n\xff", "CPU1" };
	const struct trust trust = { QUALITY_ESTIMATED, 0.25, true };
	const long double values[] = { UINT64_MAX - 1, 0.1, -3, NAN };
	scoped(record) struct record record = { .time = str_dup("t") }, loaded = { 0 };
	struct side *side = vec_add(&record.sides);
	struct series_id second = id;
	const struct series *found;
	struct kept_notice *notice;
	scoped_mem char *text = NULL;

	for (size_t run = 0; run < ARRAY_SIZE(values); run++) {
		side_put(side, id, "", STATUS_COUNTED, 7);
		side_put(side, id, "J", STATUS_COUNTED, values[run])->trust = trust;
		side_end_run(side);
	}
	notice = side_add_notice(side, "of-a-later-release", QUALITY_INCOMPLETE, "lost");
	kept_notice_touch(notice, "x", NULL);
	vec_push(&notice->subjects, str_dup("web"));
	text = saved_format(&record);
	assert_null(saved_parse(text, "f", &loaded));
	second.occurrence = 1;
	found = side_find(loaded.sides.at, &second);
	assert_non_null(found);
	assert_string_equal(found->unit, "J");
	assert_int_equal(series_quality(found), QUALITY_INCOMPLETE);
	assert_true(found->trust.coverage == trust.coverage && found->trust.has_gap);
	assert_int_equal(loaded.sides.at->notices.n, 1);
	notice = loaded.sides.at->notices.at;
	assert_string_equal(notice->code, "of-a-later-release");
	assert_int_equal(notice->effect, QUALITY_INCOMPLETE);
	assert_string_equal(notice->counters.at->event, "x");
	assert_string_equal(notice->subjects.at[0], "web");
	assert_string_equal(notice->message, "lost");
	for (size_t run = 0; run < ARRAY_SIZE(values) - 1; run++)
		assert_true(found->values.at[run] == values[run]);
	assert_true(isnan(found->values.at[ARRAY_SIZE(values) - 1]));
}

static void later_additions_are_skipped(void **state)
{
	scoped(record) struct record record = { 0 };

	assert_null(parse(FILE_WITH("{'kind': 'new'}, " SERIES_WITH("[1e3, 2.0], 'new': [{}]")),
			  &record));
	assert_int_equal(record.sides.at->series.n, 1);
	assert_true(event(record.sides.at, "x", NULL)->values.at[0] == 1000);
}

static void damage_is_named(void **state)
{
	static const char *const cases[][2] = {
		{ "", "f is empty" },
		{ "[]", "f is not a file of saved runs" },
		{ "{'schema': 1}", "f is not a file of saved runs" },
		{ "{'format': 'hstat-runs'}", "\"version\" is not a whole number" },
		{ "{'format': 'hstat-runs', 'version': 2}", "from a newer hstat" },
		{ FILE_WITH(""), "side 1: it has no series" },
		{ FILE_WITH("1"), "series 1: \"kind\" is missing" },
		{ FILE_WITH(SERIES_WITH("[1]")), "1 values for 2 runs" },
		{ FILE_WITH(SERIES_WITH("[1, '2']")), "value 2 is neither" },
		{ FILE_WITH(SERIES_WITH("[1e999, 2]")), "value 1 is neither" },
		{ FILE_WITH(SERIES_WITH("[NaN, 2]")), "value 1 is neither" },
		{ FILE_WITH(SERIES_WITH("[1, 2], 'pmu': 'a\\u0000'")), "holds a NUL" },
		{ FILE_WITH(SERIES_WITH("[1, 2], 'quality': 'good'")), "\"quality\" is unknown" },
		{ FILE_WITH(SERIES_WITH("[1, 2], 'coverage': 50")), "from 0 to 1" },
		{ FILE_WITH(SERIES_WITH("[1, 2]") "], 'notices': [{}"),
		  "notice 1: \"code\" is missing" },
		{ FILE_WITH(SERIES_WITH("[1, 2]") "," SERIES_WITH("[3, 4]")),
		  "series 2: it repeats" },
		{ FILE_WITH(SERIES_WITH("[1, 2]")) "{}", "more follows" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped(record) struct record record = { 0 };
		struct error *err = parse(cases[i][0], &record);

		if (!err || !strstr(err->cause, cases[i][1]))
			fail_msg("wanted '%s', got '%s'", cases[i][1],
				 err ? err->cause : "success");
		error_free(err);
	}
}

static void too_many_objects_are_refused_unparsed(void **state)
{
	scoped_mem char *text = mem_new(SAVED_CONTAINER_LIMIT + 2, char);
	scoped(record) struct record record = { 0 };
	struct error *err;

	memset(text, '{', SAVED_CONTAINER_LIMIT + 1);
	err = saved_parse(text, "f", &record);
	assert_non_null(strstr(err->cause, "past the limit"));
	error_free(err);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_1_is_read_for_good),
		cmocka_unit_test(totals_of_one_pmu_each_are_joined_if_they_add_up),
		cmocka_unit_test(no_part_of_a_file_passes_for_the_whole),
		cmocka_unit_test(saving_loses_nothing),
		cmocka_unit_test(later_additions_are_skipped),
		cmocka_unit_test(damage_is_named),
		cmocka_unit_test(too_many_objects_are_refused_unparsed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
