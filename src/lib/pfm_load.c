// SPDX-License-Identifier: BSD-2-Clause
/*
 * The library is linked with this in place of pmu/event/pfm_load.c. It loads libpfm4 into a
 * namespace of its own, with its own C library and so its own environment. That also keeps it apart
 * from a libpfm4 that the program has, as one that uses PAPI or Google Benchmark does.
 */
#include "pmu/event/pfm_load.h"

#include <dlfcn.h>
#include <locale.h>

#include "util/str.h"

/* Namespaces are few, so it is loaded once. guard_run() lets in one thread at a time. */
static void *library;

void *pfm_load_library(void)
{
	static char *environment[] = { PFM_VARIABLE "=1", NULL };

	library = library ?: dlmopen(LM_ID_NEWLM, LIBPFM_SONAME, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		return NULL;

	char ***its_environ = dlsym(library, "environ");
	typeof(uselocale) *its_uselocale = dlsym(library, "uselocale");

	if (!its_environ || !its_uselocale)
		return NULL;
	*its_environ = environment;
	/* That C library sets up its tables for tolower() only in the thread that loaded it. */
	its_uselocale(LC_GLOBAL_LOCALE);
	return library;
}

int pfm_load_start(int (*initialize)(void))
{
	return initialize();
}

char *pfm_load_adopt(char *text)
{
	typeof(free) *its_free = dlsym(library, "free");
	char *copy = str_dup(text);

	its_free(text);
	return copy;
}
