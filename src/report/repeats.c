// SPDX-License-Identifier: BSD-2-Clause
/* What the sums do at the end of each run of -r. */
#include <sys/param.h>

#include "report/sums_private.h"
#include "util/tally.h"

static void merge_sum(struct sum *sum, const struct sum *more)
{
	sum->scaled += more->scaled;
	sum->raw += more->raw;
	sum->enabled_ns += more->enabled_ns;
	sum->running_ns += more->running_ns;
	sum->starved_ns += more->starved_ns;
	vec_resize(&sum->scheduling, MAX(sum->scheduling.n, more->scheduling.n));
	for (size_t i = 0; i < more->scheduling.n; i++)
		sum->scheduling.at[i] = MAX(sum->scheduling.at[i], more->scheduling.at[i]);
}

static void merge_task(const struct sums *sums, struct subject_sums *row, struct subject_sums *task)
{
	vec_resize(&row->topo_units, MAX(row->topo_units.n, task->topo_units.n));
	for (size_t unit = 0; unit < task->topo_units.n; unit++) {
		struct sum **into = &row->topo_units.at[unit], **from = &task->topo_units.at[unit];

		if (!*into)
			*into = take_ptr(from);
		for (size_t i = 0; *from && i < sums->plan->counters.n; i++)
			merge_sum(&(*into)[i], &(*from)[i]);
	}
	vec_for_each(notice, &task->notices) {
		struct notice *copy = notices_add_like(&row->notices, notice);

		if (notice->subjects.n)
			notice_name_subject(copy, &row->subject);
	}
	subject_sums_deinit(sums, task);
}

/*
 * Each run of a command has tasks of its own. A task continues the row of the earlier runs' task
 * that had the same name, and as many namesakes born before it.
 */
static void match_tasks(struct sums *sums)
{
	scoped(tally) struct tally namesakes = {};
	size_t kept = sums->nr_matched + 1;

	for (size_t i = kept; i < sums->subjects.n; i++) {
		struct subject_sums *task = &sums->subjects.at[i];
		const char *name = task->subject.name;
		scoped_mem char *key =
			str_fmt("%zu %s", tally_add(&namesakes, name, strlen(name)), name);
		size_t row = lookup_add(&sums->matched_index, key, strlen(key), kept);

		if (row == kept)
			sums->subjects.at[kept++] = *task;
		else
			merge_task(sums, &sums->subjects.at[row], task);
	}
	sums->subjects.n = kept;
	sums->nr_matched = kept - 1;
	/* All these tasks have ended, so no later reading is theirs. */
	lookup_deinit(&sums->subject_index);
}

void sums_end_run(struct sums *sums)
{
	size_t run = sums->run_elapsed_ns.n;

	if (sums->plan->target == &target_command && task_row_target(sums->plan->selection))
		match_tasks(sums);
	vec_push(&sums->run_elapsed_ns, sums->elapsed_ns - sums->elapsed_before_run_ns);
	sums->elapsed_before_run_ns = sums->elapsed_ns;
	vec_for_each(own, &sums->subjects)
		vec_for_each(topo_unit_sums, &own->topo_units)
			for (size_t i = 0; *topo_unit_sums && i < sums->plan->counters.n; i++) {
				struct sum *sum = &(*topo_unit_sums)[i];

				/* A new subject counted 0 in the earlier runs. */
				vec_resize(&sum->of_runs, run + 1);
				sum->of_runs.at[run] = sum_shown(sums->plan, sum) - sum->before_run;
				sum->before_run = sum_shown(sums->plan, sum);
			}
}
