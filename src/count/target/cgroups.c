// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/cgroups.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <regex.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/lookup.h"

#define PATTERN_CHARACTERS "{}[]()|*+?^$"
#define ROOT_NAME "/"

/* regcomp() unrolls \{N\}, so nested counts multiply its time and memory. */
enum {
	PATTERN_LIMIT = 4096,
	REPETITION_LIMIT = 1024
};

struct cgroup_pattern {
	regex_t regex;
	char *shown;
};

const char *cgroup_row_name(const char *path)
{
	return *path ? path : ROOT_NAME;
}

char *cgroup_path_below(const char *path, const char *name)
{
	return str_fmt("%s%s%s", path, *path ? "/" : "", name);
}

static void clear_list(struct cgroup_list *list)
{
	vec_for_each(cgroup, list) {
		free(cgroup->name);
		free(cgroup->path);
	}
	vec_deinit(list);
}

void cgroups_free(struct cgroups *cgroups)
{
	if (!cgroups)
		return;
	vec_for_each(pattern, &cgroups->patterns) {
		regfree(&pattern->regex);
		free(pattern->shown);
	}
	vec_deinit(&cgroups->patterns);
	clear_list(&cgroups->found);
	notices_deinit(&cgroups->notices);
	free(cgroups->mount);
	free(cgroups);
}

/* A line for a v1 hierarchy is "ID:CONTROLLER,...:PATH". */
static bool claimed_by_v1(void)
{
	scoped_mem char *ours = file_value("/proc/self/cgroup");

	for (char *rest = ours; rest;) {
		char *line = strsep(&rest, "\n");

		strsep(&line, ":");
		if (line && strstr(strsep(&line, ":"), "perf_event"))
			return true;
	}
	return false;
}

/* The controller is in the unified hierarchy unless a v1 mount has claimed it. */
static struct error *find_mount(struct cgroups *cgroups)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent entry;
	char line[4 * PATH_MAX];
	int errnum;

	if (!mounts)
		return error_sys(errno, "mount /proc", "cannot read /proc/self/mounts");
	while (!cgroups->v1 && getmntent_r(mounts, &entry, line, sizeof(line))) {
		cgroups->v1 =
			str_equal(entry.mnt_type, "cgroup") && hasmntopt(&entry, "perf_event");
		if (cgroups->v1 || (!cgroups->mount && str_equal(entry.mnt_type, "cgroup2")))
			str_replace(&cgroups->mount, str_dup(entry.mnt_dir));
	}
	errnum = ferror(mounts) ? errno : 0;
	endmntent(mounts);
	if (errnum)
		return error_sys(errnum, NULL, "cannot read /proc/self/mounts");
	if (!cgroups->v1 && claimed_by_v1())
		return error_new(
			ENOENT, "mount -t cgroup -o perf_event none DIRECTORY",
			"the perf_event controller is in a v1 hierarchy that is not mounted here");
	if (!cgroups->mount)
		return error_new(ENOENT, "mount -t cgroup2 none /sys/fs/cgroup",
				 "no cgroup file system has the perf_event controller");
	return NULL;
}

static bool pattern_matches(const struct cgroup_pattern *pattern, const char *path)
{
	return !regexec(&pattern->regex, path, 0, NULL, 0);
}

bool cgroups_match(const struct cgroups *cgroups, const char *path)
{
	vec_for_each(pattern, &cgroups->patterns)
		if (pattern_matches(pattern, path))
			return true;
	return false;
}

bool cgroups_want(const struct cgroups *cgroups, const char *path)
{
	if (cgroups->has_patterns)
		return cgroups_match(cgroups, path);
	vec_for_each(cgroup, &cgroups->found)
		if (str_equal(cgroup->path, path))
			return true;
	return false;
}

bool cgroups_may_want_below(const struct cgroups *cgroups, const char *path)
{
	scoped_mem char *prefix = cgroup_path_below(path, "");

	if (cgroups->has_patterns)
		return true;
	vec_for_each(cgroup, &cgroups->found)
		if (*cgroup->path && str_after(cgroup->path, prefix))
			return true;
	return false;
}

static bool consider(void *context, const char *path, uint64_t id)
{
	struct cgroups *cgroups = context;

	if (cgroups_match(cgroups, path))
		vec_push(&cgroups->found,
			 (struct cgroup){ str_dup(cgroup_row_name(path)), str_dup(path), id });
	return true;
}

static int is_child(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && !str_equal(entry->d_name, ".") &&
	       !str_equal(entry->d_name, "..");
}

/* Cgroups may vanish under the walk, which is no error. Depth is bounded by PATH_MAX. */
static void walk(struct cgroups *cgroups, int root, const char *path, cgroup_visitor *visit,
		 void *context)
{
	scoped_mem struct dirent **children = NULL;
	const char *directory = *path ? path : ".";
	struct stat status;
	int n = fstatat(root, directory, &status, 0);

	if (!n && !visit(context, path, status.st_ino))
		return;
	/* Most are leaves, and listing their files would be most of the work. */
	if (!n && status.st_nlink != 2)
		n = scandirat(root, directory, &children, is_child, versionsort);
	if (n < 0 && errno != ENOENT && errno != ENODEV)
		notices_add(&cgroups->notices, NOTICE_CGROUP_UNREADABLE,
			    "some cgroups are left out: %s", strerror(errno));
	for (int i = 0; children && i < n; i++) {
		scoped_mem struct dirent *child = children[i];
		scoped_mem char *below = cgroup_path_below(path, child->d_name);

		walk(cgroups, root, below, visit, context);
	}
}

void cgroups_walk(struct cgroups *cgroups, const char *path, cgroup_visitor *visit, void *context)
{
	scoped_fd int root = open(cgroups->mount, O_PATH | O_DIRECTORY | O_CLOEXEC);

	walk(cgroups, root, path, visit, context);
}

void cgroups_pass_on(struct cgroups *cgroups, struct notices *notices)
{
	notices_add_all(notices, &cgroups->notices);
	notices_deinit(&cgroups->notices);
}

struct error *cgroups_rescan(struct cgroups *cgroups)
{
	scoped_fd int root = open(cgroups->mount, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (root < 0)
		return error_sys(errno, NULL, "cannot open %s", cgroups->mount);
	if (cgroups->has_patterns) {
		clear_list(&cgroups->found);
		walk(cgroups, root, "", consider, cgroups);
		return NULL;
	}
	vec_for_each(cgroup, &cgroups->found) {
		struct stat status;
		bool there = !fstatat(root, *cgroup->path ? cgroup->path : ".", &status, 0);

		cgroup->id = there && S_ISDIR(status.st_mode) ? status.st_ino : 0;
	}
	return NULL;
}

static bool repeats_too_much(const char *pattern)
{
	uint64_t product = 1;

	while ((pattern = strstr(pattern, "\\{")) && product <= REPETITION_LIMIT) {
		pattern += 2;
		product *= (uint32_t)strtoul(pattern, NULL, 10) ?: 1;
	}
	return product > REPETITION_LIMIT;
}

static struct error *add_pattern(struct cgroups *cgroups, const char *text)
{
	scoped_mem char *shown = str_excerpt(text);
	char reason[128];
	regex_t pattern;
	int failure;

	if (strlen(text) > PATTERN_LIMIT || repeats_too_much(text))
		return error_new(
			E2BIG, "write a simpler pattern",
			"the cgroup pattern '%s' is past the limit of %d bytes and %d repeats",
			shown, PATTERN_LIMIT, REPETITION_LIMIT);
	failure = regcomp(&pattern, text, REG_NOSUB);
	if (failure) {
		regerror(failure, &pattern, reason, sizeof(reason));
		return error_new(EINVAL, "patterns are POSIX basic regular expressions, as in grep",
				 "bad cgroup pattern '%s': %s", shown, reason);
	}
	vec_push(&cgroups->patterns, (struct cgroup_pattern){ pattern, take_ptr(&shown) });
	return NULL;
}

/* "/a//b/./c/.." is "a/b". Nothing is above the root. */
static char *plain_path(const char *name)
{
	scoped(strings) struct strings parts = {};
	scoped(strings) struct strings kept = {};

	strings_split(&parts, name, '/');
	vec_for_each(part, &parts) {
		if (str_equal(*part, "..") && kept.n)
			free(kept.at[--kept.n]);
		else if (**part && !str_equal(*part, ".") && !str_equal(*part, ".."))
			vec_push(&kept, take_ptr(part));
	}
	return strings_join(&kept, "/");
}

static struct error *add_each(struct cgroups *cgroups, const char *list)
{
	scoped(strings) struct strings items = {};
	scoped(lookup) struct lookup seen = {};

	cgroups->has_patterns = strpbrk(list, PATTERN_CHARACTERS);
	strings_split(&items, list, ',');
	vec_for_each(item, &items) {
		scoped_mem char *path = cgroups->has_patterns ? NULL : plain_path(*item);
		size_t next = cgroups->found.n;

		if (!path)
			TRY(add_pattern(cgroups, *item));
		else if (lookup_add(&seen, path, strlen(path), next) == next)
			vec_push(&cgroups->found,
				 (struct cgroup){ str_dup(cgroup_row_name(path)), str_dup(path) });
	}
	return NULL;
}

static bool matches_any(const struct cgroup_pattern *pattern, const struct cgroup_list *list)
{
	vec_for_each(cgroup, list)
		if (pattern_matches(pattern, cgroup->path))
			return true;
	return false;
}

static struct error *check_found(struct cgroups *cgroups, const char *each)
{
	vec_for_each(pattern, &cgroups->patterns)
		if (!matches_any(pattern, &cgroups->found))
			notices_add(&cgroups->notices, NOTICE_CGROUP_ABSENT,
				    "no cgroup matches %s yet", pattern->shown);
	vec_for_each(cgroup, &cgroups->found) {
		scoped_mem char *shown = NULL;

		if (cgroup->id)
			continue;
		shown = str_excerpt(cgroup->name);
		if (!each)
			return error_hint(error_new(ENOENT, NULL, "there is no cgroup %s", shown),
					  "names are paths below %s", cgroups->mount);
		notices_add(&cgroups->notices, NOTICE_CGROUP_ABSENT,
			    "there is no cgroup %s in %s yet", shown, cgroups->mount);
	}
	return NULL;
}

struct error *cgroups_new(const struct plan *plan, struct cgroups **ret)
{
	scoped(cgroups) struct cgroups *cgroups = mem_new(1, struct cgroups);
	const char *each = plan->selection->each_cgroup;

	TRY(find_mount(cgroups));
	if (each)
		TRY(add_each(cgroups, each));
	vec_for_each(name, &plan->cgroups)
		vec_push(&cgroups->found, (struct cgroup){ str_dup(*name), plain_path(*name) });
	TRY(cgroups_rescan(cgroups));
	TRY(check_found(cgroups, each));
	*ret = take_ptr(&cgroups);
	return NULL;
}
