// SPDX-License-Identifier: BSD-2-Clause
#include "exporter/collector.h"

#include "output/output.h"

#define REMEMBERED_WARNINGS 1024

/* Each is told once. Some name a cgroup, so the memory of them must not grow for ever. */
static void pass_on(struct collector *collector, const struct notices *notices)
{
	vec_for_each(notice, notices) {
		if (strings_has(&collector->told, notice->text))
			continue;
		if (collector->told.n == REMEMBERED_WARNINGS)
			strings_deinit(&collector->told);
		vec_push(&collector->told, str_dup(notice->text));
		collector->warn(notice->text);
	}
}

struct error *collector_refresh(struct collector *collector)
{
	scoped(readings) struct readings readings = { 0 };

	TRY(counters_read(collector->counters, &readings));
	/* In this order, a cgroup's last counts and the newest warnings reach the next page. */
	tally_forget(collector->tally, collector->forget_ns);
	tally_add(collector->tally, &readings);
	pass_on(collector, &collector->plan->notices);
	pass_on(collector, &readings.notices);
	return NULL;
}

struct error *collector_open(struct collector *collector, struct plan *plan)
{
	collector->plan = plan;
	TRY(counters_open(plan, 0, &collector->counters));
	collector->tally = tally_new(plan);
	TRY(counters_enable(collector->counters, NULL, true));
	return collector_refresh(collector);
}

void collector_close(struct collector *collector)
{
	drop_counters(&collector->counters);
	drop_tally(&collector->tally);
	strings_deinit(&collector->told);
}

struct error *collector_page(void *collector, size_t *len, char **ret)
{
	struct collector *c = collector;
	scoped(report) struct report *report = NULL;

	TRY(collector_refresh(c));
	report = report_new(c->tally);
	*ret = prometheus_text(report, len);
	return NULL;
}
