// SPDX-License-Identifier: BSD-2-Clause
#include "cli/topdown_runs.h"

#include <limits.h>

#include "cli/stat_run.h"
#include "report/bottleneck.h"
#include "util/exit.h"

struct search {
	struct request_options what; /* a copy that owns only request.topdown_starts */
	struct output_options output;
	struct run_options run;
	VEC(struct report *) reports;
	struct error *failed_check; /* the first, for --strict */
};

static void drop_search(struct search *search)
{
	vec_for_each(report, &search->reports)
		report_free(*report);
	vec_deinit(&search->reports);
	vec_deinit(&search->what.request.topdown_starts);
	error_free(search->failed_check);
}

/* A thread of one run is not there in the next, and intervals have no one path to follow. */
bool topdown_runs_wanted(const struct invocation *invocation, const struct plan *plan)
{
	scoped(plan_info) struct plan_info *info = NULL;

	if (!invocation->what.request.topdown_auto || invocation->run.repeat <= 1 ||
	    invocation->run.interval_ns)
		return false;
	info = plan_info_new(plan);
	return !info->per_task && !info->has_cgroups && !info->by_subject;
}

/*
 * Let the next run start below the end of each path, or at the top for a core type that the command
 * has not run on yet. False if no path goes on.
 */
static bool choose_starts(struct search *search, const struct report *report, size_t depth)
{
	struct request *request = &search->what.request;
	bool goes_on = false;

	request->topdown_starts.n = 0;
	vec_for_each(scope, &report->scopes) {
		vec_for_each(core, &report->info->cores) {
			scoped(bottleneck) struct bottleneck found =
				bottleneck_find(report, scope, *core);
			struct topdown_start start = { .pmu = (*core)->name };

			if (found.goes_deeper && found.path.n < depth)
				start.node = found.path.at[found.path.n - 1]->info->name;
			if (start.node || (!found.has_values && report->scopes.n == 1))
				vec_push(&request->topdown_starts, start);
			goes_on |= start.node != NULL;
		}
	}
	return goes_on;
}

static struct error *measure_level(struct search *search, bool strict, int *status)
{
	const struct stat_run_options stat = {
		.run = &search->run,
		.output = &search->output,
		.earlier = search->reports.n ? search->reports.at[search->reports.n - 1] : NULL,
	};
	scoped(setup) struct setup setup = {};
	struct report *report;

	TRY(setup_init(&setup, &search->what));
	TRY(stat_run(setup.measure, &stat, status));
	report = measure_report(setup.measure, SPAN_RUN);
	report->earlier = stat.earlier;
	vec_push(&search->reports, report);
	if (strict && !search->failed_check)
		search->failed_check = report_check(report);
	return NULL;
}

struct error *topdown_runs(const struct invocation *invocation, const struct run_options *options,
			   int *status)
{
	scoped(search) struct search search = { invocation->what, invocation->output, *options };
	size_t depth = invocation->what.request.topdown_depth ?: INT_MAX;

	search.what.request.topdown_depth = 1;
	search.run.repeat = 1;
	for (int done = 0; done < options->repeat; done++) {
		TRY(measure_level(&search, invocation->strict, status));
		/* A command that failed or was interrupted did not do its usual work. */
		if (*status || !choose_starts(&search, search.reports.at[done], depth))
			break;
		search.output.append = true;
	}
	if (search.failed_check && !*status)
		*status = EXIT_CHECK_FAILED;
	return take_ptr(&search.failed_check);
}
