// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/loader_error.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/utsname.h>

#include "count/privilege.h"
#include "util/str.h"

#define OLDEST_KERNEL "5.18"
#define KERNEL_HINT "hstat's BPF programs need Linux " OLDEST_KERNEL " or later"

/* The capabilities that BPF needs and this process lacks, or NULL. */
static const char *missing_capabilities(void)
{
	if (privilege_has(CAP_BPF))
		return privilege_has(CAP_PERFMON) ? NULL : "CAP_PERFMON";
	return privilege_has(CAP_PERFMON) ? "CAP_BPF" : "CAP_BPF and CAP_PERFMON";
}

bool loader_lacks_privilege(int errnum)
{
	return (errnum == EPERM || errnum == EACCES) && missing_capabilities();
}

/* Only for advice after a failure: an older kernel may have had all that we need backported. */
static const char *hint_if_old(const char *otherwise)
{
	struct utsname kernel;

	return !uname(&kernel) && strverscmp(kernel.release, OLDEST_KERNEL) < 0 ? KERNEL_HINT :
										  otherwise;
}

struct error *loader_error(int errnum, const char *what)
{
	if (loader_lacks_privilege(errnum)) {
		scoped_mem char *advice = privilege_advice(missing_capabilities());

		return error_new(errnum, advice, "this process lacks %s, which BPF needs",
				 missing_capabilities());
	}
	switch (errnum) {
	case ENOSYS:
		return error_new(errnum,
				 "it is built without CONFIG_BPF_SYSCALL, or a filter hides it",
				 "this kernel has no bpf() system call");
	case EMFILE:
		return error_new(errnum, "raise ulimit -Hn",
				 "cannot %s: the limit of %llu open files is too low", what,
				 privilege_file_limit());
	case EPERM:
	case EACCES:
		return error_sys(errnum, "a container, lockdown or a security policy may forbid it",
				 "cannot %s", what);
	default:
		return error_sys(errnum, errnum == EINVAL ? hint_if_old(NULL) : NULL, "cannot %s",
				 what);
	}
}

struct error *loader_check_kernel(void)
{
	if (libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT, BPF_FUNC_loop, NULL))
		return NULL;
	return error_new(ENOTSUP, KERNEL_HINT, "this kernel is too old: it has no bpf_loop()");
}

/* Gives the last line of the verifier's log before its statistics, or NULL. */
static char *last_complaint(const char *log)
{
	scoped(strings) struct strings lines = {};

	strings_split(&lines, log, '\n');
	for (size_t i = lines.n; i--;)
		if (*lines.at[i] && !str_after(lines.at[i], "processed "))
			return str_excerpt(lines.at[i]);
	return NULL;
}

struct error *loader_refusal(int errnum, const char *log)
{
	scoped_mem char *complaint = last_complaint(log);

	if (loader_lacks_privilege(errnum) || errnum == EMFILE)
		return loader_error(errnum, "load a BPF program");
	TRY(loader_check_kernel());
	if (privilege_is_locked_down())
		return error_new(errnum, "boot without lockdown=confidentiality",
				 "kernel lockdown forbids BPF programs to read the kernel's data");
	/* libbpf writes the name of what it could not relocate into the log. */
	if (strstr(log, "perf_event_cgrp_id"))
		return error_new(ENOTSUP, "use a kernel built with CONFIG_CGROUP_PERF",
				 "this kernel has no perf_event cgroup controller");
	if (!complaint)
		return loader_error(errnum, "load a BPF program");
	return error_new(
		errnum,
		hint_if_old("its build or its lockdown mode may forbid what the program does"),
		"the kernel refuses hstat's BPF program: %s", complaint);
}
