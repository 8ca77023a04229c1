// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/binaries.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "count/code/mappings.h"
#include "util/file.h"

#define LISTING_LIMIT (1 << 20)

static void add_once(struct binary_list *list, struct binary *binary)
{
	vec_for_each(known, list)
		if (*known == binary)
			return;
	vec_push(list, binary);
}

static struct error *add_file(struct binaries *binaries, const char *path, const char *name,
			      const char *root, struct binary **ret)
{
	scoped(binary) struct binary *binary = NULL;

	TRY(binary_open(path, name, root, &binary));
	vec_for_each(known, &binaries->all)
		if ((*known)->device == binary->device && (*known)->inode == binary->inode) {
			*ret = *known;
			return NULL;
		}
	*ret = binary;
	vec_push(&binaries->all, take_ptr(&binary));
	return NULL;
}

static bool is_file(const char *path, int mode)
{
	struct stat about;

	return !stat(path, &about) && S_ISREG(about.st_mode) && !access(path, mode);
}

char *program_path(const char *command)
{
	scoped(strings) struct strings folders = {};

	if (strchr(command, '/'))
		return is_file(command, X_OK) ? str_dup(command) : NULL;
	strings_split(&folders, getenv("PATH") ?: "/bin:/usr/bin", ':');
	vec_for_each(folder, &folders) {
		scoped_mem char *path = str_fmt("%s/%s", **folder ? *folder : ".", command);

		if (is_file(path, X_OK))
			return take_ptr(&path);
	}
	return NULL;
}

/* Ask a program's dynamic linker what it would load, which runs none of the program. Or NULL. */
static char *list_libraries(const struct binary *program)
{
	const struct section *section = binary_section(program, ".interp");
	posix_spawn_file_actions_t actions;
	char *listing = NULL;
	int ends[2];
	pid_t pid;

	if (!section || pipe2(ends, O_CLOEXEC))
		return NULL;

	scoped_mem char *linker = str_ndup((const char *)section->bytes.at, section->bytes.size);
	/* $ORIGIN is the folder of the file, and not that of a link to it. */
	scoped_mem char *real = realpath(program->name, NULL);
	scoped_mem char *pipe_path = str_fmt("/proc/self/fd/%d", ends[0]);
	scoped_fd int in = ends[0];
	char *argv[] = { linker, "--list", real, NULL };

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);

	bool started = !posix_spawn(&pid, linker, &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!started)
		return NULL;
	error_free(file_read(pipe_path, LISTING_LIMIT, NULL, &listing));
	drop_fd(&in);
	waitpid(pid, NULL, 0);
	return listing;
}

/* A line is "NAME => PATH (ADDRESS)" or "PATH (ADDRESS)". */
static void add_libraries(struct binaries *binaries, const struct binary *program)
{
	scoped_mem char *listing = list_libraries(program);

	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
		struct binary *library;

		if (!address)
			continue;
		*address = '\0';
		line = str_trim(arrow ? arrow + strlen(" =>") : line);
		if (strchr(line, '/'))
			error_free(add_file(binaries, line, line, "", &library));
	}
}

static struct error *add_with_libraries(struct binaries *binaries, const char *path,
					struct binary_list *list)
{
	size_t before = binaries->all.n;
	struct binary *binary;

	TRY(add_file(binaries, path, path, "", &binary));
	add_once(list, binary);
	if (binaries->has_command && binaries->all.n > before && !access(path, X_OK))
		add_libraries(binaries, binary);
	return NULL;
}

void binaries_add_command(struct binaries *binaries, const char *path)
{
	binaries->has_command = true;
	binaries->no_program = add_with_libraries(binaries, path, &binaries->programs);
}

struct error *binaries_add_task(struct binaries *binaries, pid_t id)
{
	scoped(mappings) struct mappings mappings = {};
	scoped_mem char *root = str_fmt("/proc/%d/root", id);
	scoped_mem char *link = str_fmt("/proc/%d/exe", id);
	struct stat program, about;
	struct binary *binary;

	TRY(mappings_read(id, &mappings));
	if (stat(link, &program))
		return error_sys(errno, "it may be a kernel thread, or have ended",
				 "cannot find the program of task %d", id);
	vec_for_each(mapping, &mappings) {
		if (stat(mapping->path, &about) || about.st_ino != program.st_ino ||
		    about.st_dev != program.st_dev)
			continue;
		TRY(add_file(binaries, link, mapping->name, root, &binary));
		add_once(&binaries->programs, binary);
	}
	/* Some are no ELF files, such as the code that a JIT compiler has made. */
	vec_for_each(mapping, &mappings)
		error_free(add_file(binaries, mapping->path, mapping->name, root, &binary));
	return NULL;
}

/* Whether @file is the name at the end of @path, perhaps without "lib" and from ".so" on. */
static bool goes_by(const char *path, const char *file)
{
	const char *name = basename(path);
	const char *rests[] = { str_after(name, file),
				str_after(str_after(name, "lib") ?: "", file) };

	if (str_equal(name, file))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(rests); i++)
		if (rests[i] &&
		    (str_after(rests[i], ".so") || (strstr(file, ".so") && *rests[i] == '.')))
			return true;
	return false;
}

/* LD_LIBRARY_PATH and the system's own, as our dynamic linker has them. */
static void library_folders(struct strings *folders)
{
	void *self = dlopen(NULL, RTLD_LAZY);
	Dl_serinfo size;

	if (!dlinfo(self, RTLD_DI_SERINFOSIZE, &size)) {
		scoped_mem Dl_serinfo *info = (Dl_serinfo *)mem_new(size.dls_size, char);
		const Dl_serpath *paths = info->dls_serpath;

		*info = size;
		dlinfo(self, RTLD_DI_SERINFO, info);
		for (size_t i = 0; i < info->dls_cnt; i++)
			strings_addf(folders, "%s", paths[i].dls_name);
	}
	strings_addf(folders, "/usr/local/lib");
	strings_addf(folders, ".");
}

/* A library that the target may load later. Some namesakes are linker scripts, and do not open. */
static void find_library(struct binaries *binaries, const char *file, struct binary_list *found)
{
	scoped(strings) struct strings folders = {};

	library_folders(&folders);
	for (size_t i = 0; i < folders.n && !found->n; i++) {
		scoped(strings) struct strings names = {};

		error_free(dir_list(folders.at[i], &names));
		vec_for_each(name, &names) {
			scoped_mem char *path = str_fmt("%s/%s", folders.at[i], *name);

			if (goes_by(path, file))
				error_free(add_with_libraries(binaries, path, found));
		}
	}
}

struct error *binaries_find(struct binaries *binaries, const char *file, struct binary_list *found)
{
	/* A task's own file comes first: it may be in a container, or have been replaced since. */
	vec_for_each(known, &binaries->all)
		if (strchr(file, '/') ? str_equal((*known)->name, file) :
					goes_by((*known)->name, file))
			vec_push(found, *known);
	if (found->n)
		return NULL;

	scoped_mem char *path = strchr(file, '/') ? str_dup(file) : program_path(file);
	scoped_mem char *shown = str_excerpt(file);

	if (path)
		return add_with_libraries(binaries, path, found);
	find_library(binaries, file, found);
	return found->n ? NULL :
			  error_new(ENOENT, "give its path, as in ./plugin.so:run",
				    "there is no program or library named '%s'", shown);
}

void binaries_deinit(struct binaries *binaries)
{
	vec_for_each(binary, &binaries->all) {
		debug_info_free((*binary)->debug);
		binary_free(*binary);
	}
	vec_deinit(&binaries->all);
	vec_deinit(&binaries->programs);
	error_free(take_ptr(&binaries->no_program));
}
