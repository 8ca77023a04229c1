// SPDX-License-Identifier: BSD-2-Clause
/* invocation.c: hstat by its own name, and the subcommands that it has under the name perf. */
#include "cli/invocation.h"

#include "cli/perf_list.h"
#include "cli/stat_options.h"
#include "output/format.h"
#include "util/file.h"

#define SUBCOMMAND_HINT "this perf is hstat, which has 'perf stat' and 'perf list'"

/* perf stat takes three letters or more of these for a subcommand. */
static bool means_perf_data(const char *word)
{
	return strlen(word) >= 3 && (str_after("record", word) || str_after("report", word));
}

static struct error *parse_stat(struct invocation *invocation, int argc, char **argv)
{
	TRY(stat_options_parse(invocation, argc, argv));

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
	if (str_equal(word, "list"))
		return perf_list_parse(invocation, argc - 1, argv + 1);
	if (str_equal(word, "version") || str_equal(word, "--version") || str_equal(word, "-v") ||
	    str_equal(word, "-vv"))
		return stat_options_parse(invocation, 2, (char *[]){ argv[0], "--version", NULL });
	if (str_equal(word, "help") || str_equal(word, "--help") || str_equal(word, "-h"))
		return stat_options_parse(invocation, 2, (char *[]){ argv[0], "--help", NULL });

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
