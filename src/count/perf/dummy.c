// SPDX-License-Identifier: BSD-2-Clause
#include "count/perf/dummy.h"

#include <errno.h>

int dummy_open(const struct perf_event_attr *base, pid_t pid, struct cpu cpu, unsigned long flags)
{
	const struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = TOTALS_FORMAT,
		.inherit = base->inherit,
		.disabled = base->enable_on_exec,
		.enable_on_exec = base->enable_on_exec,
		.exclude_kernel = true,
		.exclude_hv = true,
	};

	return event_open(&attr, pid, cpu, -1, flags);
}

struct error *dummy_read(int fd, struct totals *ret)
{
	if (TEMP_FAILURE_RETRY(read(fd, ret, sizeof(*ret))) < 0)
		return error_sys(errno, NULL, "cannot read a dummy event's times");
	return NULL;
}
