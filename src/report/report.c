// SPDX-License-Identifier: BSD-2-Clause
/* A report's scopes, times and warnings, and the names of what it holds. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "report/sums_private.h"

const char *status_name(enum status status)
{
	static const char *const names[] = {
		[STATUS_COUNTED] = "counted",
		[STATUS_NOT_SUPPORTED] = "not-supported",
		[STATUS_NOT_COUNTED] = "not-counted",
	};

	return names[status];
}

const char *reason_name(enum reason reason)
{
	static const char *const names[] = {
		[REASON_NO_SUCH_EVENT] = "no-such-event",
		[REASON_NO_PMU] = "no-pmu",
		[REASON_DID_NOT_RUN] = "did-not-run",
		[REASON_NO_FREE_COUNTER] = "no-free-counter",
		[REASON_OFFLINE] = "offline",
	};

	return names[reason];
}

void place_name(enum topo_level level, const struct topo_id *place, char name[PLACE_NAME_SIZE])
{
	/* A small letter stands for the socket, the die, the cache's level or the id. */
	static const char *const formats[] = {
		[TOPO_MACHINE] = "",	       [TOPO_NODE] = "Ni",
		[TOPO_SOCKET] = "Ss",	       [TOPO_DIE] = "Ss-Dd",
		[TOPO_CLUSTER] = "Ss-Dd-CLSi", [TOPO_CACHE] = "Ss-Dd-Ll-IDi",
		[TOPO_CORE] = "Ss-Dd-Ci",      [TOPO_CPU] = "CPUi",
	};
	static const char fields[] = "sdli";
	const int values[] = { place->socket, place->die, place->cache_level, place->id };

	for (const char *letter = formats[level]; *letter; letter++) {
		const char *field = strchr(fields, *letter);

		if (field)
			name += sprintf(name, "%d", values[field - fields]);
		else
			*name++ = *letter;
	}
	*name = '\0';
}

/* Where a scope's sums are. */
struct scope_source {
	const struct subject_sums *owner;
	const struct site *site;
};

struct scope_sources {
	VEC_FIELDS(struct scope_source);
};

static int by_place(const void *left, const void *right)
{
	const struct scope_source *a = left, *b = right;
	const struct topo_id *p = &a->site->place, *q = &b->site->place;
	const int order[] = { ORDER(a->site->level, b->site->level), ORDER(p->socket, q->socket),
			      ORDER(p->die, q->die), ORDER(p->cache_level, q->cache_level),
			      ORDER(p->id, q->id) };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (order[i])
			return order[i];
	return ORDER(a->owner, b->owner);
}

static bool has_counters(const struct plan *plan, const struct subject_sums *owner,
			 const struct site *site)
{
	vec_for_each(counter, &plan->counters) {
		if (!has_rows(plan, counter, owner, site))
			continue;
		cpuset_for_each(cpu, site->cpus)
			if (cpuset_has(counter->cpus, cpu))
				return true;
	}
	return false;
}

/* There is always a scope, for metrics that have nothing but a reason to report. */
static void find_scopes(const struct sums *sums, struct scope_sources *origins)
{
	const struct plan *plan = sums->plan;

	vec_for_each(site, &plan->sites)
		vec_for_each(owner, &sums->owners)
			if (has_counters(plan, owner, site))
				vec_push(origins, (struct scope_source){ owner, site });
	if (!origins->n)
		vec_push(origins, (struct scope_source){ sums->owners.at, plan->sites.at });
	vec_sort(origins, by_place);
}

static void add_scopes(struct report *report, const struct sums *sums)
{
	const struct plan *plan = sums->plan;
	scoped_mem struct count_detail *counters = mem_new(plan->counters.n, struct count_detail);
	scoped_mem struct count_detail *totals = mem_new(plan->events.n, struct count_detail);
	struct scope_sources origins = {};

	find_scopes(sums, &origins);
	vec_resize(&report->scopes, origins.n);
	for (size_t i = 0; i < origins.n; i++) {
		const struct scope_source *origin = &origins.at[i];
		struct scope_counts counts = { &report->scopes.at[i], counters, totals };

		report->scopes.at[i] =
			(struct scope){ origin->owner->subject.name ? &origin->owner->subject :
								      NULL,
					origin->site->level, origin->site->place };
		scope_counts_fill(&counts, sums, origin->owner, origin->site - plan->sites.at);
		for (size_t c = 0; c < plan->counters.n; c++)
			if (counters[c].present && !plan->counters.at[c].hidden)
				vec_push(&report->counters, counters[c].count);
		for (size_t id = 0; id < plan->events.n; id++) {
			if (totals[id].present)
				vec_push(&report->totals, totals[id].count);
			if (totals[id].present && totals[id].is_unlike)
				report_note_unlike(report, &totals[id].count);
		}
		report_add_ratios(report, &counts);
	}
	vec_deinit(&origins);
}

static void add_times(struct report *report, const struct sums *sums)
{
	size_t runs = sums->elapsed_after_run.n;
	scoped_mem long double *after_run = mem_new(runs, long double);
	uint64_t before_ns = 0;

	for (size_t i = 0; i < runs; i++) {
		vec_push(&report->run_elapsed_ns, sums->elapsed_after_run.at[i] - before_ns);
		after_run[i] = before_ns = sums->elapsed_after_run.at[i];
	}
	report->elapsed_error_ns = standard_error(after_run, runs);
	report->elapsed_ns = sums->elapsed_ns / (runs ?: 1);
	report->user_ns = sums->user_ns / (runs ?: 1);
	report->system_ns = sums->system_ns / (runs ?: 1);
	report->time_ns = sums->time_ns;
}

/* The plan still knows a CPU that has gone offline since. */
static const struct pmu *pmu_of_wait(const struct plan *plan, const struct long_wait *wait)
{
	vec_for_each(counter, &plan->counters)
		if (counter->method == METHOD_OFF_CPU && counter->pmu->kind == PMU_CORE &&
		    cpuset_has(counter->cpus, wait->cpu))
			return counter->pmu;
	return machine_core_of(plan->machine, wait->cpu);
}

struct report *report_new(const struct sums *sums)
{
	struct report *report = mem_new(1, struct report);
	const struct plan *plan = sums->plan;

	report->plan = plan;
	report->backend = "perf";
	vec_for_each(counter, &plan->counters)
		if (counter->support == SUPPORTED && counter_needs_bpf(counter))
			report->backend = counter_backend(counter);
	notices_add_all(&report->notices, &plan->notices);
	add_scopes(report, sums);
	report_add_lines(report);
	add_times(report, sums);
	vec_for_each(wait, &sums->waits)
		vec_push(&report->waits, (struct reported_wait){ *wait, pmu_of_wait(plan, wait) });
	report->nr_waits = sums->nr_waits;
	report->lost_waits = sums->lost_waits;
	report_add_notices(report, sums);
	return report;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	vec_for_each(line, &report->lines)
		vec_deinit(&line->metrics);
	vec_deinit(&report->lines);
	vec_deinit(&report->scopes);
	vec_deinit(&report->counters);
	vec_deinit(&report->totals);
	vec_deinit(&report->metrics);
	vec_deinit(&report->residency);
	vec_deinit(&report->headings);
	vec_deinit(&report->waits);
	vec_deinit(&report->run_elapsed_ns);
	notices_deinit(&report->notices);
	strings_deinit(&report->labels);
	free(report);
}
