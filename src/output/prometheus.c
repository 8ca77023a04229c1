// SPDX-License-Identifier: BSD-2-Clause
/* --format=prometheus: the text exposition format, of a report that covers all since the start. */
#include <math.h>

#include "output/cgroup_identity.h"
#include "output/counts.h"
#include "output/escape.h"
#include "output/format.h"
#include "util/lookup.h"

/* Each label set is escaped once, however many families repeat it. */
struct exposition {
	const struct output_ctx *ctx;
	struct buffer *out;
	struct strings counter_labels; /* by position in info->counters */
	struct strings scope_labels;   /* by position in report->scopes */
	enum series_set series;
	const struct metric_family *family; /* of the last line that was put */
};

struct metric_family {
	const char *name, *type, *help;
};

/* clang-format off */
static const struct metric_family
	events = { "hstat_events_total", "counter",
		   "Events counted, scaled for multiplexing, in the unit of hstat_event_info." },
	level = { "hstat_event_level", "gauge", "The last reading of an event that is a level." },
	enabled = { "hstat_event_enabled_seconds_total", "counter",
		    "Time that the target spent on the CPUs of the event's PMU." },
	running = { "hstat_event_running_seconds_total", "counter",
		    "The part of the enabled time in which the event had a counter." },
	status = { "hstat_event_status", "gauge", "1, with the status and its reason as labels." },
	event_quality = { "hstat_event_quality", "gauge",
			  "1, with the quality of the count since the start as a label." },
	event_info = { "hstat_event_info", "gauge", "1, with the unit and the back end as labels." },
	metric = { "hstat_metric", "gauge", "A metric of -M or --topdown, over all since the start." },
	metric_quality = { "hstat_metric_quality", "gauge", "1, with the metric's quality as a label." },
	residency = { "hstat_residency_seconds_total", "counter",
		      "Time that the tasks spent on a core type." },
	residency_quality = { "hstat_residency_quality", "gauge",
			      "1, with the quality of the time on a core type as a label." },
	cgroup_info = { "hstat_cgroup_info", "gauge",
			"1, with a cgroup's unit, container and pod as labels." },
	moves = { "hstat_core_type_moves_total", "counter",
		  "Moves of the tasks to a core type from another." },
	runs = { "hstat_prog_runs_total", "counter", "Runs of a BPF program." },
	calls = { "hstat_calls_total", "counter", "Calls that began on a core type." },
	cpus = { "hstat_pmu_cpus", "gauge", "Online CPUs of a core type." },
	elapsed = { "hstat_elapsed_seconds_total", "counter", "Wall time counted." },
	warnings = { "hstat_warnings", "gauge", "Warnings that apply; standard error has their text." },
	notices = { "hstat_notices", "gauge", "Notices that apply, by their code and effect." },
	build = { "hstat_build_info", "gauge", "1, with hstat's version as a label." };
/* clang-format on */

static void put_label(struct buffer *out, const char *name, const char *value)
{
	put(out, name);
	put_char(out, '=');
	put_label_value(out, value ?: "");
	put_char(out, ',');
}

static void put_number_label(struct buffer *out, const char *name, uint64_t value)
{
	put(out, name);
	put(out, "=\"");
	put_u64(out, value);
	put(out, "\",");
}

/* Series must differ, so an event that is there twice becomes "cycles#2". */
static char *counter_labels(const struct counter_info *counter, struct lookup *taken, size_t index)
{
	scoped_mem char *event = str_dup(counter->event->name);

	for (int copy = 2;; copy++) {
		struct buffer labels = {};
		size_t len;

		put_label(&labels, "event", event);
		put_label(&labels, "pmu", pmu_name(counter->pmu));
		len = labels.n;
		put_label(&labels, "cgroup", counter->cgroup);
		if (lookup_add(taken, labels.at, labels.n, index) == index) {
			labels.n = len;
			return buffer_take(&labels, NULL);
		}
		vec_deinit(&labels);
		str_replace(&event, str_fmt("%s#%d", counter->event->name, copy));
	}
}

static char *scope_labels(const struct scope *scope)
{
	struct scope_fields fields = scope_fields(scope);
	struct buffer labels = {};

	vec_for_each(field, &fields) {
		if (field->text)
			put_label(&labels, field->key, field->text);
		else
			put_number_label(&labels, field->key, field->number);
	}
	return buffer_take(&labels, NULL);
}

static void begin_sample(struct exposition *e, const struct metric_family *family)
{
	if (e->family != family)
		put_fmt(e->out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help,
			family->name, family->type);
	e->family = family;
	put(e->out, family->name);
	put_char(e->out, '{');
}

/* Close the labels, and give the buffer for the value. */
static struct buffer *end_labels(struct exposition *e)
{
	bool none = e->out->at[--e->out->n] == '{';

	put(e->out, none ? " " : "} ");
	return e->out;
}

static void put_scope(struct exposition *e, const struct scope *scope)
{
	put(e->out, e->scope_labels.at[scope - e->ctx->report->scopes.at]);
}

static void begin_count(struct exposition *e, const struct metric_family *family,
			const struct count *count)
{
	begin_sample(e, family);
	put(e->out, e->counter_labels.at[count->counter - e->ctx->info->counters.at]);
	put_scope(e, count->scope);
}

static void end_with_seconds(struct exposition *e, uint64_t ns)
{
	put_seconds(end_labels(e), ns);
	put_char(e->out, '\n');
}

static void end_with_number(struct exposition *e, long double value)
{
	put_real(end_labels(e), value);
	put_char(e->out, '\n');
}

static void put_values(struct exposition *e, const struct metric_family *family)
{
	vec_for_each(count, &e->ctx->report->counters) {
		if (!count_has_value(count) || count->counter->is_snapshot != (family == &level))
			continue;
		begin_count(e, family, count);
		put_count_value(end_labels(e), e->ctx->report, count);
		put_char(e->out, '\n');
	}
}

static void put_times(struct exposition *e, const struct metric_family *family)
{
	vec_for_each(count, &e->ctx->report->counters) {
		if (count_status(count) == STATUS_NOT_SUPPORTED)
			continue;
		begin_count(e, family, count);
		end_with_seconds(e, family == &enabled ? count->enabled_ns : count->running_ns);
	}
}

static void put_statuses(struct exposition *e)
{
	vec_for_each(count, &e->ctx->report->counters) {
		begin_count(e, &status, count);
		put_label(e->out, "status", status_name(count_status(count)));
		put_label(e->out, "reason", reason_name(count->reason));
		end_with_number(e, 1);
	}
}

static void end_with_quality(struct exposition *e, enum quality quality)
{
	put_label(e->out, "quality", quality_name(quality));
	end_with_number(e, 1);
}

/* SERIES_COUNTS_ONLY still gives the quality of a count that is not exact. */
static void put_event_qualities(struct exposition *e)
{
	vec_for_each(count, &e->ctx->report->counters) {
		if (e->series == SERIES_COUNTS_ONLY && count->quality == QUALITY_EXACT)
			continue;
		begin_count(e, &event_quality, count);
		end_with_quality(e, count->quality);
	}
}

static void put_infos(struct exposition *e)
{
	const struct plan_info *info = e->ctx->info;
	scoped(lookup) struct lookup done = {};

	for (size_t i = 0; i < info->counters.n; i++) {
		const struct counter_info *counter = &info->counters.at[i];
		const char *labels = e->counter_labels.at[i];

		/* With -G, counters of different cgroups share these labels. */
		if (!labels || lookup_add(&done, labels, strlen(labels), i) != i)
			continue;
		begin_sample(e, &event_info);
		put(e->out, labels);
		put_label(e->out, "unit", counter->unit);
		put_label(e->out, "backend", counter->backend);
		end_with_number(e, 1);
	}
}

static void begin_metric(struct exposition *e, const struct metric_family *family,
			 const struct metric_value *value)
{
	begin_sample(e, family);
	put_label(e->out, "metric", value->info->name);
	put_label(e->out, "pmu", pmu_name(value->info->pmu));
	put_scope(e, value->scope);
}

/* Built-in ratios are left out, since a query can divide the counts over any range of time. */
static void put_metrics(struct exposition *e)
{
	vec_for_each(value, &e->ctx->report->metrics) {
		if (value->info->kind != METRIC_REQUESTED)
			continue;
		begin_metric(e, &metric, value);
		put_label(e->out, "unit", value->info->unit);
		put_label(e->out, "exact", value->quality == QUALITY_EXACT ? "true" : "false");
		if (isfinite(value->value))
			end_with_number(e, value->value);
		else
			put(end_labels(e), "NaN\n");
	}
	vec_for_each(value, &e->ctx->report->metrics) {
		if (value->info->kind != METRIC_REQUESTED)
			continue;
		begin_metric(e, &metric_quality, value);
		end_with_quality(e, value->quality);
	}
}

static void put_residency(struct exposition *e, const struct metric_family *family)
{
	vec_for_each(part, &e->ctx->report->residency) {
		begin_sample(e, family);
		put_label(e->out, "pmu", part->pmu->name);
		put_scope(e, part->scope);
		if (family == &residency)
			end_with_seconds(e, part->ns);
		else
			end_with_quality(e, part->quality);
	}
}

static void put_moves(struct exposition *e)
{
	vec_for_each(scope, &e->ctx->report->scopes) {
		if (!scope->type || isnan(scope->moves))
			continue;
		begin_sample(e, &moves);
		put_scope(e, scope);
		end_with_number(e, scope->moves);
	}
}

static void put_runs(struct exposition *e)
{
	vec_for_each(count, &e->ctx->report->counters) {
		if (!count_shows_runs(count))
			continue;
		begin_sample(e, e->ctx->info->calls_of ? &calls : &runs);
		put_label(e->out, "pmu", pmu_name(count->counter->pmu));
		put_scope(e, count->scope);
		end_with_number(e, count->runs);
	}
}

static void put_cgroup_infos(struct exposition *e)
{
	const struct report *report = e->ctx->report;
	scoped_mem bool *done = mem_new(report->subjects.n, bool);

	vec_for_each(scope, &report->scopes) {
		const struct subject *subject = scope->subject;

		if (!subject || subject->target != &target_cgroups ||
		    done[subject - report->subjects.at])
			continue;
		done[subject - report->subjects.at] = true;

		scoped(cgroup_identity) struct cgroup_identity is = cgroup_identify(subject->name);

		begin_sample(e, &cgroup_info);
		put_label(e->out, "cgroup", subject_name(subject));
		put_label(e->out, "unit", is.unit);
		put_label(e->out, "runtime", is.runtime);
		put_label(e->out, "container_id", is.container_id);
		put_label(e->out, "pod_uid", is.pod_uid);
		end_with_number(e, 1);
	}
}

static void put_notices(struct exposition *e)
{
	size_t by_code[NR_NOTICE_CODES] = {};

	vec_for_each(notice, &e->ctx->report->notices)
		by_code[notice->code]++;
	for (enum notice_code code = 0; code < NR_NOTICE_CODES; code++) {
		if (!by_code[code])
			continue;
		begin_sample(e, &notices);
		put_label(e->out, "code", notice_name(code));
		put_label(e->out, "effect", quality_name(notice_effect(code)));
		end_with_number(e, by_code[code]);
	}
}

static void put_about(struct exposition *e)
{
	vec_for_each(core, &e->ctx->info->cores) {
		begin_sample(e, &cpus);
		put_label(e->out, "pmu", (*core)->name);
		end_with_number(e, cpuset_count((*core)->cpus));
	}
	begin_sample(e, &elapsed);
	end_with_seconds(e, e->ctx->report->elapsed_ns);
	begin_sample(e, &warnings);
	end_with_number(e, e->ctx->report->notices.n);
	begin_sample(e, &build);
	put_label(e->out, "version", PACKAGE_VERSION);
	end_with_number(e, 1);
}

static void put_series(const struct output_ctx *ctx, enum series_set series)
{
	struct exposition e = { .ctx = ctx, .out = ctx->out, .series = series };
	scoped(lookup) struct lookup taken = {};

	vec_resize(&e.counter_labels, ctx->info->counters.n);
	for (size_t i = 0; i < e.counter_labels.n; i++)
		if (ctx->info->counters.at[i].has_row)
			e.counter_labels.at[i] =
				counter_labels(&ctx->info->counters.at[i], &taken, i);
	vec_for_each(scope, &ctx->report->scopes)
		vec_push(&e.scope_labels, scope_labels(scope));
	put_values(&e, &events);
	put_values(&e, &level);
	if (series == SERIES_ALL) {
		put_times(&e, &enabled);
		put_times(&e, &running);
		put_statuses(&e);
	}
	put_event_qualities(&e);
	put_infos(&e);
	put_metrics(&e);
	put_residency(&e, &residency);
	put_residency(&e, &residency_quality);
	put_moves(&e);
	put_runs(&e);
	put_cgroup_infos(&e);
	put_notices(&e);
	put_about(&e);
	strings_deinit(&e.counter_labels);
	strings_deinit(&e.scope_labels);
}

static void put_report(const struct output_ctx *ctx)
{
	put_series(ctx, SERIES_ALL);
}

const struct output_format prometheus_format = {
	.name = "prometheus",
	.put_report = put_report,
	.on_stdout = true,
	.cumulative = true,
};

char *prometheus_text(const struct report *report, enum series_set series, size_t *len)
{
	struct buffer out = {};

	put_series(&(struct output_ctx){ .out = &out, .report = report, .info = report->info },
		   series);
	return buffer_take(&out, len);
}
