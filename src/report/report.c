// SPDX-License-Identifier: BSD-2-Clause
/* A report's scopes, times and waits. */
#include <stdio.h>

#include "report/names.h"
#include "report/scope_counts.h"
#include "util/tally.h"

/* The sums that one scope is worked out from. */
struct scope_source {
	const struct subject_sums *subject;
	const struct topo_unit *topo_unit;
};

struct scope_sources {
	VEC_FIELDS(struct scope_source);
};

static int by_place(const void *left, const void *right)
{
	const struct scope_source *a = left, *b = right;
	const struct topo_id *p = &a->topo_unit->place, *q = &b->topo_unit->place;
	/* What belongs to no core type comes after them all. */
	const int order[] = { ORDER(!a->topo_unit->level, !b->topo_unit->level),
			      ORDER(a->topo_unit->level, b->topo_unit->level),
			      ORDER(p->socket, q->socket),
			      ORDER(p->die, q->die),
			      ORDER(p->cache_level, q->cache_level),
			      ORDER(p->id, q->id) };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (order[i])
			return order[i];
	return ORDER(a->subject, b->subject);
}

static bool has_counters(const struct sums *sums, bool of_parts, const struct subject *subject,
			 const struct topo_unit *topo_unit)
{
	vec_for_each(counter, &sums->plan->counters) {
		if (level_of_rows(sums, counter, of_parts) != topo_unit->level ||
		    !is_charged_to(sums->plan, counter, subject))
			continue;
		cpuset_for_each(cpu, topo_unit->cpus)
			if (cpuset_has(counter->cpus, cpu))
				return true;
	}
	return false;
}

static void find_scopes(const struct sums *sums, bool of_parts, struct scope_sources *sources)
{
	const struct plan *plan = sums->plan;

	vec_for_each(topo_unit, &plan->topo_units)
		vec_for_each(subject, &sums->subjects)
			if (!subject->folded &&
			    has_counters(sums, of_parts, &subject->subject, topo_unit))
				vec_push(sources, (struct scope_source){ subject, topo_unit });
	/* A metric that could not be bound needs a scope in which to give its reason. */
	if (!sources->n)
		vec_push(sources, (struct scope_source){ sums->subjects.at, plan->topo_units.at });
	vec_sort(sources, by_place);
}

static void name_scope(struct scope *scope, const struct plan_info *info,
		       const struct subject *subject, const struct topo_unit *topo_unit)
{
	scope->subject = subject->name ? subject : NULL;
	scope->level = topo_unit->level;
	scope->cpu = topo_unit->level == TOPO_CPU ? (struct cpu){ topo_unit->place.id } : ANY_CPU;
	place_name(topo_unit->level, &topo_unit->place, scope->place);
	if (topo_unit->level == TOPO_CORE_TYPE) {
		scope->type = &info->types.at[topo_unit->place.id];
		snprintf(scope->place, sizeof(scope->place), "%s", scope->type->name);
	}
}

static void add_counts(const struct scope_counts *counts)
{
	struct report *report = counts->report;

	for (size_t i = 0; i < report->info->counters.n; i++)
		if (counts->counters[i].present && counts->counters[i].listed &&
		    report->info->counters.at[i].has_row)
			vec_push(&report->counters, counts->counters[i].count);
	vec_for_each(event, &report->info->events) {
		const struct count_detail *total = &counts->totals[event->id];

		if (!total->present || !total->listed)
			continue;
		vec_push(&report->totals, total->count);
		if (total->is_unlike)
			report_note_unlike(report, event);
	}
}

/* Give each scope its slice of one of the report's lists, which must not grow any more. */
#define SLICE_BY_SCOPE(report, list)                                                          \
	vec_for_each(entry, &(report)->list) {                                                \
		struct scope *own = &(report)->scopes.at[entry->scope - (report)->scopes.at]; \
                                                                                              \
		if (!own->list.n++)                                                           \
			own->list.at = entry;                                                 \
	}

/* @wholes, if there are any, has each subject's scope in the whole: it is filled, and then used. */
static void add_scopes(struct report *report, const struct sums *sums, bool of_parts,
		       const struct subject *subjects, struct scope **wholes)
{
	const struct plan *plan = sums->plan;
	scoped_mem struct count_detail *counters = mem_new(plan->counters.n, struct count_detail);
	scoped_mem struct count_detail *totals = mem_new(plan->events.n, struct count_detail);
	struct scope_sources sources = {};

	find_scopes(sums, of_parts, &sources);
	vec_resize(&report->scopes, sources.n);
	vec_for_each(source, &sources) {
		struct scope *scope = &report->scopes.at[source - sources.at];
		struct scope_counts counts = { report,	 sums,	   plan,
					       scope,	 of_parts, source->topo_unit,
					       counters, totals };
		size_t subject = source->subject - sums->subjects.at;

		name_scope(scope, report->info, &subjects[subject], source->topo_unit);
		if (scope->level == TOPO_CORE && plan->rows.level == TOPO_CPU)
			scope->siblings = cpuset_copy(source->topo_unit->cpus);
		if (wholes && !of_parts)
			wholes[subject] = scope;
		if (wholes && of_parts && scope->level != TOPO_MACHINE) {
			scope->whole = wholes[subject];
			vec_push(&wholes[subject]->parts, scope);
		}
		scope_counts_fill(&counts, source->subject);
		add_counts(&counts);
		scope_add_metrics(&counts);
		scope_add_time(&counts);
	}
	vec_deinit(&sources);
	report_add_slowdowns(report);
	SLICE_BY_SCOPE(report, counters);
	SLICE_BY_SCOPE(report, totals);
	SLICE_BY_SCOPE(report, topdown_times);
	SLICE_BY_SCOPE(report, metrics);
	SLICE_BY_SCOPE(report, residency);
	report_excuse_unused_parts(report);
}

static void add_whole_and_parts(struct report *report, const struct sums *sums)
{
	const struct row_options *rows = &sums->plan->rows;
	scoped_mem struct scope **wholes = NULL;
	struct report *other = NULL;

	if (rows->has_whole) {
		wholes = mem_new(report->subjects.n, struct scope *);
		other = mem_new(1, struct report);
		other->info = report->info;
	}
	report->whole = rows->level == TOPO_MACHINE ? report : other;
	report->parts = rows->level == TOPO_MACHINE ? other : report;
	if (report->whole)
		add_scopes(report->whole, sums, false, report->subjects.at, wholes);
	if (report->parts)
		add_scopes(report->parts, sums, true, report->subjects.at, wholes);
	if (other)
		report_share_out_time(report->parts);
}

static void add_times(struct report *report, const struct sums *sums)
{
	struct summary elapsed = summary_of(&sums->run_elapsed_ns);
	size_t runs = elapsed.n ?: 1;

	vec_for_each(ns, &sums->run_elapsed_ns)
		vec_push(&report->run_elapsed_ns, (uint64_t)*ns);
	report->elapsed_error_ns = summary_standard_error(&elapsed);
	report->elapsed_ns = sums->elapsed_ns / runs;
	report->user_ns = sums->user_ns / runs;
	report->system_ns = sums->system_ns / runs;
	report->time_ns = sums->time_ns;
}

/* The machine forgets the core type of a CPU that goes offline, but the plan's counters do not. */
static const struct pmu *pmu_of_wait(const struct plan *plan, const struct long_wait *wait)
{
	vec_for_each(counter, &plan->counters)
		if (counter->method == METHOD_OFF_CPU && counter->pmu->kind == PMU_CORE &&
		    cpuset_has(counter->cpus, wait->cpu))
			return counter->pmu;
	return machine_core_of(plan->machine, wait->cpu);
}

static void add_waits(struct report *report, const struct sums *sums)
{
	vec_for_each(wait, &sums->waits) {
		const struct pmu *pmu = pmu_of_wait(sums->plan, wait);

		vec_push(&report->waits,
			 (struct reported_wait){ *wait,
						 copy_of_pmu(report->info, sums->plan, pmu) });
	}
	report->nr_waits = sums->nr_waits;
	report->lost_waits = sums->lost_waits;
}

static void add_subjects(struct report *report, const struct sums *sums)
{
	scoped(tally) struct tally ids = {}, names = {};

	vec_for_each(each, &sums->subjects) {
		struct subject subject = subject_copy(&each->subject);

		if (subject.name && sums->plan->selection->own_rows)
			subject.reuse = tally_add(&ids, &subject.id, sizeof(subject.id));
		if (subject.name && report->info->per_task && sums->plan->target == &target_command)
			subject.namesake =
				1 + tally_add(&names, subject.name, strlen(subject.name));
		vec_push(&report->subjects, subject);
	}
}

static void name_tasks_by_id(struct notices *notices)
{
	vec_for_each(notice, notices)
		vec_for_each(key, &notice->subjects)
			task_key_drop_birth(*key);
}

struct report *report_new(const struct sums *sums)
{
	struct report *report = mem_new(1, struct report);

	report->info = plan_info_new(sums->plan);
	add_subjects(report, sums);
	notices_add_all(&report->notices, &sums->plan->notices);
	add_whole_and_parts(report, sums);
	add_times(report, sums);
	add_waits(report, sums);
	report_add_notices(report, sums);
	report_note_overhead(report);
	if (report->info->per_task)
		name_tasks_by_id(&report->notices);
	return report;
}

static void free_values(struct report *report)
{
	vec_for_each(scope, &report->scopes) {
		vec_deinit(&scope->parts);
		cpuset_free(scope->siblings);
	}
	vec_deinit(&report->scopes);
	vec_deinit(&report->counters);
	vec_deinit(&report->totals);
	vec_deinit(&report->topdown_times);
	vec_deinit(&report->metrics);
	vec_deinit(&report->residency);
	notices_deinit(&report->notices);
}

void report_free(struct report *report)
{
	if (!report)
		return;

	struct report *other = report->whole == report ? report->parts : report->whole;

	if (other)
		free_values(other);
	free(other);
	vec_for_each(subject, &report->subjects)
		free(subject->name);
	vec_deinit(&report->subjects);
	vec_deinit(&report->waits);
	vec_deinit(&report->run_elapsed_ns);
	free_values(report);
	plan_info_free(report->info);
	free(report);
}
