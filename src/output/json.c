// SPDX-License-Identifier: BSD-2-Clause
/* --format=json: a report as one object on one line. schema/hstat.schema.json describes it. */
#include <math.h>

#include "output/counts.h"
#include "output/doc/comparison.h"
#include "output/doc/document.h"
#include "output/format.h"
#include "output/json_writer.h"
#include "report/bottleneck.h"

static void put_scope(struct buffer *out, const struct scope *scope)
{
	struct scope_fields fields = scope_fields(scope);

	vec_for_each(field, &fields) {
		if (field->text)
			json_put_string(out, field->key, field->text);
		else
			json_put_u64(out, field->key, field->number);
	}
}

/* What counters and totals both have after their names. */
static void put_result(const struct output_ctx *ctx, const struct count *count)
{
	const struct scope *scope = count->scope;
	struct buffer *out = ctx->out;

	put_scope(out, scope);
	if (scope->subject && scope->subject->target->has_runs)
		json_put_real(out, "runs", count->runs);
	if (scope->subject && scope->subject->target == &target_functions)
		json_put_real(out, "overhead", count->overhead);
	if (scope->level != TOPO_MACHINE && scope->level != TOPO_CPU)
		json_put_u64(out, "nr_cpus", count->nr_cpus);
	json_put_key(out, "value");
	if (count_has_value(count))
		put_count_value(ctx->out, ctx->report, count);
	else
		put(out, "null");
	json_put_string(out, "unit", count->unit);
	json_put_string(out, "quality", quality_name(count->quality));
	if (report_is_repeated(ctx->report))
		json_put_real(out, "noise_percent", count->noise);
}

static void put_counter(const struct output_ctx *ctx, const struct count *count)
{
	struct buffer *out = ctx->out;

	json_begin_object(out, NULL);
	json_put_u64(out, "id", count->event->id);
	json_put_string(out, "event", count->event->name);
	json_put_string(out, "pmu", pmu_name(count->counter->pmu));
	json_put_string(out, "backend", count->counter->backend);
	json_put_string(out, "status", status_name(count_status(count)));
	json_put_string(out, "reason", reason_name(count->reason));
	put_result(ctx, count);
	json_put_u64(out, "raw", count->raw);
	json_put_u64(out, "enabled_ns", count->enabled_ns);
	json_put_u64(out, "running_ns", count->running_ns);
	json_put_real(out, "coverage", count->coverage);
	json_end_object(out);
}

static void put_total(const struct output_ctx *ctx, const struct count *total)
{
	json_begin_object(ctx->out, NULL);
	json_put_u64(ctx->out, "id", total->event->id);
	json_put_string(ctx->out, "event", total->event->name);
	put_result(ctx, total);
	json_put_bool(ctx->out, "complete", total->quality != QUALITY_INCOMPLETE);
	json_end_object(ctx->out);
}

static void put_metric(const struct output_ctx *ctx, const struct metric_value *metric)
{
	const struct metric_info *info = metric->info;
	const struct event_info *event = metric_event(info);
	enum threshold_state state = metric_threshold_state(ctx->report, metric);
	struct buffer *out = ctx->out;

	json_begin_object(out, NULL);
	json_put_string(out, "name", info->name);
	json_put_string(out, "pmu", pmu_name(info->pmu));
	if (event) {
		json_put_u64(out, "id", event->id);
		json_put_string(out, "event", event->name);
	}
	put_scope(out, metric->scope);
	json_put_real(out, "value", metric->value);
	json_put_string(out, "unit", info->unit);
	json_put_string(out, "quality", quality_name(metric->quality));
	json_put_bool(out, "exact", metric->quality == QUALITY_EXACT);
	if (info->user_only && !metric->why_not)
		json_put_bool(out, "user_only", true);
	if (metric->why_not)
		json_put_string(out, "why_not", metric->why_not);
	if (info->topdown_level) {
		json_put_u64(out, "level", info->topdown_level);
		json_put_string(out, "parent", info->parent);
	}
	if (state != THRESHOLD_UNKNOWN)
		json_put_bool(out, "over_threshold", state == THRESHOLD_OVER);
	json_end_object(out);
}

static void put_step(struct buffer *out, const struct metric_value *node)
{
	json_begin_object(out, NULL);
	json_put_string(out, "name", node->info->name);
	json_put_real(out, "value", node->value);
	json_put_string(out, "quality", quality_name(node->quality));
	json_put_string(out, "description", node->info->meaning);
	json_end_object(out);
}

static void put_bottlenecks(const struct output_ctx *ctx, const struct scope *scope)
{
	vec_for_each(core, &ctx->info->cores) {
		scoped(bottleneck) struct bottleneck found =
			bottleneck_find(ctx->report, scope, *core);

		if (!found.has_values)
			continue;
		json_begin_object(ctx->out, NULL);
		json_put_string(ctx->out, "pmu", (*core)->name);
		put_scope(ctx->out, scope);
		JSON_PUT_ARRAY(ctx->out, "path", node, &found.path, put_step(ctx->out, *node));
		json_put_bool(ctx->out, "goes_deeper", found.goes_deeper);
		json_end_object(ctx->out);
	}
}

static void put_residency(const struct output_ctx *ctx, const struct residency *residency)
{
	json_begin_object(ctx->out, NULL);
	json_put_string(ctx->out, "pmu", residency->pmu->name);
	put_scope(ctx->out, residency->scope);
	json_put_real(ctx->out, "share", residency->share);
	json_put_u64(ctx->out, "ns", residency->ns);
	if (residency->scope->type && !isnan(residency->scope->moves))
		json_put_real(ctx->out, "moves", residency->scope->moves);
	json_put_string(ctx->out, "quality", quality_name(residency->quality));
	json_end_object(ctx->out);
}

static void put_wait(const struct output_ctx *ctx, const struct reported_wait *entry)
{
	scoped_mem char *comm = str_ndup(entry->wait.comm, sizeof(entry->wait.comm));
	struct buffer *out = ctx->out;

	json_begin_object(out, NULL);
	json_put_u64(out, "tid", entry->wait.tid);
	json_put_string(out, "comm", comm);
	json_put_u64(out, "cpu", entry->wait.cpu.nr);
	json_put_string(out, "pmu", pmu_name(entry->pmu));
	json_put_string(out, "kind", wait_kind_name(entry->wait.kind));
	json_put_u64(out, "ns", entry->wait.ns);
	json_end_object(out);
}

static void put_touched(struct buffer *out, const struct counter_info *counter)
{
	json_begin_object(out, NULL);
	json_put_u64(out, "id", counter->event->id);
	json_put_string(out, "event", counter->event->name);
	json_put_string(out, "pmu", pmu_name(counter->pmu));
	json_end_object(out);
}

static void put_notice(const struct output_ctx *ctx, const struct notice *notice)
{
	struct buffer *out = ctx->out;

	json_begin_object(out, NULL);
	json_put_string(out, "code", notice_name(notice->code));
	json_put_string(out, "effect", quality_name(notice_effect(notice->code)));
	json_begin_array(out, "counters");
	vec_for_each(counter, &ctx->info->counters)
		if (report_touches(ctx->report, notice, counter))
			put_touched(out, counter);
	json_end_array(out);
	JSON_PUT_ARRAY(out, "subjects", key, &notice->subjects,
		       json_put_string(out, NULL, subject_key_name(*key)));
	if (notice->cpu.nr >= 0)
		json_put_u64(out, "cpu", notice->cpu.nr);
	json_put_string(out, "message", notice->text);
	json_end_object(out);
}

static void put_pmu(struct buffer *out, const struct pmu *pmu)
{
	json_begin_object(out, NULL);
	json_put_string(out, "name", pmu->name);
	json_put_cpus(out, "cpus", pmu->cpus);
	json_end_object(out);
}

/* A core type with no CPU online comes last. */
static int by_first_cpu(const void *left, const void *right)
{
	const struct pmu *const *a = left, *const *b = right;
	unsigned int a_first = cpuset_first((*a)->cpus).nr, b_first = cpuset_first((*b)->cpus).nr;

	return ORDER(a_first, b_first) ?: ORDER(*a, *b);
}

static void put_pmus(const struct output_ctx *ctx)
{
	VEC(const struct pmu *) cores = {};

	vec_for_each(core, &ctx->info->cores)
		vec_push(&cores, *core);
	vec_sort(&cores, by_first_cpu);
	JSON_PUT_ARRAY(ctx->out, "pmus", core, &cores, put_pmu(ctx->out, *core));
	vec_deinit(&cores);
}

static void put_times(const struct output_ctx *ctx)
{
	const struct report *report = ctx->report;
	struct buffer *out = ctx->out;

	json_put_time(out, "time", report->time_ns);
	if (report->kind == REPORT_INTERVAL)
		json_put_u64(out, "since_start_ns", report->since_start_ns);
	json_put_u64(out, "elapsed_ns", report->elapsed_ns);
	if (report->has_exit_status && report->kind != REPORT_INTERVAL) {
		json_put_u64(out, "user_ns", report->user_ns);
		json_put_u64(out, "system_ns", report->system_ns);
	}
	if (report_is_repeated(report)) {
		json_put_real(out, "elapsed_error_ns", report->elapsed_error_ns);
		JSON_PUT_ARRAY(out, "run_elapsed_ns", ns, &report->run_elapsed_ns,
			       json_put_u64(out, NULL, *ns));
	}
}

static void put_report(const struct output_ctx *ctx)
{
	const struct report *report = ctx->report;
	struct buffer *out = ctx->out;

	json_begin_document(out, report_kind_name(report->kind));
	put_times(ctx);
	json_put_string(out, "backend", ctx->info->backend);
	put_pmus(ctx);
	JSON_PUT_ARRAY(out, "counters", count, &report->counters, put_counter(ctx, count));
	JSON_PUT_ARRAY(out, "totals", total, &report->totals, put_total(ctx, total));
	JSON_PUT_ARRAY(out, "metrics", metric, &report->metrics, put_metric(ctx, metric));
	JSON_PUT_ARRAY(out, "residency", part, &report->residency, put_residency(ctx, part));
	if (ctx->info->finds_bottlenecks)
		JSON_PUT_ARRAY(out, "bottlenecks", scope, &report->scopes,
			       put_bottlenecks(ctx, scope));
	if (ctx->info->lists_waits) {
		JSON_PUT_ARRAY(out, "off_cpu_waits", wait, &report->waits, put_wait(ctx, wait));
		json_put_u64(out, "off_cpu_waits_total", report->nr_waits);
		json_put_u64(out, "off_cpu_waits_lost", report->lost_waits);
	}
	JSON_PUT_ARRAY(out, "notices", notice, &report->notices, put_notice(ctx, notice));
	json_put_warnings(out, &report->notices);
	if (report->has_exit_status)
		json_put_u64(out, "exit_status", report->exit_status);
	else
		json_put_null(out, "exit_status");
	json_end_document(out);
}

const struct output_format json_format = {
	.name = "json",
	.put_report = put_report,
	.put_comparison = put_comparison_json,
	.put_document = put_document_json,
	.on_stdout = true,
	.lists_waits = true,
};
