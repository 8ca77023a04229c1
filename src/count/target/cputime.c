// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/cputime.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "count/target/tasks.h"
#include "util/clock.h"
#include "util/file.h"

/* In a "cpuN" line of /proc/stat. */
enum {
	CPU_NAME,
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	NR_CPU_FIELDS
};

static struct cputime from_ticks(uint64_t user, uint64_t system)
{
	uint64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);

	return (struct cputime){ user * tick_ns, system * tick_ns };
}

bool cputime_of_task(pid_t id, enum cputime_scope scope, struct cputime *ret)
{
	uint64_t fields[STAT_CSTIME + 1];

	if (!task_stat(id, scope != CPUTIME_THREAD, fields, ARRAY_SIZE(fields)))
		return false;
	*ret = from_ticks(fields[STAT_UTIME] + (scope == CPUTIME_FAMILY ? fields[STAT_CUTIME] : 0),
			  fields[STAT_STIME] + (scope == CPUTIME_FAMILY ? fields[STAT_CSTIME] : 0));
	return true;
}

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

/* Only the raw system call gives the usage of a child without reaping it. */
bool usage_of_ended_child(pid_t child, struct rusage *ret)
{
	siginfo_t info = {};

	return !syscall(SYS_waitid, P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT, ret) &&
	       info.si_pid;
}

bool cputime_of_child(pid_t child, struct cputime *ret)
{
	struct rusage usage = {};

	if (!usage_of_ended_child(child, &usage))
		return cputime_of_task(child, CPUTIME_FAMILY, ret);
	*ret = (struct cputime){ timeval_ns(usage.ru_utime), timeval_ns(usage.ru_stime),
				 usage.ru_nvcsw + usage.ru_nivcsw };
	return true;
}

struct error *cputime_of_cpus(const struct cpuset *cpus, struct cputime *by_cpu)
{
	scoped_mem char *stat = file_value("/proc/stat");

	if (!stat)
		return error_sys(errno, NULL, "cannot read /proc/stat");
	for (char *rest = stat; rest && str_after(rest, "cpu");) {
		char *line = strsep(&rest, "\n");
		struct cpu cpu =
			line[3] == ' ' ? ANY_CPU : (struct cpu){ (int)strtol(line + 3, NULL, 10) };
		uint64_t fields[NR_CPU_FIELDS];

		if (!cpuset_has(cpus, cpu))
			continue;
		str_to_numbers(line, fields, NR_CPU_FIELDS);
		by_cpu[cpu.nr] =
			from_ticks(fields[CPU_USER] + fields[CPU_NICE], fields[CPU_SYSTEM]);
	}
	return NULL;
}

void cputime_advance(struct cputime *last, const struct cputime *now, struct cputime *sum)
{
	sum->user_ns += advance(&last->user_ns, now->user_ns);
	sum->system_ns += advance(&last->system_ns, now->system_ns);
}
