// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/tracefs.h"

#include <errno.h>
#include <linux/mount.h>
#include <sys/syscall.h>

#include "pmu/event/syntax.h"
#include "util/file.h"

struct tracefs {
	const struct machine *machine;
	char *events; /* the folder, once it has been found */
	int mount;    /* or -1 */
};

struct tracefs *tracefs_new(const struct machine *machine)
{
	struct tracefs *tracefs = mem_new(1, struct tracefs);

	tracefs->machine = machine;
	tracefs->mount = -1;
	return tracefs;
}

void tracefs_free(struct tracefs *tracefs)
{
	if (!tracefs)
		return;
	drop_fd(&tracefs->mount);
	free(tracefs->events);
	free(tracefs);
}

/*
 * Returns the fd of a mount that is attached nowhere, and so disappears when the fd is closed. perf
 * would leave tracefs mounted instead.
 */
static int mount_privately(void)
{
	scoped_fd int context = syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -1;
	return syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
}

static struct error *find_events(struct tracefs *tracefs)
{
	static const char *const folders[] = { "kernel/tracing", "kernel/debug/tracing" };
	const char *sysfs = tracefs->machine->sysfs;
	int errnum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(folders) && !tracefs->events; i++) {
		scoped_mem char *path = str_fmt("%s/%s/events", sysfs, folders[i]);

		if (!eaccess(path, R_OK | X_OK))
			tracefs->events = take_ptr(&path);
		else
			errnum = errnum ?: errno;
	}
	if (!tracefs->events && errnum == ENOENT && tracefs->machine->is_real) {
		tracefs->mount = mount_privately();
		if (tracefs->mount >= 0)
			tracefs->events = str_fmt("/proc/self/fd/%d/events", tracefs->mount);
	}
	if (tracefs->events)
		return NULL;
	return error_sys(errnum,
			 errnum == ENOENT ?
				 "as root: mount -t tracefs tracefs /sys/kernel/tracing" :
				 "run as root, or: mount -o remount,mode=755 /sys/kernel/tracing",
			 "cannot read the tracepoints in %s/%s", sysfs, folders[0]);
}

static struct error *match_system(const struct tracefs *tracefs, const char *system,
				  const char *glob, struct strings *matches)
{
	scoped_mem char *dir = str_fmt("%s/%s", tracefs->events, system);
	scoped(strings) struct strings names = {};
	struct error *err = dir_list(dir, &names);

	/* Control files stand beside the systems, and beside the tracepoints. */
	if (err && err->errnum != ENOTDIR)
		return err;
	error_free(err);
	vec_for_each(name, &names) {
		scoped_mem char *id = NULL;

		if (!syntax_glob_matches(glob, *name))
			continue;
		id = str_fmt("%s/%s/id", dir, *name);
		if (!access(id, F_OK) || errno == EACCES)
			strings_addf(matches, "%s:%s", system, *name);
	}
	return NULL;
}

struct error *tracefs_match(struct tracefs *tracefs, const char *system, const char *name,
			    struct strings *matches)
{
	scoped(strings) struct strings systems = {};

	TRY(find_events(tracefs));
	TRY(dir_list(tracefs->events, &systems));
	vec_for_each(each, &systems)
		if (syntax_glob_matches(system, *each))
			TRY(match_system(tracefs, *each, name, matches));
	return NULL;
}

struct error *tracefs_id(struct tracefs *tracefs, const char *tracepoint, uint64_t *ret)
{
	const char *colon = strchrnul(tracepoint, ':');
	scoped_mem char *text = file_value("%s/%.*s/%s/id", tracefs->events,
					   (int)(colon - tracepoint), tracepoint, colon + !!*colon);

	if (!text)
		return error_sys(errno, errno == EACCES ? "run as root" : NULL,
				 "cannot read the id of tracepoint %s", tracepoint);
	if (!str_to_u64(text, 10, ret))
		return error_new(EINVAL, NULL, "the id of tracepoint %s is not a number",
				 tracepoint);
	return NULL;
}
