// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare_runs.h"

#include <errno.h>

#include "cli/compare_facts.h"
#include "compare/from_report.h"
#include "compare/words.h"
#include "util/exit.h"

/* The core type that --pin chose, or NULL. */
static const struct pmu *pinned_core(const struct bench *bench)
{
	const struct cpuset *pin = bench->run->pin;

	return pin ? machine_core_of(bench->plan->machine, cpuset_first(pin)) : NULL;
}

/* Add a side. With @line NULL it runs the ordinary command. */
static struct error *add_side(struct bench *bench, const char *line, const struct pmu *core)
{
	struct variant *variant = vec_add(&bench->variants);
	struct side *side = vec_add(&bench->record.sides);
	char *const *command = bench->run->command;
	scoped_mem char *typed = line ? str_dup(line) : command ? words_join(command) : NULL;
	scoped_mem char *shown = str_excerpt(typed ?: "");

	if (bench->variants.n > SIDE_LIMIT)
		return error_new(E2BIG, NULL, "--compare takes up to %d commands", SIDE_LIMIT);
	variant->core = core;
	side->pin = core ? str_printable(core->name) : NULL;
	side->command = typed ? str_printable(typed) : NULL;
	return line ? error_prefix(words_split(line, &variant->argv), "--compare '%s'", shown) :
		      NULL;
}

static struct error *add_side_on_each_core_type(struct bench *bench, const char *line)
{
	const struct option_rule rules[] = {
		{ bench->run->pin, "--compare with one command runs it on each core type",
		  "leave out --pin, or give a second command" },
		{ bench->plan->cputype, "--compare with one command counts on each core type",
		  "leave out --cputype, or give a second command" },
	};

	TRY(options_check(rules, ARRAY_SIZE(rules)));
	vec_for_each(core, &bench->plan->machine->cores)
		if (cpuset_count((*core)->cpus))
			TRY(add_side(bench, line, *core));
	if (bench->variants.n < 2)
		return error_new(
			EINVAL, "give a second command, or --baseline",
			"--compare with one command needs two core types, and this machine shows %zu",
			bench->variants.n);
	return NULL;
}

struct error *bench_add_sides(struct bench *bench, bool compare, const struct record *baseline)
{
	char *const *lines = bench->run->command;

	compare_note_facts(&bench->record, measure_request(bench->measure), bench->plan,
			   bench->run);
	bench->progress = progress_start(!bench->output->quiet);
	if (!compare)
		return add_side(bench, NULL, pinned_core(bench));
	/* A lone command runs on each core type, unless a baseline was made in another way. */
	if (!lines[1] && (!baseline || (record_is_by_core_type(baseline) && !bench->run->pin)))
		return add_side_on_each_core_type(bench, lines[0]);
	for (; *lines; lines++)
		TRY(add_side(bench, *lines, pinned_core(bench)));
	return NULL;
}

void bench_note_run(struct bench *bench, size_t side, const struct report *report)
{
	if (bench->strict && !bench->failed_check)
		bench->failed_check = report_check(report);
	side_add_report(&bench->record.sides.at[side], report);
}

/* One run of one side. */
struct side_run {
	struct bench *bench;
	size_t side;
};

static struct error *on_each_run(void *context, const struct report *report)
{
	const struct side_run *side_run = context;

	bench_note_run(side_run->bench, side_run->side, report);
	return NULL;
}

static struct run_options options_for(const struct bench *bench, const struct variant *variant)
{
	struct run_options options = *bench->run;

	options.repeat = 0;
	if (variant->core)
		options.pin = variant->core->cpus;
	if (variant->argv.n) {
		options.command = variant->argv.at;
		options.silence_command = true;
	}
	return options;
}

static struct error *run_side(struct bench *bench, size_t index, bool counts, int *status)
{
	const struct side *side = &bench->record.sides.at[index];
	struct side_run side_run = { bench, index };
	struct run_options options = options_for(bench, &bench->variants.at[index]);
	const struct run_listener listener = { .each_run = counts ? on_each_run : NULL,
					       .context = &side_run };
	scoped_mem char *shown = str_excerpt(side->command ?: "");
	struct run_result result;
	struct error *err;

	/* The commands of --control are meant for the runs that count, not for the warm-up. */
	if (!counts)
		options.control = NULL;
	err = run(bench->measure, &options, &listener, &result);
	if (!err || result.not_started)
		*status = result.exit_status;
	TRY(err);
	/* With no command, a signal is how a single run ends. */
	if (result.stop_signal && (options.command || bench->run->repeat > 1 || !side->runs)) {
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

/* Running the sides in turn spreads a drift, such as a warming chip, over all sides alike. */
static struct error *run_rounds(struct bench *bench, int rounds, bool counts, int *status)
{
	size_t n = bench->variants.n, total = rounds * n;
	struct error *err = NULL;

	for (size_t i = 0; i < total && !err; i++) {
		if (total > 1)
			progress_show(&bench->progress, "%s %zu of %zu", counts ? "run" : "warm-up",
				      i + 1, total);
		err = run_side(bench, i % n, counts, status);
	}
	progress_clear(&bench->progress);
	return err;
}

struct error *bench_warm_up(struct bench *bench, int rounds, int *status)
{
	return run_rounds(bench, rounds, false, status);
}

struct error *bench_run(struct bench *bench, int rounds, int *status)
{
	return run_rounds(bench, rounds, true, status);
}

void bench_deinit(struct bench *bench)
{
	vec_for_each(variant, &bench->variants)
		strings_deinit(&variant->argv);
	vec_deinit(&bench->variants);
	record_deinit(&bench->record);
	error_free(bench->failed_check);
}
