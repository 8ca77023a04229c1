// SPDX-License-Identifier: BSD-2-Clause
#include "selftest/user_check.h"

#include "count/probe.h"
#include "count/self/from_plan.h"
#include "count/self/own_group.h"
#include "count/self/user_read.h"
#include "plan/plan.h"
#include "selftest/affinity.h"
#include "selftest/workload.h"

/* A context switch spoils a trial, so each is far shorter than a time slice. */
#define TRIAL_ROUNDS 100000
#define TRIALS 100

static const struct recipe_group *group_on(const struct recipe *recipe, const struct plan *plan,
					   struct cpu cpu)
{
	for (const struct recipe_group *group = recipe->groups;
	     group < recipe->groups + recipe->nr_groups; group++)
		if (group->zone == recipe_zone_of(recipe, cpu) &&
		    recipe->events[group->first_event].counter < plan->counters.n)
			return group;
	return NULL;
}

/* Both ways start from one read(), so a wrong offset shows as well as a wrong counter. */
static void try_once(const struct own_group *own, struct expectation *by_kernel,
		     struct observation *by_user)
{
	struct user_counter counter;
	uint64_t start, end;

	if (!own_group_read(own, own->values) || !user_counter_init(&counter, own->members[0].page))
		return;
	start = own->values->counts[0];
	workload_loop(TRIAL_ROUNDS);
	if (!user_counter_read(&counter, pmc_read, &end) || !own_group_read(own, own->values))
		return;
	by_kernel->count += (int64_t)(own->values->counts[0] - start);
	by_user->value = by_user->raw += (double)(int64_t)(end - start);
}

static void compare(const struct own_group *own, struct expectation *line,
		    struct scorecard *scorecard)
{
	struct observation seen = { .supported = true, .has_value = true, .coverage = 1 };

	for (int trial = 0; own->members[0].page && trial < TRIALS; trial++)
		try_once(own, line, &seen);
	if (line->count)
		scorecard_judge(scorecard, line, &seen);
	else if (!pmc_is_guarded())
		scorecard_skip(scorecard, line,
			       "there are no restartable sequences here, so libhstat uses read()");
	else
		scorecard_skip(
			scorecard, line,
			"the kernel gave user space no counter to read, so libhstat uses read(); see libhstat(3)");
}

struct error *user_check_run(struct machine *machine, struct cpu cpu, const char *check,
			     struct scorecard *scorecard)
{
	struct event_option option = { .list = "instructions:u" };
	const struct request request = { .events = { &option, 1 }, .target = &target_tasks };
	struct expectation line = { check, machine_core_of(machine, cpu)->name, "instructions" };
	scoped(plan) struct plan *plan = NULL;
	scoped_mem struct recipe *recipe = NULL;

	TRY(affinity_move_to(cpu));
	TRY(plan_new(&request, machine, &kernel_probe, &plan));
	TRY(recipe_new(plan, &recipe));

	const struct recipe_group *group = group_on(recipe, plan, cpu);
	struct own_group own;
	int errnum;

	if (!group) {
		scorecard_judge(scorecard, &line, &(struct observation){ .supported = false });
		return NULL;
	}
	errnum = own_group_open(&own, recipe, group, ANY_CPU, pmc_is_guarded());
	if (!errnum)
		compare(&own, &line, scorecard);
	own_group_close(&own, true);
	return errnum ? recipe_explain(recipe, plan, errnum, group->first_event) : NULL;
}
