// SPDX-License-Identifier: BSD-2-Clause
#include "count/target/peak_rss.h"

#include "count/target/cputime.h"
#include "count/target/tasks.h"
#include "util/file.h"

/* 0 if the process is gone, or has begun to exit. */
static uint64_t status_kib(pid_t pid, const char *key)
{
	scoped_mem char *status = file_value("/proc/%d/status", pid);
	const char *line = status ? strstr(status, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

uint64_t peak_rss_floor(void)
{
	return status_kib(getpid(), "\nVmRSS:");
}

static bool has_had_children(pid_t command)
{
	uint64_t fields[STAT_CMINFLT + 1];

	return task_children(command, true) != NO_CHILDREN ||
	       !task_stat(command, true, fields, ARRAY_SIZE(fields)) || fields[STAT_CMINFLT];
}

uint64_t peak_rss_read(pid_t command, uint64_t floor, size_t counter, struct notices *notices)
{
	uint64_t so_far = status_kib(command, "\nVmHWM:");
	struct rusage usage;

	if (!usage_of_ended_child(command, &usage)) {
		if (!so_far || has_had_children(command))
			notice_touch(
				notices_add(
					notices, NOTICE_RSS_PENDING,
					"max-rss was read while the command ran, and may lack its children's"),
				counter);
		return so_far;
	}
	/* exec_mmap() keeps the peak of the memory that it replaces, which was a copy of ours. */
	if ((uint64_t)usage.ru_maxrss <= floor)
		notice_touch(
			notices_add(
				notices, NOTICE_RSS_FLOOR,
				"max-rss may be too high: the command is smaller than hstat, which it was a copy of until its exec"),
			counter);
	return usage.ru_maxrss;
}
