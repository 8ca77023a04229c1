// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare_runs.h"

#include <errno.h>

#include "cli/compare_facts.h"
#include "cli/compare_types.h"
#include "compare/comparison.h"
#include "compare/from_report.h"
#include "compare/words.h"
#include "util/exit.h"

static struct error *split_line(const char *line, struct variant *variant)
{
	scoped(strings) struct strings words = { 0 };
	size_t n;

	TRY(words_split(line, &words));
	n = words_count_assignments(words.at);
	if (!words.at[n])
		return error_new(EINVAL, "give a program after the variables", "it runs nothing");
	for (size_t i = 0; i < words.n; i++)
		vec_push(i < n ? &variant->variables : &variant->argv, take_ptr(&words.at[i]));
	return NULL;
}

/* Add a side. With @line NULL it runs the ordinary command. */
static struct error *add_side(struct bench *bench, const char *line, const struct cpuset *cpus)
{
	struct variant *variant = vec_add(&bench->variants);
	struct side *side = vec_add(&bench->record.sides);
	char *const *command = bench->run->command;
	scoped_mem char *typed = line ? str_dup(line) : command ? words_join(command) : NULL;
	scoped_mem char *shown = str_excerpt(typed ?: "");

	if (bench->variants.n > SIDE_LIMIT)
		return error_new(E2BIG, NULL, "--compare takes up to %d commands", SIDE_LIMIT);
	if (cpus) {
		struct pin pin = pin_of_cpus(bench->plan->machine, cpus);

		variant->pin = take_ptr(&pin.cpus);
		side->pin = str_printable(pin.name);
		side->rank = pin.rank;
		pin_deinit(&pin);
	}
	side->command = str_printable(typed);
	return line ? error_prefix(split_line(line, variant), "--compare '%s'", shown) : NULL;
}

static struct error *add_side_on_each_core_type(struct bench *bench, const char *line)
{
	scoped(pins) struct pins pins = pins_of_machine(bench->plan, bench->run->pin);
	const struct option_rule rules[] = {
		{ bench->run->pin && pins.n < 2,
		  "--compare with one command runs it on each core type",
		  "give --pin several core types or none, or give a second command" },
		{ !core_choice_is_empty(&bench->plan->cputype),
		  "--compare with one command counts on each core type",
		  "leave out --cputype, or give a second command" },
	};

	TRY(options_check(rules, ARRAY_SIZE(rules)));
	vec_for_each(pin, &pins) {
		TRY(add_side(bench, line, pin->cpus));
		if (pin->title && !str_equal(pin->title, pin->name))
			bench->record.sides.at[pin - pins.at].name = str_dup(pin->title);
	}
	if (bench->variants.n < 2)
		return error_new(
			EINVAL, "give a second command, or --baseline",
			"--compare with one command needs two core types, and this machine shows %zu",
			bench->variants.n);
	return NULL;
}

/* "A n=4", or "n=4" for a lone command. A value that --name holds is not repeated. */
static char *sweep_side_name(const struct sweep *sweep, size_t point, const char *label)
{
	scoped(strings) struct strings words = { 0 };
	scoped_mem char *name = NULL;

	if (label)
		vec_push(&words, sweep_fill(sweep, point, label));
	vec_for_each(parameter, sweep)
		if (!parameter_is_in(parameter, label))
			strings_addf(&words, "%s=%s", parameter->name,
				     sweep_value(sweep, point, parameter));
	name = strings_join(&words, " ");
	return str_printable(name);
}

static struct error *add_side_at_each_point(struct bench *bench, const struct sweep *sweep,
					    const char *line, const char *label)
{
	for (size_t point = 0; point < sweep_nr_points(sweep); point++) {
		scoped_mem char *filled = sweep_fill(sweep, point, line);
		size_t index = bench->variants.n;

		TRY(add_side(bench, filled, bench->run->pin));

		struct side *side = &bench->record.sides.at[index];

		bench->variants.at[index].pre = sweep_fill(sweep, point, bench->run->pre);
		bench->variants.at[index].post = sweep_fill(sweep, point, bench->run->post);
		side->name = sweep_side_name(sweep, point, label);
		vec_for_each(parameter, sweep)
			facts_add(&side->parameters, parameter->name,
				  sweep_value(sweep, point, parameter));
	}
	return NULL;
}

static struct error *check_nr_names(const struct compare_options *options, size_t n,
				    const char *what)
{
	if (options->names.n <= n)
		return NULL;
	return error_new(EINVAL, "give one for each, in order",
			 "--name is given %zu times, for %zu %s%s", options->names.n, n, what,
			 n == 1 ? "" : "s");
}

static struct error *add_sweep(struct bench *bench, const struct compare_options *options)
{
	char *const *lines = bench->run->command;
	size_t n = 0;

	while (lines[n])
		n++;
	TRY(check_nr_names(options, n, "command"));
	for (size_t i = 0; i < n; i++) {
		scoped_mem char *letter = n > 1 ? side_default_name(i, n) : NULL;

		TRY(add_side_at_each_point(bench, &options->sweep, lines[i],
					   i < options->names.n ? options->names.at[i] : letter));
	}
	return NULL;
}

static bool pins_one_side(const struct bench *bench)
{
	scoped(pins) struct pins pins = pins_of_machine(bench->plan, bench->run->pin);

	return bench->run->pin && pins.n < 2;
}

static struct error *add_commands(struct bench *bench, const struct compare_options *options)
{
	char *const *lines = bench->run->command;

	if (!options->compare)
		return add_side(bench, NULL, bench->run->pin);
	/* A lone command runs on each core type, unless a baseline was made in another way. */
	if (!lines[1] && (!options->baseline ||
			  (record_is_by_core_type(&options->loaded) && !pins_one_side(bench))))
		return add_side_on_each_core_type(bench, lines[0]);
	for (; *lines; lines++)
		TRY(add_side(bench, *lines, bench->run->pin));
	return NULL;
}

struct error *bench_add_sides(struct bench *bench, const struct compare_options *options)
{
	compare_note_facts(&bench->record, measure_request(bench->measure), bench->plan,
			   bench->run);
	bench->progress = progress_start(!bench->output->quiet);
	if (options->sweep.n)
		return add_sweep(bench, options);
	TRY(add_commands(bench, options));
	TRY(check_nr_names(options, bench->record.sides.n, "side"));
	for (size_t i = 0; i < options->names.n; i++)
		str_replace(&bench->record.sides.at[i].name, str_printable(options->names.at[i]));
	return NULL;
}

void bench_note_run(struct bench *bench, size_t side, const struct report *report)
{
	if (bench->strict && !bench->failed_check)
		bench->failed_check = report_check(report);
	/* Sides that are core types face each other as wholes, since they have no row in common. */
	side_add_report(&bench->record.sides.at[side], report,
			report->info->level == TOPO_CORE_TYPE &&
					record_is_by_core_type(&bench->record) ?
				report->whole :
				report);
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
	options.pre = variant->pre ?: options.pre;
	options.post = variant->post ?: options.post;
	options.variables = &variant->variables;
	options.pin = variant->pin;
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
	vec_for_each(variant, &bench->variants) {
		cpuset_free(variant->pin);
		strings_deinit(&variant->argv);
		strings_deinit(&variant->variables);
		free(variant->pre);
		free(variant->post);
	}
	vec_deinit(&bench->variants);
	record_deinit(&bench->record);
	error_free(bench->failed_check);
}
