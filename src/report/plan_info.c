// SPDX-License-Identifier: BSD-2-Clause
#include "report/scope_counts.h"

/* A copy of @text, which may be NULL, that lives as long as @info. */
static const char *keep(struct plan_info *info, const char *text)
{
	vec_push(&info->texts, str_dup(text));
	return info->texts.at[info->texts.n - 1];
}

static const char *keep_ids(struct plan_info *info, const struct pids *ids)
{
	scoped(strings) struct strings numbers = {};
	scoped_mem char *list = NULL;

	vec_for_each(id, ids)
		strings_addf(&numbers, "%d", *id);
	list = strings_join(&numbers, ",");
	return ids->n ? keep(info, list) : NULL;
}

static void copy_options(struct plan_info *info, const struct plan *plan)
{
	const struct row_options *rows = &plan->rows;

	info->target = plan->target;
	info->calls_of = call_target(plan->selection);
	info->cpus = keep(info, rows->cpus);
	info->pids = keep_ids(info, &plan->selection->pids);
	info->tids = keep_ids(info, &plan->selection->tids);
	info->progs = keep(info, plan->selection->progs);
	info->level = rows->level;
	if (rows->hybrid_merge)
		info->merging = info->level == TOPO_CPU ? MERGING_MOOT : MERGING_ON;
	info->per_task = task_row_target(plan->selection);
	info->has_cgroups = rows->has_cgroups;
	info->by_subject = plan->selection->each_cgroup || plan->selection->progs || info->calls_of;
	info->topdown = rows->topdown;
	info->no_defaults = rows->no_defaults;
	info->lists_waits = plan->selection->off_cpu_thresh_ns;
}

static void copy_pmus(struct plan_info *info, const struct plan *plan)
{
	vec_for_each(pmu, &plan->machine->pmus)
		vec_push(&info->pmus, (struct pmu){ .name = str_dup(pmu->name),
						    .type = pmu->type,
						    .kind = pmu->kind,
						    .cpus = cpuset_copy(pmu->cpus) });
	vec_for_each(core, &plan->machine->cores)
		vec_push(&info->cores, copy_of_pmu(info, plan, *core));
	vec_for_each(type, &plan->machine->types)
		vec_push(&info->types,
			 (struct core_type){
				 .id = (*type)->id,
				 .name = str_dup((*type)->name),
				 .design = str_dup((*type)->design),
				 .pmu = copy_of_pmu(info, plan, (*type)->pmu),
				 .cpus = cpuset_and((*type)->cpus, plan->machine->online),
			 });
}

static void copy_counters(struct plan_info *info, const struct plan *plan)
{
	info->backend = "perf";
	vec_for_each(event, &plan->events)
		vec_push(&info->events,
			 (struct event_info){
				 .id = info->events.n,
				 .name = keep(info, event->name),
				 .renamed = event->renamed,
				 .is_operand = info->events.n >= plan->nr_listed_events,
				 .has_several_pmus = event->encodings.n > 1,
			 });
	vec_for_each(counter, &plan->counters) {
		vec_push(&info->counters,
			 (struct counter_info){
				 .event = counter->id == NO_INDEX ? NULL :
								    &info->events.at[counter->id],
				 .pmu = copy_of_pmu(info, plan, counter->pmu),
				 .label = keep(info, counter->label),
				 .unit = keep(info, counter->encoding->unit),
				 .cgroup = keep(info, counter->cgroup),
				 .backend = counter_backend(counter),
				 .has_row = counter->role == ROLE_ROW,
				 .has_subjects = counter->target->subject_key,
				 .gives_residency = counter->role == ROLE_RESIDENCY,
				 .is_snapshot = counter->encoding->snapshot,
				 .has_runs = counter->target->has_runs,
			 });
		vec_for_each(other, &counter->unlike_namesakes)
			vec_push(&info->counters.at[info->counters.n - 1].unlike_namesakes, *other);
		if (counter->support == SUPPORTED && counter_needs_bpf(counter))
			info->backend = counter_backend(counter);
	}
}

/* As in perf, an uncore unit's boxes always share a row, and core types only on request. */
static bool shares_a_row(const struct plan_info *info, const struct counter *counter)
{
	const struct event *event = counter->event;

	if (info->level == TOPO_CPU || !counter->pmu)
		return false;
	if (counter->pmu->kind != PMU_CORE)
		return event->encodings.n > 1;
	return info->merging == MERGING_ON && !event->names_pmu &&
	       event->encodings.n >= info->cores.n;
}

static void choose_merged_rows(struct plan_info *info, const struct plan *plan)
{
	scoped_mem bool *apart = mem_new(info->events.n, bool);

	vec_for_each(counter, &plan->counters) {
		if (counter->role != ROLE_ROW)
			continue;
		info->events.at[counter->id].nr_counters++;
		apart[counter->id] |= !shares_a_row(info, counter);
	}
	vec_for_each(event, &info->events) {
		if (apart[event->id] || !event->nr_counters)
			continue;
		vec_push(&info->texts,
			 event_label(&plan->events.at[event->id], NULL, plan->machine, false));
		event->merged_label = info->texts.at[info->texts.n - 1];
	}
}

static void copy_metric(struct plan_info *info, const struct plan *plan,
			const struct bound_metric *bound)
{
	const struct formula *formula = bound->formula;
	struct metric_info metric = {
		.kind = bound->kind,
		.name = keep(info, formula->name),
		.unit = keep(info, formula->unit),
		.parent = keep(info, formula->parent),
		.style = formula->style,
		.topdown_level = formula->topdown_level,
		.holds_for_totals = formula->holds_for_totals,
		.is_share = formula->is_share,
		.has_children = formula->has_children,
		.threshold = threshold_copy(&formula->threshold),
		.meaning = keep(info, formula->meaning),
		.first_operand = formula->operands.n ? keep(info, formula->operands.at[0]) : NULL,
		.pmu = copy_of_pmu(info, plan, bound->pmu),
		.shown_on =
			bound->shown_on == NO_INDEX ? NULL : &info->counters.at[bound->shown_on],
		.why_not = keep(info, bound->why_not),
		.over_pmus = bound->over_pmus,
	};

	vec_for_each(index, &bound->operands)
		metric.user_only |= counter_lacks_kernel(&plan->counters.at[*index]);
	info->finds_bottlenecks |= formula->is_searched;
	vec_push(&info->metrics, metric);
}

/* Each PMU's first counter of calls also times them. */
static void add_call_metrics(struct plan_info *info, const struct plan *plan)
{
	scoped_mem bool *timed = mem_new(info->pmus.n + 1, bool);

	vec_for_each(counter, &info->counters) {
		size_t pmu = counts_on_a_core(counter) ? (size_t)(counter->pmu - info->pmus.at) :
							 info->pmus.n;
		struct metric_info metric = { METRIC_CALL_TIME,	   "time_per_run",
					      "ns per run",	   .style = STYLE_TWO_PLACES,
					      .pmu = counter->pmu, .shown_on = counter };

		if (!counter->has_row || timed[pmu] || !counter->has_runs ||
		    plan->counters.at[counter - info->counters.at].support != SUPPORTED)
			continue;
		timed[pmu] = true;
		vec_push(&info->metrics, metric);
		metric.kind = METRIC_SLOWDOWN;
		metric.name = "slowdown";
		metric.unit = "times the biggest core's";
		vec_push(&info->metrics, metric);
	}
}

struct plan_info *plan_info_new(const struct plan *plan)
{
	struct plan_info *info = mem_new(1, struct plan_info);

	copy_options(info, plan);
	copy_pmus(info, plan);
	copy_counters(info, plan);
	choose_merged_rows(info, plan);
	vec_for_each(bound, &plan->metrics)
		copy_metric(info, plan, bound);
	vec_for_each(counter, &info->counters)
		if (counter->has_row && counter->has_runs)
			vec_push(&info->metrics, (struct metric_info){ .kind = METRIC_PER_RUN,
								       .name = "per_run",
								       .unit = "per run",
								       .style = STYLE_TWO_PLACES,
								       .pmu = counter->pmu,
								       .shown_on = counter });
	if (info->calls_of)
		add_call_metrics(info, plan);
	return info;
}

void plan_info_free(struct plan_info *info)
{
	if (!info)
		return;
	vec_for_each(pmu, &info->pmus) {
		free(pmu->name);
		cpuset_free(pmu->cpus);
	}
	vec_for_each(counter, &info->counters)
		vec_deinit(&counter->unlike_namesakes);
	vec_for_each(type, &info->types) {
		free(type->name);
		free(type->design);
		cpuset_free(type->cpus);
	}
	vec_for_each(metric, &info->metrics)
		threshold_deinit(&metric->threshold);
	vec_deinit(&info->types);
	vec_deinit(&info->pmus);
	vec_deinit(&info->cores);
	vec_deinit(&info->events);
	vec_deinit(&info->counters);
	vec_deinit(&info->metrics);
	strings_deinit(&info->texts);
	free(info);
}
