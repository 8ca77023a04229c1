// SPDX-License-Identifier: BSD-2-Clause
#include <setjmp.h>
#include <stdio.h>

#include "output/html/chart.h"
#include "output/html/timeline.h"
#include "util/clock.h"

#include <cmocka.h>

enum {
	NR_INTERVALS = 100000,
	NR_PARTS = CHART_COLOURS,
	NR_SUBJECTS = CHART_LIMIT + 1,
};

/* Each subject has only the shares of its parts, which is one chart. */
struct shares {
	struct scope wholes[NR_SUBJECTS], parts[NR_PARTS];
	const struct scope *list[NR_PARTS];
	struct report report;
};

static void shares_init(struct shares *shares)
{
	for (int i = 0; i < NR_PARTS; i++) {
		snprintf(shares->parts[i].place, PLACE_NAME_SIZE, "part%d", i);
		shares->list[i] = &shares->parts[i];
	}
	for (int i = 0; i < NR_SUBJECTS; i++) {
		snprintf(shares->wholes[i].place, PLACE_NAME_SIZE, "whole%d", i);
		shares->wholes[i].parts.at = shares->list;
		shares->wholes[i].parts.n = NR_PARTS;
	}
	shares->report = (struct report){ .scopes = { shares->wholes, NR_SUBJECTS },
					  .whole = &shares->report,
					  .elapsed_ns = NS_PER_MS };
}

static char *page_of(const struct timeline *timeline)
{
	struct buffer out = {};

	html_timeline(&out, timeline);
	return buffer_take(&out, NULL);
}

/* A page stops growing once its points are used up, so the most charts are drawn for that long. */
static void the_fullest_page_is_small(void **state)
{
	scoped_mem struct shares *shares = mem_new(1, struct shares);
	struct timeline *timeline = timeline_new();

	shares_init(shares);
	for (int i = 0; i < 960; i++) {
		for (int part = 0; part < NR_PARTS; part++) {
			shares->parts[part].time_share = (i * 7 + part) % 11 / 10.0;
			shares->parts[part].time_quality = QUALITY_ESTIMATED;
		}
		timeline_add(timeline, &shares->report);
	}

	scoped_mem char *page = page_of(timeline);

	assert_in_range(strlen(page), 1, 1900000);
	assert_non_null(strstr(page, "more values than are drawn"));
	timeline_free(timeline);
}

static void one_interval_in_very_many_still_shows(void **state)
{
	scoped_mem struct shares *shares = mem_new(1, struct shares);
	struct timeline *timeline = timeline_new();

	shares_init(shares);
	shares->report.scopes.n = 1;
	shares->wholes[0].parts.n = 2;
	for (int i = 0; i < NR_INTERVALS; i++) {
		shares->parts[0].time_share = i == 777 ? 1 : 0.01;
		shares->parts[1].time_quality = i == 55555 ? QUALITY_INCOMPLETE : QUALITY_EXACT;
		timeline_add(timeline, &shares->report);
	}

	scoped_mem char *page = page_of(timeline);

	assert_in_range(strlen(page), 1, 1900000 / CHART_LIMIT);
	assert_non_null(strstr(page, ">100</text>"));
	assert_non_null(strstr(page, ">100 s</text>"));
	assert_non_null(strstr(page, "class=\"range c0\" d=\"M"));
	assert_non_null(strstr(page, "class=\"incomplete c0\" d=\"M"));
	timeline_free(timeline);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fullest_page_is_small),
		cmocka_unit_test(one_interval_in_very_many_still_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
