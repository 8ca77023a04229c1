// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/pfm_load.h"

#include <dlfcn.h>

#include "util/str.h"

void *pfm_load_library(void)
{
	return dlopen(LIBPFM_SONAME, RTLD_NOW | RTLD_LOCAL);
}

/* The variable is restored afterwards, so that the command does not inherit it. */
int pfm_load_start(int (*initialize)(void))
{
	scoped_mem char *old = str_dup(getenv(PFM_VARIABLE));
	int status;

	setenv(PFM_VARIABLE, "1", true);
	status = initialize();
	if (old)
		setenv(PFM_VARIABLE, old, true);
	else
		unsetenv(PFM_VARIABLE);
	return status;
}

char *pfm_load_adopt(char *text)
{
	return text;
}
