// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare_runs.h"

#include <errno.h>

#include "compare/from_report.h"
#include "compare/words.h"
#include "util/exit.h"

/* The core type that --pin chose, or NULL. */
static const struct pmu *pinned_core(const struct contest *contest)
{
	const struct cpuset *pin = contest->run->pin;

	return pin ? machine_core_of(contest->plan->machine, cpuset_first(pin)) : NULL;
}

/* With @line NULL, the ordinary command. */
static struct error *enter(struct contest *contest, const char *line, const struct pmu *core)
{
	struct entrant *entrant = vec_add(&contest->entrants);
	struct side *side = vec_add(&contest->record.sides);
	char *const *command = contest->run->command;
	scoped_mem char *typed = line ? str_dup(line) : command ? words_join(command) : NULL;
	scoped_mem char *shown = str_excerpt(typed ?: "");

	if (contest->entrants.n > SIDE_LIMIT)
		return error_new(E2BIG, NULL, "--compare takes up to %d commands", SIDE_LIMIT);
	entrant->core = core;
	side->pin = core ? str_printable(core->name) : NULL;
	side->command = typed ? str_printable(typed) : NULL;
	return line ? error_prefix(words_split(line, &entrant->argv), "--compare '%s'", shown) :
		      NULL;
}

static struct error *enter_on_each_core_type(struct contest *contest, const char *line)
{
	const struct option_rule rules[] = {
		{ contest->run->pin, "--compare with one command runs it on each core type",
		  "leave out --pin, or give a second command" },
		{ contest->plan->request->cputype,
		  "--compare with one command counts on each core type",
		  "leave out --cputype, or give a second command" },
	};

	TRY(options_check(rules, ARRAY_SIZE(rules)));
	vec_for_each(core, &contest->plan->machine->cores)
		if (cpuset_count((*core)->cpus))
			TRY(enter(contest, line, *core));
	if (contest->entrants.n < 2)
		return error_new(
			EINVAL, "give a second command, or --baseline",
			"--compare with one command needs two core types, and this machine shows %zu",
			contest->entrants.n);
	return NULL;
}

struct error *contest_enter(struct contest *contest, bool compare, const struct record *baseline)
{
	const struct run_options *run = contest->run;
	const struct window window = {
		.delay_ns = run->delay_ns,
		.limit_ns = run->timeout_ns ?: run->interval_ns * run->interval_count,
		.start_paused = run->start_paused,
		.controlled = run->control,
	};
	char *const *lines = run->command;

	sample_describe(&contest->record, contest->plan, &window);
	contest->progress = progress_start(!contest->output->quiet);
	if (!compare)
		return enter(contest, NULL, pinned_core(contest));
	/* Against a baseline, a lone command is run as that one was. */
	if (!lines[1] && (!baseline || (record_is_by_core_type(baseline) && !contest->run->pin)))
		return enter_on_each_core_type(contest, lines[0]);
	for (; *lines; lines++)
		TRY(enter(contest, *lines, pinned_core(contest)));
	return NULL;
}

void contest_note_run(struct contest *contest, size_t side, const struct report *report)
{
	if (contest->strict && !contest->failed_check)
		contest->failed_check = report_check(report);
	sample_run(&contest->record.sides.at[side], report);
}

/* One run of one side. */
struct turn {
	struct contest *contest;
	size_t side;
};

static struct error *on_each_run(void *context, const struct report *report)
{
	const struct turn *turn = context;

	contest_note_run(turn->contest, turn->side, report);
	return NULL;
}

static struct run_options options_for(const struct contest *contest, const struct entrant *entrant)
{
	struct run_options options = *contest->run;

	options.repeat = 0;
	options.forever = false;
	if (entrant->core)
		options.pin = entrant->core->cpus;
	if (entrant->argv.n) {
		options.command = entrant->argv.at;
		options.silence_command = true;
	}
	return options;
}

static struct error *take_turn(struct contest *contest, size_t index, bool counts, int *status)
{
	const struct side *side = &contest->record.sides.at[index];
	struct turn turn = { contest, index };
	struct run_options options = options_for(contest, &contest->entrants.at[index]);
	const struct run_listener listener = { .each_run = counts ? on_each_run : NULL,
					       .context = &turn };
	scoped_mem char *shown = str_excerpt(side->command ?: "");
	struct run_result result;
	struct error *err;

	/* What a controller says is meant for the runs that count. */
	if (!counts)
		options.control = NULL;
	err = run(contest->measure, &options, &listener, &result);
	if (!err || result.not_started)
		*status = result.exit_status;
	TRY(err);
	/* With no command, a signal is how a single run ends. */
	if (result.stop_signal && (options.command || contest->run->repeat > 1 || !side->runs)) {
		*status = *status ?: EXIT_SIGNAL_BASE + result.stop_signal;
		return error_new(EINTR, NULL, "interrupted, so nothing is compared or saved");
	}
	if (result.exit_status)
		return error_new(
			ECANCELED, "if that is expected, wrap it: sh -c \"COMMAND || true\"",
			"'%s' failed with status %d%s%s, so nothing is compared or saved", shown,
			result.exit_status, side->pin ? " on " : "", side->pin ?: "");
	return NULL;
}

/* Taking turns spreads a drift, such as a warming chip, over all sides alike. */
static struct error *take_turns(struct contest *contest, int rounds, bool counts, int *status)
{
	size_t n = contest->entrants.n, total = rounds * n;
	struct error *err = NULL;

	for (size_t turn = 0; turn < total && !err; turn++) {
		if (total > 1)
			progress_show(&contest->progress, "%s %zu of %zu",
				      counts ? "run" : "warm-up", turn + 1, total);
		err = take_turn(contest, turn % n, counts, status);
	}
	progress_clear(&contest->progress);
	return err;
}

struct error *contest_warm_up(struct contest *contest, int rounds, int *status)
{
	return take_turns(contest, rounds, false, status);
}

struct error *contest_run(struct contest *contest, int rounds, int *status)
{
	return take_turns(contest, rounds, true, status);
}

void contest_deinit(struct contest *contest)
{
	vec_for_each(entrant, &contest->entrants)
		strings_deinit(&entrant->argv);
	vec_deinit(&contest->entrants);
	record_deinit(&contest->record);
	error_free(contest->failed_check);
}
