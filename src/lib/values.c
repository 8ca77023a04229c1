// SPDX-License-Identifier: BSD-2-Clause
#include "lib/values.h"

#include <math.h>

static const enum hstat_quality qualities[] = {
	[QUALITY_EXACT] = HSTAT_EXACT,
	[QUALITY_ESTIMATED] = HSTAT_ESTIMATED,
	[QUALITY_INCOMPLETE] = HSTAT_INCOMPLETE,
};

const struct hstat_value *public_values_find(const struct public_values *public, const char *name,
					     const char *core_type)
{
	vec_for_each(value, &public->values)
		if (str_equal(value->name, name) && str_equal(value->core_type, core_type))
			return value;
	return NULL;
}

static const char *keep(struct public_values *public, const char *text)
{
	vec_push(&public->texts, str_dup(text));
	return public->texts.at[public->texts.n - 1];
}

static void add(struct public_values *public, const struct core_type *type,
		struct hstat_value value)
{
	value.name = keep(public, value.name);
	value.unit = keep(public, value.unit ?: "");
	value.core_type = type ? keep(public, type->name) : NULL;
	vec_push(&public->values, value);
}

static bool is_user_only(const struct plan *plan, size_t event)
{
	vec_for_each(counter, &plan->counters)
		if (counter->id == event && counter->user_only)
			return true;
	return false;
}

/* A program must find its event whoever runs it, so the name lacks the "u" that hstat has added. */
static char *name_as_asked(const struct plan *plan, size_t event)
{
	char *name = event_label(&plan->events.at[event], NULL, plan->machine, false);

	if (is_user_only(plan, event) && str_ends_with(name, "u"))
		name[strlen(name) - (str_ends_with(name, ":u") ? 2 : 1)] = '\0';
	return name;
}

static enum hstat_status status_of_count(const struct count *count)
{
	if (count->reason == REASON_NONE)
		return HSTAT_COUNTED;
	if (count->reason == REASON_DID_NOT_RUN)
		return HSTAT_DID_NOT_RUN;
	return count_status(count) == STATUS_NOT_SUPPORTED ? HSTAT_NOT_SUPPORTED :
							     HSTAT_NOT_COUNTED;
}

static void add_counts(struct public_values *public, const struct plan *plan,
		       const struct scope *scope)
{
	vec_for_each(total, &scope->totals) {
		scoped_mem char *name = name_as_asked(plan, total->event->id);

		add(public, scope->type,
		    (struct hstat_value){
			    .name = name,
			    .unit = total->unit,
			    .value = count_has_value(total) ? (double)total->value : NAN,
			    .raw = total->raw,
			    .coverage = total->coverage,
			    .status = status_of_count(total),
			    .quality = qualities[total->quality],
			    .user_only = is_user_only(plan, total->event->id),
		    });
	}
}

static enum hstat_status status_of_metric(const struct metric_value *metric)
{
	if (!metric->why_not)
		return HSTAT_COUNTED;
	if (!metric->info->shown_on)
		return HSTAT_NOT_SUPPORTED;
	return metric->scope->time_ns ? HSTAT_NOT_COUNTED : HSTAT_DID_NOT_RUN;
}

/* A metric may be bound both for a PMU and for the totals. The first to be added stands. */
static void add_metric(struct public_values *public, const struct core_type *type,
		       const struct metric_value *metric)
{
	const struct metric_info *info = metric->info;
	enum hstat_status status = status_of_metric(metric);

	/* Every event has a rate, and all of those have one name. */
	if ((info->kind != METRIC_REQUESTED && info->style == STYLE_RATE) ||
	    public_values_find(public, info->name, type ? type->name : NULL))
		return;
	add(public, type,
	    (struct hstat_value){ .name = info->name,
				  .unit = info->unit,
				  .value = metric->value,
				  .coverage = metric->coverage,
				  .status = status,
				  .quality = qualities[metric->quality],
				  .is_metric = true,
				  .user_only = info->user_only });
	if (metric->why_not && status != HSTAT_DID_NOT_RUN)
		strings_add_once(&public->notices, "%s has no value%s%s: %s", info->name,
				 type ? " on " : "", type ? type->name : "", metric->why_not);
}

/* One core PMU's metric is the total only if there is no other. */
static void add_whole(struct public_values *public, const struct plan *plan,
		      const struct report *whole)
{
	vec_for_each(scope, &whole->scopes)
		add_counts(public, plan, scope);
	vec_for_each(metric, &whole->metrics)
		if (!pmu_is_core(metric->info->pmu) || !plan_info_is_hybrid(whole->info))
			add_metric(public, NULL, metric);
}

static void add_type(struct public_values *public, const struct plan *plan,
		     const struct scope *scope)
{
	add_counts(public, plan, scope);
	vec_for_each(metric, &scope->metrics)
		if (metric->info->shown_on && metric->info->pmu)
			add_metric(public, scope->type, metric);
	vec_for_each(metric, &scope->metrics)
		if (metric->info->shown_on)
			add_metric(public, scope->type, metric);
	/* A report has a metric that the plan could not bind only once. */
	vec_for_each(metric, &scope->whole->metrics)
		if (!metric->info->shown_on &&
		    (!metric->info->pmu ||
		     str_equal(metric->info->pmu->name, pmu_name(scope->type->pmu))))
			add_metric(public, scope->type, metric);
}

void public_values_fill(struct public_values *public, const struct plan *plan,
			const struct report *report)
{
	vec_for_each(notice, &report->notices)
		strings_add_once(&public->notices, "%s", notice->text);
	vec_for_each(notice, &report->whole->notices)
		strings_add_once(&public->notices, "%s", notice->text);
	add_whole(public, plan, report->whole);
	vec_for_each(scope, &report->scopes)
		if (scope->type)
			add_type(public, plan, scope);
}

void public_values_deinit(struct public_values *public)
{
	vec_deinit(&public->values);
	strings_deinit(&public->notices);
	strings_deinit(&public->texts);
}
