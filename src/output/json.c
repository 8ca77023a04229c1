// SPDX-License-Identifier: BSD-2-Clause
/* --format=json: a report as one object on one line. schema/hstat.schema.json describes it. */
#include "output/format.h"
#include "output/json_writer.h"

#define PUT_ARRAY(page, key, vec, put_element)      \
	do {                                        \
		json_begin_array((page)->out, key); \
		vec_for_each(element, vec)          \
			put_element(page, element); \
		json_end_array((page)->out);        \
	} while (0)

static void put_scope(struct buffer *out, const struct scope *scope)
{
	const struct subject *subject = scope->subject;
	char place[PLACE_NAME_SIZE];

	if (scope->level == TOPO_CPU) {
		json_put_u64(out, "cpu", scope->place.id);
	} else if (scope->level != TOPO_MACHINE) {
		place_name(scope->level, &scope->place, place);
		json_put_string(out, level_name(scope->level), place);
	}
	if (!subject)
		return;
	json_put_string(out, subject->target->subject_key, subject_name(subject));
	if (subject->target->id_key)
		json_put_u64(out, subject->target->id_key, subject->id);
}

/* What counters and totals both have after their names. */
static void put_result(const struct page *page, const struct count *count)
{
	const struct scope *scope = count->scope;
	struct buffer *out = page->out;

	put_scope(out, scope);
	if (scope->subject && scope->subject->target->has_runs)
		json_put_real(out, "runs", count->runs);
	if (scope->level != TOPO_MACHINE && scope->level != TOPO_CPU)
		json_put_u64(out, "nr_cpus", count->nr_cpus);
	json_put_key(out, "value");
	if (count->has_value)
		put_value(page, count);
	else
		put(out, "null");
	json_put_string(out, "unit", count->unit);
	json_put_string(out, "quality", quality_name(count->quality));
	if (is_repeated(page->report))
		json_put_real(out, "noise_percent", count->noise);
}

static void put_counter(const struct page *page, const struct count *count)
{
	struct buffer *out = page->out;

	json_begin_object(out, NULL);
	json_put_u64(out, "id", count->id);
	json_put_string(out, "event", count->event->name);
	json_put_string(out, "pmu", pmu_name(count->counter->pmu));
	json_put_string(out, "backend", counter_backend(count->counter));
	json_put_string(out, "status", status_name(count->status));
	json_put_string(out, "reason", reason_name(count->reason));
	put_result(page, count);
	json_put_u64(out, "raw", count->raw);
	json_put_u64(out, "enabled_ns", count->enabled_ns);
	json_put_u64(out, "running_ns", count->running_ns);
	json_put_real(out, "coverage", count->coverage);
	json_end_object(out);
}

static void put_total(const struct page *page, const struct count *total)
{
	json_begin_object(page->out, NULL);
	json_put_u64(page->out, "id", total->id);
	json_put_string(page->out, "event", total->event->name);
	put_result(page, total);
	json_put_bool(page->out, "complete", total->quality != QUALITY_INCOMPLETE);
	json_end_object(page->out);
}

static void put_metric(const struct page *page, const struct metric_value *metric)
{
	const struct formula *formula = metric->formula;
	const struct counter *owner = metric_owner(page->plan, metric);
	struct buffer *out = page->out;

	json_begin_object(out, NULL);
	json_put_string(out, "name", formula->name);
	json_put_string(out, "pmu", pmu_name(metric->pmu));
	if (owner) {
		json_put_u64(out, "id", owner->id);
		json_put_string(out, "event", owner->event->name);
	}
	put_scope(out, metric->scope);
	json_put_real(out, "value", metric->value);
	json_put_string(out, "unit", formula->unit);
	json_put_string(out, "quality", quality_name(metric->quality));
	json_put_bool(out, "exact", metric->quality == QUALITY_EXACT);
	if (metric->user_only)
		json_put_bool(out, "user_only", true);
	if (metric->why_not)
		json_put_string(out, "why_not", metric->why_not);
	if (formula->topdown_level) {
		json_put_u64(out, "level", formula->topdown_level);
		json_put_string(out, "parent", formula->parent);
	}
	json_end_object(out);
}

static void put_residency(const struct page *page, const struct residency *residency)
{
	json_begin_object(page->out, NULL);
	json_put_string(page->out, "pmu", residency->pmu->name);
	put_scope(page->out, residency->scope);
	json_put_real(page->out, "share", residency->share);
	json_put_u64(page->out, "ns", residency->ns);
	json_put_string(page->out, "quality", quality_name(residency->quality));
	json_end_object(page->out);
}

static void put_wait(const struct page *page, const struct reported_wait *entry)
{
	scoped_mem char *comm = str_ndup(entry->wait.comm, sizeof(entry->wait.comm));
	struct buffer *out = page->out;

	json_begin_object(out, NULL);
	json_put_u64(out, "tid", entry->wait.tid);
	json_put_string(out, "comm", comm);
	json_put_u64(out, "cpu", entry->wait.cpu.nr);
	json_put_string(out, "pmu", pmu_name(entry->pmu));
	json_put_string(out, "kind", wait_kind_name(entry->wait.kind));
	json_put_u64(out, "ns", entry->wait.ns);
	json_end_object(out);
}

static void put_touched(const struct page *page, const struct counter *const *counter)
{
	json_begin_object(page->out, NULL);
	json_put_u64(page->out, "id", (*counter)->id);
	json_put_string(page->out, "event", (*counter)->event->name);
	json_put_string(page->out, "pmu", pmu_name((*counter)->pmu));
	json_end_object(page->out);
}

static void put_notice(const struct page *page, const struct notice *notice)
{
	struct counter_list touched = report_touched(page->report, notice);
	struct buffer *out = page->out;

	json_begin_object(out, NULL);
	json_put_string(out, "code", notice_name(notice->code));
	json_put_string(out, "effect", quality_name(notice_effect(notice->code)));
	PUT_ARRAY(page, "counters", &touched, put_touched);
	json_begin_array(out, "subjects");
	vec_for_each(key, &notice->subjects)
		json_put_string(out, NULL, **key ? *key : "/");
	json_end_array(out);
	if (notice->cpu.nr >= 0)
		json_put_u64(out, "cpu", notice->cpu.nr);
	json_put_string(out, "message", notice->text);
	json_end_object(out);
	vec_deinit(&touched);
}

static void put_pmu(const struct page *page, const struct pmu *const *pmu)
{
	json_begin_object(page->out, NULL);
	json_put_string(page->out, "name", (*pmu)->name);
	json_put_cpus(page->out, "cpus", (*pmu)->cpus);
	json_end_object(page->out);
}

/* A core type with no CPU online comes last. */
static int by_first_cpu(const void *left, const void *right)
{
	const struct pmu *const *a = left, *const *b = right;

	return ORDER((unsigned int)cpuset_first((*a)->cpus).nr, (unsigned int)cpuset_first((*b)->cpus).nr) ?: ORDER(*a, *b);
}

static void put_run(const struct page *page, const uint64_t *elapsed_ns)
{
	json_put_u64(page->out, NULL, *elapsed_ns);
}

static void put_pmus(const struct page *page)
{
	VEC(const struct pmu *) cores = {};

	vec_for_each(core, &page->plan->machine->cores)
		vec_push(&cores, *core);
	vec_sort(&cores, by_first_cpu);
	PUT_ARRAY(page, "pmus", &cores, put_pmu);
	vec_deinit(&cores);
}

static void put_times(const struct page *page)
{
	const struct report *report = page->report;
	struct buffer *out = page->out;

	json_put_time(out, "time", report->time_ns);
	if (report->kind == REPORT_INTERVAL)
		json_put_u64(out, "since_start_ns", report->since_start_ns);
	json_put_u64(out, "elapsed_ns", report->elapsed_ns);
	if (report->has_exit_status && report->kind != REPORT_INTERVAL) {
		json_put_u64(out, "user_ns", report->user_ns);
		json_put_u64(out, "system_ns", report->system_ns);
	}
	if (is_repeated(report)) {
		json_put_real(out, "elapsed_error_ns", report->elapsed_error_ns);
		PUT_ARRAY(page, "run_elapsed_ns", &report->run_elapsed_ns, put_run);
	}
}

void json_report(const struct page *page)
{
	const struct report *report = page->report;
	struct buffer *out = page->out;

	json_begin_document(out, report_kind_name(report->kind));
	put_times(page);
	json_put_string(out, "backend", report->backend);
	put_pmus(page);
	PUT_ARRAY(page, "counters", &report->counters, put_counter);
	PUT_ARRAY(page, "totals", &report->totals, put_total);
	PUT_ARRAY(page, "metrics", &report->metrics, put_metric);
	PUT_ARRAY(page, "residency", &report->residency, put_residency);
	if (page->request->selection.off_cpu_thresh_ns) {
		PUT_ARRAY(page, "off_cpu_waits", &report->waits, put_wait);
		json_put_u64(out, "off_cpu_waits_total", report->nr_waits);
		json_put_u64(out, "off_cpu_waits_lost", report->lost_waits);
	}
	PUT_ARRAY(page, "notices", &report->notices, put_notice);
	json_put_warnings(out, &report->notices);
	if (report->has_exit_status)
		json_put_u64(out, "exit_status", report->exit_status);
	else
		json_put_null(out, "exit_status");
	json_end_document(out);
}
