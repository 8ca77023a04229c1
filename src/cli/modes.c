// SPDX-License-Identifier: BSD-2-Clause
#include "cli/modes.h"

#include <errno.h>
#include <stdio.h>

#include "cli/compare.h"
#include "cli/diff.h"
#include "cli/perf_list.h"
#include "cli/setup.h"
#include "cli/stat_run.h"
#include "cli/topdown_runs.h"
#include "count/backend.h"
#include "count/probe.h"
#include "count/refusal.h"
#include "output/doc/self_test.h"
#include "pmu/event/vendor.h"
#include "selftest/checks.h"
#include "selftest/workload.h"
#include "util/exit.h"
#include "util/lookup.h"

static struct error *explain(const struct invocation *invocation, struct measure *measure,
			     const struct cpuset *pin)
{
	TRY(measure_rehearse(measure));
	return output_explain(&invocation->output, measure_plan(measure), pin);
}

static struct error *cpus_of_types(const struct machine *machine, const char *names,
				   struct cpuset **ret)
{
	scoped(core_choice) struct core_choice choice = {};
	scoped_mem char *name = NULL;

	TRY(core_choice_add(&choice, machine, names));
	*ret = core_choice_cpus(&choice, machine);
	if (cpuset_count(*ret))
		return NULL;
	name = core_choice_name(&choice);
	return error_new(ENODEV, "hstat --topology shows which CPUs are online",
			 "every CPU of %s is offline", name);
}

static struct error *use_setup(const struct invocation *invocation, const struct setup *setup,
			       int *status)
{
	scoped(cpuset) struct cpuset *pin = NULL;
	struct run_options options = invocation->run;

	if (invocation->pin)
		TRY(error_prefix(cpus_of_types(setup->machine, invocation->pin, &pin), "--pin"));
	options.pin = pin;
	if (invocation->mode == MODE_EXPLAIN)
		return explain(invocation, setup->measure, pin);
	if (compare_wanted(&invocation->compare))
		return compare_main(&invocation->compare, setup->measure, &options,
				    &invocation->output, invocation->strict, status);
	if (topdown_runs_wanted(invocation, measure_plan(setup->measure)))
		return topdown_runs(invocation, &options, status);

	const struct stat_run_options stat = { .run = &options,
					       .output = &invocation->output,
					       .strict = invocation->strict };

	return stat_run(setup->measure, &stat, status);
}

static struct error *plan_and_use(const struct invocation *invocation, int *status)
{
	scoped(setup) struct setup setup = { 0 };
	struct error *err = invocation->mode == MODE_EXPLAIN ?
				    setup_init_dry(&setup, &invocation->what) :
				    setup_init(&setup, &invocation->what);

	if (invocation->compare.lends_events && invocation->compare.loaded.choice.events.n)
		err = error_prefix(err, "counting the events of %s, as there is no -e",
				   invocation->compare.baseline);
	err = err ?: use_setup(invocation, &setup, status);
	/* Whichever file was one too many, it was the counters that took the rest. */
	return refusal_explain_files(err, setup.measure ? measure_plan(setup.measure) : NULL);
}

/* Several globs may match one entry. */
static bool is_first(struct lookup *seen, const struct listed *entry, size_t index)
{
	scoped_mem char *key = str_fmt("%s %s", entry->kind, entry->name);

	return lookup_add(seen, key, strlen(key), index) == index;
}

static void say_nothing_matches(const char *pattern, struct catalog *catalog)
{
	scoped_mem char *advice = vendor_advice(catalog_vendor_data(catalog));
	scoped_mem char *shown = str_excerpt(pattern);
	struct error *remark = error_new(0, advice, "no event or metric matches '%s'", shown);

	error_print(remark, "hstat");
	error_free(remark);
}

static void warn_of_folder(struct catalog *catalog)
{
	scoped_mem char *warning = vendor_warning(catalog_vendor_data(catalog));
	scoped_mem char *shown = str_printable(warning);

	if (shown)
		fprintf(stderr, "hstat: warning: %s\n", shown);
}

static struct error *list(const struct invocation *invocation, const struct machine *machine,
			  struct catalog *catalog)
{
	scoped(metrics) struct metrics *metrics = metrics_new(machine, catalog);
	scoped(listing) struct listing all = { 0 };
	scoped(lookup) struct lookup seen = { 0 };
	struct listing shown = { 0 }; /* borrows from all */

	vec_for_each(path, &invocation->what.request.metric_files)
		TRY(metrics_load(metrics, *path));
	for (size_t i = 0; i == 0 || i < invocation->globs.n; i++) {
		const char *glob = invocation->globs.n ? invocation->globs.at[i] : NULL;
		size_t start = all.n;

		TRY(catalog_list(catalog, glob, &all));
		TRY(metrics_list(metrics, glob, &all));
		listing_prefer_exact(&all, start, glob);
		if (glob && all.n == start)
			say_nothing_matches(glob, catalog);
	}
	if (all.n)
		warn_of_folder(catalog);
	vec_for_each(entry, &all)
		if (is_first(&seen, entry, entry - all.at))
			vec_push(&shown, *entry);

	struct error *err = output_listing(&invocation->output, &shown);

	vec_deinit(&shown);
	return err;
}

/* A reader that has seen enough of a list, as head has, is no failure. */
static struct error *unless_closed_pipe(struct error *err)
{
	if (!err || err->errnum != EPIPE)
		return err;
	error_free(err);
	return NULL;
}

static struct error *describe_machine(const struct invocation *invocation)
{
	scoped(machine) struct machine *machine = NULL;

	TRY(machine_from_options(&invocation->what, &machine));

	scoped(catalog) struct catalog *catalog =
		catalog_new(machine, invocation->what.request.event_dir);

	catalog_set_trial(catalog, probe_try_event, &kernel_probe);
	if (invocation->mode == MODE_LIST)
		return unless_closed_pipe(list(invocation, machine, catalog));
	if (invocation->mode == MODE_PERF_LIST)
		return unless_closed_pipe(perf_list_run(invocation, machine, catalog));

	struct error *why_no_bpf = bpf_counters_check();
	struct error *err = output_topology(&invocation->output, machine, catalog, why_no_bpf);

	error_free(why_no_bpf);
	return err;
}

/* A test that could check nothing ends as an error, so that no script takes it for a pass. */
static struct error *self_test_outcome(struct scorecard *scorecard, int *status)
{
	switch (scorecard_result(scorecard)) {
	case SELF_TEST_PASSED:
		break;
	case SELF_TEST_FAILED:
		*status = EXIT_CHECK_FAILED;
		return error_new(0, "please put this output in a bug report",
				 "--self-test: some counts are wrong on this machine");
	case SELF_TEST_INCONCLUSIVE:
		if (scorecard->failure)
			return error_prefix(take_ptr(&scorecard->failure), "--self-test");
		return error_new(ENOTSUP, NULL, "--self-test could check nothing: %s",
				 scorecard->at[0].why_skipped);
	}
	return NULL;
}

static struct error *self_test(const struct invocation *invocation, int *status)
{
	scoped(machine) struct machine *machine = NULL;
	scoped(scorecard) struct scorecard scorecard = { 0 };

	TRY(machine_from_options(&invocation->what, &machine));

	int stop_signal = checks_run(machine, &scorecard);

	if (stop_signal) {
		*status = EXIT_SIGNAL_BASE + stop_signal;
		return error_new(EINTR, NULL, "--self-test was interrupted");
	}
	if (!invocation->output.quiet)
		TRY(output_self_test(&invocation->output, &scorecard, machine));
	return self_test_outcome(&scorecard, status);
}

struct error *mode_run(const struct invocation *invocation, int *status)
{
	switch (invocation->mode) {
	case MODE_COUNT:
	case MODE_EXPLAIN:
		return invocation->compare.diff ? diff_main(invocation, status) :
						  plan_and_use(invocation, status);
	case MODE_LIST:
	case MODE_PERF_LIST:
	case MODE_TOPOLOGY:
		return describe_machine(invocation);
	case MODE_SELF_TEST:
		return self_test(invocation, status);
	case MODE_WORKLOAD:
		return workload_run(invocation->workload);
	case MODE_ANSWERED:
		break;
	}
	return NULL;
}
