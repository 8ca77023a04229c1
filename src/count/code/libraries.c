// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/libraries.h"

#include <dlfcn.h>
#include <errno.h>

#include "util/str.h"

#ifdef __x86_64__
#include <Zydis/Zydis.h>
#endif

#define FIND(name) &&(libs->name = dlsym(library, #name))

static struct error *missing(const char *package)
{
	return error_hint(error_new(ELIBACC, NULL, "cannot load a library: %s", dlerror()),
			  "install %s", package);
}

struct error *libraries_load(struct libraries *libs)
{
	void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);

	if (!(library LIBDW_FUNCTIONS(FIND)))
		return missing("libdw1 (apt), elfutils-libs (dnf) or libelf (pacman)");
#ifdef __x86_64__
	/* The layout of its structs may change with each minor version, and so does its name. */
	scoped_mem char *name = str_fmt("libZydis.so.%u.%u", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
					ZYDIS_VERSION_MINOR(ZYDIS_VERSION));

	library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	if (!(library ZYDIS_FUNCTIONS(FIND)))
		return missing("libzydis (apt) or zydis (dnf, pacman)");
#endif
	return NULL;
}
