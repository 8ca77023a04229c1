// SPDX-License-Identifier: BSD-2-Clause
/*
 * The symbols and exits of a damaged ELF file. Random bytes would hardly get past its header, so
 * the input is a list of changes to a small library. No probe may land outside the file's code.
 */
#include <assert.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include "count/code/sites.h"
#include "tests/unit/support/fuzz.h"

#define LIBRARY "libcmocka.so.0"
#define GLOB "_assert_[imt]*"

struct change {
	uint8_t part; /* a section, or else the headers at the file's start or end */
	uint8_t offset[2], value;
};

static struct binary *open_original(void)
{
	struct binary *binary = NULL;
	struct link_map *loaded;
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!library || dlinfo(library, RTLD_DI_LINKMAP, &loaded) ||
	    binary_open(loaded->l_name, LIBRARY, "", &binary))
		abort();
	return binary;
}

static size_t place_of(const struct binary *original, const struct change *change)
{
	size_t part = change->part % (original->sections.n + 2);
	size_t offset = change->offset[0] | change->offset[1] << 8, size = original->image.size;

	if (part >= original->sections.n)
		return part % 2 ? offset % 1024 : size - 1 - offset % 2048;

	const struct extent *bytes = &original->sections.at[part].bytes;

	return (bytes->at - original->image.at + offset % (bytes->size ?: 1)) % size;
}

static bool find_sites(int fd)
{
	scoped_mem char *list = str_fmt("/proc/self/fd/%d:" GLOB, fd);
	struct binaries binaries = {};
	struct functions functions = {};
	struct sites sites = {};
	bool found = fuzz_succeeded(libraries_load(&binaries.libs)) &&
		     fuzz_succeeded(functions_find(&binaries, list, &functions)) &&
		     fuzz_succeeded(sites_find(&binaries, &functions, &sites));

	for (size_t i = 0; found && i < sites.n; i++) {
		struct location location = sites.at[i].location;

		assert(binary_code_at(location.binary, location.address).size);
		assert(site_offset(&sites.at[i]) < location.binary->image.size);
	}
	vec_deinit(&sites);
	functions_deinit(&functions);
	binaries_deinit(&binaries);
	return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct binary *original;
	const struct change *changes = (const struct change *)data;
	size_t nr_changes = size / sizeof(*changes);
	scoped_fd int fd = memfd_create("binary", MFD_CLOEXEC);

	unsetenv("DEBUGINFOD_URLS");
	original = original ?: open_original();
	if (write(fd, original->image.at, original->image.size) < 0)
		abort();
	for (size_t i = 0; i < nr_changes; i++)
		if (pwrite(fd, &changes[i].value, 1, (off_t)place_of(original, &changes[i])) < 0)
			abort();
	if (!find_sites(fd))
		assert(nr_changes);
	return 0;
}
