// SPDX-License-Identifier: BSD-2-Clause
#include "count/refusal.h"

#include <errno.h>
#include <limits.h>

#include "count/event_open.h"
#include "count/privilege.h"
#include "util/file.h"

/* Upstream kernels treat any higher perf_event_paranoid as this one. */
#define PARANOID_USER_MODE 2

/* The errno for the event that needs least privilege: a dummy on our own task, in user mode. */
static int try_least_event(unsigned long flags)
{
	scoped_fd int fd = event_open(&DUMMY_ATTR(.disabled = true), 0, ANY_CPU, -1, flags);

	return fd < 0 ? errno : 0;
}

/* The kernel checks the flags first, so any answer but EINVAL comes from a seccomp filter. */
static bool is_filtered(void)
{
	scoped_mem char *status = file_value("/proc/self/status");

	return status && strstr(status, "\nSeccomp:\t2") && try_least_event(ULONG_MAX) != EINVAL;
}

/* This link is guarded by the ptrace check that perf events make too. */
static bool is_foreign(pid_t pid)
{
	scoped_mem char *path = str_fmt("/proc/%d/cwd", pid);
	char first;

	return pid > 0 && readlink(path, &first, sizeof(first)) < 0 && errno == EACCES;
}

/* INT_MIN if it cannot be read. */
static int paranoid_level(void)
{
	scoped_mem char *text = file_value("/proc/sys/kernel/perf_event_paranoid");
	int level;

	return text && str_to_int(text, INT_MIN, INT_MAX, &level) ? level : INT_MIN;
}

/* For a process without CAP_SYS_ADMIN: the capability that is enough, and the sysctl if it is. */
static struct error *advise_privilege(struct error *err, const struct perf_event_attr *attr,
				      pid_t pid)
{
	int level = paranoid_level(), least = try_least_event(0);
	bool may_monitor = privilege_has(CAP_PERFMON);
	bool refuses_all = least == EACCES || least == EPERM;
	/* The kernel refuses a breakpoint in its own memory with EPERM. */
	bool in_kernel = attr->type == PERF_TYPE_BREAKPOINT && err->errnum == EPERM;
	int enough = may_monitor	  ? PARANOID_USER_MODE :
		     pid < 0		  ? 0 :
		     attr->exclude_kernel ? PARANOID_USER_MODE :
					    1;
	/* Above level 2, Debian's and Ubuntu's kernels refuse all events, to CAP_PERFMON too. */
	scoped_mem char *advice = privilege_advice(
		refuses_all || may_monitor || in_kernel ? "CAP_SYS_ADMIN" : "CAP_PERFMON");

	if (refuses_all && level <= PARANOID_USER_MODE)
		return error_hint(err, "a security module forbids this process all perf events");
	if (!may_monitor && is_foreign(pid))
		return error_hint(err, "that is another user's task, or a privileged one; %s",
				  advice);
	if (level <= enough || in_kernel || (may_monitor && !refuses_all))
		return error_hint(err, "this event needs more privilege; %s", advice);
	return error_hint(err,
			  "kernel.perf_event_paranoid is %d; %s, or set it: "
			  "sysctl kernel.perf_event_paranoid=%d",
			  level, advice, enough);
}

static struct error *explain_permission(struct error *err, const struct perf_event_attr *attr,
					pid_t pid)
{
	if (is_filtered())
		return error_hint(
			err,
			"a seccomp filter blocks perf_event_open; in a container, %sallow that call in its profile",
			privilege_has(CAP_PERFMON) ? "" :
						     "add CAP_PERFMON (--cap-add PERFMON) or ");
	if (err->errnum == ENOSYS)
		return error_hint(err, "use a kernel built with CONFIG_PERF_EVENTS");
	if (privilege_has(CAP_SYS_ADMIN))
		return error_hint(err, "a security module or the event's driver forbids it");
	return advise_privilege(err, attr, pid);
}

/* Such as "8, and 3 for each thread". The caller frees it. @grows tells whether it says "each". */
static char *descriptors_needed(const struct plan *plan, bool *grows)
{
	size_t once = 0, each = 0;
	const char *subject = NULL;

	vec_for_each(group, &plan->groups) {
		if (!group_opened_for(plan, group) || plan->target == &target_command) {
			once += group_descriptors(plan, group);
			continue;
		}
		each += group_descriptors(plan, group);
		subject = group_leader(plan, group)->target->subject_key;
	}
	*grows = each;
	if (once && each)
		return str_fmt("%zu, and %zu for each %s", once, each, subject);
	return each ? str_fmt("%zu for each %s", each, subject) : str_fmt("%zu", once);
}

struct error *refusal_explain_files(struct error *err, const struct plan *plan)
{
	bool grows;

	if (!err || err->errnum != EMFILE)
		return err;
	if (!plan)
		return error_hint(err, "the limit is %llu (ulimit -Hn); raise it, or count less",
				  privilege_file_limit());

	scoped_mem char *needed = descriptors_needed(plan, &grows);

	return error_hint(
		err, "the limit is %llu (ulimit -Hn), and the counters alone need %s; raise it, %s",
		privilege_file_limit(), needed,
		grows && !plan->wants_bpf ? "count less, or use --bpf-counters, which shares them" :
					    "or count less");
}

struct error *refusal_explain(int errnum, const char *label, const struct perf_event_attr *attr,
			      pid_t pid, struct cpu cpu)
{
	scoped_mem char *where = pid < 0 ? str_fmt(" on CPU %d", cpu.nr) :
				 pid	 ? str_fmt(" for task %d", pid) :
					   str_dup("");
	struct error *err = error_sys(errnum, NULL, "cannot count %s%s", label, where);

	switch (errnum) {
	case EACCES:
	case EPERM:
	case ENOSYS:
		return explain_permission(err, attr, pid);
	case EMFILE:
		return refusal_explain_files(err, NULL);
	case ENFILE:
		return error_hint(err,
				  "the whole system is out of files; raise sysctl fs.file-max");
	case ENOSPC:
		if (attr->type != PERF_TYPE_BREAKPOINT)
			return err;
		return error_hint(err, "the CPU has no more breakpoint registers; most have four");
	case EBUSY:
		return error_hint(err, "another tool has this PMU to itself; stop it first");
	default:
		return err;
	}
}
