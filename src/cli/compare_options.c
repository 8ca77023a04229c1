// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare_options.h"

#include <errno.h>

#include "compare/guess_choice.h"
#include "compare/saved.h"
#include "output/format.h"
#include "util/file.h"

enum {
	KEY_COMPARE = KEY_LONG,
	KEY_PARAM,
	KEY_NAME,
	KEY_WARMUP,
	KEY_SAVE,
	KEY_BASELINE,
	KEY_DIFF,
	KEY_FAIL_IF,
	KEY_FAIL_UNSURE,
};

static const struct argp_option compare_table[] = {
	HEADING("Comparing:", 9),
	FLAG("compare", KEY_COMPARE, "Compare 'CMD A' 'CMD B'..., or core types on one"),
	VALUE("param", KEY_PARAM, "NAME=LIST", "Fill {NAME} in them with each of 1..4, or a,b"),
	VALUE("name", KEY_NAME, "LABEL", "Name the next side of a comparison"),
	VALUE("warmup", KEY_WARMUP, "N", "First run each command N times, uncounted"),
	VALUE("save", KEY_SAVE, "FILE", "Store the runs in FILE"),
	VALUE("baseline", KEY_BASELINE, "FILE", "Compare with the runs stored in FILE"),
	FLAG("diff", KEY_DIFF, "Compare two stored files, and run nothing"),
	VALUE("fail-if", KEY_FAIL_IF, "EXPR", "Exit 123 if, say, 'instructions > +2%'"),
	FLAG("fail-unsure", KEY_FAIL_UNSURE, "Also exit 123 if the runs cannot decide a gate"),
	{ 0 },
};

static struct error *set_path(const char **path, const char *arg)
{
	*path = arg;
	return *arg ? NULL : error_new(EINVAL, NULL, "the file's name is empty");
}

static struct error *add_name(struct compare_options *options, const char *name)
{
	vec_push(&options->names, name);
	return *name ? NULL : error_new(EINVAL, NULL, "the name is empty");
}

static struct error *quoting(const char *arg, struct error *err)
{
	scoped_mem char *shown = str_excerpt(arg);

	return error_prefix(err, "'%s'", shown);
}

static struct error *apply(void *input, int key, const char *arg)
{
	struct compare_options *options = input;

	/* clang-format off */
	switch (key) {
	case KEY_PARAM:       return quoting(arg, sweep_parse(&options->sweep, arg));
	case KEY_NAME:        return add_name(options, arg);
	case KEY_WARMUP:      return option_int(arg, 0, RUN_LIMIT, &options->warmup);
	case KEY_SAVE:        return set_path(&options->save, arg);
	case KEY_BASELINE:    return set_path(&options->baseline, arg);
	case KEY_DIFF:        options->diff = true; return NULL;
	case KEY_FAIL_IF:     return quoting(arg, gates_parse(&options->gates, arg));
	case KEY_FAIL_UNSURE: options->gates.fail_unsure = true; return NULL;
	default:              options->compare = true; return NULL;
	}
	/* clang-format on */
}

struct option_set compare_option_set(struct compare_options *options)
{
	return (struct option_set){ compare_table, apply, options };
}

static struct error *check_conflicts(const struct compare_options *options,
				     const struct run_options *run,
				     const struct output_options *output)
{
	bool table = compare_prints_table(options);
	bool keeps_runs = table || options->save || options->gates.n;
	const struct option_rule rules[] = {
		{ options->compare && !run->command, "--compare needs commands",
		  "quote each as one word: --compare 'gzip -1 f' 'gzip -9 f'" },
		{ options->sweep.n && !options->compare, "--param fills the commands of --compare",
		  "for example: --param n=1..4 --compare 'make -j{n}'" },
		{ options->names.n && !table && !options->save,
		  "--name labels the sides of a comparison",
		  "add --compare, --baseline, --save or --diff" },
		{ options->warmup && !run->command, "--warmup needs a command", "leave it out" },
		{ keeps_runs && (run->repeat == RUN_FOREVER || run->repeat > RUN_LIMIT),
		  "comparing, saving and gates take up to 100000 runs", "give -r a number from 1" },
		{ table && run->interval_ns, "a comparison is of whole runs", "leave out -I" },
		{ table && !output->format->put_comparison, "this format cannot print a comparison",
		  "use --format=json or --format=csv" },
		{ table && output->append && output->format->prepare_append,
		  "a comparison's CSV cannot be appended to a file", "leave out --append" },
		{ table && output->table, "--table is not for comparisons",
		  "--format=json has each run's values" },
		{ file_is_same(output->path, options->baseline), "-o would overwrite the baseline",
		  "give -o another file" },
		{ file_is_same(output->path, options->save), "-o and --save name the same file",
		  "give -o another file" },
	};

	return options_check(rules, ARRAY_SIZE(rules));
}

static struct error *check_diff(const struct compare_options *options,
				const struct request *request, const struct run_options *run,
				const struct output_options *output)
{
	char *const *files = run->command;
	bool has_two = files && files[1] && !files[2];
	const struct option_rule rules[] = {
		{ options->compare || options->baseline || options->save || options->warmup ||
			  run->repeat || run->pre || run->post || request->events.n ||
			  request->metrics.n || request->topdown_level ||
			  (files && request->target != &target_command),
		  "--diff runs and counts nothing",
		  "give it only --name, gates, and options for the output" },
		{ !has_two, "--diff needs two files", "for example: --diff old.json new.json" },
		{ options->names.n > 2, "--diff has two files to name",
		  "give --name once for each" },
		{ has_two && (file_is_same(output->path, files[0]) ||
			      file_is_same(output->path, files[1])),
		  "-o would overwrite a file of --diff", "give -o another file" },
	};

	return options_check(rules, ARRAY_SIZE(rules));
}

static struct error *check_parameters_are_used(const struct sweep *sweep,
					       const struct run_options *run)
{
	vec_for_each(parameter, sweep) {
		bool used = parameter_is_in(parameter, run->pre) ||
			    parameter_is_in(parameter, run->post);

		for (char *const *line = run->command; *line; line++)
			used |= parameter_is_in(parameter, *line);
		if (!used)
			return error_new(EINVAL, "write it where the value belongs",
					 "--param: no command holds {%s}", parameter->name);
	}
	return NULL;
}

struct error *compare_options_finish(struct compare_options *options, struct request *request,
				     const struct run_options *run,
				     const struct output_options *output)
{
	if (options->diff)
		TRY(check_diff(options, request, run, output));
	TRY(check_conflicts(options, run, output));
	TRY(check_parameters_are_used(&options->sweep, run));
	if (!options->baseline)
		return NULL;
	TRY(saved_load(options->baseline, &options->loaded));
	options->lends_events = !request->events.n && !request->no_defaults;
	if (!options->lends_events)
		return NULL;
	if (options->loaded.choice.is_unknown)
		record_guess_choice(&options->loaded);
	choice_lend(&options->loaded.choice, request);
	return NULL;
}

void compare_options_deinit(struct compare_options *options)
{
	gates_deinit(&options->gates);
	sweep_deinit(&options->sweep);
	vec_deinit(&options->names);
	record_deinit(&options->loaded);
}
