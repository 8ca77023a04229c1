// SPDX-License-Identifier: BSD-2-Clause
/*
 * struct hstat: a measurement that makes the plan and the reports, and a meter that counts between
 * them. Whatever may allocate runs under guard_run().
 */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "count/probe.h"
#include "count/self/from_plan.h"
#include "count/self/meter.h"
#include "lib/guard.h"
#include "lib/values.h"
#include "measure/measure.h"

#define MASK_SIZE CPU_ALLOC_SIZE(CPU_LIMIT)

struct hstat {
	struct meter *meter;
	unsigned long owner; /* the serial number of the thread that opened it */
	bool is_started;
	atomic_bool was_misused;
	uint64_t *start, *sums; /* tallies */
	uint64_t start_ns, elapsed_ns;

	struct strings lists; /* The request borrows them. */
	struct request request;
	struct probe probe;
	struct machine *machine;
	struct measure *measure;
	struct recipe *recipe;
	struct public_values public;
	cpu_set_t *unpinned; /* the affinity before the first hstat_pin(), or NULL */
};

/*
 * To read another thread's counter from user space could kill the program. A thread's id and its
 * address are both reused, and a fork keeps the address, so each thread gets a number of its own.
 */
static __thread __attribute__((tls_model("initial-exec"))) unsigned long thread_serial;

static void forget_serial(void)
{
	thread_serial = 0;
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_serial);
}

static void give_serial(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static atomic_ulong last;

	pthread_once(&once, watch_forks);
	thread_serial = thread_serial ?: ++last;
}

/* The kernel's probe would move the thread to find out. A group that gets no counters is marked. */
static bool assume_it_runs(const struct probe *probe, const struct trial *trial)
{
	return true;
}

static bool is_duration(const struct counter *counter)
{
	return counter->event->kind == EVENT_TOOL && counter->attr.config == TOOL_DURATION;
}

static struct error *check_counters(const struct plan *plan)
{
	vec_for_each(counter, &plan->counters)
		if (counter->support == SUPPORTED && !is_duration(counter) &&
		    !counter_uses(counter, METHOD_PERF, &target_tasks))
			return error_new(EINVAL, "count it with hstat itself",
					 "%s is not an event of one thread", counter->label);
	return NULL;
}

static const char *keep_list(struct hstat *hstat, const char *list)
{
	strings_addf(&hstat->lists, "%s", list);
	return hstat->lists.at[hstat->lists.n - 1];
}

struct opening {
	struct hstat *hstat;
	const char *events, *metrics;
};

static void make_request(const struct opening *opening)
{
	const char *event_dir = secure_getenv("HSTAT_EVENT_DIR");
	struct hstat *hstat = opening->hstat;
	struct request *request = &hstat->request;

	request->target = &target_tasks;
	request->level = TOPO_CORE_TYPE;
	if (opening->events && *opening->events)
		vec_push(&request->events,
			 (struct event_option){ keep_list(hstat, opening->events) });
	if (opening->metrics && *opening->metrics)
		vec_push(&request->metrics, keep_list(hstat, opening->metrics));
	if (event_dir && *event_dir)
		request->event_dir = keep_list(hstat, event_dir);
}

static struct error *open_handle(void *context)
{
	struct opening *opening = context;
	struct hstat *hstat = opening->hstat = mem_new(1, struct hstat);

	hstat->owner = thread_serial;
	hstat->probe = kernel_probe;
	hstat->probe.runs = assume_it_runs;
	make_request(opening);
	TRY(machine_new(NULL, &hstat->machine));
	TRY(measure_new(&hstat->request, &(struct platform){ hstat->machine, &hstat->probe }, NULL,
			&hstat->measure));

	const struct plan *plan = measure_plan(hstat->measure);

	TRY(check_counters(plan));
	TRY(recipe_new(plan, &hstat->recipe));
	hstat->start = mem_new(hstat->recipe->tally_size, uint64_t);
	hstat->sums = mem_new(hstat->recipe->tally_size, uint64_t);
	hstat->meter = mem_check(meter_open(hstat->recipe));
	if (hstat->meter->errnum)
		return recipe_explain(hstat->recipe, plan, hstat->meter->errnum,
				      hstat->meter->failed_event);
	return NULL;
}

struct hstat_error *hstat_open(const char *events, const char *metrics, struct hstat **ret)
{
	struct opening opening = { NULL, events, metrics };
	struct hstat_error *error;

	give_serial();
	error = guard_run(open_handle, &opening);
	if (error)
		hstat_close(opening.hstat);
	else
		*ret = opening.hstat;
	return error;
}

void hstat_close(struct hstat *hstat)
{
	int cancel_state;

	if (!hstat)
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	meter_close(hstat->meter);
	public_values_deinit(&hstat->public);
	measure_free(hstat->measure);
	machine_free(hstat->machine);
	request_deinit(&hstat->request);
	strings_deinit(&hstat->lists);
	free(hstat->recipe);
	free(hstat->start);
	free(hstat->sums);
	free(hstat->unpinned);
	free(hstat);
	pthread_setcancelstate(cancel_state, NULL);
}

static inline bool is_called_by_owner(struct hstat *hstat)
{
	if (hstat->owner == thread_serial)
		return true;
	hstat->was_misused = true;
	return false;
}

void hstat_start(struct hstat *hstat)
{
	if (!is_called_by_owner(hstat) || hstat->is_started)
		return;
	hstat->is_started = true;
	hstat->start_ns = clock_ns(CLOCK_MONOTONIC);
	meter_sample(hstat->meter, METER_START);
	tally_copy(hstat->start, hstat->meter->tally, hstat->meter->tally_size);
}

void hstat_stop(struct hstat *hstat)
{
	if (!is_called_by_owner(hstat) || !hstat->is_started)
		return;
	meter_sample(hstat->meter, METER_END);
	hstat->elapsed_ns += clock_ns(CLOCK_MONOTONIC) - hstat->start_ns;
	tally_add_span(hstat->sums, hstat->start, hstat->meter->tally, hstat->meter->tally_size);
	hstat->is_started = false;
}

void hstat_reset(struct hstat *hstat)
{
	hstat->is_started = false;
	hstat->was_misused = false;
	hstat->elapsed_ns = 0;
	memset(hstat->sums, 0, hstat->meter->tally_size * sizeof(*hstat->sums));
}

static struct error *read_handle(void *context)
{
	struct hstat *hstat = context;
	const struct plan *plan = measure_plan(hstat->measure);
	const uint64_t ns = hstat->elapsed_ns;
	scoped(readings) struct readings readings = { .elapsed_ns = ns };

	if (hstat->was_misused)
		return error_new(
			EPERM, "open a handle in each thread, and anew after a fork",
			"the counters were started or stopped by a thread that did not open them");
	if (hstat->is_started)
		return error_new(EBUSY, "call hstat_stop() first", "the counters are started");
	recipe_deliver(hstat->recipe, plan, hstat->sums, NULL, NO_INDEX, &readings);
	vec_for_each(counter, &plan->counters)
		if (is_duration(counter))
			vec_push(&readings.values, (struct reading){ counter - plan->counters.at,
								     cpuset_first(counter->cpus),
								     NO_INDEX, ns, ns, ns });

	scoped(report) struct report *report = measure_report_of(hstat->measure, &readings);

	public_values_fill(&hstat->public, plan, report);
	return NULL;
}

struct hstat_error *hstat_read(struct hstat *hstat)
{
	struct hstat_error *error;

	public_values_deinit(&hstat->public);
	error = guard_run(read_handle, hstat);
	if (error)
		public_values_deinit(&hstat->public);
	return error;
}

const struct hstat_value *hstat_value_at(const struct hstat *hstat, size_t index)
{
	return index < hstat->public.values.n ? &hstat->public.values.at[index] : NULL;
}

const struct hstat_value *hstat_find(const struct hstat *hstat, const char *name,
				     const char *core_type)
{
	return public_values_find(&hstat->public, name, core_type);
}

const char *hstat_notice_at(const struct hstat *hstat, size_t index)
{
	return index < hstat->public.notices.n ? hstat->public.notices.at[index] : NULL;
}

/* A core type whose CPUs are all offline can neither be counted nor pinned to. */
const char *hstat_core_type_at(const struct hstat *hstat, size_t index)
{
	vec_for_each(type, &hstat->machine->types)
		if (cpuset_count((*type)->cpus) && !index--)
			return (*type)->name;
	return NULL;
}

struct pinning {
	struct hstat *hstat;
	const char *core_type;
};

static struct error *pin_to(struct hstat *hstat, const char *core_type)
{
	scoped(core_choice) struct core_choice choice = {};
	scoped_mem cpu_set_t *before = mem_check(calloc(1, MASK_SIZE));
	scoped_mem cpu_set_t *mask = mem_check(calloc(1, MASK_SIZE));

	TRY(core_choice_add(&choice, hstat->machine, core_type));

	scoped(cpuset) struct cpuset *cpus = core_choice_cpus(&choice, hstat->machine);

	cpuset_for_each(cpu, cpus)
		CPU_SET_S(cpu.nr, MASK_SIZE, mask);
	if (sched_getaffinity(0, MASK_SIZE, before) || sched_setaffinity(0, MASK_SIZE, mask))
		return error_sys(errno, "its CPUs may be offline, or outside this cgroup's cpuset",
				 "cannot pin the thread to %s", core_type);
	if (!hstat->unpinned)
		hstat->unpinned = take_ptr(&before);
	return NULL;
}

static struct error *pin(void *context)
{
	const struct pinning *pinning = context;
	struct hstat *hstat = pinning->hstat;

	if (hstat->owner != thread_serial)
		return error_new(EPERM, "open a handle in each thread, and anew after a fork",
				 "only the thread that opened a handle can be pinned with it");
	if (pinning->core_type)
		return pin_to(hstat, pinning->core_type);
	if (hstat->unpinned && sched_setaffinity(0, MASK_SIZE, hstat->unpinned))
		return error_sys(errno, NULL, "cannot give the thread its CPUs back");
	free(take_ptr(&hstat->unpinned));
	return NULL;
}

struct hstat_error *hstat_pin(struct hstat *hstat, const char *core_type)
{
	return guard_run(pin, &(struct pinning){ hstat, core_type });
}
