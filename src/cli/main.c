// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>

#include "cli/modes.h"
#include "run/process.h"
#include "util/exit.h"

/*
 * A closed standard descriptor would go to the next file that is opened, and messages with it.
 * Its stand-in fails every read and write, and the command finds it closed again.
 */
static void reserve_standard_fds(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	scoped(invocation) struct invocation invocation = { 0 };
	int status = 0;

	reserve_standard_fds();
	process_survive_failed_writes();

	struct error *err =
		invocation_parse(&invocation, argc, argv) ?: mode_run(&invocation, &status);
	scoped_mem char *hint = status ? invocation_hint(&invocation, argv) : NULL;

	if (hint && err)
		err = error_hint(err, "%s", hint);
	else if (hint)
		fprintf(stderr, "hstat: hint: %s\n", hint);
	/* If standard error could not be written, only the exit status can say so. */
	if (!err)
		return ferror(stderr) ? EXIT_OWN_FAILURE : status;
	error_print(err, "hstat");
	error_free(err);
	return status ?: EXIT_OWN_FAILURE;
}
