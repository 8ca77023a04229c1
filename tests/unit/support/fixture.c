// SPDX-License-Identifier: BSD-2-Clause
#include "tests/unit/support/fixture.h"

#include <err.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void require(bool ok, const char *what)
{
	if (!ok) {
		warn("fixture: %s", what);
		abort();
	}
}

struct machine *fixture_unpack(const char *const name_and_lines[])
{
	scoped_mem char *dir = str_fmt("%s/hstat-machine.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	scoped_mem char *sysfs = NULL;
	scoped(strings) struct strings argv = {};
	struct machine *machine = NULL;
	struct error *error;
	int status = 0;
	pid_t pid;

	/* What this machine has installed is no part of a fixture. */
	require(!setenv("HSTAT_DATA_PATH", "", true), "setenv");
	require(mkdtemp(dir), dir);
	strings_addf(&argv, "%s/tests/machines/unpack", TOP_SRCDIR);
	strings_addf(&argv, "%s", name_and_lines[0]);
	strings_addf(&argv, "%s", dir);
	for (size_t i = 1; name_and_lines[i]; i++)
		strings_addf(&argv, "%s", name_and_lines[i]);
	vec_push(&argv, NULL);
	require(!posix_spawn(&pid, argv.at[0], NULL, NULL, argv.at, environ) &&
			waitpid(pid, &status, 0) == pid && !status,
		name_and_lines[0]);
	sysfs = str_fmt("%s/sys", dir);
	error = machine_new(sysfs, &machine);
	require(!error, error ? error->cause : "");
	return machine;
}

char *fixture_path(const struct machine *machine, const char *path)
{
	return str_fmt("%.*s%s", (int)(strlen(machine->sysfs) - strlen("sys")), machine->sysfs,
		       path);
}

static int remove_entry(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
	return remove(path);
}

void fixture_write(const struct machine *machine, const char *path, const char *text)
{
	scoped_mem char *full = fixture_path(machine, path);
	FILE *file;

	if (!text) {
		require(!nftw(full, remove_entry, 16, FTW_DEPTH | FTW_PHYS), full);
		return;
	}
	for (char *slash = strchr(full + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(full, 0755);
		*slash = '/';
	}
	file = fopen(full, "we");
	require(file && fputs(text, file) >= 0 && !fclose(file), full);
}

void fixture_free(struct machine *machine)
{
	if (machine)
		fixture_write(machine, "", NULL);
	machine_free(machine);
}
