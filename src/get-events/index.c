// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: hstat-index-events SOURCE DESTINATION
 *        hstat-index-events --exchange FOLDER FOLDER
 *
 * What hstat-get-events cannot do in the shell. SOURCE is one architecture's folder of the kernel's
 * pmu-events. DESTINATION gets the mapfile, and the indexes of each folder that hstat may look in.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "pmu/event/kernel_map.h"
#include "pmu/event/model_folder.h"
#include "util/file.h"

#define MAPFILE_LIMIT (4 << 20)

static struct error *make_folders(char *path)
{
	for (char *slash = path; slash;) {
		slash = strchr(slash + 1, '/');
		if (slash)
			*slash = '\0';
		if (mkdir(path, 0755) && errno != EEXIST)
			return error_sys(errno, NULL, "cannot make %s", path);
		if (slash)
			*slash = '/';
	}
	return NULL;
}

static struct error *index_folder(const char *source, const char *destination, const char *name)
{
	scoped(model_folder) struct model_folder folder = { source,
							    str_fmt("%s/%s", source, name) };
	scoped_mem char *path = str_fmt("%s/%s", destination, name);

	TRY(make_folders(path));
	return model_folder_index(&folder, path);
}

static struct error *index_all(const char *source, const char *destination)
{
	scoped_mem char *from = str_fmt("%s/mapfile.csv", source);
	scoped_mem char *to = str_fmt("%s/mapfile.csv", destination), *text = NULL;
	scoped(kernel_map) struct kernel_map map = {};
	scoped(strings) struct strings names = {};

	TRY(file_read_text(from, MAPFILE_LIMIT, &text));
	TRY(error_prefix(kernel_map_parse(text, &map), "%s", from));
	vec_for_each(row, &map)
		strings_add_once(&names, "%s", row->folder);
	find_system_folders(source, &names);
	vec_for_each(name, &names)
		TRY(index_folder(source, destination, *name));
	return file_replace(to, text, strlen(text));
}

static struct error *exchange(const char *one, const char *other)
{
	if (renameat2(AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE))
		return error_sys(errno, NULL, "cannot replace %s", other);
	return NULL;
}

int main(int argc, char **argv)
{
	struct error *err;

	if (argc == 4 && str_equal(argv[1], "--exchange"))
		err = exchange(argv[2], argv[3]);
	else if (argc != 3 || !*argv[2])
		err = error_new(EINVAL, NULL, "usage: hstat-index-events SOURCE DESTINATION");
	else
		err = index_all(argv[1], argv[2]);
	if (!err)
		return 0;
	error_print(err, "hstat-get-events");
	error_free(err);
	return 1;
}
