// SPDX-License-Identifier: BSD-2-Clause
#include "output/warnings.h"

#include "output/escape.h"
#include "output/sink.h"

/* Some warnings name a cgroup. It is better to repeat one than to remember them without end. */
#define REMEMBERED_WARNINGS 10000

static bool is_new(struct warnings *warnings, const char *text)
{
	if (warnings->nr_printed == REMEMBERED_WARNINGS) {
		lookup_deinit(&warnings->printed);
		warnings->nr_printed = 0;
	}
	if (lookup_add(&warnings->printed, text, strlen(text), warnings->nr_printed) !=
	    warnings->nr_printed)
		return false;
	warnings->nr_printed++;
	return true;
}

void warnings_print(struct warnings *warnings, const char *text)
{
	scoped(buffer) struct buffer line = {};

	if (!is_new(warnings, text))
		return;
	put(&line, warnings->program);
	put_between(&line, ": warning: ", text, "\n");
	warnings->lost = error_first(warnings->lost, sink_to_stderr(&line));
}

void warnings_deinit(struct warnings *warnings)
{
	lookup_deinit(&warnings->printed);
	error_free(warnings->lost);
}
