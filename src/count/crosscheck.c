// SPDX-License-Identifier: BSD-2-Clause
#include "count/crosscheck.h"

#include <inttypes.h>
#include <sys/param.h>

#include "count/target/cputime.h"
#include "count/target/tasks.h"
#include "util/clock.h"

/*
 * The scheduler charges a task with more than its events see: the start of its exec, a part of each
 * switch, and the teardown at its exit, which is system time. That last is unseen since commit
 * 4f6fc7821283 ("perf: Fix sample vs do_exit()"), which is in Linux 6.16 and the stable kernels.
 */
#define UNSEEN_START_NS (100 * NS_PER_MS)
#define UNSEEN_SWITCH_NS NS_PER_MS
#define UNSEEN_SWITCHES_FACTOR 7 /* All switches together, against the time that is seen. */
#define UNSEEN_PERCENT 10

/* A BPF program takes an event's two times one after the other. */
#define OVERRUN_NS (100 * NS_PER_US)

/* A task of -p or -t. */
struct attached {
	pid_t id;
	enum cputime_scope scope;
	struct cputime last;
};

struct crosscheck {
	const struct plan *plan;
	pid_t command;
	VEC(struct attached) attached;
	struct cputime used;		  /* what the scheduler has charged to the target */
	uint64_t *enabled_ns;		  /* by counter */
	uint64_t reported_ns[NR_METHODS]; /* what earlier notices said was missing */
};

/* A child's time comes to its parent whole, also what it used before we attached. */
static void attach(struct crosscheck *check, pid_t id, bool whole_process)
{
	struct attached task = { id, CPUTIME_THREAD };

	if (whole_process)
		task.scope =
			task_children(id, true) == NO_CHILDREN ? CPUTIME_FAMILY : CPUTIME_PROCESS;
	if (cputime_of_task(id, task.scope, &task.last))
		vec_push(&check->attached, task);
}

struct crosscheck *crosscheck_new(const struct plan *plan, pid_t command)
{
	struct crosscheck *check = mem_new(1, struct crosscheck);

	check->plan = plan;
	check->enabled_ns = mem_new(plan->counters.n, uint64_t);
	if (plan->selection->no_inherit)
		return check;
	if (plan->target == &target_command)
		check->command = command;

	scoped(named_tasks) struct named_tasks named = named_tasks_find(plan->selection);

	vec_for_each(task, &named)
		attach(check, task->id, task->whole_process);
	return check;
}

void crosscheck_free(struct crosscheck *check)
{
	if (!check)
		return;
	vec_deinit(&check->attached);
	free(check->enabled_ns);
	free(check);
}

static void check_overrun(const struct plan *plan, const struct reading *reading,
			  struct readings *readings)
{
	struct notice *notice;

	if (reading->running_ns <= reading->enabled_ns + OVERRUN_NS)
		return;
	notice = notices_add(
		&readings->notices, NOTICE_TIME_MISMATCH,
		"the kernel says that %s ran for longer than it was enabled, so its count cannot be trusted",
		plan->counters.at[reading->counter].label);
	notice_touch(notice, reading->counter);
	if (reading->subject != NO_INDEX)
		notice_name_subject(notice, &readings->subjects.at[reading->subject]);
}

/* The target's time on all CPUs as a method has seen it. False if the method does not count it. */
static bool seen_by(const struct crosscheck *check, enum method method, uint64_t *ret)
{
	uint64_t clocks_ns = 0, longest_ns = 0;
	bool counts = false, has_clock = false;

	vec_for_each(counter, &check->plan->counters) {
		uint64_t ns = check->enabled_ns[counter - check->plan->counters.at];

		clocks_ns += counter->role == ROLE_RESIDENCY ? ns : 0;
		if (!counter_uses(counter, method, &target_tasks))
			continue;
		if (counter->partial)
			return false;
		counts = true;
		has_clock |= counter->pmu->kind == PMU_CORE;
		longest_ns = MAX(longest_ns, ns);
	}
	*ret = MAX(longest_ns, has_clock ? clocks_ns : 0);
	return counts;
}

static void update_used(struct crosscheck *check)
{
	struct cputime now;

	if (check->command && cputime_of_child(check->command, &now))
		check->used = now;
	vec_for_each(task, &check->attached)
		if (cputime_of_task(task->id, task->scope, &now))
			cputime_advance(&task->last, &now, &check->used);
}

static uint64_t may_be_unseen_ns(const struct cputime *used, uint64_t seen_ns)
{
	uint64_t switches_ns = seen_ns * UNSEEN_SWITCHES_FACTOR;

	if (used->switches)
		switches_ns = MIN(switches_ns, used->switches * UNSEEN_SWITCH_NS);
	return UNSEEN_START_NS + switches_ns + seen_ns * UNSEEN_PERCENT / 100 +
	       MIN(used->system_ns / 2, seen_ns);
}

static void check_task_time(struct crosscheck *check, enum method method, uint64_t seen_ns,
			    struct notices *notices)
{
	uint64_t used_ns = check->used.user_ns + check->used.system_ns;
	uint64_t missing_ns = excess(used_ns, seen_ns + check->reported_ns[method]);

	if (missing_ns <= may_be_unseen_ns(&check->used, seen_ns))
		return;
	check->reported_ns[method] += missing_ns;
	plan_touch_users(
		check->plan, method, &target_tasks,
		notices_add(
			notices, NOTICE_TIME_MISMATCH,
			"the target used %" PRIu64 " ms of CPU time, but was counted for %" PRIu64
			" ms; the kernel stops counting a task that runs a setuid, setgid or unreadable program",
			(uint64_t)(used_ns / NS_PER_MS), (uint64_t)(seen_ns / NS_PER_MS)));
}

void crosscheck_readings(struct crosscheck *check, struct readings *readings, size_t first)
{
	static const enum method methods[] = { METHOD_PERF, METHOD_BPF };
	bool has_run = check->attached.n;

	for (size_t i = first; i < readings->values.n; i++) {
		const struct reading *reading = &readings->values.at[i];

		check_overrun(check->plan, reading, readings);
		check->enabled_ns[reading->counter] += reading->enabled_ns;
	}
	for (size_t i = 0; check->command && i < check->plan->counters.n; i++)
		has_run |= check->enabled_ns[i] > 0;
	if (!has_run)
		return;
	update_used(check);
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		uint64_t seen_ns;

		if (seen_by(check, methods[i], &seen_ns))
			check_task_time(check, methods[i], seen_ns, &readings->notices);
	}
}

void crosscheck_pin(const struct plan *plan, const struct cpuset *pin, struct readings *readings)
{
	if (plan->target != &target_command)
		return;
	vec_for_each(reading, &readings->values) {
		const struct counter *counter = &plan->counters.at[reading->counter];

		if (counter->role != ROLE_RESIDENCY || !reading->enabled_ns)
			continue;

		const struct core_type *type = machine_type_of(plan->machine, reading->cpu);
		bool by_type = type && machine_shares_pmu(plan->machine, type->pmu);
		scoped(cpuset) struct cpuset *allowed =
			cpuset_and(by_type ? type->cpus : counter->cpus, pin);

		if (!cpuset_count(allowed))
			plan_touch_all(
				plan,
				notices_add(
					&readings->notices, NOTICE_WRONG_CORE_TYPE,
					"the command changed its own affinity, and ran on %s though it was pinned elsewhere",
					by_type ? type->name : counter->pmu->name));
	}
}
