// SPDX-License-Identifier: BSD-2-Clause
#include "selftest/checks.h"

#include <errno.h>

#include "count/probe.h"
#include "run/run.h"
#include "selftest/affinity.h"
#include "selftest/user_check.h"
#include "selftest/workload.h"

/* On each CPU of a route. That takes 30 ms at 5 GHz, and dwarfs the jitter of a program's start. */
#define ROUNDS 25000000
/* Long enough for the kernel to rotate the events several times, at 100 ticks a second too. */
#define MULTIPLEXED_ROUNDS (2 * ROUNDS)
/* More than any PMU has counters for: Arm's architecture allows the most, 33. */
#define MULTIPLEXED_COPIES 40

static const struct known_event {
	const char *name;
	int per_round;
} known_events[] = {
	{ "instructions", ROUND_INSTRUCTIONS },
	{ "branches", ROUND_BRANCHES },
};

enum route_kind {
	ROUTE_ONE_TYPE,	  /* a run of its own on each core type */
	ROUTE_EVERY_TYPE, /* one run that visits them all */
	ROUTE_AND_BACK,	  /* the same, and it ends where it began */
};

static const struct check {
	const char *name;
	enum route_kind route;
	enum worker worker;
	bool multiplexed, bpf;
	bool user_read; /* It runs no command, and is judged against read(). */
} checks[] = {
	{ "pinned", .route = ROUTE_ONE_TYPE },
	{ "migration", .route = ROUTE_AND_BACK },
	{ "child", .route = ROUTE_EVERY_TYPE, .worker = WORKER_CHILD },
	{ "thread", .route = ROUTE_EVERY_TYPE, .worker = WORKER_THREAD },
	{ "multiplexing", .route = ROUTE_EVERY_TYPE, .multiplexed = true },
	{ "bpf", .route = ROUTE_AND_BACK, .worker = WORKER_CHILD, .bpf = true },
	{ "user-read", .route = ROUTE_ONE_TYPE, .user_read = true },
};

struct tester {
	struct machine *machine;
	const struct cpuset *allowed; /* by our affinity */
	struct scorecard *scorecard;
	int stop_signal;
};

struct sample_row {
	struct observation of[ARRAY_SIZE(known_events)];
};

/* What one run's report said, for each core PMU in the machine's order and then for their total. */
struct sample {
	VEC(struct sample_row) rows;
	const struct check *check;
	struct tester *tester;
};

static void drop_sample(struct sample *sample)
{
	vec_deinit(&sample->rows);
}

static const struct pmu *core_of_row(const struct machine *machine, size_t row)
{
	return row < machine->cores.n ? machine->cores.at[row] : NULL;
}

/* Only instructions are multiplexed, so that every counter that can count them is always in use. */
static size_t nr_events(const struct check *check)
{
	return check->multiplexed ? 1 : ARRAY_SIZE(known_events);
}

/* User mode needs no privilege, and leaves out the kernel's work, which nobody can predict. */
static char *event_list(const struct check *check)
{
	scoped(strings) struct strings names = { 0 };

	for (int copy = 0; copy < (check->multiplexed ? MULTIPLEXED_COPIES : 1); copy++)
		for (size_t event = 0; event < nr_events(check); event++)
			strings_addf(&names, "%s:u", known_events[event].name);
	return strings_join(&names, ",");
}

/*
 * The mean of an event's copies on one PMU, or with @core NULL of their totals. One estimate is off
 * by as much as the core's speed changed while it had no counter. Weighted by the time that each
 * ran, those errors cancel, since together the copies saw every moment equally often.
 */
static struct observation observe(const struct report *report, const struct check *check,
				  size_t event, const struct pmu *core)
{
	const struct count *counts = core ? report->counters.at : report->totals.at;
	size_t nr_counts = core ? report->counters.n : report->totals.n;
	struct observation mean = { 0 };
	double weights = 0;

	for (const struct count *count = counts; count < counts + nr_counts; count++) {
		double weight = (double)count->running_ns;

		if (count->event->id % nr_events(check) != event ||
		    (core && !str_equal(pmu_name(count->counter->pmu), core->name)))
			continue;
		mean.supported |= count_status(count) != STATUS_NOT_SUPPORTED;
		mean.has_value |= count_has_value(count);
		if (!count_has_value(count) || !count->running_ns)
			continue;
		mean.value += weight * (double)count->value;
		mean.raw += weight * (double)count->raw;
		mean.coverage += weight * count->coverage;
		weights += weight;
	}
	if (weights > 0) {
		mean.value /= weights;
		mean.raw /= weights;
	}
	mean.coverage = weights > 0 ? mean.coverage / weights : 1;
	return mean;
}

static struct error *on_report(void *context, const struct report *report)
{
	struct sample *sample = context;
	const struct machine *machine = sample->tester->machine;

	for (size_t row = 0; row < sample->rows.n; row++)
		for (size_t event = 0; event < nr_events(sample->check); event++)
			sample->rows.at[row].of[event] =
				observe(report, sample->check, event, core_of_row(machine, row));
	/* A fallback gets a line of its own, and too many events are what this check wants. */
	if (notices_find(&report->notices, NOTICE_BPF_FALLBACK) || sample->check->multiplexed)
		return NULL;
	vec_for_each(notice, &report->notices)
		notices_add(&sample->tester->scorecard->notices, notice->code, "%s", notice->text);
	return NULL;
}

static struct error *take_sample(struct sample *sample, struct measure *measure,
				 const struct route *route, int rounds)
{
	scoped(strings) struct strings argv = { 0 };
	const struct run_listener listener = { .report = on_report, .context = sample };
	struct run_result result;

	/* The command inherits this, so that its start counts on the same PMU in every run. */
	TRY(affinity_move_to(route->at[0]));
	workload_command(sample->check->worker, rounds, route, &argv);
	vec_resize(&sample->rows, sample->tester->machine->cores.n + 1);

	struct error *err =
		run(measure, &(struct run_options){ .command = argv.at }, &listener, &result);

	sample->tester->stop_signal = result.stop_signal;
	if (!err && (result.exit_status || result.stop_signal))
		return error_new(ECANCELED, NULL, "the loop ended with status %d",
				 result.exit_status);
	return err;
}

/* With @core NULL, to any core type. */
static int visits_to(const struct route *route, const struct pmu *core)
{
	int n = 0;

	vec_for_each(cpu, route)
		n += !core || cpuset_has(core->cpus, *cpu);
	return n;
}

/* What a run with the loop counted beyond a run with a single round of it. */
static struct observation loop_alone(struct observation with, const struct observation *without)
{
	with.value -= without->value;
	with.raw -= without->raw;
	return with;
}

static void judge_event(const struct sample *with, const struct sample *without,
			const struct route *route, int rounds, size_t event)
{
	const struct check *check = with->check;
	const struct machine *machine = with->tester->machine;
	int nr_visited = 0, nr_judged = 0;

	for (size_t row = 0; row < with->rows.n; row++) {
		const struct pmu *core = core_of_row(machine, row);
		const struct observation *whole = &with->rows.at[row].of[event];
		struct observation seen = loop_alone(*whole, &without->rows.at[row].of[event]);
		const struct expectation expected = {
			.check = check->name,
			.pmu = pmu_name(core),
			.event = known_events[event].name,
			.count = (int64_t)visits_to(route, core) * rounds *
				 known_events[event].per_round,
			.multiplexed = check->multiplexed,
		};

		if (!core) {
			/* A total says something new only if it adds up several whole counts. */
			if (nr_visited > 1 && nr_judged == nr_visited && !check->multiplexed)
				scorecard_judge(with->tester->scorecard, &expected, &seen);
		} else if (!expected.count) {
			/* Where the command never ran, even its start must not be counted. */
			if (whole->value != 0)
				scorecard_judge(with->tester->scorecard, &expected, whole);
		} else {
			nr_visited++;
			/* It is enough that the first check says which events a PMU lacks. */
			if (seen.supported || check == checks || event == 0)
				nr_judged +=
					scorecard_judge(with->tester->scorecard, &expected, &seen);
		}
	}
}

static void skip(struct tester *tester, const struct check *check, const struct pmu *core,
		 const char *why)
{
	const struct expectation line = { .check = check->name, .pmu = pmu_name(core) };

	scorecard_skip(tester->scorecard, &line, why);
}

/*
 * A command also counts its own start and exit. To take those off, it is run twice, with the same
 * route: first with one round on each CPU, and then with that many more.
 */
static struct error *count_route(struct tester *tester, const struct check *check,
				 const struct route *route)
{
	scoped_mem char *events = event_list(check);
	struct event_option option = { .list = events };
	const struct request request = { .events = { &option, 1 }, .bpf = check->bpf };
	const struct platform platform = { tester->machine, &kernel_probe, kernel_backends };
	scoped(measure) struct measure *measure = NULL;
	scoped(sample) struct sample without = { .check = check, .tester = tester };
	scoped(sample) struct sample with = { .check = check, .tester = tester };
	int rounds = check->multiplexed ? MULTIPLEXED_ROUNDS : ROUNDS;

	TRY(measure_new(&request, &platform, NULL, &measure));

	const struct plan *plan = measure_plan(measure);

	TRY(take_sample(&without, measure, route, 1));
	if (!plan->fallback)
		TRY(take_sample(&with, measure, route, 1 + rounds));
	if (plan->fallback) {
		skip(tester, check, NULL, plan->fallback);
		return NULL;
	}
	for (size_t event = 0; event < nr_events(check); event++)
		judge_event(&with, &without, route, rounds, event);
	return NULL;
}

/* After an error the other checks go on: a bug report is the better for them. */
static void check_route(struct tester *tester, const struct check *check, const struct pmu *core,
			const struct route *route)
{
	if (tester->stop_signal)
		return;

	struct error *err = check->user_read ? user_check_run(tester->machine, route->at[0],
							      check->name, tester->scorecard) :
					       count_route(tester, check, route);

	if (err)
		skip(tester, check, core, err->cause);
	tester->scorecard->failure = error_first(tester->scorecard->failure, err);
}

/* The last CPU, since the first takes more interrupts, and its number may equal its index. */
static struct cpu cpu_of(const struct tester *tester, const struct pmu *core)
{
	scoped(cpuset) struct cpuset *usable = cpuset_and(core->cpus, tester->allowed);

	return cpuset_last(usable);
}

static void check_each_type(struct tester *tester, const struct check *check)
{
	vec_for_each(core, &tester->machine->cores) {
		struct cpu cpu = cpu_of(tester, *core);

		if (cpu.nr >= 0)
			check_route(tester, check, *core, &(struct route){ &cpu, 1 });
		else if (cpuset_count((*core)->cpus))
			skip(tester, check, *core,
			     "hstat's CPU affinity or cpuset has no CPU of this core type");
		else
			skip(tester, check, *core, "every CPU of this core type is offline");
	}
}

/* With one core type to use, a move between two of its CPUs is the next best thing. */
static void add_second_cpu(struct tester *tester, const struct check *check, struct route *route)
{
	const struct pmu *core = machine_core_of(tester->machine, route->at[0]);
	scoped(cpuset) struct cpuset *usable = cpuset_and(core->cpus, tester->allowed);

	if (cpuset_count(usable) > 1)
		vec_push(route, cpuset_first(usable));
	if (check->worker == WORKER_COMMAND)
		skip(tester, check, NULL,
		     route->n == 1 ?
			     "hstat may use only one CPU, so the loop cannot move" :
		     machine_is_hybrid(tester->machine) ?
			     "hstat may use only one core type, so the loop moves within it" :
			     "this machine has one core type, so the loop moves within it");
}

static void check_every_type(struct tester *tester, const struct check *check)
{
	scoped(route) struct route route = { 0 };

	vec_for_each(core, &tester->machine->cores) {
		struct cpu cpu = cpu_of(tester, *core);

		if (cpu.nr >= 0)
			vec_push(&route, cpu);
	}
	if (!route.n) {
		skip(tester, check, NULL, "hstat may use no CPU that has a core PMU");
		return;
	}
	if (check->route == ROUTE_AND_BACK) {
		if (route.n == 1)
			add_second_cpu(tester, check, &route);
		if (route.n > 1)
			vec_push(&route, route.at[0]);
		else if (check->worker == WORKER_COMMAND)
			return;
	}
	check_route(tester, check, NULL, &route);
}

static struct error *prepare(const struct machine *machine, struct cpuset **allowed)
{
	TRY(workload_check());
	if (!machine->cores.n)
		return error_new(ENODEV, "a virtual machine has one only if its host passes it on",
				 "this machine has no core PMU");
	return affinity_get(allowed);
}

int checks_run(struct machine *machine, struct scorecard *scorecard)
{
	scoped(cpuset) struct cpuset *allowed = NULL;
	struct error *obstacle = prepare(machine, &allowed);
	struct tester tester = { .machine = machine, .allowed = allowed, .scorecard = scorecard };

	scorecard->failure = obstacle;
	for (const struct check *check = checks; check < checks + ARRAY_SIZE(checks); check++) {
		if (obstacle)
			skip(&tester, check, NULL, obstacle->cause);
		else if (check->route == ROUTE_ONE_TYPE)
			check_each_type(&tester, check);
		else
			check_every_type(&tester, check);
	}
	return tester.stop_signal;
}
