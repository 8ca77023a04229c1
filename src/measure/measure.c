// SPDX-License-Identifier: BSD-2-Clause
#include "measure/measure.h"

#include "count/crosscheck.h"
#include "measure/backend_set.h"
#include "measure/counters.h"
#include "report/sums.h"

struct measure {
	const struct request *request;
	struct plan *plan;
	const struct backend_ops *const *backends;
	struct counters *counters; /* NULL between runs */
	const struct cpuset *pin;

	struct keep keep;
	struct readings last;
	bool last_is_in_means;
	uint64_t elapsed_ns;
	struct sums *run_sums, *means; /* either may be NULL */
};

struct error *measure_new(const struct request *request, const struct platform *platform,
			  const struct notices *notices, struct measure **ret)
{
	scoped(measure) struct measure *measure = mem_new(1, struct measure);

	measure->request = request;
	measure->backends = platform->backends;
	TRY(plan_new(request, platform->machine, platform->probe, &measure->plan));
	if (notices)
		notices_add_all(&measure->plan->notices, notices);
	*ret = take_ptr(&measure);
	return NULL;
}

static void forget_run(struct measure *measure)
{
	sums_free(take_ptr(&measure->run_sums));
	readings_deinit(&measure->last);
	measure->last_is_in_means = true;
	measure->elapsed_ns = 0;
}

void measure_free(struct measure *measure)
{
	if (!measure)
		return;
	measure_close(measure);
	forget_run(measure);
	sums_free(measure->means);
	plan_free(measure->plan);
	free(measure);
}

const struct request *measure_request(const struct measure *measure)
{
	return measure->request;
}

const struct plan *measure_plan(const struct measure *measure)
{
	return measure->plan;
}

struct error *measure_rehearse(struct measure *measure)
{
	return backend_set_rehearse(measure->plan, measure->backends);
}

void measure_keep(struct measure *measure, struct keep keep)
{
	measure->keep = keep;
	sums_free(measure->means);
	measure->means = keep.means ? sums_new(measure->plan) : NULL;
}

void measure_set_program(struct measure *measure, const char *program)
{
	measure->plan->program = program;
}

struct error *measure_open(struct measure *measure, pid_t command, const struct cpuset *pin)
{
	forget_run(measure);
	TRY(counters_open(measure->plan, measure->backends, command, &measure->counters));
	measure->pin = pin;
	measure->run_sums = measure->keep.run ? sums_new(measure->plan) : NULL;
	if (measure->run_sums)
		sums_limit_cgroups(measure->run_sums, measure->keep.max_cgroups);
	return NULL;
}

const char *measure_variable(const struct measure *measure)
{
	return counters_variable(measure->counters);
}

void measure_expect_end(struct measure *measure)
{
	counters_expect_end(measure->counters);
}

void measure_close(struct measure *measure)
{
	counters_close(take_ptr(&measure->counters));
}

static void add_last_to_means(struct measure *measure)
{
	if (measure->means && !measure->last_is_in_means)
		sums_add(measure->means, &measure->last);
	measure->last_is_in_means = true;
}

void measure_end_run(struct measure *measure)
{
	add_last_to_means(measure);
	if (measure->means)
		sums_end_run(measure->means);
}

struct error *measure_enable(struct measure *measure, const char *event, bool on)
{
	return counters_enable(measure->counters, event, on);
}

struct error *measure_read(struct measure *measure, const struct notices *notices)
{
	add_last_to_means(measure);
	readings_deinit(&measure->last);
	TRY(counters_read(measure->counters, &measure->last));
	if (measure->pin)
		crosscheck_pin(measure->plan, measure->pin, &measure->last);
	if (notices)
		notices_add_all(&measure->last.notices, notices);
	measure->last_is_in_means = false;
	measure->elapsed_ns += measure->last.elapsed_ns;
	/* In this order, a cgroup's last counts and the newest notices reach the next report. */
	if (measure->run_sums && measure->keep.forget_ns)
		sums_forget(measure->run_sums, measure->keep.forget_ns);
	if (measure->run_sums)
		sums_add(measure->run_sums, &measure->last);
	return NULL;
}

const struct notices *measure_notices(const struct measure *measure)
{
	return &measure->last.notices;
}

uint64_t measure_elapsed_ns(const struct measure *measure)
{
	return measure->elapsed_ns;
}

int measure_fd(const struct measure *measure)
{
	return counters_fd(measure->counters);
}

struct error *measure_service(struct measure *measure)
{
	return counters_service(measure->counters);
}

void measure_note_means(struct measure *measure, const struct notices *notices)
{
	vec_for_each(notice, notices)
		sums_notice(measure->means, notice);
}

struct report *measure_report(const struct measure *measure, enum span span)
{
	if (span == SPAN_LAST_READ)
		return measure_report_of(measure, &measure->last);
	return report_new(span == SPAN_RUN ? measure->run_sums : measure->means);
}

struct report *measure_report_of(const struct measure *measure, const struct readings *readings)
{
	scoped(sums) struct sums *sums = sums_new(measure->plan);

	sums_add(sums, readings);
	return report_new(sums);
}
