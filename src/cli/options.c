// SPDX-License-Identifier: BSD-2-Clause
#include "cli/options.h"

#include <limits.h>
#include <math.h>
#include <sys/param.h>

#include "cli/option_history.h"

/* One call of argp_parse(). */
struct parse {
	const struct usage *usage;
	struct parsed parsed;
	struct argp root;
	VEC(struct binding) bindings;
	struct strings prefixes; /* the names of the rows that add_prefix() made */
	int next;		 /* the first word that is not wholly understood */
	int nr_words;
	const struct binding *last_binding; /* of the option before the next word, or NULL */
	int last_key;
	struct error *error;
};

/* One argp child. */
struct binding {
	struct argp argp;
	struct option_set set;
	struct parse *parse;
	VEC(struct argp_option) rows; /* what argp sees: the set's rows, then those for prefixes */
};

static const struct argp_option common_options[] = {
	HEADING("", -1),
	FLAG("help", 'h', "Print this list"),
	FLAG("version", 'V', "Print the version"),
	{ 0 },
};

static bool is_row(const struct argp_option *option)
{
	return option->name || option->doc;
}

static struct error *answer(void *input, int key, const char *arg)
{
	struct parse *parse = input;

	if (key == 'V' && parse->usage->version)
		puts(parse->usage->version);
	else if (key == 'V')
		printf("%s %s\n", parse->usage->program, PACKAGE_VERSION);
	else
		argp_help(&parse->root, stdout, ARGP_HELP_STD_HELP, (char *)parse->usage->program);
	parse->parsed.answered = true;
	if (fflush(stdout) || ferror(stdout))
		return error_sys(errno, NULL, "cannot write to standard output");
	return NULL;
}

static const struct argp_option *find_key(const struct argp_option *table, int key)
{
	for (const struct argp_option *option = table; is_row(option); option++)
		if (option->name && option->key == key)
			return option;
	return NULL;
}

static error_t apply_option(const struct binding *binding, const struct argp_option *option,
			    const char *arg, const struct argp_state *state)
{
	struct parse *parse = binding->parse;

	parse->next = state->next;
	parse->last_binding = binding;
	parse->last_key = option->key;
	parse->error = error_prefix(binding->set.apply(binding->set.input, option->key, arg),
				    "--%s", option->name);
	return parse->error || parse->parsed.answered ? ECANCELED : 0;
}

static error_t on_option(int key, char *arg, struct argp_state *state)
{
	/* argp sends ARGP_KEY_INIT before it has given the children their inputs. */
	const struct binding *binding = key == ARGP_KEY_INIT ? NULL : state->input;
	const struct argp_option *option = binding ? find_key(binding->set.options, key) : NULL;

	return option ? apply_option(binding, option, arg, state) : ARGP_ERR_UNKNOWN;
}

static error_t on_word(int key, char *arg, struct argp_state *state)
{
	struct parse *parse = state->input;

	if (key == ARGP_KEY_INIT) {
		for (size_t i = 0; i < parse->bindings.n; i++)
			state->child_inputs[i] = &parse->bindings.at[i];
		return 0;
	}
	if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;

	const struct binding *last = take_ptr(&parse->last_binding);

	if (last && !state->quoted && last->set.takes_more &&
	    last->set.takes_more(parse->last_key, arg))
		return apply_option(last, find_key(last->set.options, parse->last_key), arg, state);
	if (parse->usage->words_stand_alone &&
	    parse->usage->words_stand_alone(parse->usage->context)) {
		/* Gather them at the front of argv, over the words that have been parsed. */
		state->argv[++parse->nr_words] = arg;
		parse->next = state->next;
		return 0;
	}
	parse->parsed.args = &state->argv[state->next - 1];
	state->next = state->argc;
	return 0;
}

/* In a word of short options, either a letter is unknown or the last one lacks its value. */
static struct error *bad_letters(const struct parse *parse, const char *word)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct argp_option *option = NULL;

		vec_for_each(binding, &parse->bindings)
			option = option ?: find_key(binding->set.options, *letter);
		if (!option)
			return error_new(EINVAL, NULL, "unknown option '-%c'", *letter);
		if (option->arg)
			return error_new(EINVAL, NULL, "-%c needs a value: -%c %s", *letter,
					 *letter, option->arg);
	}
	return error_new(EINVAL, NULL, "cannot parse the options");
}

static struct error *bad_value(const struct argp_option *option)
{
	if (!option->arg)
		return error_new(EINVAL, NULL, "--%s takes no value", option->name);
	return error_new(EINVAL, NULL, "--%s needs a value: --%s %s", option->name, option->name,
			 option->arg);
}

/* A row of one of the tables. */
struct match {
	const struct binding *binding;
	const struct argp_option *option;
};

/* The option that --@name stands for: the one of that name, or else the oldest that starts so. */
static struct match find_name(const struct parse *parse, const char *name)
{
	unsigned int oldest = UINT_MAX;
	struct match match = { 0 };

	vec_for_each(binding, &parse->bindings) {
		for (const struct argp_option *option = binding->set.options; is_row(option);
		     option++) {
			if (!option->name || !*name || !str_after(option->name, name))
				continue;
			if (str_equal(option->name, name))
				return (struct match){ binding, option };

			unsigned int generation = option_generation(option->name);

			if (generation < oldest)
				match = (struct match){ binding, option };
			else if (generation == oldest)
				match = (struct match){ 0 };
			oldest = MIN(oldest, generation);
		}
	}
	return match;
}

/* The NAME of --NAME or --NAME=VALUE. */
static char *long_name(const char *word)
{
	return str_ndup(word + 2, strcspn(word + 2, "="));
}

static struct error *bad_name(const struct parse *parse, const char *word)
{
	scoped_mem char *name = long_name(word);
	scoped_mem char *shown = str_excerpt(name);
	scoped(strings) struct strings longer = { 0 };
	struct nearest nearest = { .word = name };
	struct match match = find_name(parse, name);

	if (match.option)
		return bad_value(match.option);
	vec_for_each(binding, &parse->bindings) {
		for (const struct argp_option *option = binding->set.options; is_row(option);
		     option++) {
			if (option->name && !(option->flags & OPTION_HIDDEN))
				nearest_offer(&nearest, option->name);
			if (option->name && *name && str_after(option->name, name))
				strings_addf(&longer, "--%s", option->name);
		}
	}

	scoped_mem char *guess = nearest.name;
	scoped_mem char *choices = strings_join(&longer, ", ");

	if (longer.n)
		return error_hint(error_new(EINVAL, NULL, "'--%s' is ambiguous", shown),
				  "it could be %s", choices);

	struct error *err = error_new(EINVAL, NULL, "unknown option '--%s'", shown);

	return guess ? error_hint(err, "did you mean --%s?", guess) : err;
}

/* getopt's own messages would put the user's bytes on the terminal, and suggest nothing. */
static struct error *bad_word(const struct parse *parse, const char *word)
{
	return str_after(word, "--") ? bad_name(parse, word) : bad_letters(parse, word);
}

static void add_set(struct parse *parse, struct option_set set)
{
	struct binding binding = { .argp.parser = on_option, .set = set, .parse = parse };

	for (const struct argp_option *option = set.options; is_row(option); option++)
		vec_push(&binding.rows, *option);
	vec_push(&parse->bindings, binding);
}

/*
 * getopt refuses a prefix that fits two options, but a prefix that a release accepted must go on
 * working. So such a @word is added as a hidden option of its own, which getopt then matches whole.
 * That does no harm if the word turns out to be a value, or a part of the command.
 */
static void add_prefix(struct parse *parse, const char *word)
{
	scoped_mem char *name = long_name(word);
	struct match match = find_name(parse, name);

	if (!match.option || str_equal(match.option->name, name) ||
	    strings_has(&parse->prefixes, name))
		return;

	struct argp_option row = *match.option;

	row.name = name;
	row.flags |= OPTION_HIDDEN;
	vec_push(&parse->bindings.at[match.binding - parse->bindings.at].rows, row);
	vec_push(&parse->prefixes, take_ptr(&name));
}

static struct error *parse_words(struct parse *parse, int argc, char **argv)
{
	scoped_mem struct argp_child *children = mem_new(parse->bindings.n + 1, struct argp_child);

	for (int i = 1; i < argc; i++)
		if (str_after(argv[i], "--"))
			add_prefix(parse, argv[i]);
	for (size_t i = 0; i < parse->bindings.n; i++) {
		struct binding *binding = &parse->bindings.at[i];

		vec_push(&binding->rows, (struct argp_option){ 0 });
		binding->argp.options = binding->rows.at;
		children[i].argp = &binding->argp;
	}
	parse->root.children = children;

	error_t failed = argp_parse(&parse->root, argc, argv,
				    ARGP_IN_ORDER | ARGP_NO_ERRS | ARGP_NO_HELP, NULL, parse);

	if (parse->error || parse->parsed.answered)
		return parse->error;
	if (failed)
		return parse->next < argc ? bad_word(parse, argv[parse->next]) :
					    error_sys(failed, NULL, "cannot parse the options");
	if (parse->nr_words) {
		argv[parse->nr_words + 1] = NULL;
		parse->parsed.args = &argv[1];
	}
	if (parse->parsed.args && !parse->usage->args) {
		scoped_mem char *shown = str_excerpt(parse->parsed.args[0]);

		return error_new(EINVAL, NULL, "unexpected argument '%s'", shown);
	}
	return NULL;
}

struct error *options_parse(const struct usage *usage, int argc, char **argv, struct parsed *ret)
{
	struct parse parse = {
		.usage = usage,
		.root = { .parser = on_word, .args_doc = usage->args, .doc = usage->doc },
		.next = 1,
	};

	for (size_t i = 0; i < usage->nr_sets; i++)
		add_set(&parse, usage->sets[i]);
	add_set(&parse, (struct option_set){ common_options, answer, &parse });

	struct error *err = parse_words(&parse, argc, argv);

	vec_for_each(binding, &parse.bindings)
		vec_deinit(&binding->rows);
	vec_deinit(&parse.bindings);
	strings_deinit(&parse.prefixes);
	if (err && !err->hint && err->errnum == EINVAL)
		return error_hint(err, "see '%s --help'", usage->program);
	*ret = parse.parsed;
	return err;
}

struct error *option_int(const char *arg, int min, int max, int *ret)
{
	if (str_to_int(arg, min, max, ret))
		return NULL;

	scoped_mem char *shown = str_excerpt(arg);

	return error_new(EINVAL, NULL, "'%s' is not a whole number from %d to %d", shown, min, max);
}

bool option_to_ms(const char *arg, double *ret)
{
	static const struct {
		const char *name;
		double ms;
	} units[] = { { "ms", 1 }, { "s", 1e3 }, { "m", 60e3 }, { "h", 3600e3 }, { "", 1 } };
	size_t i = 0;

	while (!str_ends_with(arg, units[i].name))
		i++;

	scoped_mem char *number = str_ndup(arg, strlen(arg) - strlen(units[i].name));

	if (!str_to_double(number, ret))
		return false;
	*ret *= units[i].ms;
	return true;
}

struct error *option_ms(const char *arg, int min, int *ret)
{
	double ms;

	/* In binary, 1.001 seconds are not quite 1001 ms. */
	if (option_to_ms(arg, &ms) && ms >= min && ms <= INT_MAX && fabs(ms - round(ms)) < 1e-6) {
		*ret = (int)round(ms);
		return NULL;
	}

	scoped_mem char *shown = str_excerpt(arg);

	return error_new(EINVAL, "a time may end in ms, s, m or h, as in 1.5s",
			 "'%s' is not a whole number of milliseconds from %d to %d", shown, min,
			 INT_MAX);
}

struct error *options_check(const struct option_rule *rules, size_t n)
{
	for (size_t i = 0; i < n; i++)
		if (rules[i].broken)
			return error_new(EINVAL, rules[i].hint, "%s", rules[i].cause);
	return NULL;
}
