// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/mappings.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/file.h"

#define MAPS_LIMIT (256 << 20)
#define DELETED " (deleted)"

static void add_line(pid_t pid, char *line, struct mappings *mappings)
{
	struct mapping mapping;
	char modes[5];
	int name = 0;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
		   &mapping.end, modes, &mapping.offset, &name) != 4 ||
	    !strchr(modes, 'x') || line[name] != '/')
		return;
	mapping.name = str_dup(line + name);
	if (str_ends_with(mapping.name, DELETED))
		mapping.name[strlen(mapping.name) - strlen(DELETED)] = '\0';
	/* This link takes more privilege than the other, which cannot reach a deleted file. */
	mapping.path =
		str_fmt("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping.start, mapping.end);
	if (access(mapping.path, F_OK))
		str_replace(&mapping.path, str_fmt("/proc/%d/root%s", pid, line + name));
	vec_push(mappings, mapping);
}

struct error *mappings_read(pid_t pid, struct mappings *mappings)
{
	scoped_mem char *path = str_fmt("/proc/%d/maps", pid);
	scoped_mem char *text = NULL;

	TRY(file_read(path, MAPS_LIMIT, NULL, &text));
	for (char *rest = text; rest;)
		add_line(pid, strsep(&rest, "\n"), mappings);
	return NULL;
}

void drop_mappings(struct mappings *mappings)
{
	vec_for_each(mapping, mappings) {
		free(mapping->name);
		free(mapping->path);
	}
	vec_deinit(mappings);
}
