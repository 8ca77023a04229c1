// SPDX-License-Identifier: BSD-2-Clause
/* invocation.c: hstat by its own name, and the subcommands that it has under the name perf. */
#include "cli/invocation.h"

#include "cli/perf_list.h"
#include "cli/perf_options.h"
#include "cli/stat_options.h"
#include "compare/words.h"
#include "output/format.h"
#include "util/file.h"

#define SUBCOMMAND_HINT "this perf is hstat, which has 'perf stat' and 'perf list'"

static bool words_stand_alone(const void *context)
{
	const struct invocation *invocation = context;

	return invocation->mode == MODE_LIST || invocation->compare.compare ||
	       invocation->compare.diff;
}

/*
 * HSTAT_OPTIONS is parsed by itself, so that a stray word or a missing value in it cannot swallow
 * the command line.
 */
static struct error *parse_preset(struct invocation *invocation, struct usage usage)
{
	const char *line = getenv("HSTAT_OPTIONS");
	struct parsed parsed;

	if (!line || !line[strspn(line, " \t\n")])
		return NULL;
	invocation->output.preset = line;
	strings_addf(&invocation->preset, "%s", usage.program);
	TRY(error_hint(words_split(line, &invocation->preset),
		       "it is split as a shell would, with quotes but no expansion"));
	usage.args = NULL;
	usage.words_stand_alone = NULL;
	TRY(options_parse(&usage, (int)invocation->preset.n - 1, invocation->preset.at, &parsed));
	if (parsed.answered)
		invocation->mode = MODE_ANSWERED;
	return NULL;
}

/* Whoever reads the command line cannot see that an option in conflict came from elsewhere. */
static struct error *mention_preset(struct error *err, const char *preset)
{
	if (!err || !preset)
		return err;

	scoped_mem char *shown = str_excerpt(preset);

	str_replace(&err->cause, str_fmt("%s (HSTAT_OPTIONS is '%s')", err->cause, shown));
	return err;
}

/* With no @argv, it stops after HSTAT_OPTIONS. */
static struct error *parse(struct invocation *invocation, int argc, char **argv)
{
	struct stat_options state = { .invocation = invocation };
	struct parsed parsed;
	const struct option_set sets[] = {
		request_option_set(&invocation->what),
		task_option_set(&invocation->what),
		stat_option_set(&state),
		compare_option_set(&invocation->compare),
		perf_option_set(invocation),
	};
	struct usage usage = {
		.program = "hstat",
		.args = "[--] [COMMAND [ARG]...]",
		.doc = "Count hardware and software events, as perf stat does, for each core type.\v"
		       "A switch is turned off by --no-NAME. The manual is 'man hstat'.",
		.sets = sets,
		.nr_sets = ARRAY_SIZE(sets),
		.words_stand_alone = words_stand_alone,
		.context = invocation,
	};

	TRY(error_prefix(parse_preset(invocation, usage), "HSTAT_OPTIONS"));
	if (!argv || invocation->mode == MODE_ANSWERED)
		return NULL;
	if (invocation->output.as_perf)
		usage.version = perf_version_line(invocation->output.dialect);
	TRY(options_parse(&usage, argc, argv, &parsed));
	if (parsed.answered) {
		invocation->mode = MODE_ANSWERED;
		return NULL;
	}
	if (invocation->mode != MODE_LIST)
		invocation->run.command = parsed.args;
	else
		for (char **glob = parsed.args; glob && *glob; glob++)
			vec_push(&invocation->globs, *glob);
	return mention_preset(stat_options_finish(&state), invocation->output.preset);
}

/* perf stat takes three letters or more of these for a subcommand. */
static bool means_perf_data(const char *word)
{
	return strlen(word) >= 3 && (str_after("record", word) || str_after("report", word));
}

static struct error *parse_stat(struct invocation *invocation, int argc, char **argv)
{
	TRY(parse(invocation, argc, argv));

	char *const *command = invocation->run.command;

	if (!command || !means_perf_data(command[0]) || file_is_in_path(command[0]))
		return NULL;
	return error_new(
		ENOTSUP, NULL,
		"%s: not offered; keep counts with --save FILE, or with --format=json -o FILE",
		command[0]);
}

static struct error *parse_perf(struct invocation *invocation, int argc, char **argv)
{
	const char *word = argv[1];

	if (!word)
		return error_new(EINVAL, SUBCOMMAND_HINT, "a subcommand is missing");
	if (str_equal(word, "stat"))
		return parse_stat(invocation, argc - 1, argv + 1);
	if (str_equal(word, "list")) {
		TRY(parse(invocation, 0, NULL));
		return perf_list_parse(invocation, argc - 1, argv + 1);
	}
	if (str_equal(word, "version") || str_equal(word, "--version") || str_equal(word, "-v") ||
	    str_equal(word, "-vv"))
		return parse(invocation, 2, (char *[]){ argv[0], "--version", NULL });
	if (str_equal(word, "help") || str_equal(word, "--help") || str_equal(word, "-h"))
		return parse(invocation, 2, (char *[]){ argv[0], "--help", NULL });

	scoped_mem char *shown = str_excerpt(word);

	return error_new(ENOTSUP, SUBCOMMAND_HINT, "'perf %s' is not offered", shown);
}

struct error *invocation_parse(struct invocation *invocation, int argc, char **argv)
{
	invocation->output =
		(struct output_options){ .format = &text_format, .log_fd = -1, .big_num = true };
	invocation->output.as_perf = argc > 0 && str_equal(basename(argv[0]), "perf");
	if (invocation->output.as_perf)
		return parse_perf(invocation, argc, argv);
	return parse_stat(invocation, argc, argv);
}

char *invocation_hint(const struct invocation *invocation, char **argv)
{
	static const struct {
		const char *word, *instead;
	} habits[] = {
		{ "stat", "leave that word out" },
		{ "list", "use hstat --list" },
		{ "help", "use hstat --help" },
		{ "version", "use hstat --version" },
	};

	if (invocation->run.command != &argv[1])
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(habits); i++)
		if (str_equal(argv[1], habits[i].word))
			return str_fmt(
				"hstat has no subcommands, so it took '%s' for the command to "
				"count; if you meant 'perf %s', %s",
				argv[1], argv[1], habits[i].instead);
	return NULL;
}

void invocation_deinit(struct invocation *invocation)
{
	request_options_deinit(&invocation->what);
	compare_options_deinit(&invocation->compare);
	vec_deinit(&invocation->globs);
	strings_deinit(&invocation->preset);
}
