// SPDX-License-Identifier: BSD-2-Clause
#include "compare/from_report.h"

#include <math.h>

#include "util/clock.h"

#define ELAPSED "elapsed"
#define RESIDENCY "residency"

/* What one run gives to a series. */
struct run_value {
	struct series_id id; /* without its scope */
	const char *unit;
	enum status status;
	long double value;
	struct trust trust;
};

static struct trust trust_of(enum quality quality, double coverage, bool has_gap)
{
	if (quality == QUALITY_EXACT)
		return (struct trust){ 0 };
	return (struct trust){ quality, coverage < 1 ? coverage : 0, has_gap };
}

/*
 * Threads often share a name, so they need their ids. But a command's tasks get new ones in each
 * run, as a program does at each load.
 */
static char *subject_label(const struct subject *subject)
{
	if (*subject->comm)
		return subject_key(subject);
	if (subject->namesake > 1)
		return str_fmt("%s#%zu", subject->name, subject->namesake);
	if (subject->target->follows_tasks && !subject->namesake)
		return str_fmt("%s-%u", subject->name, subject->id);
	return str_dup(subject->name);
}

static struct series *add_value(struct side *side, const struct scope *scope, struct run_value run)
{
	scoped_mem char *subject = scope->subject ? subject_label(scope->subject) : NULL;
	struct series *series;

	run.id.subject = subject;
	run.id.place = *scope->place ? scope->place : NULL;
	series = side_put(side, run.id, run.unit, run.status, run.value);
	if (!isnan(run.value))
		trust_lower(&series->trust, run.trust);
	return series;
}

static struct series *add_count(struct side *side, const struct count *count)
{
	const struct counter_info *counter = count->counter;
	struct run_value run = {
		.id = { SERIES_EVENT, count->event->name, counter ? counter->pmu->name : NULL },
		.unit = count->unit,
		.status = count_status(count),
		/* It is rounded to what a file can hold, so that a saved run equals itself. */
		.value = count->fractional ? (double)count->value : roundl(count->value),
		.trust = trust_of(counter ? count->quality : count->quality_of_parts,
				  count->coverage, count->has_gap),
	};

	/* Part of a total would vary with the core types that the target happened to use. */
	if (count_has_value(count) && count->parts == PARTS_MISSING)
		run.status = STATUS_INCOMPLETE;
	if (!count_has_value(count) || count->parts == PARTS_MISSING)
		run.value = NAN;
	return add_value(side, count->scope, run);
}

static bool ran_beside_unlike_namesake(const struct plan_info *info, const struct count *count)
{
	const struct indexes *namesakes = &count->counter->unlike_namesakes;

	if (!namesakes->n || !count->enabled_ns)
		return false;
	vec_for_each(other, &count->scope->counters)
		if (other->enabled_ns &&
		    indexes_find(namesakes, other->counter - info->counters.at) != NO_INDEX)
			return true;
	return false;
}

/* record_join_totals() will add up the namesakes, and must mark that total. */
static void mark_unlike(struct side *side, struct series *series, const char *event)
{
	scoped_mem char *text = str_fmt("the total of %s adds up unlike events", event);
	struct kept_notice *notice = side_add_notice(side, notice_name(NOTICE_UNLIKE_EVENTS),
						     notice_effect(NOTICE_UNLIKE_EVENTS), text);

	series->unlike = true;
	if (notice)
		kept_notice_touch(notice, event, NULL);
}

static void add_events(struct side *side, const struct report *report)
{
	vec_for_each(total, &report->totals)
		add_count(side, total);
	vec_for_each(count, &report->counters) {
		struct series *series = count->counter->pmu ? add_count(side, count) : NULL;

		if (series && ran_beside_unlike_namesake(report->info, count))
			mark_unlike(side, series, count->event->name);
	}
}

/* The name of a metric's series, which the caller frees, or NULL if it is not compared. */
static char *series_name(const struct metric_info *metric)
{
	/* A rate only repeats its event, with the clock's noise added. */
	if (metric->style == STYLE_RATE)
		return NULL;
	if (metric->kind == METRIC_PER_RUN)
		return str_fmt("%s_per_run", metric->shown_on->event->name);
	return str_dup(metric->name);
}

/* Whether one PMU's metric is the whole target's, so that it can face that of another PMU. */
static bool stands_for_total(const struct plan_info *info, const char *name, const struct pmu *pmu,
			     bool pinned_there)
{
	if (!pmu || pmu->kind == PMU_UNCORE ||
	    (pmu->kind == PMU_CORE && plan_info_is_hybrid(info) && !pinned_there))
		return false;
	vec_for_each(other, &info->metrics)
		if (!other->pmu && str_equal(other->name, name))
			return false;
	return true;
}

static bool is_pinned_to(const struct side *side, const struct plan_info *info,
			 const struct pmu *pmu)
{
	vec_for_each(type, &info->types)
		if (type->pmu == pmu && str_equal(type->name, side->pin))
			return true;
	return str_equal(pmu_name(pmu), side->pin);
}

static void add_metric(struct side *side, const struct plan_info *info,
		       const struct metric_value *metric)
{
	scoped_mem char *name = series_name(metric->info);
	struct run_value run = {
		.id = { SERIES_METRIC, name, pmu_name(metric->info->pmu) },
		.unit = metric->info->unit,
		.status = metric->why_not ? STATUS_NOT_COUNTED : STATUS_COUNTED,
		.value = metric->value,
		.trust = trust_of(metric->quality, metric->coverage, metric->has_gap),
	};

	if (!name)
		return;
	add_value(side, metric->scope, run);
	if (stands_for_total(info, name, metric->info->pmu,
			     is_pinned_to(side, info, metric->info->pmu))) {
		run.id.pmu = NULL;
		add_value(side, metric->scope, run);
	}
}

static void add_notice(struct side *side, const struct report *report, const struct notice *notice)
{
	struct kept_notice *kept = side_add_notice(side, notice_name(notice->code),
						   notice_effect(notice->code), notice->text);

	if (!kept)
		return;
	vec_for_each(counter, &report->info->counters)
		if (report_touches(report, notice, counter))
			kept_notice_touch(kept, counter->event->name, pmu_name(counter->pmu));
	vec_for_each(key, &notice->subjects)
		vec_push(&kept->subjects, str_printable(subject_key_name(*key)));
}

static void add_residency(struct side *side, const struct residency *residency,
			  const struct scope *scope, const char *where)
{
	add_value(side, scope,
		  (struct run_value){
			  .id = { SERIES_RESIDENCY, RESIDENCY, where },
			  .unit = "%",
			  .status = STATUS_COUNTED,
			  .value = 100 * residency->share,
			  .trust = { residency->quality },
		  });
}

void side_add_report(struct side *side, const struct report *report, const struct report *values)
{
	struct series *elapsed =
		side_put(side, (struct series_id){ SERIES_TIME, ELAPSED }, "seconds",
			 STATUS_COUNTED, (double)report->elapsed_ns / NS_PER_S);

	/* The time was measured in full, but not on the core type that the side is named for. */
	if (notices_find(&report->notices, NOTICE_WRONG_CORE_TYPE))
		elapsed->trust.quality = QUALITY_INCOMPLETE;
	add_events(side, values);
	vec_for_each(metric, &values->metrics)
		add_metric(side, report->info, metric);
	vec_for_each(residency, &values->residency)
		add_residency(side, residency, residency->scope, residency->pmu->name);
	/* One PMU has all of the time, so its core types stand in for PMUs. */
	if (values == report->whole && report->parts && !plan_info_is_hybrid(report->info))
		vec_for_each(residency, &report->parts->residency)
			if (residency->scope->type)
				add_residency(side, residency, residency->scope->whole,
					      residency->scope->type->name);
	vec_for_each(notice, &report->notices)
		add_notice(side, report, notice);
	side_end_run(side);
}

static void add_name(struct side *names, enum series_kind kind, const char *name,
		     const struct pmu *pmu)
{
	side_series(names, &(struct series_id){ kind, name, pmu_name(pmu) }, "");
}

static void add_residency_names(struct side *names, const struct plan_info *info,
				const struct pmu *pmu)
{
	if (plan_info_is_hybrid(info) || info->level == TOPO_CORE_TYPE || info->types.n < 2) {
		add_name(names, SERIES_RESIDENCY, RESIDENCY, pmu);
		return;
	}
	vec_for_each(type, &info->types)
		side_series(names, &(struct series_id){ SERIES_RESIDENCY, RESIDENCY, type->name },
			    "");
}

void side_add_names(struct side *names, const struct plan_info *info, bool pinned)
{
	add_name(names, SERIES_TIME, ELAPSED, NULL);
	vec_for_each(counter, &info->counters) {
		if (counter->gives_residency)
			add_residency_names(names, info, counter->pmu);
		if (!counter->has_row)
			continue;
		add_name(names, SERIES_EVENT, counter->event->name, NULL);
		add_name(names, SERIES_EVENT, counter->event->name, counter->pmu);
	}
	vec_for_each(metric, &info->metrics) {
		scoped_mem char *name = series_name(metric);

		if (name)
			add_name(names, SERIES_METRIC, name, metric->pmu);
		if (name && stands_for_total(info, name, metric->pmu, pinned))
			add_name(names, SERIES_METRIC, name, NULL);
	}
}
