// SPDX-License-Identifier: BSD-2-Clause
#include "top/meters.h"

#include <errno.h>

#include "output/doc/subject_table.h"

static void meter_free(struct meter *meter)
{
	if (!meter)
		return;
	report_free(meter->report);
	setup_deinit(&meter->setup);
	request_options_deinit(&meter->options);
	free(meter);
}

DEFINE_SCOPED(meter, struct meter *, meter_free)

static struct meter *meter_new(const struct request_options *columns)
{
	struct meter *meter = mem_new(1, struct meter);

	meter->options.core_types = columns->core_types;
	meter->options.request.event_dir = columns->request.event_dir;
	meter->options.request.bpf = true;
	meter->options.request.breakdown = BREAKDOWN_FULL;
	return meter;
}

static struct error *start_counting(struct measure *measure)
{
	TRY(measure_open(measure, 0, NULL));
	return measure_enable(measure, NULL, true);
}

static void keep_report(struct meter *meter)
{
	report_free(meter->report);
	meter->report = measure_report(meter->setup.measure, SPAN_LAST_READ);
}

static struct error *meter_start(struct meter *meter)
{
	TRY(request_options_finish(&meter->options, false));
	TRY(setup_init(&meter->setup, &meter->options));
	TRY(start_counting(meter->setup.measure));
	keep_report(meter);
	return NULL;
}

static struct error *explain_privilege(struct error *err)
{
	if (!err || (err->errnum != EACCES && err->errnum != EPERM))
		return err;
	return error_hint(
		err,
		"run it as root, or give it CAP_BPF and CAP_PERFMON, and also CAP_SYS_ADMIN if kernel.perf_event_paranoid is above 2");
}

struct error *meters_open(struct meters *meters, const struct request_options *columns,
			  enum grouping_by by)
{
	struct request *request;

	meters->columns = columns;
	meters->types = meter_new(columns);
	request = &meters->types->options.request;
	vec_push(&request->events, (struct event_option){ "cycles,instructions" });
	vec_push(&request->metrics, "busy,busy_ghz,power");
	TRY(explain_privilege(meter_start(meters->types)));
	return explain_privilege(meters_regroup(meters, by));
}

struct error *meters_regroup(struct meters *meters, enum grouping_by by)
{
	const struct request *columns = &meters->columns->request;
	scoped(meter) struct meter *lines = meter_new(meters->columns);
	struct request *request = &lines->options.request;

	vec_push(&request->events, (struct event_option){ SUBJECT_TABLE_EVENTS });
	vec_for_each(option, &columns->events)
		vec_push(&request->events, *option);
	vec_for_each(list, &columns->metrics)
		vec_push(&request->metrics, *list);
	vec_for_each(path, &columns->metric_files)
		vec_push(&request->metric_files, *path);
	request->selection.per_process = by == BY_PROCESS;
	request->selection.per_thread = by == BY_THREAD;
	request->selection.own_rows = by != BY_CGROUP;
	request->selection.each_cgroup = by == BY_CGROUP ? ".*" : NULL;
	TRY(meter_start(lines));
	meter_free(meters->lines);
	meters->lines = take_ptr(&lines);
	/* The two parts of a frame cover the same time. */
	return measure_read(meters->types->setup.measure, NULL);
}

void meters_close(struct meters *meters)
{
	meter_free(take_ptr(&meters->lines));
	meter_free(take_ptr(&meters->types));
}

struct error *meters_read(struct meters *meters, bool keep)
{
	struct measure *lines = meters->lines->setup.measure;

	TRY(measure_read(meters->types->setup.measure, NULL));
	TRY(measure_read(lines, NULL));
	if (keep) {
		keep_report(meters->types);
		keep_report(meters->lines);
	}
	/* Without BPF, a new task is counted in its ancestor's line until we attach afresh. */
	if (!notices_find(measure_notices(lines), NOTICE_SHARED_ROW))
		return NULL;
	measure_close(lines);
	return start_counting(lines);
}
