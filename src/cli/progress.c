// SPDX-License-Identifier: BSD-2-Clause
#include "cli/progress.h"

#include <stdio.h>

#include "util/str.h"

#define ERASE_LINE "\r\033[K"

struct progress progress_start(bool wanted)
{
	return (struct progress){
		.enabled = wanted && isatty(STDERR_FILENO) && !str_equal(getenv("TERM"), "dumb"),
	};
}

void progress_show(struct progress *progress, const char *fmt, ...)
{
	if (!progress->enabled)
		return;

	scoped_mem char *text = STR_FMT_ARGS(fmt);

	/* In brackets, since whatever the command prints follows on the same line. */
	fprintf(stderr, ERASE_LINE "[%s] ", text);
	progress->shown = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		fputs(ERASE_LINE, stderr);
	progress->shown = false;
}
