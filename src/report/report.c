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
struct origin {
	const struct owner *owner;
	const struct site *site;
};

struct origins {
	VEC_FIELDS(struct origin);
};

static int by_place(const void *left, const void *right)
{
	const struct origin *a = left, *b = right;
	const struct topo_id *p = &a->site->place, *q = &b->site->place;
	const int order[] = { ORDER(a->site->level, b->site->level), ORDER(p->socket, q->socket),
			      ORDER(p->die, q->die), ORDER(p->cache_level, q->cache_level),
			      ORDER(p->id, q->id) };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (order[i])
			return order[i];
	return ORDER(a->owner, b->owner);
}

static bool has_counters(const struct plan *plan, const struct owner *owner,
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
static void find_scopes(const struct tally *tally, struct origins *origins)
{
	const struct plan *plan = tally->plan;

	vec_for_each(site, &plan->sites)
		vec_for_each(owner, &tally->owners)
			if (has_counters(plan, owner, site))
				vec_push(origins, (struct origin){ owner, site });
	if (!origins->n)
		vec_push(origins, (struct origin){ tally->owners.at, plan->sites.at });
	vec_sort(origins, by_place);
}

static void add_scopes(struct report *report, const struct tally *tally)
{
	const struct plan *plan = tally->plan;
	scoped_mem struct figure *counters = mem_new(plan->counters.n, struct figure);
	scoped_mem struct figure *totals = mem_new(plan->events.n, struct figure);
	struct origins origins = {};

	find_scopes(tally, &origins);
	vec_resize(&report->scopes, origins.n);
	for (size_t i = 0; i < origins.n; i++) {
		const struct origin *origin = &origins.at[i];
		struct sheet sheet = { &report->scopes.at[i], counters, totals };

		report->scopes.at[i] =
			(struct scope){ origin->owner->subject.name ? &origin->owner->subject :
								      NULL,
					origin->site->level, origin->site->place };
		sheet_fill(&sheet, tally, origin->owner, origin->site - plan->sites.at);
		for (size_t c = 0; c < plan->counters.n; c++)
			if (counters[c].present && !plan->counters.at[c].hidden)
				vec_push(&report->counters, counters[c].count);
		for (size_t id = 0; id < plan->events.n; id++) {
			if (totals[id].present)
				vec_push(&report->totals, totals[id].count);
			if (totals[id].present && totals[id].is_unlike)
				report_note_unlike(report, &totals[id].count);
		}
		report_add_ratios(report, &sheet);
	}
	vec_deinit(&origins);
}

static void add_times(struct report *report, const struct tally *tally)
{
	size_t runs = tally->elapsed_after_run.n;
	scoped_mem long double *after_run = mem_new(runs, long double);
	uint64_t before_ns = 0;

	for (size_t i = 0; i < runs; i++) {
		vec_push(&report->run_elapsed_ns, tally->elapsed_after_run.at[i] - before_ns);
		after_run[i] = before_ns = tally->elapsed_after_run.at[i];
	}
	report->elapsed_error_ns = standard_error(after_run, runs);
	report->elapsed_ns = tally->elapsed_ns / (runs ?: 1);
	report->user_ns = tally->user_ns / (runs ?: 1);
	report->system_ns = tally->system_ns / (runs ?: 1);
	report->time_ns = tally->time_ns;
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

struct report *report_new(const struct tally *tally)
{
	struct report *report = mem_new(1, struct report);
	const struct plan *plan = tally->plan;

	report->plan = plan;
	report->backend = "perf";
	vec_for_each(counter, &plan->counters)
		if (counter->support == SUPPORTED && counter_needs_bpf(counter))
			report->backend = counter_backend(counter);
	notices_add_all(&report->notices, &plan->notices);
	add_scopes(report, tally);
	report_add_lines(report);
	add_times(report, tally);
	vec_for_each(wait, &tally->waits)
		vec_push(&report->waits, (struct reported_wait){ *wait, pmu_of_wait(plan, wait) });
	report->nr_waits = tally->nr_waits;
	report->lost_waits = tally->lost_waits;
	report_add_notices(report, tally);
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
